//! The rules that the graph itself rests on: purity, and `Hash` against `Eq`.

use petgraph::graph::NodeIndex;

use super::checker::Checker;
use super::findings::Rule;
use crate::index::hash;
use crate::problem::{Problem, Successors, Value};
use crate::runtime::{Context, Direction, Halt, Watch, generate};

/// Equal states with different hashes can only be found by comparing pairs. Among this many first
/// states all pairs are compared.
const THOROUGH: usize = 1 << 12;
/// Each later state meets this many of its neighbours in the list, and as many from all over it.
const SAMPLE: usize = 16;

impl<P: Problem> Checker<'_, P> {
    /// Asks again for what `node` has just given.
    pub(super) fn check_repeat(
        &mut self,
        node: NodeIndex,
        moves: &[(P::Move, P::State, Value<P>)],
        watch: &Watch,
    ) -> Result<(), Halt> {
        let state = self.state(node);
        let copy = state.clone();
        let fault = if copy != *state {
            Some((Rule::Hash, "the state is not equal to its own clone".into()))
        } else if hash(&copy) != hash(state) {
            Some((
                Rule::Hash,
                "the state and its clone are equal, but their hashes differ".into(),
            ))
        } else {
            self.difference(
                node,
                moves.iter().map(|(_, next, weight)| (next, *weight)),
                watch,
            )?
        };
        if let Some((rule, message)) = fault {
            self.fault(rule, node, None, message);
        }
        Ok(())
    }

    /// How a fresh call on `node` differs from an `earlier` one.
    fn difference<'s>(
        &'s self,
        node: NodeIndex,
        earlier: impl Iterator<Item = (&'s P::State, Value<P>)>,
        watch: &Watch,
    ) -> Result<Option<(Rule, String)>, Halt> {
        let impure = |message| Ok(Some((Rule::Purity, message)));
        if self.ask(watch)?.is_goal(self.state(node)) != self.space.is_goal(node) {
            return impure("`is_goal` gave different answers on two calls".into());
        }
        let (earlier, mut later): (Vec<_>, _) = (earlier.collect(), Successors::<P>::new());
        generate(self.ask(watch)?, self.state(node), &mut later)?;
        if earlier.len() != later.len() {
            let (a, b) = (earlier.len(), later.len());
            return impure(format!(
                "the number of successors was {a} on one call and {b} on another"
            ));
        }
        for (position, (&(a, old), (_, b, new))) in earlier.iter().zip(later.drain()).enumerate() {
            if *a != b {
                return impure(format!(
                    "its move {position} led to different states on two calls"
                ));
            } else if old != new {
                return impure(format!(
                    "its move {position} weighed {old} on one call and {new} on another"
                ));
            } else if hash(a) != hash(&b) {
                let message = format!(
                    "on two calls its move {position} led to equal states whose hashes differ"
                );
                return Ok(Some((Rule::Hash, message)));
            }
        }
        Ok(None)
    }

    /// Move `position` of `node` leads to `twin`, which is equal to the state of `known`. A search
    /// keeps only one of the two.
    pub(super) fn check_twin(
        &mut self,
        node: NodeIndex,
        position: usize,
        twin: &P::State,
        known: NodeIndex,
        watch: &Watch,
    ) -> Result<(), Halt> {
        let class = self.class(known, watch)?;
        let ours = self.links(twin, Direction::Forward, watch)?;
        let theirs = self.links(self.state(known), Direction::Forward, watch)?;
        let unlike = if self.ask(watch)?.is_goal(twin) != self.space.is_goal(known) {
            "only one of them is a goal"
        } else if self
            .unmatched(&class, &ours, &theirs)
            .or(self.unmatched(&class, &theirs, &ours))
            .is_some()
        {
            "their successors differ"
        } else {
            return Ok(());
        };
        let message = format!(
            "its move {position} leads to a state equal to the other, but {unlike}; `Eq` may ignore a field that matters"
        );
        self.fault(Rule::Purity, node, Some(known), message);
        Ok(())
    }

    pub(super) fn check_identity(&mut self, cx: &Context) -> Result<(), Halt> {
        for i in 0..self.space.len() {
            cx.watch.poll()?;
            let (node, nodes) = (NodeIndex::new(i), self.space.graph.raw_nodes());
            let (near, far) = if i < THOROUGH {
                (0, 0)
            } else {
                (i - SAMPLE, SAMPLE)
            };
            let scattered = (0..far).map(|draw| hash(&(i, draw)) as usize % i);
            // The index keeps equal states apart only if their hashes differ.
            if let Some(equal) = (near..i)
                .chain(scattered)
                .find(|&j| nodes[j].weight == nodes[i].weight)
            {
                let message = "the state is equal to the other, but their hashes differ";
                self.fault(Rule::Hash, node, Some(NodeIndex::new(equal)), message);
                return Ok(());
            }
        }
        // A problem that changes with use shows it only after a while.
        for node in self.space.graph.node_indices().take(THOROUGH) {
            let space = &self.space;
            let stored = space
                .edges(node)
                .map(|edge| (self.state(space.target(edge)), space.weight(edge)));
            if self.expanded[node.index()]
                && let Some((rule, message)) = self.difference(node, stored, &cx.watch)?
            {
                self.fault(rule, node, None, message);
                break;
            }
        }
        Ok(())
    }
}
