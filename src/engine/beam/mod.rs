//! Beam search.

use super::best_first::{BestFirst, Heuristic, Order, Settings};
use super::{Boxed, Task};
use crate::problem::Problem;

pub(crate) fn widening<P: Problem>(task: Task<'_, P>) -> Boxed<'_, P> {
    BestFirst::boxed(task, Settings::solving(Order::Depth, Heuristic::Estimate))
}

pub(crate) fn single<P: Problem>(task: Task<'_, P>, _width: usize) -> Boxed<'_, P> {
    widening(task)
}
