//! Large-neighbourhood beam search (Kuroiwa and Beck, CP 2023): between two beams, narrow ones search
//! a stretch of the best solution again, and keep the moves around it.
//!
//! They only ever add solutions, so the proof and the bound are those of the full beams.
//!
//! Unlike the paper, it draws nothing at random and reads no clock. Stretches of each length sweep the
//! solution, at a width that doubles after a sweep in vain, and all lengths get equal work.

use super::pass::Shape;
use super::{Beams, Turn};
use crate::engine::{Found, OldBoxed, OldEngine, OldTask};
use crate::problem::{Problem, Successors, Value};
use crate::runtime::{Bounds, Context, Flow, Halt, Watch, step_into, threshold};

const SHORTEST: usize = threshold(4, 2);
/// How many moves are looked through for one, which bounds the cost on deep problems.
const SCAN: usize = 256;

/// Ever wider beams, with large-neighbourhood search between them.
pub(crate) fn with_lns<'a, P: Problem<Move: PartialEq>>(task: OldTask<'a, P>) -> OldBoxed<'a, P> {
    let (moves, sweeps) = Default::default();
    let beams = Beams::new(task, None);
    Box::new(Lns {
        beams,
        next: None,
        moves,
        value: None,
        suggested: None,
        is_permutation: false,
        sweeps,
        sweep: None,
        credit: 0,
    })
}

/// The stretches of one length.
struct Sweep {
    length: usize,
    start: usize,
    width: usize,
    /// How many moves it has advanced since its width or the solution last changed.
    fruitless: usize,
    /// Whether any of those stretches dropped a state. If none did, no width would help.
    has_dropped: bool,
    is_spent: bool,
    work: u64,
}

struct Lns<'a, P: Problem> {
    beams: Beams<'a, P>,
    /// The full beam that is waiting while stretches are searched.
    next: Option<Shape>,
    /// The moves of the best solution, between canonical states, and the incumbent's value then.
    moves: Vec<P::Move>,
    value: Option<Value<P>>,
    /// A solution from elsewhere, and the incumbent's value then.
    suggested: Option<(Vec<P::State>, Option<Value<P>>)>,
    /// Whether the moves seem all to differ, so that a stretch had better leave later ones alone.
    is_permutation: bool,
    sweeps: Vec<Sweep>,
    /// The one whose stretch is being searched.
    sweep: Option<usize>,
    /// The expansions that stretches may still take before the next full beam.
    credit: i64,
}

impl<P: Problem<Move: PartialEq>> Lns<'_, P> {
    /// Takes up the best solution, if it has changed.
    fn study(&mut self, watch: &Watch) -> Result<(), Halt> {
        let pass = &self.beams.pass;
        let best = pass.bounds.best_value();
        if self.value == best {
            return Ok(());
        }
        let path = match &self.suggested {
            Some((path, value)) if *value == best => path.clone(),
            _ => pass.solution(watch)?.unwrap_or_default(),
        };
        let (problem, mut list) = (pass.task().problem, Successors::<P>::new());
        let step = |pair: &[P::State]| {
            watch.poll()?;
            Ok(step_into(problem, &pair[0], &pair[1], &mut list)?.0)
        };
        self.moves = path.windows(2).map(step).collect::<Result<_, Halt>>()?;
        (self.value, self.suggested) = (best, None);
        let sample = &self.moves[..self.moves.len().min(SCAN)];
        self.is_permutation = (0..sample.len()).all(|at| !sample[..at].contains(&sample[at]));
        while let length = SHORTEST << self.sweeps.len()
            && length < self.moves.len()
        {
            self.sweeps.push(Sweep {
                length,
                start: 0,
                width: 1,
                fruitless: 0,
                has_dropped: false,
                is_spent: false,
                work: 0,
            });
        }
        for sweep in &mut self.sweeps {
            (sweep.fruitless, sweep.has_dropped) = (0, false);
            sweep.is_spent = sweep.length >= self.moves.len();
            sweep.start = sweep
                .start
                .min(self.moves.len().saturating_sub(sweep.length));
            sweep.work = 0;
            sweep.width = (sweep.width / 4).max(1);
        }
        Ok(())
    }

    /// Begins a pass on the next stretch, or else the full beam `next`.
    fn pick(&mut self, next: Shape) {
        let open =
            (0..self.sweeps.len()).filter(|&at| self.credit > 0 && !self.sweeps[at].is_spent);
        self.sweep = open.min_by_key(|&at| self.sweeps[at].work);
        let Some(at) = self.sweep else {
            (self.next, self.credit) = (None, self.credit.min(0));
            return self.beams.pass.restart(next);
        };
        let depth_cap = 2 * self.moves.len();
        self.beams.pass.restart(Shape {
            width: self.sweeps[at].width,
            depth_cap,
            closes: false,
        });
    }

    /// Returns whether the search of the stretch has ended.
    fn search_stretch(&mut self, at: usize, cx: &mut Context) -> Result<bool, Halt> {
        let (sweep, moves, before) = (&mut self.sweeps[at], &self.moves, cx.expanded);
        let (start, end) = (sweep.start, sweep.start + sweep.length);
        let later = &moves[end..moves
            .len()
            .min(end + if self.is_permutation { SCAN } else { 0 })];
        let follows = |depth: usize, mv: &P::Move| match (start..end).contains(&depth) {
            true => !later.contains(mv),
            false => moves.get(depth) == Some(mv),
        };
        let has_ended = self.beams.pass.run(Some(&follows), cx);
        sweep.work += cx.expanded - before;
        self.credit -= (cx.expanded - before) as i64;
        if !has_ended? {
            return Ok(false);
        }
        let (stride, last) = (sweep.length.div_ceil(4), moves.len() - sweep.length);
        sweep.start = if start == last {
            0
        } else {
            last.min(start + stride)
        };
        sweep.has_dropped |= self.beams.pass.is_open;
        sweep.fruitless += stride;
        if sweep.fruitless >= last + stride {
            sweep.is_spent = !sweep.has_dropped;
            sweep.width = sweep.width.saturating_mul(2);
            (sweep.fruitless, sweep.has_dropped) = (0, false);
        }
        Ok(true)
    }
}

impl<P: Problem<Move: PartialEq>> OldEngine<P> for Lns<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            if let Some(at) = self.sweep {
                if !self.search_stretch(at, cx)? {
                    return Ok(Flow::Running);
                }
                self.sweep = None;
            } else if let Some(next) = self.next {
                self.study(&cx.watch)?;
                self.pick(next);
            } else {
                let before = cx.expanded;
                let turn = self.beams.turn(cx);
                self.credit += 2 * (cx.expanded - before) as i64;
                match turn? {
                    Turn::Flow(flow) => return Ok(flow),
                    Turn::Wider(next) => self.next = Some(next),
                }
            }
        }
    }

    fn suggest(&mut self, path: &[P::State]) {
        self.suggested = Some((path.to_vec(), self.beams.pass.bounds.best_value()));
    }

    fn has_met_cycles(&self) -> bool {
        self.beams.has_met_cycles()
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        self.beams.bounds()
    }

    fn solution(&mut self) -> Found<P> {
        self.beams.solution()
    }

    fn partial(&mut self, watch: &Watch) -> Found<P> {
        self.beams.partial(watch)
    }

    fn bound(&self) -> Option<Value<P>> {
        self.beams.bound()
    }
}
