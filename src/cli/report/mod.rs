//! `--report`: the answer as a web page, with the plan played step by step.

mod file;
mod history;
mod nonary;
mod page;
mod pen;
mod picture;
mod santa;
mod wildfire;

pub use file::write;
pub use history::History;
pub use page::{comparison, page};
pub use picture::Pictured;
