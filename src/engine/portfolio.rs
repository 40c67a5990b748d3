//! A proof and ever wider beams, in turns. Each is pruned by the other's solutions, and either can end
//! the search.
//!
//! Turns are counted in expansions, so the clock never changes the moves. The beams get most of the
//! work while they find better solutions, and ever less once they do not, or the proof nears its end.

use super::{Found, OldBoxed, OldEngine, OldTask, tighter};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{Bounds, Context, Error, Flow, Halt, Limit, Watch, threshold};

/// The proof runs alone for `PROBE` expansions, and then up to `QUICK` of them or `QUICK_SUCCESSORS`.
const PROBE: u64 = threshold(256, 1) as u64;
const QUICK: u64 = threshold(4096, 2) as u64;
const QUICK_SUCCESSORS: u64 = 1 << 15;

/// The beams' expansions for each of the proof's.
const LEAST_SHARE: f64 = 1.0 / 32.0;
const MOST_SHARE: f64 = 8.0;
/// Where states recur, as on a map, a beam has to keep them all, and is slower than the proof.
const MOST_ON_CYCLES: f64 = 0.2;
/// The two get equal shares if the proof's work seems to have this many doublings to go.
const EVEN: f64 = 10.0;

const PROOF: usize = 0;
const BEAMS: usize = 1;

struct Side<'a, P: Problem> {
    engine: Option<OldBoxed<'a, P>>,
    expanded: u64,
    /// The value of `expanded` at which its latest turn ends.
    until: u64,
    bytes: u64,
}

pub(crate) struct Portfolio<'a, P: Problem> {
    task: OldTask<'a, P>,
    sides: [Side<'a, P>; 2],
    turn: usize,
    new_beams: fn(OldTask<'a, P>) -> OldBoxed<'a, P>,
    may_drop_proof: bool,
    /// Whether the beams have to wait for the proof's memory, and whether they cannot go on at all.
    is_crowded: bool,
    has_retired: bool,
    /// The end of the beams' last turn that found a better solution.
    fruitful_until: u64,
    /// The proof's expansions and bound at two earlier times, the older first.
    milestones: [Option<(u64, f64)>; 2],
    /// The side that holds the best solution, or else that solution, if it is known.
    leader: Option<usize>,
    saved: Option<Vec<P::State>>,
    /// Whether the beams have yet to be shown the best solution.
    has_news: bool,
    /// What a side that has been dropped had found.
    bound: Option<Value<P>>,
    partial: Option<Vec<P::State>>,
}

impl<'a, P: Problem> Portfolio<'a, P> {
    /// If `may_drop_proof`, a proof that runs out of memory leaves it to the beams.
    pub(crate) fn boxed(
        task: OldTask<'a, P>,
        proof: OldBoxed<'a, P>,
        beams: fn(OldTask<'a, P>) -> OldBoxed<'a, P>,
        may_drop_proof: bool,
    ) -> OldBoxed<'a, P> {
        let side = |engine, until| Side {
            engine,
            expanded: 0,
            until,
            bytes: 0,
        };
        Box::new(Self {
            task,
            sides: [side(Some(proof), PROBE), side(None, 0)],
            turn: PROOF,
            new_beams: beams,
            may_drop_proof,
            is_crowded: false,
            has_retired: false,
            fruitful_until: QUICK,
            milestones: [None; 2],
            leader: None,
            saved: None,
            has_news: false,
            bound: None,
            partial: None,
        })
    }

    /// Advances the side whose turn it is, which sees only its own expansions and memory.
    fn play(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let news = if self.turn == BEAMS && self.has_news {
            self.solution()?
        } else {
            None
        };
        let resting = self.sides[1 - self.turn].bytes;
        let side = &mut self.sides[self.turn];
        let engine = side
            .engine
            .get_or_insert_with(|| (self.new_beams)(self.task.clone()));
        engine.bounds().best = self.task.bounds.best;
        if let Some(path) = news {
            engine.suggest(&path);
            self.has_news = false;
        }

        let (others, until) = (cx.expanded - side.expanded, cx.until);
        (cx.expanded, cx.until) = (side.expanded, side.until.min(until.saturating_sub(others)));
        cx.budget.aside += resting;
        let flow = engine.advance(cx);
        (side.expanded, side.bytes) = (cx.expanded, cx.budget.used());
        cx.budget.aside -= resting;
        (cx.expanded, cx.until) = (others + side.expanded, until);

        if engine.bounds().best_value() != self.task.bounds.best_value() {
            self.task.bounds.best = engine.bounds().best;
            (self.leader, self.saved, self.has_news) = (Some(self.turn), None, self.turn == PROOF);
            if self.turn == BEAMS {
                self.fruitful_until = side.until;
            }
        }
        if let Ok(Flow::Finished) = flow {
            self.task.bounds.merge(engine.bounds());
        }
        flow
    }

    fn next_turn(&mut self, cx: &Context) {
        let [proof, beams] = &mut self.sides;
        let quick = (QUICK_SUCCESSORS * PROBE / cx.generated.max(1)).min(QUICK);
        let length = (proof.until / 8).max(QUICK);
        if proof.engine.is_none() {
            (self.turn, beams.until) = (BEAMS, u64::MAX);
        } else if self.is_crowded || self.has_retired {
            (self.turn, proof.until) = (PROOF, u64::MAX);
        } else if beams.until == 0 && proof.until == PROBE && quick > PROBE {
            proof.until = quick;
        } else if self.turn == BEAMS {
            (self.turn, proof.until) = (PROOF, proof.until + length.min(proof.until));
        } else {
            let length = length.min(proof.until) as f64 * self.beams_share();
            self.sides[BEAMS].until += 1 + length as u64;
            self.turn = BEAMS;
        }
    }

    fn beams_share(&mut self) -> f64 {
        let (spent, left) = (self.sides[BEAMS].until, self.doublings_left());
        let earned = 12.0 * self.fruitful_until as f64 / spent as f64;
        let share = match self.task.bounds.best {
            Some(_) => earned.min((left.unwrap_or(EVEN) / EVEN).powi(2)),
            None if has_knowledge(&self.task) => earned.max(0.5),
            // A beam that cannot tell the states of a layer apart finds a goal only by luck.
            None if P::Objective::UNIT && spent > 0 => 0.0,
            None => earned,
        };
        let beams = self.sides[BEAMS].engine.as_ref();
        let most = match beams.is_some_and(|beams| beams.has_met_cycles()) {
            true => MOST_ON_CYCLES,
            false => MOST_SHARE,
        };
        share.clamp(LEAST_SHARE, most)
    }

    /// How often the proof's work must yet double, if its bound goes on as it has.
    fn doublings_left(&mut self) -> Option<f64> {
        let proof = &self.sides[PROOF];
        let (work, bound) = (proof.until, proof.engine.as_ref()?.bound()?.to_f64());
        let [older, newer] = self.milestones;
        if newer.is_none_or(|(then, _)| work >= 4 * then) {
            self.milestones = [newer, Some((work, bound))];
        }
        let (then, earlier) = older.or(newer)?;
        let pace = (bound - earlier).abs() / (work as f64 / then as f64).log2();
        let gap = (self.task.bounds.best_value()?.to_f64() - bound).abs();
        Some(gap / pace).filter(|left| !left.is_nan())
    }

    /// Frees a side, and keeps what it has found.
    fn dismiss(&mut self, which: usize, cx: &Context) -> Result<(), Halt> {
        if self.leader == Some(which) {
            (self.saved, self.leader) = (self.solution()?, None);
        }
        if self.task.bounds.best.is_none() && which == PROOF {
            self.partial = self.partial(&cx.watch)?;
        }
        self.bound = self.bound();
        self.has_news = true;
        self.sides[which] = Side {
            engine: None,
            expanded: 0,
            until: 0,
            bytes: 0,
        };
        cx.budget.refund_down_to(self.sides[1 - which].bytes);
        Ok(())
    }

    /// Finds room after a side has run out of memory. The proof has the first claim on it.
    fn make_room(&mut self, cx: &Context) -> Result<(), Halt> {
        if !self.may_drop_proof || self.sides[PROOF].engine.is_none() || self.has_retired {
            return Err(Limit::Memory.into());
        }
        self.is_crowded = true;
        if self.sides[BEAMS].bytes > cx.budget.limit / 16 {
            self.dismiss(BEAMS, cx)
        } else if self.turn == PROOF {
            self.dismiss(PROOF, cx)
        } else {
            Ok(())
        }
    }
}

fn has_knowledge<P: Problem>(task: &OldTask<P>) -> bool {
    task.starts.first().is_some_and(|start| {
        matches!(task.problem.estimate(start), Estimate::Bound(_))
            || task.problem.guide(start).is_some()
    })
}

impl<P: Problem> OldEngine<P> for Portfolio<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            match self.play(cx) {
                Ok(Flow::Running) => {
                    let side = &self.sides[self.turn];
                    if side.expanded < side.until {
                        return Ok(Flow::Running);
                    }
                }
                Err(Halt::Limit(Limit::Memory)) => self.make_room(cx)?,
                // Only the proof can tell whether these lie on the way to a goal.
                Err(Halt::Error(error))
                    if self.turn == BEAMS
                        && matches!(*error, Error::PositiveCycle | Error::Overflow) =>
                {
                    self.dismiss(BEAMS, cx)?;
                    self.has_retired = true;
                    self.sides[PROOF].engine.as_ref().ok_or(Limit::Memory)?;
                }
                flow => return flow,
            }
            self.next_turn(cx);
            if cx.allowance() == 0 || cx.eager && self.task.bounds.best.is_some() {
                return Ok(Flow::Running);
            }
        }
    }

    fn suggest(&mut self, path: &[P::State]) {
        (self.leader, self.saved, self.has_news) = (None, Some(path.to_vec()), true);
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.task.bounds
    }

    fn solution(&mut self) -> Found<P> {
        match self
            .leader
            .and_then(|leader| self.sides[leader].engine.as_mut())
        {
            Some(engine) => engine.solution(),
            None => Ok(self.saved.clone()),
        }
    }

    fn partial(&mut self, watch: &Watch) -> Found<P> {
        match &mut self.sides[PROOF].engine {
            Some(proof) => proof.partial(watch),
            None => Ok(self.partial.clone()),
        }
    }

    fn bound(&self) -> Option<Value<P>> {
        let engines = self.sides.iter().filter_map(|side| side.engine.as_ref());
        engines.fold(self.bound, |bound, engine| {
            tighter::<P>(bound, engine.bound())
        })
    }
}
