//! Bidirectional breadth-first search: a layer from the starts or from the goals, whichever is
//! narrower, until the two searches share a state.
//!
//! Invariant: between layers, every solution has more moves than the two depths together. So the
//! first state that they share lies on a best one.

use super::driver::{finish, moves};
use super::hashed::Hashed;
use super::layers::{Advance, Layers, Scan, Spot};
use crate::engine::expander::Expander;
use crate::engine::task::{Boxed, Engine, Task};
use crate::problem::{Problem, Value};
use crate::runtime::{Context, Direction, Halt, checks};

struct Side<'a, P: Problem> {
    layers: Hashed<'a, P, 1>,
    scan: Scan<'a, P>,
    /// The size of the current layer, once the side is seeded.
    width: Option<u64>,
}

struct Bidirectional<'a, P: Problem> {
    /// From the starts, and from the goals.
    sides: [Side<'a, P>; 2],
    /// How many starts are known not to be goals.
    tested: usize,
    room: (u64, u64),
}

/// It is unsuited once it would hold more states or bytes than `room` has.
pub(crate) fn bidirectional<'a, P: Problem>(
    task: &Task<'a, P>,
    cx: &Context,
    room: (u64, u64),
) -> Boxed<'a, P> {
    let side = |direction, back, seeks_goal| Side {
        layers: Hashed::new(u64::MAX, false, cx),
        scan: Scan::new(Expander::two_way(task.problem, direction, back), seeks_goal),
        width: None,
    };
    let sides = [
        side(Direction::Forward, task.way_back, true),
        side(task.way_back, Direction::Forward, false),
    ];
    Box::new(Bidirectional {
        sides,
        tested: 0,
        room,
    })
}

impl<P: Problem> Bidirectional<'_, P> {
    /// The fewest moves that a solution can have.
    fn floor(&self) -> usize {
        self.sides[0].scan.depth + self.sides[1].scan.depth + 1
    }

    /// Expands the rest of the narrower layer, and returns a solution if the sides have met.
    fn expand(&mut self, problem: &P, cx: &mut Context) -> Result<Option<Vec<P::State>>, Halt> {
        let effort = |side: &Side<P>| (side.width, side.scan.depth);
        let [forward, backward] = &mut self.sides;
        let is_forward = effort(forward) <= effort(backward);
        let (own, other) = if is_forward {
            (forward, &backward.layers)
        } else {
            (backward, &forward.layers)
        };
        let result = own.layers.expand(&mut own.scan, Some(other), cx);
        cx.hold(own.layers.stored() + other.stored());
        let goal = match own.layers.conclude(problem, result, cx)? {
            Advance::Layer(width) => {
                (own.width, own.scan.depth) = (Some(width), own.scan.depth + 1);
                return Ok(None);
            }
            Advance::Goal(goal) => goal,
        };
        let twin = other.number_of(&other.ranking(problem), &goal.state);
        let twin = twin.ok_or_else(|| checks::unlisted_goal(&goal.state))?;
        let parent = Spot {
            state: goal.parent,
            depth: own.scan.depth,
        };
        let mut path = own.layers.path_to(problem, &parent, &cx.watch)?;
        path.extend(other.ancestors(twin).cloned());
        if !is_forward {
            path.reverse();
        }
        Ok(Some(path))
    }
}

impl<P: Problem> Engine<P> for Bidirectional<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        if let Some(goal) = task.goal_among_starts(&mut self.tested, cx)? {
            finish(task, vec![goal]);
            return Ok(());
        }
        for (side, starts) in self.sides.iter_mut().zip([&task.starts[..], &task.goals]) {
            if side.width.is_none() {
                side.width = Some(side.layers.seed(task.problem, starts, cx)?);
            }
        }
        while self.sides.iter().all(|side| side.width != Some(0))
            && task.bounds.admits(moves::<P>(self.floor()))
        {
            // A layer can be far larger than all before it, so the room is checked within it too.
            let stored: u64 = self.sides.iter().map(|side| side.layers.stored()).sum();
            if stored > self.room.0 || cx.account.used() > self.room.1 {
                return Err(Halt::Unsuited);
            }
            let until = cx.until;
            if self.room != (u64::MAX, u64::MAX) {
                cx.until = until.min(cx.expanded + stored / 256 + 16);
            }
            let met = self.expand(task.problem, cx);
            cx.until = until;
            match met {
                Ok(Some(path)) => {
                    finish(task, path);
                    break;
                }
                Err(Halt::Pause) if cx.allowance() > 0 => {}
                met => _ = met?,
            }
        }
        Ok(())
    }

    fn bound(&self) -> Option<Value<P>> {
        self.sides[1].width.map(|_| moves::<P>(self.floor()).value)
    }

    fn nearest(&mut self, _: &Task<P>, cx: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        let Side { layers, scan, .. } = &self.sides[0];
        scan.path_to_nearest(layers, &cx.watch)
    }
}
