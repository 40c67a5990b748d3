//! Counts paths in the quickest way that suits the space.
//!
//! | In this order | Suits a space where | Gives up once |
//! | --- | --- | --- |
//! | A sweep | layers are narrow, or paths meet in them | a layer is like a tree's, or states recur |
//! | Depth-first search in blocks, with no table | paths seldom meet | a sample of the states repeats |
//! | The rest of the sweep | paths begin to meet in wider layers | as before |
//! | Recursion | there is no cycle, which it alone can prove | |

use std::sync::Mutex;

use super::paths::Space;
use super::repeats::Repeats;
use super::sweep::{Sweep, WIDE};
use crate::engine::depth_first::count_in_blocks;
use crate::index::{HASHED, hash};
use crate::problem::Problem;
use crate::runtime::{Context, Count, Halt, Limit, Monitor, is_dead_end, lock, threshold};

/// The first sweep stops at a layer of a tree that has this many states.
const NARROW: usize = threshold(1 << 11, 2);
/// One state in this many of a block is sampled, so repeats show at about four paths to each state.
/// That is also where a table begins to pay.
const STRIDE: usize = threshold(16, 2);

/// The number of paths from a start to a goal.
pub(crate) fn count<P: Problem>(mut space: Space<P>, monitor: &mut Monitor) -> Result<Count, Halt> {
    if !space.bounds.is_bounded() {
        match forward(&space, monitor) {
            // A table that forgets may fit where a layer does not.
            Err(Halt::Unsuited | Halt::Limit(Limit::Memory)) => {}
            total => return total.map(Count::from),
        }
    }
    space.count(monitor)
}

/// The count by a sweep or in blocks.
fn forward<P: Problem>(space: &Space<P>, monitor: &mut Monitor) -> Result<u128, Halt> {
    let (mut sweep, mut total) = (Sweep::new(space.problem, false, &monitor.cx), 0u128);
    for wide in [NARROW, WIDE] {
        let mut is_done = false;
        monitor.run(&mut |cx| {
            let visit = |&(ref state, paths): &_, _, _| {
                let is_alive = !is_dead_end::<P::Objective>(space.estimate(state));
                if is_alive && space.problem.is_goal(state) {
                    total = total.checked_add(paths).ok_or(Halt::Unsuited)?;
                }
                Ok(is_alive)
            };
            let carry = |next, paths, _, _| Some((space.stored(next), paths));
            is_done = sweep.run(
                (space.starts, 1),
                (wide, HASHED),
                cx,
                visit,
                carry,
                u128::checked_add,
            )?;
            Ok(())
        })?;
        if is_done {
            return Ok(total);
        }
        if wide == NARROW && !space.by_class {
            match in_blocks(space, monitor) {
                Err(Halt::Unsuited) => {}
                result => return result,
            }
        }
    }
    Err(Halt::Unsuited)
}

fn in_blocks<P: Problem>(space: &Space<P>, monitor: &mut Monitor) -> Result<u128, Halt> {
    // The states seen, the number at which the sample begins again, and the sample. A thin one would
    // miss a small part of the space in which the paths multiply.
    let sample = Mutex::new((0, 0, Repeats::new(&monitor.cx)));
    let inspect = |block: &[P::State], cx: &Context| {
        let (seen, renewal, repeats) = &mut *lock(&sample);
        *seen += block.len();
        if *seen > *renewal {
            (*renewal, *repeats) = (*seen + *seen / 2 + WIDE, Repeats::new(cx));
        }
        block
            .iter()
            .step_by(STRIDE)
            .try_for_each(|state| repeats.note(hash(state), false))
    };
    count_in_blocks(space.problem, space.starts, &inspect, monitor).map(u128::from)
}
