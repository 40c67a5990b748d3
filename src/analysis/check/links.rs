//! The knowledge that leads backwards: `reversible`, `predecessors` and `goal_states`.
//!
//! A search sees a state's moves only as the classes that they join it to, each at its best
//! weight, so that is how two lists of moves are compared.

use std::collections::HashSet;

use petgraph::graph::NodeIndex;

use super::checker::Checker;
use super::findings::{Finding, Rule, Witness};
use crate::index::hash;
use crate::problem::{Arithmetic, Problem, Rules, Successors, Value};
use crate::runtime::{Context, Direction, Halt, Limit, Watch};

/// A move as a search sees it. Lists of them are sorted by `hash`.
pub(super) struct LinkTo<S, V> {
    hash: u64,
    class: S,
    weight: V,
    position: usize,
}

type Link<P> = LinkTo<<P as Problem>::State, Value<P>>;

/// A sort is much code, so problems with the same states share it.
fn sort<S, V>(links: &mut [LinkTo<S, V>]) {
    links.sort_unstable_by_key(|link| link.hash);
}

impl<P: Problem> Checker<'_, P> {
    pub(super) fn links(
        &self,
        state: &P::State,
        direction: Direction,
        watch: &Watch,
    ) -> Result<Vec<Link<P>>, Halt> {
        let mut list = Successors::<P>::new();
        direction.generate(self.ask(watch)?, state, &mut list)?;
        let moves = list.drain().enumerate();
        Ok(self.sorted(
            moves.map(|(position, (_, next, weight))| (position, next, weight)),
            watch,
        )?)
    }

    /// The moves into `node` that the graph has. Their positions are the nodes that they leave.
    fn arrivals(&self, node: NodeIndex, watch: &Watch) -> Result<Vec<Link<P>>, Limit> {
        let moves = self.space.edges_into(node).map(|edge| {
            let from = self.space.source(edge);
            (
                from.index(),
                self.state(from).clone(),
                self.space.weight(edge),
            )
        });
        self.sorted(moves, watch)
    }

    fn sorted(
        &self,
        moves: impl Iterator<Item = (usize, P::State, Value<P>)>,
        watch: &Watch,
    ) -> Result<Vec<Link<P>>, Limit> {
        let link = |(position, state, weight)| {
            let class = self.ask(watch)?.canonical(state);
            Ok(LinkTo {
                hash: hash(&class),
                class,
                weight,
                position,
            })
        };
        let mut links = moves.map(link).collect::<Result<Vec<_>, Limit>>()?;
        sort(&mut links);
        Ok(links)
    }

    /// Whether the `links` of the class `own` join it to `class` at least as well as `weight`.
    fn joins(&self, own: &P::State, links: &[Link<P>], class: &P::State, weight: Value<P>) -> bool {
        let matches = |link: &Link<P>| {
            link.class == *class
                && !self
                    .space
                    .sense
                    .beats(self.loose(weight), self.loose(link.weight))
        };
        let hash = hash(class);
        let from = links.partition_point(|link| link.hash < hash);
        // A move that stays in its class and gains nothing is never needed.
        (own == class && !P::Objective::better(weight, Value::<P>::ZERO))
            || links[from..].iter().take_while(|link| link.hash == hash).any(matches)
            // A wrong `Hash` is a fault of its own, and must not look like this one.
            || links.iter().any(matches)
    }

    /// The position of a move among `ours` that `theirs` lack. Both leave the class `own`.
    pub(super) fn unmatched(
        &self,
        own: &P::State,
        ours: &[Link<P>],
        theirs: &[Link<P>],
    ) -> Option<usize> {
        let lacking = ours
            .iter()
            .find(|link| !self.joins(own, theirs, &link.class, link.weight));
        lacking.map(|link| link.position)
    }

    pub(super) fn check_links(&mut self, cx: &Context) -> Result<(), Halt> {
        self.check_goal_states(cx)?;
        if self.problem.reversible() {
            self.each_expanded(Rule::Reversible, cx, Self::check_reversible)?;
        }
        // Predecessors are asked of canonical states, so they cannot be judged by wrong ones.
        if self.problem.predecessors().is_some() && !self.has(Rule::Canonical) {
            self.each_expanded(Rule::Predecessors, cx, Self::check_predecessors)?;
        }
        Ok(())
    }

    fn check_reversible(&mut self, node: NodeIndex, watch: &Watch) -> Result<(), Halt> {
        let departures = self.links(self.state(node), Direction::Forward, watch)?;
        let (own, arrivals) = (self.class(node, watch)?, self.arrivals(node, watch)?);
        if let Some(from) = self.unmatched(&own, &arrivals, &departures) {
            let message =
                "no move of equal weight undoes the move that leads here from the other state";
            self.fault(Rule::Reversible, node, Some(NodeIndex::new(from)), message);
        }
        Ok(())
    }

    fn check_predecessors(&mut self, node: NodeIndex, watch: &Watch) -> Result<(), Halt> {
        let (own, arrivals) = (self.class(node, watch)?, self.arrivals(node, watch)?);
        let listed = self.links(&own, Direction::Backward, watch)?;
        if let Some(from) = self.unmatched(&own, &arrivals, &listed) {
            let message = "its predecessors lack the move from the other state, at its weight";
            self.fault(
                Rule::Predecessors,
                node,
                Some(NodeIndex::new(from)),
                message,
            );
        }
        for LinkTo {
            class,
            weight,
            position,
            ..
        } in listed
        {
            // A predecessor need not be reachable, and so need not be in the graph.
            if !self.joins(&own, &arrivals, &class, weight)
                && !self.joins(
                    &class,
                    &self.links(&class, Direction::Forward, watch)?,
                    &own,
                    weight,
                )
            {
                let message = format!(
                    "its predecessor {position} has no move of weight {weight} that leads to it"
                );
                self.fault(Rule::Predecessors, node, self.space.find(&class), message);
                break;
            }
        }
        Ok(())
    }

    fn check_goal_states(&mut self, cx: &Context) -> Result<(), Halt> {
        let Some(listed) = self.problem.goal_states() else {
            return Ok(());
        };
        let mut classes = HashSet::new();
        for (position, state) in listed.into_iter().enumerate() {
            if self.ask(&cx.watch)?.is_goal(&state) {
                classes.insert(self.ask(&cx.watch)?.canonical(state));
                continue;
            }
            let rule = Rule::GoalStates;
            let message = format!("the listed state {position} is not a goal");
            if let Some(node) = self.space.find(&state) {
                self.fault(rule, node, None, message);
            } else {
                let whereabouts = "The check did not reach it".into();
                let witness = Witness {
                    state,
                    start: None,
                    moves: Vec::new(),
                    other: None,
                };
                let finding = Finding {
                    rule,
                    message,
                    whereabouts,
                };
                self.record(finding, witness);
            }
            return Ok(());
        }

        self.each_expanded(Rule::GoalStates, cx, |checker, node, watch| {
            if checker.space.is_goal(node) && !classes.contains(&checker.class(node, watch)?) {
                checker.fault(
                    Rule::GoalStates,
                    node,
                    None,
                    "the state is a goal, but none of its class is listed",
                );
            }
            Ok(())
        })
    }
}
