//! Dynamic programming over a space without cycles. Read `best.rs` first.
//!
//! Memoised [`recursion`] goes depth first, and suits any space. A [`sweep`] goes forward by layers,
//! and is the faster where all the paths to a state are equally long and many meet.
//!
//! | | By recursion | By whichever suits the space |
//! | --- | --- | --- |
//! | The best solution | [`best`] | [`mod@solve`] |
//! | The number of solutions | [`paths`] | [`mod@count`] |

mod best;
mod count;
mod layers;
mod numbers;
mod paths;
mod recursion;
mod repeats;
mod solve;
mod sweep;

pub(crate) use best::Best;
pub(crate) use count::count;
pub(crate) use paths::Space;
pub(crate) use solve::solve;
