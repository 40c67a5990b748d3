//! Work on records, shared among threads.

use crate::runtime::{Context, Halt};

/// What `work` gives for each job, in order, or the first halt.
pub(super) fn each<J: Send, T: Send>(
    cx: &Context,
    jobs: impl Iterator<Item = J>,
    work: impl Fn(J) -> Result<T, Halt> + Sync,
) -> Result<Vec<T>, Halt> {
    let mut jobs: Vec<_> = jobs.map(|job| (Some(job), None)).collect();
    cx.workers.each(jobs.iter_mut(), |(job, result)| {
        *result = job.take().map(&work)
    });
    jobs.into_iter().filter_map(|(_, result)| result).collect()
}
