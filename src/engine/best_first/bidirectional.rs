//! Bidirectional search: Dijkstra from the starts and from the goals, until no path that is still
//! to be found can beat the best meeting.

use super::Frontier;
use super::{Aim, BestFirst, Engine, Found, Guide, Task};
use crate::problem::{Absent, Arithmetic, Problem, Rules, Value};
use crate::runtime::{Bounds, Context, Direction, Error, Flow, Halt};

pub(crate) struct Bidirectional<'a, P: Problem> {
    problem: &'a P,
    bounds: Bounds<P::Objective>,
    /// From the starts, and from the goals.
    sides: [BestFirst<'a, P, Absent>; 2],
    /// Whether a side has nothing left to expand.
    exhausted: bool,
    /// The two labels of the state where the best solution's halves meet.
    meeting: Option<[u32; 2]>,
}

impl<'a, P: Problem> Bidirectional<'a, P> {
    /// `backward` leads from the `goals` toward the starts.
    pub(crate) fn new(
        task: Task<'a, P>,
        goals: Vec<P::State>,
        backward: Direction,
    ) -> Result<Self, Error> {
        let Task {
            problem,
            ref bounds,
            ..
        } = task;
        if let Some(at) = goals.iter().position(|goal| !problem.is_goal(goal)) {
            return Err(Error::Model(format!(
                "item {at} of `goal_states` is not a goal"
            )));
        }
        let bounds = bounds.clone();
        let starts = goals
            .into_iter()
            .map(|goal| problem.canonical(goal))
            .collect();
        let side = |task, guide| {
            BestFirst::new(
                task,
                Frontier::best_first(None),
                None,
                Aim::Everything,
                guide,
            )
        };
        let from_goals = Task {
            problem,
            starts,
            bounds: bounds.clone(),
        };
        let mut sides = [
            side(task, Guide::DeadEnds),
            side(from_goals, Guide::Nothing),
        ];
        sides[1].direction = backward;
        Ok(Self {
            problem,
            bounds,
            sides,
            exhausted: false,
            meeting: None,
        })
    }

    /// Looks up the labels that one side has just stored on the other side.
    fn meet(&mut self, side: usize) -> Result<(), Error> {
        let (own, other) = (&self.sides[side], &self.sides[1 - side]);
        for &(number, _) in &own.fresh {
            let label = own.tree.label(number);
            let Some(twin) = other.tree.find(&label.state) else {
                if side == 0 && self.problem.is_goal(&label.state) {
                    return Err(Error::Model(
                        "found a goal that `goal_states` leaves out".into(),
                    ));
                }
                continue;
            };
            match label.g.plus(other.tree.label(twin).g) {
                Some(total) if self.bounds.improves(total) => {
                    self.meeting = Some(if side == 0 {
                        [number, twin]
                    } else {
                        [twin, number]
                    });
                }
                Some(_) => {}
                None => self.bounds.overflowed = true,
            }
        }
        self.bounds.merge(&own.bounds);
        self.sides[side].fresh.clear();
        Ok(())
    }

    /// The least that a solution not yet found can cost: `None` if that is unknown, and
    /// `Some(None)` if it overflows.
    fn floor(&self) -> Option<Option<Value<P>>> {
        // Each side has labelled all that is as near as its bound, if moves weigh 1.
        let link = Value::<P>::from_f64(if P::Objective::UNIT { 1.0 } else { 0.0 });
        Some(
            self.sides[0]
                .bound()?
                .plus(self.sides[1].bound()?)
                .and_then(|sum| sum.plus(link)),
        )
    }
}

impl<P: Problem> Engine<P> for Bidirectional<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let before = self.bounds.best;
        loop {
            // The goals are stored first, and a step that was cut short is finished first.
            let unfinished = [1, 0]
                .into_iter()
                .find(|&side| !self.sides[side].is_between_steps());
            if unfinished.is_none() {
                let floor = self.floor();
                self.bounds.overflowed |= !self.exhausted && floor == Some(None);
                if self.exhausted
                    || floor.is_some_and(|floor| floor.is_none() || !self.bounds.admits(floor))
                {
                    return Ok(Flow::Finished);
                }
            }
            if cx.allowance() == 0 || (cx.eager && self.bounds.best != before) {
                return Ok(Flow::Running);
            }
            let [forward, backward] = self.sides.each_ref().map(|side| side.tree.len());
            cx.hold((forward + backward) as u64);
            let side = unfinished.unwrap_or(usize::from(backward < forward));
            let flow = self.sides[side].step(cx);
            self.meet(side)?;
            self.exhausted |= flow? == Flow::Finished;
        }
    }

    fn bounds(&self) -> &Bounds<P::Objective> {
        &self.bounds
    }

    fn solution(&self) -> Found<P> {
        let Some([forward, backward]) = self.meeting else {
            return Ok(None);
        };
        let mut path = self.sides[0].tree.path_to(forward)?;
        path.extend(
            self.sides[1]
                .tree
                .path_to(backward)?
                .into_iter()
                .rev()
                .skip(1),
        );
        Ok(Some(path))
    }

    fn partial(&self) -> Found<P> {
        self.sides[0].partial()
    }

    fn bound(&self) -> Option<Value<P>> {
        self.floor().flatten()
    }
}
