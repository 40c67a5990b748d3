//! Three puzzles, each a parser, a model and a renderer.

mod input;
mod parse_error;

pub use input::{InputError, read_input};
pub use parse_error::ParseError;
