//! One run of one solver, as the table asks for it and as a child process answers.

use serde::{Deserialize, Serialize};

use super::instances::Instance;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Solver {
    Cabs,
    Auto,
    Beam,
    /// `Beam`, with the program's guide.
    Guided,
    /// `Beam`, with large-neighbourhood search.
    Lns,
}

/// When to stop, if the time has not run out.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Until {
    Proof,
    AnySolution,
    /// A solution is at least this good, in the program's own units.
    Value(u64),
    /// One pass of this width has ended.
    Pass(usize),
}

impl Until {
    pub fn is_met(self, value: u64, maximise: bool) -> bool {
        match self {
            Self::Proof | Self::Pass(_) => false,
            Self::AnySolution => true,
            Self::Value(target) if maximise => value >= target,
            Self::Value(target) => value <= target,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Job {
    pub instance: Instance,
    pub solver: Solver,
    pub until: Until,
    pub seconds: f64,
    pub threads: usize,
}

/// A solver's best solution.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Found {
    /// In the program's own units.
    pub value: u64,
    pub moves: Vec<u16>,
    /// The time until it was found.
    pub seconds: f64,
    pub proved: bool,
}

/// A solution that the evaluator has accepted.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Checked {
    pub found: Found,
    /// In the units of the file.
    pub worth: f64,
}
