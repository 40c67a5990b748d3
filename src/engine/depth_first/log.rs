//! What one walker has found.

use super::trail::{Snapshot, Trail};
use crate::problem::{Estimate, Problem, Value};
use crate::runtime::{Bounds, Budget, Limit, Nearest, SumOf};

pub(super) struct Log<P: Problem> {
    /// Its incumbent is the best solution known to come before the walker in depth-first order.
    pub(super) bounds: Bounds<P::Objective>,
    /// The value of `solution`, until someone takes note of it.
    pub(super) found: Option<SumOf<P>>,
    pub(super) solution: Snapshot<P::State>,
    pub(super) nearest: Nearest<Value<P>, ()>,
    pub(super) partial: Snapshot<P::State>,
}

impl<P: Problem> Log<P> {
    pub(super) fn new(bounds: Bounds<P::Objective>) -> Self {
        Self {
            bounds,
            found: None,
            solution: Snapshot::new(),
            nearest: Nearest(None),
            partial: Snapshot::new(),
        }
    }

    /// Takes the path as the incumbent.
    pub(super) fn record<N>(
        &mut self,
        trail: &Trail<P::State, N>,
        value: SumOf<P>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.solution.take(trail, budget)?;
        (self.bounds.best, self.found) = (Some(value), Some(value));
        Ok(())
    }

    /// Keeps the path if it has the lowest estimate so far.
    pub(super) fn approach<N>(
        &mut self,
        trail: &Trail<P::State, N>,
        estimate: Estimate<Value<P>>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if self.nearest.would_take(estimate) {
            self.partial.take(trail, budget)?;
            self.nearest.offer(estimate, || ());
        }
        Ok(())
    }
}
