//! Perimeter search (Dillenburg and Nelson): iterative deepening from the starts, toward the states
//! around the goals.
//!
//! Invariant: no solution has fewer than `length` moves. So on one of that length, the state with
//! `r` moves left is exactly `r` from a goal, and is in the filter for that distance. Unlike the
//! textbook's, the perimeter is a Bloom filter for each distance. A false hit only prunes less: the
//! search goes on down through the filters, and only a real goal ends it.

use std::sync::Arc;

use super::dfs::Dfs;
use super::fixed_depth::{FixedDepth, Job};
use super::parallel::Parallel;
use super::tree::{Copied, NearestPath};
use crate::engine::breadth_first::{self, moves};
use crate::engine::expander::Expander;
use crate::engine::task::{Boxed, Engine, Task};
use crate::index::Bloom;
use crate::problem::{Problem, Value};
use crate::runtime::{Context, Direction, Halt, checks, threshold};

/// What the filters may take if there is no limit.
const DEFAULT_MEMORY: u64 = 1 << 30;
/// The states for each word of a filter. One false hit in 200 becomes one in 3 when it is crowded.
const SPARSE: u64 = 4;
const CROWDED: u64 = 24;

struct Perimeter<'a, P: Problem> {
    search: Parallel<Dfs<'a, P, FixedDepth<'a, P>>>,
    length: usize,
    /// By distance from the goals.
    filters: Vec<Arc<Bloom>>,
    /// The next one, while it is being zeroed.
    blank: Option<Bloom>,
    /// About how many states the last filter holds, and the next would.
    sizes: (u64, u64),
    /// The expansions of the last searches from the starts and from the goals.
    sought: u64,
    filled: u64,
}

/// The exact search from both ends that comes first, so that small spaces end even if unsolvable.
pub(crate) fn before_perimeter<'a, P: Problem>(task: &Task<'a, P>, cx: &Context) -> Boxed<'a, P> {
    breadth_first::bidirectional(task, cx, Some(threshold(1 << 20, 4) as u64))
}

pub(crate) fn perimeter<'a, P: Problem>(task: &Task<'a, P>, cx: &Context) -> Boxed<'a, P> {
    Box::new(Perimeter {
        search: Parallel::new(Dfs::new(task.problem, FixedDepth::new(task.problem, cx))),
        length: 0,
        filters: Vec::new(),
        blank: None,
        sizes: (task.goals.len().max(1) as u64, task.goals.len() as u64),
        sought: 0,
        filled: 0,
    })
}

impl<P: Problem> Engine<P> for Perimeter<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        while task.bounds.admits(moves::<P>(self.length)) {
            if self.search.stacks().next().is_none() {
                self.begin(task, cx)?;
            }
            match self.search.advance(cx) {
                Err(Halt::Solved) => return self.take_solution(task),
                result => result?,
            }
            let jobs = || self.search.walkers.iter().map(|dfs| &dfs.visitor.job);
            if let Some(job) = jobs().find(|job| job.is_filling) {
                self.filters.push(job.filters[0].clone());
                let size = jobs().map(|job| job.inserted).sum::<u64>().max(1);
                self.sizes = (size, size.saturating_mul(size) / self.sizes.0);
                self.filled = self.search.spent;
            } else if jobs().any(|job| job.held_back) {
                (self.sought, self.length) = (self.search.spent, self.length + 1);
            } else {
                break;
            }
        }
        Ok(())
    }

    fn bound(&self) -> Option<Value<P>> {
        Some(moves::<P>(self.length).value)
    }

    fn nearest(&mut self, _: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        Ok(NearestPath::of(
            self.search.walkers.iter().map(|dfs| &dfs.visitor.nearest),
        ))
    }
}

impl<'a, P: Problem> Perimeter<'a, P> {
    /// Begins to fill one more filter, or else to search from the starts.
    fn begin(&mut self, task: &Task<P>, cx: &Context) -> Result<(), Halt> {
        self.blank = self.blank.take().or_else(|| self.next_filter(cx));
        while self.blank.as_mut().is_some_and(Bloom::zero_some) {
            cx.watch.poll()?;
        }
        let is_filling = self.blank.is_some();
        let (length, filters, from, [way, back]) = match self.blank.take() {
            Some(filter) => (
                self.filters.len(),
                vec![Arc::new(filter)],
                &task.goals[..],
                [task.way_back, Direction::Forward],
            ),
            None => (
                self.length,
                self.filters.clone(),
                &task.starts[..],
                [Direction::Forward, task.way_back],
            ),
        };
        let job = Job {
            length,
            filters,
            is_filling,
            ..Job::default()
        };
        for dfs in &mut self.search.walkers {
            dfs.expander = Expander::two_way(dfs.expander.problem, way, back);
            dfs.visitor.job = job.clone();
        }
        let tree = self.search.walkers[0].plant(from, cx)?;
        self.search.begin(tree);
        Ok(())
    }

    /// One more filter, not yet zeroed, if it would pay and it fits.
    fn next_filter(&self, cx: &Context) -> Option<Bloom> {
        let limit = match cx.account.limit() {
            u64::MAX => DEFAULT_MEMORY,
            limit => limit,
        };
        // The rest is for the stacks.
        let free = (limit - limit / 8).saturating_sub(cx.account.used() + (limit / 4).min(1 << 20));
        let words = (self.sizes.1 / SPARSE + 64).min(free / 8);
        let pays = self.sought > self.filled + self.filled / 2 && self.filters.len() <= self.length;
        (pays && words > self.sizes.1 / CROWDED)
            .then(|| Bloom::with_capacity(words as usize, &cx.account).ok())?
    }

    fn take_solution(&self, task: &mut Task<P>) -> Result<(), Halt> {
        if let Some(tree) = self.search.stacks().next() {
            let goal = &tree.head().state;
            if !task.goals.contains(goal) {
                return Err(checks::unlisted_goal(goal));
            }
            if task.bounds.improves(moves::<P>(tree.depth())) {
                tree.copy_path(&mut task.path, &mut Copied::default());
            }
        }
        Ok(())
    }
}
