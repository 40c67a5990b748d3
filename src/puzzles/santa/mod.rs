//! Santa's elves: deliver coal and presents in the least time.
//!
//! A naughty person gets coal, which takes 3 elves 5 seconds. A nice one gets a
//! present, which takes 2 elves 4 seconds. Houses are served in order, and the
//! next starts when every elf is back.
//!
//! ```
//! use statesearch::Status;
//! use statesearch::puzzles::{Settings, santa};
//!
//! let map = santa::Map::parse("1*3+2*+*5+*+4*7")?;
//! let found = santa::solve(&map, 9, &Settings::new())?;
//! assert_eq!((found.status, found.answer), (Status::Optimal, Some(32)));
//! println!("{}", found.plan);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # How it is solved
//!
//! The states of a house grow with the fourth power of the elves, so this puzzle
//! shows what to do when a plain search is out of the question: work from both
//! ends, and search only the gap. In reading order, the source files are:
//!
//! | File | Its job |
//! | --- | --- |
//! | `house`, `map` | the rules, and reading a map |
//! | `profiles` | who is busy for how long, as packed fields and as a petgraph graph |
//! | `model` | one house as a [`Problem`](crate::Problem): the file to copy |
//! | `bound` | a time that cannot be beaten, by counting |
//! | `schedule` | a good schedule without search, and large houses cut down to small ones |
//! | `proof` | smaller problems whose failure proves a bound for a long house |
//! | `solve`, `improve` | each different house once, and searches where bound and schedule differ |
//! | `plan`, `draw` | the result, and its timeline |

mod bound;
mod draw;
mod house;
mod improve;
mod map;
mod model;
mod plan;
mod profiles;
mod proof;
mod schedule;
mod solve;

pub use house::{Batch, House};
pub use map::Map;
pub use model::{HouseProblem, HouseState, TooLarge};
pub use plan::{Dispatch, Plan};
pub use solve::solve;
