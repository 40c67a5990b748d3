//! The graph under test, and the faults found in it so far.

use petgraph::graph::NodeIndex;

use super::findings::{CheckReport, Finding, Rule, Witness};
use crate::analysis::sense::Sense;
use crate::analysis::space::{Space, SpaceOf};
use crate::analysis::text::abridged;
use crate::problem::{Problem, Value};
use crate::runtime::{Account, Context, Error, Halt, Limit, Monitor, Sum, Watch};

pub(super) struct Checker<'a, P: Problem> {
    pub(super) problem: &'a P,
    pub(super) space: SpaceOf<P>,
    /// Whether each node has its edges.
    pub(super) expanded: Vec<bool>,
    /// In the order of their rules.
    faults: Vec<(Finding, Witness<P::State, P::Move>)>,
    /// The largest weight so far, but at most 1. Beside it, a float near zero is only rounding.
    pub(super) scale: f64,
    pub(super) stopped: Option<Limit>,
    /// Pays ahead for the passes over the graph, so that a graph that fills the memory is still checked.
    pub(super) reserved: Account,
}

impl<'a, P: Problem> Checker<'a, P> {
    pub(super) fn new(problem: &'a P, account: &Account) -> Self {
        Self {
            problem,
            space: Space::new(Sense::of::<P::Objective>(), account),
            expanded: Vec::new(),
            faults: Vec::new(),
            scale: 0.0,
            stopped: None,
            reserved: account.open(),
        }
    }

    /// Takes note of a limit, and passes on an error.
    pub(super) fn absorb(&mut self, result: Result<(), Halt>) -> Result<(), Error> {
        match result {
            Ok(()) => {}
            Err(Halt::Limit(limit)) => self.stopped = Some(limit),
            Err(halt) => return Err(halt.into()),
        }
        Ok(())
    }

    pub(super) fn has(&self, rule: Rule) -> bool {
        self.faults.iter().any(|(finding, _)| finding.rule == rule)
    }

    /// Whether the graph itself cannot be trusted, so that further findings might mislead.
    pub(super) fn is_baseless(&self) -> bool {
        self.faults
            .iter()
            .any(|(finding, _)| finding.rule <= Rule::Weights)
    }

    pub(super) fn state(&self, node: NodeIndex) -> &P::State {
        &self.space.graph[node]
    }

    pub(super) fn class(&self, node: NodeIndex, watch: &Watch) -> Result<P::State, Limit> {
        Ok(self.ask(watch)?.canonical(self.state(node).clone()))
    }

    /// The problem, for one call. Any call may be slow, so the limits come first.
    pub(super) fn ask(&self, watch: &Watch) -> Result<&P, Limit> {
        watch.poll()?;
        Ok(self.problem)
    }

    /// A number that the problem calculated.
    pub(super) fn loose(&self, value: Value<P>) -> Sum<Value<P>> {
        Sum::exact(value).loosened(self.scale)
    }

    /// Calls `check` on the expanded nodes, until `rule` is found broken.
    pub(super) fn each_expanded(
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
    pub(super) fn fault(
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
        let finding = Finding {
            rule,
            message: message.into(),
            whereabouts,
        };
        self.record(finding, witness);
    }

    pub(super) fn record(&mut self, finding: Finding, witness: Witness<P::State, P::Move>) {
        let place = self.faults.partition_point(|it| it.0.rule <= finding.rule);
        self.faults.insert(place, (finding, witness));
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

    pub(super) fn report(self, monitor: &Monitor) -> CheckReport<P::State, P::Move> {
        let complete = self.stopped.is_none() && !self.is_baseless();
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
