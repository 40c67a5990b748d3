//! Depth-first search with an explicit stack. A [`Visitor`] makes it a strategy.
//!
//! The visitor [inspects](Visitor::inspect) nodes in the order of the textbook's recursion. For the many
//! nodes that need no inspection, the loop departs from the textbook in two ways:
//!
//! - It expands a block of one depth at a time. The nodes are independent, so the processor overlaps
//!   their work.
//! - It looks for a cycle only now and then, and the more often the more it finds. It always does before an
//!   inspection, so nothing that is recorded depends on a cycle.

use super::parallel::{Ids, Walker};
use super::stack::Stack;
use super::tree::{Level, Node, Tree};
use super::visitor::{Action, NodeOf, TreeOf, Visitor};
use crate::engine::expander::Expander;
use crate::problem::{Arithmetic, Problem, Rules};
use crate::runtime::{Context, Halt, Limit, threshold};

/// The gap between checks for cycles is this fraction of the expansions since cycles were common.
const GAP: u64 = threshold(16, 1) as u64;
const LONGEST_GAP: u64 = 1 << 12;
/// A block ends early once it has more children than this.
const CHILDREN: usize = threshold(1 << 10, 8);

#[repr(align(128))]
pub(super) struct Dfs<'a, P: Problem, V> {
    pub(super) expander: Expander<'a, P>,
    pub(super) visitor: V,
    /// The expansions since cycles were common, and their number at the next check.
    acyclic: u64,
    due: u64,
    /// The most nodes in the next block.
    width: usize,
}

impl<P: Problem, V: Visitor<P>> Walker for Dfs<'_, P, V> {
    type Stack = TreeOf<P, V>;
    const SLICE: u64 = threshold(1 << 9, 2) as u64;

    fn walk(&mut self, tree: &mut Self::Stack, ids: Ids, cx: &mut Context) -> Result<(), Halt> {
        tree.id = ids.own;
        self.visitor.resume(tree, ids, cx);
        while let [above @ .., level] = &mut tree.levels[..] {
            if !tree.is_entered {
                // Take the next node of the deepest level, or back up.
                let Some(action) = self.next_action(&tree.nodes, level, above.len(), cx)? else {
                    tree.pop_level();
                    continue;
                };
                // Give it up if it closes a cycle, or if the visitor prunes it. A goal halts the loop.
                let is_due = action == Action::Inspect || self.acyclic >= self.due;
                if is_due && !self.inspect(tree, action, cx)? {
                    continue;
                }
                tree.is_entered = true;
            }
            // Its children become the deepest level.
            self.descend(tree, cx)?;
        }
        Ok(())
    }

    fn split(tree: &mut Self::Stack, cx: &Context) -> Result<Option<Self::Stack>, Halt> {
        Ok(tree.split(&cx.account)?)
    }

    fn fork(&mut self, cx: &Context) -> Option<Self> {
        Some(Self {
            visitor: self.visitor.fork(cx)?,
            expander: self.expander.fork(),
            ..*self
        })
    }
}

impl<'a, P: Problem, V: Visitor<P>> Dfs<'a, P, V> {
    pub(super) fn new(problem: &'a P, visitor: V) -> Self {
        Self {
            expander: Expander::new(problem),
            visitor,
            acyclic: 0,
            due: 0,
            width: 1,
        }
    }

    /// A tree in which `starts` are waiting.
    pub(super) fn plant(
        &mut self,
        starts: &[P::State],
        cx: &Context,
    ) -> Result<TreeOf<P, V>, Halt> {
        let mut tree = Tree::new(&cx.account);
        for state in starts {
            cx.watch.poll()?;
            if let (note, true) = self
                .visitor
                .note(&V::ROOT, (None, Arithmetic::ZERO), state, 0)?
            {
                let (state, parent, owned) = (
                    state.clone(),
                    tree.nodes.len() as u32,
                    cx.account.owned_by(state),
                );
                tree.nodes.add(
                    Node {
                        state,
                        parent,
                        note,
                    },
                    owned,
                )?;
            }
        }
        tree.push_level(0)?;
        Ok(tree)
    }

    /// Moves on to the next node at `depth` that is not to be skipped.
    #[inline(always)]
    fn next_action(
        &mut self,
        nodes: &[NodeOf<P, V>],
        level: &mut Level,
        depth: usize,
        cx: &Context,
    ) -> Result<Option<Action>, Limit> {
        for node in &nodes[level.next..level.end] {
            match self.visitor.screen(node, depth, cx)? {
                Action::Skip => level.next += 1,
                action => return Ok(Some(action)),
            }
        }
        Ok(None)
    }

    /// Expands a block, and makes a level of what has come of it even after a halt.
    #[inline(always)]
    fn descend(&mut self, tree: &mut TreeOf<P, V>, cx: &mut Context) -> Result<(), Halt> {
        tree.levels.reserve_for(1, 0)?;
        let (depth, first) = (tree.depth(), tree.nodes.len());
        let expanded = self.expand_block(tree, depth, cx);
        if tree.nodes.len() > first {
            tree.push_level(first)?;
            cx.hold(tree.nodes.len() as u64);
        }
        expanded
    }

    /// Expands the head, and the nodes after it for as long as they need no inspection.
    #[inline(always)]
    fn expand_block(
        &mut self,
        tree: &mut TreeOf<P, V>,
        depth: usize,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (full, most) = (
            tree.nodes.len() + CHILDREN,
            self.acyclic + self.width as u64,
        );
        let (nodes, level) = (&mut tree.nodes, &mut tree.levels[depth]);
        loop {
            self.expand(nodes, level.next, depth, cx)?;
            level.next += 1;
            tree.is_entered = false;
            self.acyclic += 1;
            if self.acyclic == most
                || nodes.len() > full
                || self.next_action(nodes, level, depth, cx)? != Some(Action::Expand)
            {
                return Ok(());
            }
        }
    }

    /// Adds the children of the node `at`: all of them, or none after a halt.
    #[inline(always)]
    fn expand(
        &mut self,
        nodes: &mut Stack<NodeOf<P, V>>,
        at: usize,
        depth: usize,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let parent = u32::try_from(at).map_err(|_| Limit::States)?;
        let moves = self.expander.list(&nodes[at].state, cx)?;
        nodes.reserve_for(moves, cx.account.owned_by(&nodes[at].state))?;
        let (first, visitor) = (nodes.len(), &self.visitor);
        self.expander
            .each_into(nodes, V::IS_CANONICAL, cx, |nodes| {
                let (note, before) = (&nodes[at].note, &nodes[nodes[at].parent as usize].state);
                move |mv, state, weight| {
                    // The move back is the commonest cycle by far. Under a gain, it has to be judged.
                    if !P::Objective::MAXIMISE && state == *before {
                        return Ok(None);
                    }
                    let (note, keep) = visitor.note(note, (Some(mv), weight), &state, depth + 1)?;
                    Ok(Some((
                        Node {
                            state,
                            parent,
                            note,
                        },
                        keep,
                    )))
                }
            })?;
        self.visitor.arrange(&mut nodes[first..], depth + 1, cx);
        Ok(())
    }

    /// Checks the path for a cycle, and has the visitor inspect the head if it has asked to. Returns whether
    /// to expand the head, and otherwise gives it up.
    #[inline(never)]
    fn inspect(
        &mut self,
        tree: &mut TreeOf<P, V>,
        action: Action,
        cx: &Context,
    ) -> Result<bool, Halt> {
        if !self.visitor.blocks_failures() {
            tree.blocked.exempt = usize::MAX;
        }
        if let Some((first, again)) = tree.trace()? {
            tree.blocked.has_repeats = true;
            self.visitor
                .close_cycle(&tree.traced(first).note, &tree.traced(again).note)?;
            tree.prune(again);
            (self.acyclic, self.due) = (self.acyclic / 2, 0);
            return Ok(false);
        }
        let depth = tree.depth();
        if action == Action::Inspect {
            tree.blocked.fruitful = depth + 1;
            if !self.visitor.inspect(tree, cx)? {
                tree.levels[depth].next += 1;
                return Ok(false);
            }
        }
        if self.acyclic >= self.due {
            self.acyclic = self.acyclic.min(GAP * LONGEST_GAP);
            let gap = self.acyclic / GAP;
            self.due = self.acyclic + gap;
            // A block may waste its width at each depth, so it stays narrow in a dive, and in little memory.
            let fitting = cx.account.limit() / threshold(1 << 16, 1) as u64;
            self.width = ((gap / (depth as u64 + 1)).min(fitting) as usize).clamp(1, V::BLOCK);
        }
        Ok(true)
    }
}
