//! Bidirectional Dijkstra: one search from the starts and one from the goals, the smaller going next.
//!
//! Each node is looked up on the other side just before it is expanded. Of two neighbours on a best
//! path that are expanded from opposite sides, the later is then found. So once the two levels add
//! up to the incumbent's value, nothing better is left.

use super::astar::AStar;
use super::{BestFirst, Heuristic, Settings, Verdict};
use crate::engine::{Found, Goals, OldEngine, OldTask, unlisted_goal};
use crate::problem::{Absent, Problem, Value};
use crate::runtime::{Bounds, Context, Direction, Flow, Halt, Sum, SumOf, Watch, join};

pub(crate) struct Bidirectional<'a, P: Problem> {
    bounds: Bounds<P::Objective>,
    /// From the starts, and from the goals.
    sides: [BestFirst<'a, P>; 2],
    /// The side that is running. It changes only between batches.
    side: usize,
    /// The two nodes of the state where the incumbent's halves meet.
    meeting: Option<[u32; 2]>,
}

impl<'a, P: Problem> Bidirectional<'a, P> {
    pub(crate) fn new(task: OldTask<'a, P>, goals: &Goals<P::State>) -> Self {
        let backward = BestFirst::new(
            goals.task(&task),
            Settings::watched(Heuristic::Nothing, goals.way_back),
        );
        let bounds = task.bounds.clone();
        let forward = BestFirst::new(
            task,
            Settings::watched(Heuristic::DeadEnds, Direction::Forward),
        );
        Self {
            bounds,
            sides: [forward, backward],
            side: 1,
            meeting: None,
        }
    }
}

/// The least that a solution not yet found can cost, unless that overflows.
fn floor<P: Problem>(a: &AStar<P>, b: &AStar<P>) -> Option<SumOf<P>> {
    let level = |side: &AStar<P>| side.bound().map_or(Sum::ZERO, Sum::exact);
    join::<P::Objective>(level(a), level(b))
}

impl<P: Problem> OldEngine<P> for Bidirectional<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let (problem, before) = (self.sides[0].search.task.problem, self.bounds.best_value());
        let lookup = &(problem.ranking(), None::<Absent>);
        loop {
            let (side, bounds, meeting) = (self.side, &mut self.bounds, &mut self.meeting);
            let [forward, backward] = &mut self.sides;
            let (own, other) = if side == 0 {
                (forward, &backward.search)
            } else {
                (backward, &forward.search)
            };
            let (mut proved, mut yields) = (false, false);
            let flow = own.run(
                cx,
                Some(&mut |own, cx| {
                    // The goals are stored first, and the starts next.
                    yields = own.nodes.len() > other.nodes.len() + other.nodes.len() / 16 + 8
                        || (side == 1 && other.nodes.is_empty());
                    if yields {
                        return Ok(Verdict::Pause);
                    }
                    for &(node, g) in &own.batch {
                        cx.watch.poll()?;
                        let state = &own.nodes[node as usize].state;
                        match other.nodes.find(lookup, state) {
                            Some(twin) => {
                                match join::<P::Objective>(g, other.nodes[twin as usize].g) {
                                    Some(total) if bounds.improves(total) => {
                                        *meeting = Some(if side == 0 {
                                            [node, twin]
                                        } else {
                                            [twin, node]
                                        })
                                    }
                                    Some(_) => {}
                                    None => bounds.overflowed = true,
                                }
                            }
                            None if side == 0
                                && !other.task.bounds.cut
                                && problem.is_goal(state) =>
                            {
                                return Err(unlisted_goal());
                            }
                            None => {}
                        }
                    }
                    let floor = floor(own, other);
                    bounds.overflowed |= floor.is_none();
                    proved = !floor.is_some_and(|floor| bounds.admits(floor));
                    let announces = cx.eager && bounds.best_value() != before;
                    Ok(if proved || announces {
                        Verdict::Pause
                    } else {
                        Verdict::Expand
                    })
                }),
            );
            cx.hold((own.search.nodes.len() + other.nodes.len()) as u64);
            if flow? == Flow::Finished || proved {
                for side in &self.sides {
                    self.bounds.merge(&side.search.task.bounds);
                    self.bounds.overflowed |= side.search.has_lost_states();
                }
                return Ok(Flow::Finished);
            }
            if !yields {
                return Ok(Flow::Running);
            }
            self.side = 1 - side;
        }
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.bounds
    }

    fn solution(&mut self) -> Found<P> {
        let Some([forward, backward]) = self.meeting else {
            return Ok(None);
        };
        let mut path = self.sides[0].search.path_to(forward)?;
        for node in self.sides[1].search.nodes.ancestors(backward).skip(1) {
            path.push(node.state.clone());
        }
        Ok(Some(path))
    }

    fn partial(&mut self, watch: &Watch) -> Found<P> {
        self.sides[0].partial(watch)
    }

    fn bound(&self) -> Option<Value<P>> {
        Some(floor(&self.sides[0].search, &self.sides[1].search)?.value)
    }
}
