//! The problems that the tests share. Each type of problem compiles every search loop again, so a
//! test has a type of its own only if the type is what it tests.

pub mod boxed;
pub mod klotski;
pub mod table;
