//! What turns the depth-first loop into a strategy.

use super::parallel::Ids;
use super::tree::{Node, Tree};
use crate::problem::{Problem, Value};
use crate::runtime::{Context, Halt, Limit};

pub(super) type NodeOf<P, V> = Node<<P as Problem>::State, <V as Visitor<P>>::Note>;
pub(super) type TreeOf<P, V> = Tree<<P as Problem>::State, <V as Visitor<P>>::Note>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Skip,
    Expand,
    Inspect,
}

/// What a search is for. Each thread has one.
pub(super) trait Visitor<P: Problem>: Send + Sized {
    /// What it needs to know of a path.
    type Note: Clone + Send;
    /// The note from which a start's follows, by a move of no weight.
    const ROOT: Self::Note;
    /// The most nodes in a block.
    const BLOCK: usize;
    /// Whether its states are canonical forms.
    const IS_CANONICAL: bool = true;

    /// The note for a new node that a move of some weight has led to, and whether to keep the node.
    fn note(
        &self,
        parent: &Self::Note,
        step: (Option<P::Move>, Value<P>),
        state: &P::State,
        depth: usize,
    ) -> Result<(Self::Note, bool), Halt>;
    /// May reorder the children of one node, and mark those that need no search since an equal state gets
    /// one.
    fn arrange(&mut self, _children: &mut [NodeOf<P, Self>], _depth: usize, _: &Context) {}
    /// A quick look at a node, perhaps before its turn and more than once.
    fn screen(
        &mut self,
        node: &NodeOf<P, Self>,
        depth: usize,
        cx: &Context,
    ) -> Result<Action, Limit>;
    /// Deals with the head, whose path is traced and repeats no state. Returns whether to expand it.
    fn inspect(&mut self, tree: &TreeOf<P, Self>, cx: &Context) -> Result<bool, Halt>;
    /// Sees the notes at both ends of a cycle.
    fn close_cycle(&mut self, _first: &Self::Note, _again: &Self::Note) -> Result<(), Halt> {
        Ok(())
    }
    /// Learns which tree it is about to work on.
    fn resume(&mut self, _: &TreeOf<P, Self>, _: Ids, _: &Context) {}
    /// Whether a state below which it has inspected nothing may be [blocked](super::blocked).
    fn blocks_failures(&self) -> bool {
        false
    }
    /// One for another thread, or `None` if the search needs to stay on one.
    fn fork(&mut self, cx: &Context) -> Option<Self>;
}
