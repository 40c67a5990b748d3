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
use crate::runtime::{Context, Direction, Halt, Limit, checks};

struct Side<'a, P: Problem> {
    layers: Hashed<'a, P, 1>,
    scan: Scan<'a, P>,
    /// The size of the current layer, once the side is seeded.
    width: Option<u64>,
    /// The size of the layer before, and of all the layers before.
    previous: u64,
    earlier: u64,
}

struct Bidirectional<'a, P: Problem> {
    /// From the starts, and from the goals.
    sides: [Side<'a, P>; 2],
    /// How many starts are known not to be goals.
    tested: usize,
    most: Option<u64>,
}

/// With fewer states than this, another loop would not fit in memory either.
const TINY: u64 = 1 << 10;

/// With `most`, it is unsuited once memory ends, or its layers grow fast and are about to hold more
/// states than that.
pub(crate) fn bidirectional<'a, P: Problem>(
    task: &Task<'a, P>,
    cx: &Context,
    most: Option<u64>,
) -> Boxed<'a, P> {
    let side = |direction, back, seeks_goal| Side {
        layers: Hashed::new(u64::MAX, false, cx),
        scan: Scan::new(Expander::two_way(task.problem, direction, back), seeks_goal),
        width: None,
        previous: 0,
        earlier: 0,
    };
    let sides = [
        side(Direction::Forward, task.way_back, true),
        side(task.way_back, Direction::Forward, false),
    ];
    Box::new(Bidirectional {
        sides,
        tested: 0,
        most,
    })
}

impl<P: Problem> Bidirectional<'_, P> {
    /// The fewest moves that a solution can have.
    fn floor(&self) -> usize {
        self.sides[0].scan.depth + self.sides[1].scan.depth + 1
    }

    /// How many states it will soon hold, if the narrower side grows by half or more with each layer.
    fn forecast(&self) -> Option<u64> {
        let side = self.sides.iter().min_by_key(|side| side.width)?;
        let (width, growth) = (side.width?, side.width?.checked_div(side.previous)?);
        // The next layer, or a quarter of the one after.
        let coming = width.saturating_mul(growth * (growth / 4).clamp(1, 4));
        (2 * width > 3 * side.previous).then(|| self.held().saturating_add(coming))
    }

    /// The states in the finished layers.
    fn held(&self) -> u64 {
        let held = |side: &Side<P>| side.earlier + side.width.unwrap_or(0);
        self.sides.iter().map(held).sum()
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
                own.previous = own.width.replace(width).unwrap_or(0);
                own.earlier += own.previous;
                own.scan.depth += 1;
                return Ok(None);
            }
            Advance::Goal(goal) => goal,
        };
        let twin = other.position(&other.ranking(problem), &goal.state);
        let twin = twin.ok_or_else(|| checks::unlisted_goal(&goal.state))?;
        let parent = Spot {
            state: goal.parent,
            depth: own.scan.depth,
        };
        let mut path = own.layers.path_to(problem, &parent, &cx.watch)?;
        path.extend(other.queue.ancestors(twin).cloned());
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
            if self.most.is_some() && self.forecast() > self.most {
                return Err(Halt::Unsuited);
            }
            match self.expand(task.problem, cx) {
                Ok(Some(path)) => {
                    finish(task, path);
                    break;
                }
                Err(Halt::Limit(Limit::Memory)) if self.most.is_some() && self.held() >= TINY => {
                    return Err(Halt::Unsuited);
                }
                met => _ = met?,
            }
        }
        Ok(())
    }

    fn bound(&self) -> Option<Value<P>> {
        self.sides[1].width.map(|_| moves::<P>(self.floor()).value)
    }

    fn nearest(&mut self, cx: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        let Side { layers, scan, .. } = &self.sides[0];
        scan.path_to_nearest(layers, &cx.watch)
    }
}
