//! A proof and beams, by turns.

use super::{Boxed, Task};
use crate::problem::Problem;

pub(crate) struct Portfolio;

impl Portfolio {
    pub(crate) fn boxed<'a, P: Problem>(
        _: Task<'a, P>,
        proof: Boxed<'a, P>,
        _: fn(Task<'a, P>) -> Boxed<'a, P>,
        _: bool,
    ) -> Boxed<'a, P> {
        proof
    }
}
