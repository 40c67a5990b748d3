//! Three puzzles, each a parser, a model and a renderer.
//!
//! They use the engine through its public API alone, and are meant to be read
//! and copied. Each has a `solve` that takes [`Settings`] and gives an
//! [`Answer`], and a [`Problem`](crate::Problem) for searches of your own.

mod answer;
mod blank;
mod input;
mod lookout;
mod parse_error;
pub mod santa;
mod settings;

pub use answer::Answer;
pub use input::{InputError, read_input};
pub use parse_error::ParseError;
pub use settings::Settings;

pub mod nonary;
pub mod wildfire;
