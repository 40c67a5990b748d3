//! `solutions`, and `count_solutions` under `Backtrack`.

use super::blocks::count_in_blocks;
use super::dfs::Dfs;
use super::parallel::{Ids, Parallel, Walker};
use super::simple_paths::SimplePaths;
use super::visitor::TreeOf;
use crate::engine::task::{Starts, distinct_starts};
use crate::problem::Problem;
use crate::runtime::{Bounds, Count, Error, Halt, Limit, Monitor, Solution, SolutionOf};

/// The number of solutions from the distinct real states `starts`.
pub(crate) fn count<P: Problem>(
    problem: &P,
    starts: &[P::State],
    bounds: Bounds<P::Objective>,
    monitor: &mut Monitor,
) -> Result<Count, Halt> {
    // A bound would end a cycle before the blocks could notice it.
    if !bounds.is_bounded() {
        match count_in_blocks(problem, starts, &|_, _| Ok(()), monitor) {
            Err(Halt::Unsuited | Halt::Limit(Limit::Memory)) => {}
            total => return total.map(Count::from),
        }
    }
    let mut search = Parallel::new(Dfs::new(
        problem,
        SimplePaths::<P, false>::new(problem, bounds),
    ));
    let mut unplanted = Some(starts);
    monitor.run(&mut |cx| {
        if let Some(starts) = unplanted.take() {
            let tree = search.walkers[0].plant(starts, cx)?;
            search.begin(tree);
        }
        search.advance(cx)
    })?;
    let counts = search.walkers.iter().map(|dfs| dfs.visitor.count);
    Ok(counts.sum::<u64>().into())
}

type Lister<'a, P> = SimplePaths<'a, P, true>;

/// The solutions from some real states, in the order of the successors.
pub(crate) struct Listing<'a, P: Problem> {
    dfs: Dfs<'a, P, Lister<'a, P>>,
    starts: Starts<P::State>,
    /// Made from the starts at the first call.
    tree: Option<TreeOf<P, Lister<'a, P>>>,
}

impl<'a, P: Problem> Listing<'a, P> {
    pub(crate) fn new(
        problem: &'a P,
        starts: Starts<P::State>,
        bounds: Bounds<P::Objective>,
    ) -> Self {
        let dfs = Dfs::new(problem, SimplePaths::new(problem, bounds));
        Self {
            dfs,
            starts,
            tree: None,
        }
    }

    pub(crate) fn next(&mut self, monitor: &mut Monitor) -> Result<Option<SolutionOf<P>>, Halt> {
        if self.tree.is_none() {
            let given = std::mem::take(&mut self.starts);
            self.starts = distinct_starts(self.dfs.expander.problem, given, false, monitor)?;
        }
        let walked = monitor.run(&mut |cx| {
            let tree = match &mut self.tree {
                Some(tree) => tree,
                none => none.insert(self.dfs.plant(&self.starts, cx)?),
            };
            self.dfs.walk(tree, Ids::default(), cx)
        });
        let (Err(Halt::Solved), Some(tree)) = (&walked, &self.tree) else {
            return walked.map(|()| None);
        };
        monitor.report(None, None);
        let path = || (0..=tree.depth()).map(|depth| tree.traced(depth));
        Ok(Some(Solution {
            value: tree.head().note.0.ok_or(Error::Overflow)?.value,
            moves: path().filter_map(|node| node.note.1.clone()).collect(),
            states: path().map(|node| node.state.clone()).collect(),
        }))
    }
}
