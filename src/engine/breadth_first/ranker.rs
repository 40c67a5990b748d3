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

    /// Expands the first few `parents`, up to a goal if it is to `SOLVE`, and returns how many. `reserve`
    /// makes room for so many moves, and gives the function that takes their ranks.
    #[inline(always)]
    pub(super) fn expand<P: Problem<State = S>, const SOLVE: bool, F: FnMut(u64)>(
        &mut self,
        parents: &[u64],
        ranking: &impl Ranking<S>,
        scan: &mut Scan<P>,
        cx: &mut Context,
        reserve: impl FnOnce(usize) -> Result<F, Limit>,
    ) -> Result<usize, Halt> {
        let (problem, size) = (scan.expander.problem, self.size);
        let (expander, mut enters) = scan.split();
        let parent = |item: usize| ranking.unrank(parents[item]);
        let alive = |item| Some(parent(item)).filter(|state| enters(state));
        let listed = expander.list_items(0..parents.len(), cx, alive)?;
        if self.sampler.is_due(cx.expanded) {
            checks::ranks_after(problem, ranking, &parent(0), &cx.watch)?;
            self.sampler.defer(cx.expanded);
        }
        let mut take = reserve(listed.moves)?;
        expander.each_item(&listed, cx, |item, state| {
            if SOLVE && problem.is_goal(&state) {
                let parent = parent(item as usize);
                self.goal = Some(Goal { parent, state });
                return Err(Halt::Solved);
            }
            take(checks::checked_rank(ranking.rank(&state), size, &state)?);
            Ok(())
        })?;
        Ok(listed.items.end)
    }
}
