//! Runs a plan: hands over from one loop to the next, and gives those that run side by side their turns.
//! All are pruned by one incumbent, and any can end the search.

use super::plan::{Plan, is_informed};
use crate::engine::turns::{FIRST_TURN, Role, Standing, Turns, Work};
use crate::engine::{Boxed, Task};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Context, Error, Halt, Limit, Strategy, tighter};

struct Side<'a, P: Problem> {
    role: Role,
    /// It is made for its first turn.
    engine: Option<Boxed<'a, P>>,
    work: Work,
    /// Whether it has given up a path for the user's bounds, and for an overflow.
    flags: (bool, bool),
    /// Whether it gets no more turns.
    is_out: bool,
}

pub(super) struct Schedule<'a, P: Problem> {
    pub(super) plan: Plan<P>,
    /// The exact search, the beams and the memo. Those that the plan lacks are out from the start.
    sides: [Side<'a, P>; 3],
    /// Which of the plan's exact loops is running.
    stage: usize,
    /// The side whose turn it is, and the expansions left in it.
    turn: usize,
    left: u64,
    turns: Turns,
    /// Whether a side that runs out of memory may be dropped. That changes the moves.
    may_drop: bool,
    /// What loops that have been dropped had found.
    bound: Option<Value<P>>,
    nearest: Option<Vec<P::State>>,
}

impl<'a, P: Problem> Schedule<'a, P> {
    #[inline]
    pub(super) fn new(plan: Plan<P>, may_drop: bool) -> Self {
        let side = |role, maker: Option<_>| Side {
            role,
            engine: None,
            work: Work::default(),
            flags: (false, false),
            is_out: maker.is_none(),
        };
        Self {
            sides: [
                side(Role::Exact, plan.exact[0]),
                side(Role::Beams, plan.beams),
                side(Role::Memo, plan.memo),
            ],
            left: if plan.beams.or(plan.memo).is_some() {
                FIRST_TURN
            } else {
                u64::MAX
            },
            plan,
            stage: 0,
            turn: 0,
            turns: Turns::default(),
            may_drop,
            bound: None,
            nearest: None,
        }
    }

    /// As [`Engine::advance`](crate::engine::Engine::advance).
    #[inline]
    pub(super) fn advance(&mut self, task: &mut Task<'a, P>, cx: &mut Context) -> Result<(), Halt> {
        let side = &mut self.sides[self.turn];
        let engine = match &mut side.engine {
            Some(engine) => engine,
            none => {
                let maker = match side.role {
                    Role::Exact => self.plan.exact[self.stage],
                    Role::Beams => self.plan.beams,
                    Role::Memo => self.plan.memo,
                };
                none.insert(maker.expect("each side is in the plan")(
                    task, cx, &self.plan,
                )?)
            }
        };
        let (until, best) = (cx.until, task.bounds.best_value());
        let before = (cx.expanded, cx.generated, cx.reopened);
        cx.until = until.min(cx.expanded.saturating_add(self.left));
        let result = engine.advance(task, cx);
        cx.until = until;
        let Err(halt) = result else { return Ok(()) };

        // A breadth-first search takes back its counts when it begins again.
        let expanded = cx.expanded.saturating_sub(before.0);
        self.left = self.left.saturating_sub(expanded);
        side.work.expanded += expanded;
        side.work.generated += cx.generated.saturating_sub(before.1);
        side.work.reopened += cx.reopened - before.2;
        if task.bounds.best_value() != best {
            side.work.fruitful = side.work.expanded;
        }
        Err(self.recover(halt, task, cx))
    }

    /// Hands over or changes turns, if that is what `halt` calls for. Returns what to pass on.
    #[inline(never)]
    fn recover(&mut self, halt: Halt, task: &mut Task<'a, P>, cx: &Context) -> Halt {
        let is_unsuited = match &halt {
            Halt::Error(error) => {
                P::Objective::MAXIMISE
                    && matches!(error.get(), Error::PositiveCycle | Error::Overflow)
            }
            halt => matches!(halt, Halt::Unsuited),
        };
        let is_alone = self.sides.iter().filter(|side| !side.is_out).count() == 1;
        match halt {
            Halt::Pause if self.left > 0 => return halt,
            Halt::Pause => {}
            _ if is_unsuited
                && self.turn == 0
                && matches!(self.plan.exact.get(self.stage + 1), Some(Some(_))) =>
            {
                self.drop_loop(0);
                (self.sides[0].is_out, self.stage) = (false, self.stage + 1);
                (task.bounds.cut, task.bounds.overflowed) = (false, false);
                return Halt::Pause;
            }
            // Only the exact search could have told what that comes to.
            _ if is_unsuited && self.turn > 0 && is_alone => return Limit::Memory.into(),
            _ if is_unsuited && self.turn > 0 => self.drop_loop(self.turn),
            Halt::Limit(Limit::Memory) if self.may_drop && self.turn > 0 && !is_alone => {
                self.drop_loop(self.turn)
            }
            Halt::Limit(Limit::Memory)
                if self.may_drop && self.turn == 0 && self.free_memory(cx) => {}
            halt => return halt,
        }
        self.next_turn(task);
        Halt::Pause
    }

    /// The exact search has the first claim on memory. If all of it is too little, it leaves it to beams.
    fn free_memory(&mut self, cx: &Context) -> bool {
        let is_crowded = self.sides[1..].iter().any(|side| side.engine.is_some());
        (1..self.sides.len()).for_each(|side| self.drop_loop(side));
        if !is_crowded && self.plan.beams.is_some() {
            self.nearest = self.nearest(cx).ok().flatten();
            self.drop_loop(0);
            self.sides[1].is_out = false;
        }
        is_crowded || self.plan.beams.is_some()
    }

    fn drop_loop(&mut self, side: usize) {
        self.bound = self.bound();
        let side = &mut self.sides[side];
        (side.engine, side.flags, side.is_out) = (None, (false, false), true);
    }

    fn next_turn(&mut self, task: &mut Task<P>) {
        let exact = &self.sides[0];
        let standing = Standing {
            exact: exact.work,
            best: task.bounds.best_value().map(Arithmetic::to_f64),
            bound: exact
                .engine
                .as_ref()
                .filter(|_| self.plan.beams.is_some())
                .and_then(|exact| Some(exact.bound()?.to_f64())),
            is_informed: !P::Objective::UNIT || is_informed(task, true),
            is_greedy: self.plan.strategy == Strategy::Greedy,
        };
        let is_alone = self.sides.iter().filter(|side| !side.is_out).count() == 1;
        let bounds = &mut task.bounds;
        if !self.sides[self.turn].is_out {
            self.sides[self.turn].flags = (bounds.cut, bounds.overflowed);
        }
        self.left = 0;
        while self.left == 0 {
            self.turn = (self.turn + 1) % self.sides.len();
            let side = &self.sides[self.turn];
            (bounds.cut, bounds.overflowed) = side.flags;
            if !side.is_out {
                self.left = if is_alone {
                    u64::MAX
                } else {
                    self.turns.length(side.role, side.work, &standing)
                };
            }
        }
    }

    /// No solution that is still to be found is better than this.
    pub(super) fn bound(&self) -> Option<Value<P>> {
        let engines = self.sides.iter().filter_map(|side| side.engine.as_ref());
        engines.fold(self.bound, |bound, engine| {
            tighter::<P::Objective>(bound, engine.bound())
        })
    }

    pub(super) fn nearest(&mut self, cx: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        match &mut self.sides[0].engine {
            Some(exact) => exact.nearest(cx),
            None => Ok(self.nearest.clone()),
        }
    }
}
