//! Expansion in terms of ranks: from a state's rank to those of its successors.

use super::layers::{Goal, Scan};
use crate::problem::{Problem, Ranking};
use crate::runtime::checks::{self, Sampler};
use crate::runtime::{Context, Halt, Limit};

pub(super) struct Ranker<S> {
    size: u64,
    sampler: Sampler,
    /// Set along with [`Halt::Solved`].
    pub(super) goal: Option<Goal<S>>,
}

impl<S: Clone + Eq + std::hash::Hash> Ranker<S> {
    pub(super) fn new(size: u64) -> Self {
        Self {
            size,
            sampler: Sampler::ALWAYS,
            goal: None,
        }
    }

    /// Expands the state of this `rank`, up to a goal if it is to `SOLVE`. `reserve` makes room for so many
    /// moves, and gives the function that takes their ranks.
    #[inline(always)]
    pub(super) fn expand<P: Problem<State = S>, const SOLVE: bool, F: FnMut(u64)>(
        &mut self,
        rank: u64,
        ranking: &impl Ranking<S>,
        scan: &mut Scan<P>,
        cx: &mut Context,
        reserve: impl FnOnce(usize) -> Result<F, Limit>,
    ) -> Result<(), Halt> {
        let (problem, parent, size) = (scan.expander.problem, ranking.unrank(rank), self.size);
        let moves = scan.list(&parent, cx)?;
        if self.sampler.is_due(cx.expanded) {
            checks::ranks_after(problem, ranking, &parent, &cx.watch)?;
            self.sampler.defer(cx.expanded);
        }
        let mut take = reserve(moves)?;
        scan.expander.each(cx, |_, state, _, _| {
            if SOLVE && problem.is_goal(&state) {
                let parent = parent.clone();
                self.goal = Some(Goal { parent, state });
                return Err(Halt::Solved);
            }
            take(checks::checked_rank(ranking.rank(&state), size, &state)?);
            Ok(())
        })
    }
}
