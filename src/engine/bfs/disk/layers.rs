//! The work folder as a store of [`Layers`].

use std::path::Path;

use super::closed_list::ClosedList;
use super::next_layer::NextLayer;

use super::spool::Spool;
use crate::engine::bfs::records::{Identity, SHARE, codec};
use crate::engine::bfs::{Advance, Expander, Layers, Spot};
use crate::problem::Problem;
use crate::runtime::{Context, Error, Halt};

/// The most states that a thread expands between looks at what the others have found.
const ROUND: u64 = 1 << 16;

pub(crate) struct DiskLayers<const SOLVE: bool> {
    next: Option<NextLayer>,
    spool: Spool,
    /// Last, so that the folder stays locked until the scratch files are gone.
    closed: ClosedList,
}

impl<const SOLVE: bool> DiskLayers<SOLVE> {
    pub(crate) fn open(path: &Path, identity: Identity) -> Result<Self, Error> {
        Ok(Self {
            next: None,
            spool: Spool::default(),
            closed: ClosedList::open(path, identity)?,
        })
    }
}

impl<P: Problem, const SOLVE: bool> Layers<P> for DiskLayers<SOLVE> {
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let codec = codec::<P, SOLVE>(problem)?;
        codec.complete(&mut self.closed.identity, starts, &cx.budget, &cx.watch)?;
        let width = self.closed.begin(cx)?;
        cx.hold(self.closed.records());
        Ok(width)
    }

    fn advance(
        &mut self,
        expander: &mut Expander<P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        // The loop is led through the saved layers, so that it applies its bounds to them too.
        if let Some(&width) = self.closed.widths.get(expander.depth + 1) {
            return Ok(Advance::Layer(width));
        }
        self.next.take_if(|next| next.is_too_large(cx));
        let next = match &mut self.next {
            Some(next) => next,
            none => none.insert(NextLayer::begin(&mut self.closed, &mut self.spool, cx)?),
        };

        let layer = self.closed.current();
        let (first, left) = (next.done, layer.span.records - next.done);
        if left > 0 {
            let codec = codec::<P, SOLVE>(expander.problem)?;
            let threads = next.partitioners.len() as u64;
            let size = left.min(cx.allowance() as u64).min(ROUND * threads);
            let shares = threads.min(size.div_ceil(SHARE));
            let edge = |share: u64| first + size * share / shares;
            let parts = (0..shares).map(|share| edge(share)..edge(share + 1));
            // A round that a limit cuts short is done again, which only adds repeats.
            let round = expander.share(
                parts.zip(&mut next.partitioners),
                cx,
                |expander, (part, partitioner)| {
                    let mut reader = layer.reader();
                    while !part.is_empty() {
                        let records = reader.records(part.clone())?;
                        let records = records.chunks_exact(layer.layout.shape.size);
                        part.start += records.len() as u64;
                        let send =
                            |hash, record: &[u8]| partitioner.push(hash, record, &self.spool);
                        if let goal @ Advance::Goal(_) =
                            codec.expand(records, expander, cx, send)?
                        {
                            return Ok(goal);
                        }
                    }
                    Ok(Advance::Partway)
                },
            )?;
            next.done += size;
            if size < left || matches!(round, Advance::Goal(_)) {
                return Ok(round);
            }
            expander.report(cx);
        }

        let deduplicated = next.deduplicate(&self.closed, &self.spool, cx)?;
        Ok(match self.next.take_if(|_| deduplicated) {
            Some(next) => Advance::Layer(next.finish(&mut self.closed, cx)?),
            None => Advance::Partway,
        })
    }

    fn path_to(&self, problem: &P, spot: &Spot<P::State>) -> Result<Vec<P::State>, Halt> {
        let codec = codec::<P, SOLVE>(problem)?;
        let mut state = vec![0; self.closed.identity.shape.width];
        codec.encode(&spot.state, &mut state)?;
        Ok(codec.decode_all(&self.closed.trace(&state, spot.depth)?))
    }
}
