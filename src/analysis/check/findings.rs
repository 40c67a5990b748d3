//! What a model check returns.

use std::fmt::{self, Debug, Display};

use crate::analysis::text::abridged;
use crate::runtime::{Limit, Stats};

/// The result of [`Search::check`](crate::Search::check), over states `S` and moves `M`.
///
/// It prints its findings and how much was checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckReport<S, M> {
    /// At most one for each rule. A sound model has none.
    pub findings: Vec<Finding>,
    /// The witness of each finding, in the same order.
    pub witnesses: Vec<Witness<S, M>>,
    /// Whether every reachable state was checked. If not, a fault may lie in the rest.
    pub complete: bool,
    /// The limit that kept the check to a part, if any.
    pub stopped: Option<Limit>,
    /// What the check cost. It checked [`expanded`](Stats::expanded) states.
    pub stats: Stats,
}

/// A broken rule. It prints the rule, the fault and the way to a state that shows it.
///
/// States and moves need not be printable, so the text gives each move as its position in the
/// list of successors. [`CheckReport::explain`] prints the real ones.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that is broken.
    pub rule: Rule,
    /// What is wrong at the witness.
    pub message: String,
    pub(super) whereabouts: String,
}

/// A state that shows a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness<S, M> {
    /// The state itself.
    pub state: S,
    /// The start that it is reached from. Only a listed goal can lack one.
    pub start: Option<S>,
    /// The moves that reach it.
    pub moves: Vec<M>,
    /// The second state, where the fault lies between two.
    pub other: Option<Box<Self>>,
}

/// A rule that every [`Problem`](crate::Problem) has to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// `successors` and `is_goal` give the same for equal states, on every call.
    Purity,
    /// Equal states have equal hashes.
    Hash,
    /// No weight is NaN, no cost is negative, and no cycle gains.
    Weights,
    /// `canonical` is idempotent, and keeps goals, weights and the classes of successors.
    Canonical,
    /// An estimate is optimistic.
    Estimate,
    /// No goal can be reached from a `DeadEnd`.
    DeadEnd,
    /// A state does all that a state it dominates does, as well and in no more moves.
    Dominance,
    /// In a `reversible` problem, one move of equal weight undoes any move.
    Reversible,
    /// Ranks lie below the size and differ, and `unrank` undoes `rank`.
    Ranking,
    /// `goal_states` lists only goals, and one of each class.
    GoalStates,
    /// `predecessors` lists the moves into a state, and no others.
    Predecessors,
    /// `encode` writes every byte, and `decode` undoes it.
    Encoding,
}

/// Prints the name of the fault, such as `false dead end`.
impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Purity => "impure successors or goal test",
            Self::Hash => "Hash at odds with Eq",
            Self::Weights => "bad weight",
            Self::Canonical => "wrong canonical form",
            Self::Estimate => "inadmissible estimate",
            Self::DeadEnd => "false dead end",
            Self::Dominance => "unsound dominance",
            Self::Reversible => "not reversible",
            Self::Ranking => "wrong ranking",
            Self::GoalStates => "wrong goal_states",
            Self::Predecessors => "wrong predecessors",
            Self::Encoding => "wrong encoding",
        })
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}. {}", self.rule, self.message, self.whereabouts)
    }
}

impl<S, M> CheckReport<S, M> {
    /// The report as it prints, but with the witnesses' real states and moves.
    #[must_use]
    pub fn explain(&self) -> String
    where
        S: Debug,
        M: Debug,
    {
        let mut text = String::new();
        for (finding, witness) in self.findings.iter().zip(&self.witnesses) {
            text += &format!("{}: {}\n", finding.rule, finding.message);
            text += &witness.line("witness");
            text.extend(witness.other.iter().map(|other| other.line("other")));
        }
        text + &self.summary()
    }

    pub(in crate::analysis) fn summary(&self) -> String {
        let found = match self.findings.len() {
            0 => "no findings".into(),
            1 => "1 finding".into(),
            many => format!("{many} findings"),
        };
        let states = self.stats.expanded;
        match self.stopped {
            _ if self.complete => format!("{found}; checked all {states} states"),
            Some(limit) => {
                format!("{found}; checked only a part, {states} states, stopped by {limit}")
            }
            None => format!(
                "{found}; checked only a part, since the other rules rest on the broken one"
            ),
        }
    }
}

impl<S: Debug, M: Debug> Witness<S, M> {
    fn line(&self, name: &str) -> String {
        let moves: Vec<_> = self.moves.iter().map(|mv| format!("{mv:?}")).collect();
        let way = match &self.start {
            None => String::new(),
            Some(_) if moves.is_empty() => ", a start".into(),
            Some(start) => format!(", reached from {start:?} by [{}]", abridged(&moves, ", ")),
        };
        format!("  {name}: {:?}{way}\n", self.state)
    }
}

impl<S, M> Display for CheckReport<S, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings
            .iter()
            .try_for_each(|finding| writeln!(f, "{finding}"))?;
        f.write_str(&self.summary())
    }
}
