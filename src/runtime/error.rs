//! The ways in which a search can end without an answer.

use std::mem::ManuallyDrop;

use super::limit::Limit;

/// Why a search has no answer. Reaching a limit is not an error but a [`Status`](crate::Status).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The problem called [`fail`](crate::SuccessorList::fail) with this error.
    #[error("{0}")]
    Problem(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The strategy, the options and the problem do not go together. The text says what would.
    #[error("{0}")]
    Unsupported(String),
    /// The problem broke a rule of [`Problem`](crate::Problem), such as with a NaN weight.
    #[error("{0}")]
    Model(String),
    /// A path's value does not fit its number type.
    #[error("the value of a path overflows its number type; use a wider type")]
    Overflow,
    /// Under [`MaxGain`](crate::MaxGain), going round a cycle gains something, and a goal can
    /// be reached from there.
    #[error("found a cycle of positive gain, so no path is the best")]
    PositiveCycle,
    /// The [work folder](crate::Search::work_dir) cannot be used. Its saved layers are left as they
    /// were. The [kind](std::io::Error::kind) is `ResourceBusy` if it is in use, `InvalidInput` if it
    /// holds another search, `InvalidData` if it is damaged, `Unsupported` if a later release wrote
    /// it, and otherwise the system's own, such as `StorageFull`.
    #[error("{0}")]
    Disk(std::io::Error),
    /// A cluster could not form, or lost a process. The text names the process and the cause.
    #[cfg(feature = "cluster")]
    #[error("{0}")]
    Cluster(String),
    /// A limit stopped a call that has no partial result to give.
    #[error("stopped by {0}")]
    Stopped(Limit),
}

/// Why a loop returned early. After a pause or a limit it can go on.
#[derive(Debug)]
pub(crate) enum Halt {
    /// The step is over, or a better solution is to be announced.
    Pause,
    Limit(Limit),
    /// The loop has its answer in the middle of an expansion. It never passes this on.
    Solved,
    /// The problem has turned out not to suit the loop, and the next in the plan must take over.
    Unsuited,
    Error(Failure),
}

/// An error in one word, which keeps the results of hot functions in registers. It is dropped by one call,
/// or the code for that would be compiled again at every `?` of every loop.
#[derive(Debug)]
pub(crate) struct Failure(ManuallyDrop<Option<Box<Error>>>);

impl Failure {
    pub(crate) fn get(&self) -> &Error {
        self.0.as_ref().expect("only a drop takes the error")
    }
}

impl Drop for Failure {
    #[inline(never)]
    fn drop(&mut self) {
        self.0.take();
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<Error> for Halt {
    #[cold]
    fn from(error: Error) -> Self {
        Self::Error(Failure(ManuallyDrop::new(Some(Box::new(error)))))
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Limit(limit) => Self::Stopped(limit),
            Halt::Error(mut failure) => *failure.0.take().expect("it has not been dropped"),
            signal => unreachable!("{signal:?} is for the loop's driver"),
        }
    }
}
