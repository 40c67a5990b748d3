//! Where the lowest estimate was met, for the partial path after a stop.

use crate::problem::{Estimate, Number};

pub(crate) struct Nearest<V, T>(pub(crate) Option<(V, T)>);

impl<V: Number, T> Nearest<V, T> {
    #[inline]
    pub(crate) fn would_take(&self, estimate: Estimate<V>) -> bool {
        matches!(estimate, Estimate::Bound(h) if self.0.as_ref().is_none_or(|(lowest, _)| h < *lowest))
    }

    #[inline]
    pub(crate) fn offer(&mut self, estimate: Estimate<V>, place: impl FnOnce() -> T) {
        if let Estimate::Bound(h) = estimate
            && self.would_take(estimate)
        {
            self.0 = Some((h, place()));
        }
    }

    /// Takes over what `other` has met.
    pub(crate) fn merge(&mut self, other: &mut Self) {
        if let Some((h, place)) = other.0.take() {
            self.offer(Estimate::Bound(h), || place);
        }
    }

    pub(crate) fn place(&self) -> Option<&T> {
        self.0.as_ref().map(|(_, place)| place)
    }
}
