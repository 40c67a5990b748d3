//! Depth-first search.

use super::best_first::{BestFirst, Heuristic, Order, Settings};
use super::bfs::BidirectionalBfs;
use super::{Boxed, Goals, Task};
use crate::problem::Problem;

pub(crate) fn ida_star<P: Problem>(task: Task<'_, P>, _memo_slots: usize) -> Boxed<'_, P> {
    BestFirst::boxed(task, Settings::solving(Order::Best, Heuristic::Estimate))
}

pub(crate) fn backtrack<P: Problem>(task: Task<'_, P>) -> Boxed<'_, P> {
    BestFirst::boxed(task, Settings::solving(Order::Depth, Heuristic::Estimate))
}

pub(crate) fn perimeter<P: Problem>(
    task: Task<'_, P>,
    goals: Goals<P::State>,
    _memory_limit: u64,
) -> Boxed<'_, P> {
    Box::new(BidirectionalBfs::new(task, &goals, (u64::MAX, u64::MAX)))
}
