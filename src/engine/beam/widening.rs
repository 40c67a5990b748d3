//! Complete anytime beam search (Zhang): beams of doubling width, each pruned by the solutions of
//! those before, until one drops nothing that might have won.

use super::pass::Pass;
use crate::engine::task::{Engine, Task};
use crate::problem::{Problem, Value};
use crate::runtime::{Context, Halt, Limit, is_unbounded, threshold};

/// Any pass may expand about this many states, or go this many layers deep for each unit of width.
const WORK: usize = threshold(1 << 20, 16);
const LAYERS_PER_WIDTH: usize = threshold(256, 2);

/// Ever wider beams, or one that stops at [`Limit::Width`] unless it proves its answer.
pub(crate) struct Beams<'a, P: Problem> {
    pass: Pass<'a, P>,
    widens: bool,
    /// The depth that the problem is known to have: of a solution, or of a pass that ran its course.
    known_depth: usize,
}

impl<'a, P: Problem> Beams<'a, P> {
    pub(crate) fn new(task: &Task<'a, P>, cx: &Context, only_width: Option<usize>) -> Self {
        let width = only_width.unwrap_or(1);
        let depth_cap = width
            .saturating_mul(LAYERS_PER_WIDTH)
            .max(threshold(WORK, 1 << 10));
        Self {
            pass: Pass::new(task, cx, width, depth_cap),
            widens: only_width.is_none(),
            known_depth: 0,
        }
    }

    /// Works until a pass has ended, and returns whether that has proved the answer.
    pub(super) fn finish_pass(
        &mut self,
        task: &mut Task<P>,
        cx: &mut Context,
    ) -> Result<bool, Halt> {
        let pass = &mut self.pass;
        pass.run(task, cx)?;
        if pass.frontier.is_none() {
            task.bounds.merge(&pass.found.bounds);
            return Ok(true);
        }
        if !self.widens {
            return Err(Limit::Width.into());
        }
        cx.may_expand()?;
        if pass.pruning.depth <= pass.depth_cap {
            self.known_depth = self.known_depth.max(pass.pruning.depth);
        }
        pass.width = pass.width.saturating_mul(2);
        pass.depth_cap = (WORK / pass.width)
            .max(pass.width.saturating_mul(LAYERS_PER_WIDTH))
            .max(2 * self.known_depth.max(task.path.len()));
        pass.restart(false);
        Ok(false)
    }
}

impl<P: Problem> Engine<P> for Beams<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        while !self.finish_pass(task, cx)? {}
        Ok(())
    }

    fn bound(&self) -> Option<Value<P>> {
        let bound = self.pass.bound?.value;
        (!is_unbounded::<P::Objective>(bound)).then_some(bound)
    }

    fn nearest(&mut self, _: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        let nearest = self.pass.found.nearest.place();
        Ok(nearest.map(|node| self.pass.tree.path(node)))
    }
}
