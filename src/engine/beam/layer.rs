//! The candidates for a beam's next layer, and the choice of the best among them.

use crate::engine::nodes::{Node, Nodes};
use crate::index::{HASHED, Key};
use crate::problem::{Arithmetic, Dominance, Problem, Value};
use crate::runtime::{Account, Halt, Limit, SumOf, Watch};

/// How promising a path is, and its estimate or guide, which breaks a tie. Less is better.
pub(super) type Priority = (f64, f32);

/// A path on its way into a layer: its last state, its node, its `f`, its priority and its group's hash.
pub(super) type Child<P> = (
    <P as Problem>::State,
    Node<Value<P>>,
    SumOf<P>,
    Priority,
    Key,
);

/// How many children ahead a slot is fetched.
const AHEAD: usize = 8;

pub(super) struct Layer<P: Problem> {
    /// A path that another dominates is closed.
    pub(super) nodes: Nodes<P::State, P::Objective>,
    /// The `f` and the priority of each node.
    pub(super) prospects: Vec<(SumOf<P>, Priority)>,
    /// After [`Self::select`]: sort keys, each with a node's position in its low 32 bits.
    pub(super) order: Vec<u128>,
    /// Of all the paths that were offered.
    pub(super) least_hash: Key,
}

impl<P: Problem> Layer<P> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            nodes: Nodes::new(false, false, account),
            prospects: Vec::new(),
            order: Vec::new(),
            least_hash: Key::MAX,
        }
    }

    pub(super) fn clear(&mut self) {
        // To empty an index takes as long as its size, which a thin layer after a wide one must not pay.
        if self.prospects.capacity() > 256 + 64 * self.prospects.len() {
            *self = Self::new(self.nodes.account());
        }
        self.nodes.clear();
        self.prospects.clear();
        self.least_hash = Key::MAX;
    }

    /// Empties `children` into the layer. Adding a path again changes nothing.
    pub(super) fn add(
        &mut self,
        rule: &Option<impl Dominance<P::State>>,
        children: &mut Vec<Child<P>>,
        watch: &Watch,
    ) -> Result<(), Halt> {
        self.nodes
            .account()
            .reserve(&mut self.prospects, children.len())?;
        let mut children = children.drain(..);
        while let Some((state, node, f, priority, hash)) = children.next() {
            if let Some(later) = children.as_slice().get(AHEAD) {
                self.nodes.prefetch_for(HASHED, later.4);
            }
            self.least_hash = self.least_hash.min(hash);
            if let Some(at) = self.nodes.offer(rule, Some(hash), (state, node), watch)? {
                match self.prospects.get_mut(at as usize) {
                    Some(old) => *old = (f, priority),
                    None => self.prospects.push((f, priority)),
                }
            }
        }
        Ok(())
    }

    /// Fills `order`, with the best `width` first. Returns the `f` and the priority of the next best.
    pub(super) fn select(&mut self, width: usize) -> Result<Option<(SumOf<P>, Priority)>, Limit> {
        self.order.clear();
        let account = self.nodes.account();
        account.reserve(&mut self.order, self.prospects.len())?;
        for (at, (_, (first, tie))) in self.prospects.iter().enumerate() {
            if !self.nodes[at].1.is_closed() {
                let low = tie.to_order_key() >> 32 << 32 | at as u64;
                self.order
                    .push(u128::from(first.to_order_key()) << 64 | u128::from(low));
            }
        }
        Ok((self.order.len() > width)
            .then(|| self.prospects[*self.order.select_nth_unstable(width).1 as u32 as usize]))
    }

    /// Less than the estimate of any further candidate is likely to be.
    pub(super) fn low_estimate(&self) -> f64 {
        let estimates = self.prospects.iter().map(|(_, (_, estimate))| *estimate);
        let (least, greatest) = estimates.fold((f32::MAX, 0.0), |(least, greatest), estimate| {
            (estimate.min(least), estimate.max(greatest))
        });
        (least - (greatest - least) / 4.0).max(0.0).into()
    }
}
