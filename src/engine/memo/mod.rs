//! Dynamic programming over a space without cycles.
//!
//! Two loops do it. A [`sweep`] goes forward by layers, and is the faster where all the paths to a
//! state are equally long and many meet. A [`table`] is filled depth first, and suits any space.
//!
//! | | By a sweep | By a table |
//! | --- | --- | --- |
//! | The best solution | [`forward`] | [`best`] |
//! | The number of solutions | [`mod@count`] | [`mod@count`], and [`bounded`] within bounds |

mod best;
mod bounded;
mod count;
mod forward;
mod numbers;
mod sweep;
mod table;
mod thrift;

pub(crate) use count::count;

use self::best::Role;
use super::{OldBoxed, OldTask, Relay};
use crate::problem::Problem;
use crate::runtime::{Flow, Halt};

/// `Memo` by name, for which a cycle is an error. It dives for a first solution, and if the problem
/// is not small, tries a sweep before it fills a table.
pub(crate) fn solve<P: Problem>(task: OldTask<'_, P>) -> OldBoxed<'_, P> {
    let table = |role| move |task| best::boxed(task, role);
    Relay::boxed(task, table(Role::Scout), move |task| {
        Relay::boxed(task, forward::boxed, table(Role::Named))
    })
}

/// A table alone, which a cycle makes [unsuited](Flow::Unsuited).
pub(crate) fn attempt<P: Problem>(task: OldTask<'_, P>) -> OldBoxed<'_, P> {
    best::boxed(task, Role::Attempt)
}

/// Why a loop has returned before the end.
enum Stop {
    Halt(Halt),
    /// The step is over.
    Pause,
    Cycle,
    Unsuited,
}

impl Stop {
    fn flow<T>(result: Result<T, Self>) -> Result<Flow, Halt> {
        match result {
            Ok(_) => Ok(Flow::Finished),
            Err(Self::Halt(halt)) => Err(halt),
            Err(Self::Pause) => Ok(Flow::Running),
            Err(Self::Cycle | Self::Unsuited) => Ok(Flow::Unsuited),
        }
    }
}

impl<T: Into<Halt>> From<T> for Stop {
    fn from(halt: T) -> Self {
        Self::Halt(halt.into())
    }
}
