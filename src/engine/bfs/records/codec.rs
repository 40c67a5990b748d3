//! Between a problem's states and records.

use super::identity::Identity;
use super::record::{Shape, digest};
use crate::engine::bfs::{Advance, Expander};
use crate::problem::{Encoding, Problem};
use crate::runtime::{Budget, Context, Error, Halt, Watch};

/// Starts of this many bytes are too few for the limits to matter.
const FEW_STARTS: usize = 1 << 14;

/// A problem's encoding, used for a search for a goal (`SOLVE`) or for a census.
pub(crate) struct Codec<E, const SOLVE: bool>(pub(crate) E);

/// An encoding need not be `Send`, so a store asks for it at each step and does not keep it.
pub(crate) fn codec<P: Problem, const SOLVE: bool>(
    problem: &P,
) -> Result<Codec<impl Encoding<P::State>, SOLVE>, Error> {
    let vanished =
        || Error::Model("the problem's `encoding` was there at first, and then was not".into());
    problem.encoding().map(Codec).ok_or_else(vanished)
}

impl<E, const SOLVE: bool> Codec<E, SOLVE> {
    /// The identity of a search of `problem` from the canonical `starts`. With few of them it is
    /// complete at once, so that a folder of another search is refused before any step.
    pub(crate) fn identify<P: Problem>(
        &self,
        name: &str,
        problem: &P,
        starts: &[P::State],
    ) -> Result<Identity, Error>
    where
        E: Encoding<P::State>,
    {
        let width = self.0.width();
        if width == 0 {
            return Err(Error::Model(
                "found an encoding of width 0, expected at least 1 byte".into(),
            ));
        }
        let mut identity = Identity::new(name, width, SOLVE, problem.reversible(), starts.len());
        if starts.len() * width <= FEW_STARTS {
            self.complete(
                &mut identity,
                starts,
                &Budget::new(u64::MAX),
                &Watch::default(),
            )?;
        }
        Ok(identity)
    }

    /// Adds `starts` to `identity`, unless it has them.
    pub(crate) fn complete<S: Eq>(
        &self,
        identity: &mut Identity,
        starts: &[S],
        budget: &Budget,
        watch: &Watch,
    ) -> Result<(), Halt>
    where
        E: Encoding<S>,
    {
        let encode = |start: usize, bytes: &mut [u8]| self.encode(&starts[start], bytes);
        identity.complete(starts.len(), &encode, budget, watch)
    }

    /// An encoding that loses information would merge states in silence, so each is read back.
    /// For integers the check compiles away.
    #[inline(always)]
    pub(crate) fn encode<S: Eq>(&self, state: &S, bytes: &mut [u8]) -> Result<(), Halt>
    where
        E: Encoding<S>,
    {
        self.0.encode(state, bytes);
        if self.0.decode(bytes) == *state {
            Ok(())
        } else {
            Err(lossy(bytes))
        }
    }

    /// The states in a list of bare encodings.
    pub(crate) fn decode_all<S>(&self, bytes: &[u8]) -> Vec<S>
    where
        E: Encoding<S>,
    {
        let states = bytes.chunks_exact(self.0.width());
        states.map(|state| self.0.decode(state)).collect()
    }

    /// Expands `records` up to the first goal, and gives `send` each successor's hash and record.
    #[inline]
    pub(crate) fn expand<'r, P: Problem>(
        &self,
        records: impl Iterator<Item = &'r [u8]>,
        expander: &mut Expander<P>,
        cx: &Context,
        mut send: impl FnMut(u64, &[u8]) -> Result<(), Halt>,
    ) -> Result<Advance<P::State>, Halt>
    where
        E: Encoding<P::State>,
    {
        // Asking the encoding each time lets the compiler see a constant width.
        let shape = || Shape::new(self.0.width(), SOLVE);
        let mut next = vec![0; shape().size];
        for record in records {
            let bytes = &record[..shape().width];
            let state = self.0.decode(bytes);
            expander.expand::<SOLVE>(&state, 0, cx)?;
            if SOLVE {
                next[shape().width..shape().size].copy_from_slice(bytes);
            }
            let sent = expander.emit::<SOLVE>(cx, |successor| {
                let next = &mut next[..shape().size];
                let own = &mut next[..shape().width];
                // Bytes that an encoding leaves alone must not depend on the state before.
                own.fill(0);
                self.encode(&successor, own)?;
                Ok(send(digest(own), next)?)
            });
            if let Err(why) = sent {
                return expander.conclude(why, &state, 0);
            }
        }
        Ok(Advance::Partway)
    }
}

#[cold]
fn lossy(bytes: &[u8]) -> Halt {
    let shown = &bytes[..bytes.len().min(64)];
    Error::Model(format!(
        "the `encoding` wrote a state as {shown:?}, but decodes those bytes as another state"
    ))
    .into()
}
