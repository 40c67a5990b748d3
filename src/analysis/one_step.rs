//! Work that never pauses, under the limits of a search.

use crate::runtime::{Context, Halt, Monitor, Watch};

/// Runs `work` on the monitor's clock. It must poll, and cannot go on after a limit.
pub(super) fn in_one_step<T>(
    monitor: &mut Monitor,
    work: impl FnOnce(&Context) -> Result<T, Halt>,
) -> Result<T, Halt> {
    let (mut work, mut result) = (Some(work), None);
    monitor.step(None, &mut |cx| {
        // Once a pause is overdue, every poll would read the clock.
        cx.watch = Watch::new(cx.watch.deadline, cx.watch.cancel.take(), None);
        cx.watch.poll()?;
        result = work.take().map(|work| work(cx)).transpose()?;
        Ok(())
    })?;
    Ok(result.expect("a step without an error has run its work"))
}
