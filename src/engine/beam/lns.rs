//! Large-neighbourhood beam search (Kuroiwa and Beck, CP 2023): between two beams, narrow ones search
//! a stretch of the best solution again, and keep the moves around it.
//!
//! They only ever add solutions, so the proof and the bound are those of the full beams.
//!
//! Unlike the paper, it draws nothing at random and reads no clock. Stretches of one length after
//! another sweep the solution, and their width doubles once all lengths have swept in vain.

use super::pass::Pass;
use super::stretch::Stretch;
use super::widening::Beams;
use crate::engine::task::{Boxed, Engine, Task};
use crate::problem::{Problem, Value};
use crate::runtime::{Context, Halt, threshold};

const SHORTEST: usize = threshold(4, 2);

/// Ever wider beams, with large-neighbourhood search between them.
pub(crate) fn with_lns<'a, P: Problem<Move: PartialEq>>(
    task: &Task<'a, P>,
    cx: &Context,
) -> Boxed<'a, P> {
    Box::new(Lns {
        beams: Beams::new(task, cx, None),
        pass: Pass::new(task, cx, 1, usize::MAX),
        value: None,
        start: 0,
        length: SHORTEST,
        is_fruitful: false,
        credit: 0,
        turn: Turn::Beam,
    })
}

enum Turn {
    Beam,
    Choice,
    Stretch,
}

struct Lns<'a, P: Problem> {
    beams: Beams<'a, P>,
    /// It searches the stretches, of a solution of this value.
    pass: Pass<'a, P>,
    value: Option<Value<P>>,
    /// The next stretch.
    start: usize,
    length: usize,
    /// Whether the solution has changed since the shortest stretches began.
    is_fruitful: bool,
    /// The expansions that stretches may still take before the next full beam.
    credit: i64,
    turn: Turn,
}

impl<P: Problem<Move: PartialEq>> Lns<'_, P> {
    /// Begins a pass on the next stretch of the incumbent, unless it is a full beam's turn.
    fn choose(&mut self, task: &Task<P>, cx: &mut Context) -> Result<Turn, Halt> {
        cx.may_expand()?;
        let pass = &mut self.pass;
        if self.value != task.bounds.best_value() {
            (self.value, self.is_fruitful) = (task.bounds.best_value(), true);
            pass.pruning.stretch = Some(Stretch::new(&cx.account));
        }
        let moves = task.path.len().saturating_sub(1);
        let Some(stretch) = pass.pruning.stretch.as_mut().filter(|_| self.credit > 0) else {
            return Ok(Turn::Beam);
        };
        stretch.follow(task.problem, &task.path, cx)?;
        let end = moves.min(self.start + self.length);
        stretch.free = end.saturating_sub(self.length)..end;
        self.start += self.length.div_ceil(4);
        if end == moves {
            (self.start, self.length) = (0, 2 * self.length);
        }
        if self.start == 0 && self.length >= moves {
            self.length = SHORTEST;
            if !std::mem::take(&mut self.is_fruitful) {
                pass.width = pass.width.saturating_mul(2);
            }
        }
        // Even a stretch that is pruned at once has its cost.
        self.credit -= 1;
        pass.restart(false);
        Ok(Turn::Stretch)
    }
}

impl<P: Problem<Move: PartialEq>> Engine<P> for Lns<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        loop {
            let before = cx.expanded;
            self.turn = match self.turn {
                Turn::Beam => {
                    let is_proved = self.beams.finish_pass(task, cx);
                    self.credit += 2 * (cx.expanded - before) as i64;
                    if is_proved? {
                        return Ok(());
                    }
                    Turn::Choice
                }
                Turn::Choice => self.choose(task, cx)?,
                Turn::Stretch => {
                    let ended = self.pass.run(task, cx);
                    self.credit -= (cx.expanded - before) as i64;
                    ended.map(|()| Turn::Choice)?
                }
            };
        }
    }

    fn bound(&self) -> Option<Value<P>> {
        self.beams.bound()
    }

    fn nearest(&mut self, cx: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        self.beams.nearest(cx)
    }
}
