//! Complete anytime beam search (Zhang): beams of doubling width, each pruned by the solutions of
//! those before, until one drops nothing that might have won.

mod lane;
mod layer;
mod lns;
mod pass;
mod trail;

pub(crate) use lns::with_lns;
use pass::{Pass, Shape};

use super::{Found, OldBoxed, OldEngine, OldTask};
use crate::problem::{Problem, Value};
use crate::runtime::{Bounds, Context, Flow, Halt, Limit, Watch, is_unbounded, threshold};

/// Any pass may expand about this many states, or go this many layers deep for each unit of width.
const WORK: usize = threshold(1 << 20, 16);
const LAYERS_PER_WIDTH: usize = threshold(256, 2);

/// Ever wider beams.
pub(crate) fn widening<'a, P: Problem>(task: OldTask<'a, P>) -> OldBoxed<'a, P> {
    Box::new(Beams::new(task, None))
}

/// One beam, which stops at [`Limit::Width`] unless it proves its answer.
pub(crate) fn single<'a, P: Problem>(task: OldTask<'a, P>, width: usize) -> OldBoxed<'a, P> {
    Box::new(Beams::new(task, Some(width)))
}

struct Beams<'a, P: Problem> {
    pass: Pass<'a, P>,
    widens: bool,
    /// The depth that the problem is known to have: of a solution, or of a pass that ran its course.
    known_depth: usize,
}

/// How a step of one beam ended.
enum Turn {
    Flow(Flow),
    /// The pass has ended without a proof, and this one is next.
    Wider(Shape),
}

impl<'a, P: Problem> Beams<'a, P> {
    fn new(task: OldTask<'a, P>, only_width: Option<usize>) -> Self {
        let width = only_width.unwrap_or(1);
        let depth_cap = width
            .saturating_mul(LAYERS_PER_WIDTH)
            .max(threshold(WORK, 1 << 10));
        let pass = Pass::new(
            task,
            Shape {
                width,
                depth_cap,
                closes: false,
            },
        );
        Self {
            pass,
            widens: only_width.is_none(),
            known_depth: 0,
        }
    }

    fn turn(&mut self, cx: &mut Context) -> Result<Turn, Halt> {
        let pass = &mut self.pass;
        if !pass.run(None, cx)? {
            return Ok(Turn::Flow(Flow::Running));
        }
        if !pass.is_open {
            return Ok(Turn::Flow(Flow::Finished));
        }
        if !self.widens {
            return Err(Limit::Width.into());
        }
        // The space may be endless. With a table, a memory limit ends the search in good time.
        let closes = pass.depth() >= pass.shape.depth_cap;
        let solved_at = pass.incumbent.map_or(0, |(_, moves)| moves);
        self.known_depth = self
            .known_depth
            .max(if closes { solved_at } else { pass.depth() });
        let width = pass.shape.width.saturating_mul(2);
        let depth_cap = (WORK / width)
            .max(width.saturating_mul(LAYERS_PER_WIDTH))
            .max(2 * self.known_depth);
        Ok(Turn::Wider(Shape {
            width,
            depth_cap,
            closes,
        }))
    }
}

impl<P: Problem> OldEngine<P> for Beams<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            match self.turn(cx)? {
                Turn::Flow(flow) => return Ok(flow),
                Turn::Wider(shape) => self.pass.restart(shape),
            }
        }
    }

    fn has_met_cycles(&self) -> bool {
        self.pass.recurs
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.pass.bounds
    }

    fn solution(&mut self) -> Found<P> {
        self.pass.solution(&Watch::default())
    }

    fn partial(&mut self, _: &Watch) -> Found<P> {
        self.pass.partial()
    }

    fn bound(&self) -> Option<Value<P>> {
        self.pass
            .bound
            .map(|bound| bound.value)
            .filter(|&bound| !is_unbounded::<P::Objective>(bound))
    }
}
