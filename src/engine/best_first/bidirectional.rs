//! Bidirectional Dijkstra: one search from the starts and one from the goals, the smaller going next.
//!
//! Each node is looked up on the other side just before it is expanded. Of two neighbours on a best
//! path that are expanded from opposite sides, the later is then found. So once the two levels add
//! up to the incumbent's value, nothing better is left.

use super::astar::BestFirst;
use super::frontier::{Frontier, Heuristic, Settings};
use crate::engine::expander::Expander;
use crate::engine::task::{Boxed, Engine, Task};
use crate::problem::{Problem, Value};
use crate::runtime::{Context, Direction, Halt, Sum, SumOf, checks, join};

struct Bidirectional<'a, P: Problem> {
    /// From the starts, and from the goals.
    sides: [BestFirst<'a, P>; 2],
    /// The side that is running. It changes only between batches.
    side: usize,
    /// The two nodes of the state where the incumbent's halves meet, until its path is handed over.
    meeting: Option<[u32; 2]>,
}

pub(crate) fn bidirectional<'a, P: Problem>(task: &Task<'a, P>, cx: &Context) -> Boxed<'a, P> {
    let side = |heuristic, direction, back| {
        let expander = Expander::two_way(task.problem, direction, back);
        BestFirst::new(task, cx, Settings::watched(heuristic), expander)
    };
    Box::new(Bidirectional {
        sides: [
            side(Heuristic::DeadEnds, Direction::Forward, task.way_back),
            side(Heuristic::Nothing, task.way_back, Direction::Forward),
        ],
        side: 1,
        meeting: None,
    })
}

/// The least that a solution not yet found can cost, unless that overflows.
fn floor<P: Problem>(a: &Frontier<P>, b: &Frontier<P>) -> Option<SumOf<P>> {
    let level = |side: &Frontier<P>| side.level().map_or(Sum::ZERO, Sum::exact);
    join::<P::Objective>(level(a), level(b))
}

impl<P: Problem> Bidirectional<'_, P> {
    /// Runs one side. Returns false if it is the other's turn, and true if the search is over.
    fn run_side(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<bool, Halt> {
        let (problem, bounds, is_forward) = (task.problem, &mut task.bounds, self.side == 0);
        let [forward, backward] = &mut self.sides;
        let (own, other, starts) = if is_forward {
            (forward, &backward.frontier, &task.starts[..])
        } else {
            (backward, &forward.frontier, &task.goals[..])
        };
        // Each side prunes by the user's bound alone.
        let mut own_bounds = bounds.clone();
        own_bounds.best = None;
        let (ranking, mut yields) = (problem.ranking(), false);

        let mut meet = |own: &Frontier<P>, batch: &[u32], cx: &Context| {
            // The goals are stored first, and the starts next.
            let size = other.nodes.len();
            yields = own.nodes.len() > size + size / 16 + 8 || (!is_forward && size == 0);
            if yields {
                return Err(Halt::Solved);
            }
            for &at in batch {
                cx.watch.poll()?;
                let (state, node) = &own.nodes[at as usize];
                let Some(twin) = other.nodes.position(&ranking, state) else {
                    if is_forward && !bounds.cut && problem.is_goal(state) {
                        return Err(checks::unlisted_goal(state));
                    }
                    continue;
                };
                match join::<P::Objective>(node.g(), other.nodes[twin as usize].1.g()) {
                    Some(total) if bounds.improves(total) => {
                        self.meeting = Some(if is_forward { [at, twin] } else { [twin, at] });
                        if cx.eager {
                            return Err(Halt::Pause);
                        }
                    }
                    total => bounds.overflowed |= total.is_none(),
                }
            }
            match floor(own, other) {
                Some(floor) if bounds.admits(floor) => Ok(()),
                floor => {
                    bounds.overflowed |= floor.is_none();
                    Err(Halt::Solved)
                }
            }
        };
        let result = own.run(starts, &mut own_bounds, cx, Some(&mut meet));
        cx.hold((own.frontier.nodes.len() + other.nodes.len()) as u64);
        bounds.merge(&own_bounds);
        result.map(|()| !yields)
    }

    fn search(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        while !self.run_side(task, cx)? {
            self.side = 1 - self.side;
        }
        task.bounds.overflowed |= self.sides.iter().any(BestFirst::has_lost_states);
        Ok(())
    }
}

impl<P: Problem> Engine<P> for Bidirectional<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        let result = self.search(task, cx);
        if let Some([forward, backward]) = self.meeting.take() {
            task.path = self.sides[0].frontier.nodes.path_to(forward);
            let rest = self.sides[1].frontier.nodes.ancestors(backward).skip(1);
            task.path.extend(rest.map(|(state, _)| state.clone()));
        }
        result
    }

    fn bound(&self) -> Option<Value<P>> {
        Some(floor(&self.sides[0].frontier, &self.sides[1].frontier)?.value)
    }

    fn nearest(&mut self, cx: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        self.sides[0].nearest(cx)
    }
}
