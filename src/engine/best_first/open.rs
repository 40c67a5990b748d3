//! The paths that wait to be extended. The order in which they leave is what tells A*, DFS, BFS
//! and beam search apart.

use std::cmp::Ordering;

use super::queue::Queue;
use crate::problem::{Number, Objective};
use crate::runtime::{Budget, Limit};

/// A label's claim to be expanded. It lapses when the label gets a better value than `g`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenEntry<V> {
    pub(crate) label: u32,
    pub(crate) g: V,
    /// The estimate, or `None` for an unbounded gain.
    pub(crate) h: Option<V>,
}

impl<V: Number> OpenEntry<V> {
    /// No solution along this path is better. `None` is an unbounded gain.
    #[inline(always)]
    pub(crate) fn f(&self) -> Option<V> {
        self.g.plus(self.h?)
    }
}

/// Sorts the most promising ticket first.
fn promise<O: Objective>(a: &OpenEntry<O::Value>, b: &OpenEntry<O::Value>) -> Ordering {
    match (a.f(), b.f()) {
        (Some(x), Some(y)) => O::order(x, y).then(a.h.partial_cmp(&b.h).unwrap_or(Ordering::Equal)),
        (x, y) => x.is_some().cmp(&y.is_some()).then(O::order(a.g, b.g)),
    }
}

enum Order<O: Objective> {
    /// Best first. Unbounded gains go before all others, in layers.
    Best(Queue<O>),
    /// Newest first, and of one state's children the most promising.
    Depth,
    /// Layer by layer.
    Layers,
    /// Layer by layer, keeping only the most promising of each.
    Beam { width: usize, depth: usize },
}

pub(crate) struct Frontier<O: Objective> {
    order: Order<O>,
    /// The tickets to hand out next, last one first.
    ready: Vec<OpenEntry<O::Value>>,
    /// The tickets that have come since `ready` was filled.
    arrived: Vec<OpenEntry<O::Value>>,
    /// The most promising ticket that the beam has dropped.
    dropped: Option<OpenEntry<O::Value>>,
}

/// A narrow beam could dive for ever, so it may go only this many moves deep per unit of width.
const BEAM_REACH: usize = 64;

impl<O: Objective> Frontier<O> {
    fn new(order: Order<O>) -> Self {
        Self {
            order,
            ready: Vec::new(),
            arrived: Vec::new(),
            dropped: None,
        }
    }

    /// Best first, with the estimate multiplied by `weight` if there is one.
    pub(crate) fn best_first(weight: Option<f64>) -> Self {
        Self::new(Order::Best(Queue::new(weight)))
    }

    pub(crate) fn depth_first() -> Self {
        Self::new(Order::Depth)
    }

    pub(crate) fn layered() -> Self {
        Self::new(Order::Layers)
    }

    pub(crate) fn beam(width: usize) -> Self {
        Self::new(Order::Beam { width, depth: 0 })
    }

    /// Whether no ticket has a better bound than the one handed out before it.
    #[inline]
    pub(crate) fn is_sorted(&self) -> bool {
        matches!(&self.order, Order::Best(queue) if queue.is_sorted())
    }

    #[inline]
    pub(crate) fn is_depth_first(&self) -> bool {
        matches!(self.order, Order::Depth)
    }

    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        ticket: OpenEntry<O::Value>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if let (Order::Best(queue), Some(h), Some(f)) = (&mut self.order, ticket.h, ticket.f()) {
            return queue.push(ticket.label, [ticket.g, h, f], budget);
        }
        if let Order::Depth = self.order {
            budget.reserve(&mut self.ready, self.arrived.len() + 1)?;
        }
        budget.push(&mut self.arrived, ticket)
    }

    /// The next ticket. `wanted` tells the beam which tickets still deserve a place in it.
    #[inline(always)]
    pub(crate) fn pop(
        &mut self,
        budget: &Budget,
        wanted: impl FnMut(&OpenEntry<O::Value>) -> bool,
    ) -> Option<OpenEntry<O::Value>> {
        if !self.arrived.is_empty() && (self.ready.is_empty() || matches!(self.order, Order::Depth))
        {
            self.refill(wanted);
        }
        match &mut self.order {
            Order::Best(queue) if self.ready.is_empty() => queue.pop(budget),
            _ => self.ready.pop(),
        }
    }

    /// Whether the next ticket belongs in one batch with `first`: it is of the same layer, or has
    /// the same value and estimate.
    #[inline(always)]
    pub(crate) fn continues(&self, first: &OpenEntry<O::Value>) -> bool {
        match &self.order {
            Order::Best(queue) if first.h.is_some() => queue
                .peek()
                .is_some_and(|next| (next.g, next.h) == (first.g, first.h)),
            _ => !self.ready.is_empty(),
        }
    }

    fn refill(&mut self, wanted: impl FnMut(&OpenEntry<O::Value>) -> bool) {
        match &mut self.order {
            Order::Depth => {
                self.arrived.sort_by(promise::<O>);
                return self.ready.extend(self.arrived.drain(..).rev());
            }
            Order::Beam { width, depth } => {
                self.arrived.retain(wanted);
                *depth += 1;
                let astray = self.dropped.is_some() && *depth / BEAM_REACH > *width;
                let kept = if astray { 0 } else { *width };
                if self.arrived.len() > kept {
                    let order = |a: &_, b: &_| promise::<O>(a, b).then(a.label.cmp(&b.label));
                    let best_dropped = *self.arrived.select_nth_unstable_by(kept, order).1;
                    self.dropped = self
                        .dropped
                        .into_iter()
                        .chain([best_dropped])
                        .min_by(promise::<O>);
                    self.arrived.truncate(kept);
                }
            }
            Order::Best(_) | Order::Layers => {}
        }
        self.arrived.reverse();
        std::mem::swap(&mut self.ready, &mut self.arrived);
    }

    /// The most promising ticket that the beam has dropped since it was last widened.
    pub(crate) fn dropped(&self) -> Option<OpenEntry<O::Value>> {
        self.dropped
    }

    /// Forgets every ticket, for a more thorough pass: a beam widens, and depth first gives way to
    /// best first.
    pub(crate) fn restart(&mut self) {
        self.order = match self.order {
            Order::Beam { width, .. } => Order::Beam {
                width: width.saturating_mul(4),
                depth: 0,
            },
            _ => Order::Best(Queue::new(None)),
        };
        self.ready.clear();
        self.arrived.clear();
        self.dropped = None;
    }

    /// Some of the waiting and dropped tickets, among them one with the best bound.
    pub(crate) fn leaders(&self) -> impl Iterator<Item = OpenEntry<O::Value>> {
        let queue = match &self.order {
            Order::Best(queue) => Some(queue.leaders()),
            _ => None,
        };
        let listed = self.ready.iter().chain(&self.arrived).chain(&self.dropped);
        listed.copied().chain(queue.into_iter().flatten())
    }
}
