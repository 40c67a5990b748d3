//! The contract between a user's model and the engine.

mod closures;
mod contract;
mod encoding;
mod graph;
mod knowledge;
mod model;
mod number;
mod objective;
mod permutations;
mod real;
mod successors;

pub use contract::{Problem, Storable, Successors, Value};
pub use encoding::{Encoding, LittleEndian};
pub use graph::{graph_problem, weighted_graph_problem};
pub use knowledge::{Bits, Dominance, Estimate, Predecessors, Ranking, dominance_by};
pub use model::Model;
pub use number::{Cost, Number};
pub use objective::{FewestMoves, MaxGain, MinBottleneck, MinCost, Objective};
pub use permutations::{PartialPermutations, Permutations};
pub use successors::SuccessorList;

pub(crate) use knowledge::{Absent, may_exist};
pub(crate) use number::{Arithmetic, Rounding};
pub(crate) use objective::Rules;
pub(crate) use real::RealStates;
