//! The model check.
//!
//! It builds the graph of real states, trusting none of the problem's knowledge, and holds the
//! knowledge against it. Every finding is proved by paths in that graph, so one that is made on a
//! part of a space holds in the whole.

mod explore;
mod findings;
mod forms;
mod identity;
mod links;
mod values;

use petgraph::graph::NodeIndex;

pub use findings::{CheckReport, Finding, Rule, Witness};

use super::cost_to_go::CostToGo;
use super::sense::{Sense, Sum};
use super::space::{Space, SpaceOf, in_one_step};
use super::text::abridged;
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{Context, Error, Halt, Limit, Monitor, Strategy, Watch};
use crate::search::Search;

const DEFAULT_STATES: u64 = 250_000;
const DEFAULT_MEMORY: u64 = 256 << 20;

impl<P: Problem> Search<'_, P> {
    /// Tests the problem against each [`Rule`], and gives a witness for those that it breaks.
    ///
    /// With no limit on time, memory or states, it stops at 250,000 states or 256 MiB. The report
    /// says whether it checked the whole space or a part. Floats may differ by rounding.
    ///
    /// ```
    /// use statesearch::{Estimate, FewestMoves, Rule, Search};
    ///
    /// // The estimate forgets that one can jump.
    /// let hopping = FewestMoves::problem(
    ///     0u32,
    ///     |&at, out| (1..=2).filter(|hop| at + hop <= 6).for_each(|hop| out.push(hop, at + hop)),
    ///     |&at| at == 6,
    /// )
    /// .with_estimate(|&at| Estimate::Bound(6 - at));
    ///
    /// let report = Search::new(&hopping).check()?;
    /// assert_eq!(report.findings[0].rule, Rule::Estimate);
    /// assert_eq!(report.findings[0].message, "the estimate 6 is too high: the true cost is 3");
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an option does not apply, the problem [fails](crate::SuccessorList::fail), or a gain
    /// overflows.
    pub fn check(mut self) -> Result<CheckReport<P::State, P::Move>, Error> {
        self.check_options("`check`", |_| false)?;
        let limits = &mut self.options.limits;
        if (limits.time, limits.memory, limits.states) == (None, u64::MAX, u64::MAX) {
            (limits.memory, limits.states) = (DEFAULT_MEMORY, DEFAULT_STATES);
        }
        let mut monitor = self.take_monitor(Strategy::Bfs);
        let scratch = CostToGo::<Value<P>>::NODE_BYTES
            + explore::NODE_BYTES
            + values::node_bytes(self.problem);
        let mut checker = Checker {
            problem: self.problem,
            space: Space::new(Sense::of::<P::Objective>(), scratch),
            expanded: Vec::new(),
            faults: Vec::new(),
            scale: 0.0,
            stopped: None,
        };

        // Half the time is kept for the rules that need the graph.
        let time = monitor.limits.time;
        monitor.limits.time = time.map(|time| time / 2);
        let explored = checker.explore(self.take_starts(), &mut monitor);
        checker.absorb(explored)?;
        monitor.limits.time = time;
        let passes = [
            Checker::check_identity,
            Checker::check_values,
            Checker::check_links,
        ];
        for pass in passes {
            if !checker.is_baseless() {
                let passed = in_one_step(&mut monitor, |cx| pass(&mut checker, cx));
                checker.absorb(passed)?;
            }
        }
        Ok(checker.report(&monitor))
    }
}

struct Checker<'a, P: Problem> {
    problem: &'a P,
    space: SpaceOf<P>,
    /// Whether each node has its edges.
    expanded: Vec<bool>,
    faults: Vec<(Finding, Witness<P::State, P::Move>)>,
    /// The largest weight so far, but at most 1. Beside it, a float near zero is only rounding.
    scale: f64,
    stopped: Option<Limit>,
}

impl<P: Problem> Checker<'_, P> {
    /// Takes note of a limit, and passes on an error.
    fn absorb(&mut self, result: Result<(), Halt>) -> Result<(), Error> {
        match result {
            Ok(()) => {}
            Err(Halt::Limit(limit)) => self.stopped = Some(limit),
            Err(halt) => return Err(halt.into()),
        }
        Ok(())
    }

    fn has(&self, rule: Rule) -> bool {
        self.faults.iter().any(|(finding, _)| finding.rule == rule)
    }

    /// Whether the graph itself cannot be trusted, so that further findings might mislead.
    fn is_baseless(&self) -> bool {
        self.faults
            .iter()
            .any(|(finding, _)| finding.rule <= Rule::Weights)
    }

    fn state(&self, node: NodeIndex) -> &P::State {
        &self.space.graph[node]
    }

    fn class(&self, node: NodeIndex, watch: &Watch) -> Result<P::State, Limit> {
        Ok(self.ask(watch)?.canonical(self.state(node).clone()))
    }

    /// The problem, for one call. Any call may be slow, so the limits come first.
    fn ask(&self, watch: &Watch) -> Result<&P, Limit> {
        watch.poll()?;
        Ok(self.problem)
    }

    /// Whether `estimate` says that no goal can be reached.
    fn is_dead_end(estimate: &Estimate<Value<P>>) -> bool {
        match *estimate {
            Estimate::Bound(h) => {
                h.to_f64().is_infinite() && P::Objective::better(Value::<P>::ZERO, h)
            }
            _ => matches!(estimate, Estimate::DeadEnd),
        }
    }

    /// A number that the problem calculated.
    fn loose(&self, value: Value<P>) -> Sum<Value<P>> {
        Sum::exact(value).loosened(self.scale)
    }

    /// Calls `check` on the expanded nodes, until `rule` is found broken.
    fn each_expanded(
        &mut self,
        rule: Rule,
        cx: &Context,
        mut check: impl FnMut(&mut Self, NodeIndex, &Watch) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        for node in self.space.graph.node_indices() {
            cx.watch.poll()?;
            if self.expanded[node.index()] && !self.has(rule) {
                check(self, node, &cx.watch)?;
            }
        }
        Ok(())
    }

    /// Records the first fault under each rule.
    fn fault(
        &mut self,
        rule: Rule,
        node: NodeIndex,
        other: Option<NodeIndex>,
        message: impl Into<String>,
    ) {
        if self.has(rule) {
            return;
        }
        let (mut witness, way) = self.witness(node);
        let mut whereabouts = format!("The witness is {way}");
        if let Some((other, way)) = other.map(|other| self.witness(other)) {
            whereabouts += &format!(", and the other state is {way}");
            witness.other = Some(Box::new(other));
        }
        if !witness.moves.is_empty() || witness.other.is_some() {
            whereabouts += " (moves are positions among the successors, from 0)";
        }
        self.faults.push((
            Finding {
                rule,
                message: message.into(),
                whereabouts,
            },
            witness,
        ));
    }

    /// The way by which `node` was found, as data and in words.
    fn witness(&self, node: NodeIndex) -> (Witness<P::State, P::Move>, String) {
        let space = &self.space;
        let (mut at, mut moves, mut positions) = (node, Vec::new(), Vec::new());
        while at.index() >= space.starts
            && let Some(oldest) = space.edges_into(at).last()
        {
            let parent = space.source(oldest);
            let mut siblings = space.edges(parent).enumerate();
            if let Some((position, edge)) = siblings.find(|&(_, edge)| space.target(edge) == at) {
                moves.push(space.graph[edge].0.clone());
                positions.push(position);
            }
            at = parent;
        }
        moves.reverse();
        positions.reverse();
        let start = match space.starts {
            1 => "the start".into(),
            _ => format!("start {}", at.index()),
        };
        let way = match positions[..] {
            [] => start,
            _ => format!(
                "reached from {start} by the moves [{}]",
                abridged(&positions, ", ")
            ),
        };
        let (state, start) = (self.state(node).clone(), Some(self.state(at).clone()));
        (
            Witness {
                state,
                start,
                moves,
                other: None,
            },
            way,
        )
    }

    fn report(mut self, monitor: &Monitor) -> CheckReport<P::State, P::Move> {
        let complete = self.stopped.is_none() && !self.is_baseless();
        self.faults.sort_by_key(|(finding, _)| finding.rule);
        let (findings, witnesses) = self.faults.into_iter().unzip();
        CheckReport {
            findings,
            witnesses,
            complete,
            stopped: self.stopped,
            stats: monitor.stats(),
        }
    }
}
