//! Dynamic programming.

use super::best_first::{BestFirst, Heuristic, Order, Settings};
use super::{Boxed, Task};
use crate::problem::Problem;

pub(crate) fn solve<P: Problem>(task: Task<'_, P>) -> Boxed<'_, P> {
    BestFirst::boxed(task, Settings::solving(Order::Breadth, Heuristic::Estimate))
}

pub(crate) fn attempt<P: Problem>(task: Task<'_, P>) -> Boxed<'_, P> {
    solve(task)
}
