//! The work folder as a store of [`Layers`].

use std::path::Path;

use super::archive::Archive;
use super::plan::Plan;
use super::spool::Spool;
use super::turnover::Turnover;
use crate::engine::bfs::records::Codec;
use crate::engine::bfs::records::Identity;
use crate::engine::bfs::records::SHARE;
use crate::engine::bfs::{Advance, Expander, Layers, Spot};
use crate::problem::{Encoding, Problem};
use crate::runtime::{Context, Error, Halt};

/// The most states that a thread expands between looks at what the others have found.
const ROUND: u64 = 1 << 16;

pub(crate) struct DiskLayers<E, const SOLVE: bool> {
    codec: Codec<E, SOLVE>,
    turnover: Option<Turnover>,
    spool: Spool,
    /// Last, so that the folder stays locked until the scratch files are gone.
    archive: Archive,
}

impl<E, const SOLVE: bool> DiskLayers<E, SOLVE> {
    pub(crate) fn open(
        path: &Path,
        identity: Identity,
        codec: Codec<E, SOLVE>,
    ) -> Result<Self, Error> {
        Ok(Self {
            codec,
            turnover: None,
            spool: Spool::default(),
            archive: Archive::open(path, identity)?,
        })
    }
}

impl<P: Problem, E: Encoding<P::State>, const SOLVE: bool> Layers<P> for DiskLayers<E, SOLVE> {
    fn seed(&mut self, _: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let plan = Plan::new(self.archive.layout.shape, cx)?;
        let width = self.archive.begin(plan.room(), &cx.watch)?;
        cx.hold(self.archive.records());
        Ok(width)
    }

    fn advance(
        &mut self,
        expander: &mut Expander<P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        // The loop is led through the saved layers, so that it applies its bounds to them too.
        if let Some(&width) = self.archive.widths.get(expander.depth + 1) {
            return Ok(Advance::Layer(width));
        }
        self.turnover.take_if(|turnover| turnover.is_too_large(cx));
        let turnover = match &mut self.turnover {
            Some(turnover) => turnover,
            none => none.insert(Turnover::begin(&mut self.archive, &mut self.spool, cx)?),
        };

        let layer = self.archive.current();
        let (first, left) = (turnover.done, layer.span.records - turnover.done);
        if left > 0 {
            let lanes = turnover.outboxes.len() as u64;
            let size = left.min(cx.allowance() as u64).min(ROUND * lanes);
            let shares = lanes.min(size.div_ceil(SHARE));
            let edge = |share: u64| first + size * share / shares;
            let parts = (0..shares).map(|share| edge(share)..edge(share + 1));
            // A round that a limit cuts short is done again, which only adds repeats.
            let round = expander.share(
                parts.zip(&mut turnover.outboxes),
                cx,
                |expander, (part, outbox)| {
                    let mut reader = layer.reader();
                    while !part.is_empty() {
                        let records = reader.records(part.clone())?;
                        part.start += (records.len() / layer.layout.shape.size) as u64;
                        let send = |hash, record: &[u8]| outbox.push(hash, record, &self.spool);
                        if let goal @ Advance::Goal(_) =
                            self.codec.expand(records, expander, &cx.watch, send)?
                        {
                            return Ok(goal);
                        }
                    }
                    Ok(Advance::Partway)
                },
            )?;
            turnover.done += size;
            if size < left || matches!(round, Advance::Goal(_)) {
                return Ok(round);
            }
            expander.report(cx);
        }

        let sifted = turnover.sift(&self.archive, &self.spool, cx)?;
        Ok(match self.turnover.take_if(|_| sifted) {
            Some(turnover) => Advance::Layer(turnover.finish(&mut self.archive, cx)?),
            None => Advance::Partway,
        })
    }

    fn path_to(&self, _: &P, spot: &Spot<P::State>) -> Result<Vec<P::State>, Halt> {
        let mut state = vec![0; self.archive.identity.width];
        self.codec.encode(&spot.state, &mut state)?;
        Ok(self
            .codec
            .decode_all(&self.archive.trace(&state, spot.depth)?))
    }
}
