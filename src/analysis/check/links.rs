//! The knowledge that leads backwards: `reversible`, `predecessors` and `goal_states`.
//!
//! A search sees a state's moves only as the classes that they join it to, each at its best
//! weight, so that is how two lists of moves are compared.

use fxhash::FxHashSet;
use petgraph::graph::NodeIndex;

use super::{Checker, Finding, Rule, Witness};
use crate::problem::{Arithmetic, Problem, Rules, Successors, Value};
use crate::run::{Context, Direction, Halt};
use crate::store::hash;

/// A move as a search sees it. Lists of them are sorted by `hash`.
pub(super) struct Link<P: Problem> {
    hash: u64,
    class: P::State,
    weight: Value<P>,
    position: usize,
}

impl<P: Problem> Checker<'_, P> {
    pub(super) fn links(
        &self,
        state: &P::State,
        direction: Direction,
    ) -> Result<Vec<Link<P>>, Halt> {
        let mut list = Successors::<P>::new();
        direction.generate(self.problem, state, &mut list)?;
        let link = |(position, (_, next, weight))| {
            let class = self.problem.canonical(next);
            Link {
                hash: hash(&class),
                class,
                weight,
                position,
            }
        };
        let mut links: Vec<_> = list.drain().enumerate().map(link).collect();
        links.sort_unstable_by_key(|link| link.hash);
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
            self.each_expanded(Rule::Reversible, cx, |checker, node| {
                let links = checker.links(checker.state(node), Direction::Forward)?;
                if let Some((from, weight)) = checker.lacking_way_back(node, &links) {
                    let message = format!("no move of equal weight undoes the move of weight {weight} from the other state");
                    checker.fault(Rule::Reversible, node, Some(from), message);
                }
                Ok(())
            })?;
        }
        // Predecessors are asked of canonical states, so they cannot be judged by wrong ones.
        if self.problem.predecessors().is_some() && !self.has(Rule::Canonical) {
            self.each_expanded(Rule::Predecessors, cx, Self::check_predecessors)?;
        }
        Ok(())
    }

    /// The source and weight of a move into `node` that its `links` do not mirror.
    fn lacking_way_back(
        &self,
        node: NodeIndex,
        links: &[Link<P>],
    ) -> Option<(NodeIndex, Value<P>)> {
        let (space, own) = (&self.space, self.class(node));
        let mut moves = space
            .edges_into(node)
            .map(|edge| (space.source(edge), space.weight(edge)));
        moves.find(|&(from, weight)| !self.joins(&own, links, &self.class(from), weight))
    }

    fn check_predecessors(&mut self, node: NodeIndex) -> Result<(), Halt> {
        let own = self.class(node);
        let links = self.links(&own, Direction::Backward)?;
        if let Some((from, weight)) = self.lacking_way_back(node, &links) {
            let message =
                format!("its predecessors lack the move of weight {weight} from the other state");
            self.fault(Rule::Predecessors, node, Some(from), message);
        }
        for Link {
            class,
            weight,
            position,
            ..
        } in links
        {
            if !self.joins(
                &class,
                &self.links(&class, Direction::Forward)?,
                &own,
                weight,
            ) {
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
        let problem = self.problem;
        let Some(mut listed) = problem.goal_states() else {
            return Ok(());
        };
        if let Some(position) = listed.iter().position(|state| !problem.is_goal(state)) {
            let (rule, state) = (Rule::GoalStates, listed.swap_remove(position));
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
                self.faults.push((
                    Finding {
                        rule,
                        message,
                        whereabouts,
                    },
                    witness,
                ));
            }
            return Ok(());
        }
        let classes: FxHashSet<_> = listed
            .into_iter()
            .map(|goal| problem.canonical(goal))
            .collect();
        self.each_expanded(Rule::GoalStates, cx, |checker, node| {
            if checker.space.is_goal(node) && !classes.contains(&checker.class(node)) {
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
