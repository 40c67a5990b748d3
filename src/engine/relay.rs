//! One loop that hands over to another if the problem turns out not to suit it.

use super::{Found, OldBoxed, OldEngine, OldTask};
use crate::problem::{Problem, Rules, Value};
use crate::runtime::{Bounds, Context, Error, Flow, Halt, Watch};

type Successor<'a, P> = Box<dyn FnOnce(OldTask<'a, P>) -> OldBoxed<'a, P> + Send + 'a>;

pub(crate) struct Relay<'a, P: Problem> {
    task: OldTask<'a, P>,
    running: OldBoxed<'a, P>,
    next: Option<Successor<'a, P>>,
    /// The memory that was in use before the first loop began.
    baseline: Option<u64>,
    /// What the first loop found: a solution, and a bound.
    earlier: (Option<Vec<P::State>>, Option<Value<P>>),
}

impl<'a, P: Problem> Relay<'a, P> {
    /// Runs `first` until it finds itself [unsuited](Flow::Unsuited), and then `next` from the starts,
    /// with the incumbent to beat.
    ///
    /// It also hands over when `first` meets a gainful cycle or an overflowing gain. Those are errors
    /// only on the way to a goal, which a loop without a table of all states cannot tell.
    pub(crate) fn boxed(
        task: OldTask<'a, P>,
        first: impl FnOnce(OldTask<'a, P>) -> OldBoxed<'a, P>,
        next: impl FnOnce(OldTask<'a, P>) -> OldBoxed<'a, P> + Send + 'a,
    ) -> OldBoxed<'a, P> {
        let running = first(task.clone());
        Box::new(Self {
            task,
            running,
            next: Some(Box::new(next)),
            baseline: None,
            earlier: (None, None),
        })
    }
}

impl<P: Problem> OldEngine<P> for Relay<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let baseline = *self.baseline.get_or_insert(cx.budget.used());
        let flow = self.running.advance(cx);
        let unsuited = match &flow {
            Err(Halt::Error(error)) => {
                P::Objective::MAXIMISE && matches!(**error, Error::PositiveCycle | Error::Overflow)
            }
            flow => matches!(flow, Ok(Flow::Unsuited)),
        };
        let Some(next) = self.next.take_if(|_| unsuited) else {
            return flow;
        };
        self.earlier = (self.running.solution()?, self.running.bound());
        self.task.bounds.best = self.running.bounds().best;
        self.running = next(self.task.clone());
        cx.budget.refund_down_to(baseline);
        Ok(Flow::Running)
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        self.running.bounds()
    }

    fn suggest(&mut self, path: &[P::State]) {
        self.running.suggest(path);
    }

    fn solution(&mut self) -> Found<P> {
        Ok(self.running.solution()?.or_else(|| self.earlier.0.clone()))
    }

    fn partial(&mut self, watch: &Watch) -> Found<P> {
        self.running.partial(watch)
    }

    fn bound(&self) -> Option<Value<P>> {
        tighter::<P>(self.running.bound(), self.earlier.1)
    }
}

/// The more telling of two dual bounds.
pub(crate) fn tighter<P: Problem>(a: Option<Value<P>>, b: Option<Value<P>>) -> Option<Value<P>> {
    match (a, b) {
        (Some(a), Some(b)) => Some(P::Objective::worst(a, b)),
        _ => a.or(b),
    }
}
