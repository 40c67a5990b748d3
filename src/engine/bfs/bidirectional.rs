//! Bidirectional breadth-first search: a layer from the starts or from the goals, whichever is
//! narrower, until the two searches share a state.
//!
//! Invariant: between layers, every solution has more moves than the two depths together. So the
//! first state that they share lies on a best one.

use std::sync::Arc;

use super::hashed::HashedLayers;
use super::{Advance, Expander, Layers};
use crate::engine::{Found, Goals, OldEngine, OldTask, Starts, unlisted_goal};
use crate::problem::{Absent, Arithmetic, Problem, Value};
use crate::runtime::{Bounds, Context, Flow, Halt, Sum, Watch};

struct Side<'a, P: Problem> {
    starts: Arc<Starts<P::State>>,
    layers: HashedLayers<P::State, u32>,
    expander: Expander<'a, P>,
    /// The size of the current layer, once the side is seeded.
    width: Option<u64>,
}

pub(crate) struct BidirectionalBfs<'a, P: Problem> {
    bounds: Bounds<P::Objective>,
    /// From the starts, and from the goals.
    sides: [Side<'a, P>; 2],
    /// The side that is in the middle of a layer.
    running: Option<usize>,
    /// It gives up once it holds more than this many states or bytes.
    room: (u64, u64),
    solution: Option<Vec<P::State>>,
}

impl<'a, P: Problem> BidirectionalBfs<'a, P> {
    pub(crate) fn new(task: OldTask<'a, P>, goals: &Goals<P::State>, room: (u64, u64)) -> Self {
        let side = |starts| Side {
            starts,
            layers: HashedLayers::new(task.problem.reversible()),
            expander: Expander::new(task.problem),
            width: None,
        };
        let mut sides = [side(task.starts), side(goals.states.clone())];
        (sides[1].expander.direction, sides[1].expander.from_goals) = (goals.way_back, true);
        Self {
            bounds: task.bounds,
            sides,
            running: None,
            room,
            solution: None,
        }
    }

    /// The fewest moves that a solution can have.
    fn floor(&self) -> Value<P> {
        Arithmetic::from_f64(
            (self.sides[0].expander.depth + self.sides[1].expander.depth + 1) as f64,
        )
    }

    fn finish(&mut self, path: Vec<P::State>) -> Flow {
        if self
            .bounds
            .improves(Sum::exact(Arithmetic::from_f64((path.len() - 1) as f64)))
        {
            self.solution = Some(path);
        }
        Flow::Finished
    }

    /// Stores the starts and the goals, and returns a start that is a goal.
    fn seed(&mut self, cx: &mut Context) -> Result<Option<P::State>, Halt> {
        for side in &mut self.sides {
            if side.width.is_none() {
                let problem = side.expander.problem;
                side.width = Some(side.layers.seed(problem, &side.starts, cx)?);
                side.layers
                    .use_ranking(&(problem.ranking(), None::<Absent>), &cx.budget);
            }
        }
        let forward = &self.sides[0];
        Ok(forward
            .starts
            .iter()
            .find(|start| forward.expander.problem.is_goal(start))
            .cloned())
    }

    /// Expands some of a layer, and returns a solution if the sides have met.
    fn expand(&mut self, side: usize, cx: &mut Context) -> Result<Option<Vec<P::State>>, Halt> {
        let [forward, backward] = &mut self.sides;
        let (own, other) = if side == 0 {
            (forward, backward)
        } else {
            (backward, forward)
        };
        let lookup = &(own.expander.problem.ranking(), None::<Absent>);
        // Most of the work is in the last layer, so it pays to look for a meeting often.
        let until = cx.until;
        cx.until = until.min(cx.expanded + own.width.unwrap_or(0) / 32 + 16);
        let advance = own.layers.advance(&mut own.expander, cx);
        cx.until = until;
        own.expander.report(cx);
        cx.hold((own.layers.stored() + other.layers.stored()) as u64);
        let depth = own.expander.depth + 1;
        match advance? {
            Advance::Partway => {}
            Advance::Layer(width) => {
                (own.width, own.expander.depth, self.running) = (Some(width), depth, None)
            }
            Advance::Goal(goal)
                if other.expander.depth == 0
                    && other
                        .layers
                        .first_known(lookup, std::slice::from_ref(&goal.state))
                        .is_some() =>
            {
                let mut path = own.layers.path_to(own.expander.problem, &goal.parent)?;
                path.push(goal.state);
                return Ok(Some(path));
            }
            Advance::Goal(_) => return Err(unlisted_goal()),
        }
        let Some((met, twin)) = own.layers.meet(&other.layers, lookup, cx) else {
            return Ok(None);
        };
        let mut path = own.layers.ancestors(met, depth);
        path.reverse();
        path.pop();
        path.append(&mut other.layers.ancestors(twin, other.expander.depth));
        if side == 1 {
            path.reverse();
        }
        Ok(Some(path))
    }
}

impl<P: Problem> OldEngine<P> for BidirectionalBfs<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        if self.sides[1].width.is_none()
            && let Some(start) = self.seed(cx)?
        {
            return Ok(self.finish(vec![start]));
        }
        loop {
            let [forward, backward] = &self.sides;
            if forward.width == Some(0) || backward.width == Some(0) {
                return Ok(Flow::Finished);
            }
            let effort = |side: &Side<P>| (side.width, side.expander.depth);
            let side = *self
                .running
                .get_or_insert_with(|| usize::from(effort(backward) < effort(forward)));
            let stored = (forward.layers.stored() + backward.layers.stored()) as u64;
            if !self.bounds.admits(Sum::exact(self.floor())) {
                return Ok(Flow::Finished);
            }
            if cx.allowance() == 0 {
                return Ok(Flow::Running);
            }
            if stored > self.room.0 || cx.budget.used() > self.room.1 {
                return Ok(Flow::Unsuited);
            }
            if let Some(path) = self.expand(side, cx)? {
                return Ok(self.finish(path));
            }
        }
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.bounds
    }

    fn solution(&mut self) -> Found<P> {
        Ok(self.solution.clone())
    }

    fn partial(&mut self, watch: &Watch) -> Found<P> {
        let forward = &mut self.sides[0];
        forward.expander.partial(&forward.layers, watch)
    }

    fn bound(&self) -> Option<Value<P>> {
        self.sides[1].width.map(|_| self.floor())
    }
}
