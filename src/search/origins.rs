//! The states that a search begins from, as given and in canonical form.

use std::sync::Arc;

use smallvec::smallvec;

use super::Search;
use crate::engine::{OldTask, Starts};
use crate::problem::Problem;
use crate::runtime::{
    Bounds, Halt, Monitor, SolutionOf, Step, Strategy, SumOf, hashed_bytes, no_move, replay,
};

/// The two are one list unless some start is not canonical.
pub(crate) struct Origins<S> {
    pub(crate) real: Arc<Starts<S>>,
    pub(super) canonical: Arc<Starts<S>>,
}

impl<S: Clone + Eq + std::hash::Hash> Origins<S> {
    fn new(problem: &impl Problem<State = S>, real: Starts<S>) -> Self {
        let mut forms = Starts::new();
        for (at, start) in real.iter().enumerate() {
            let form = problem.canonical(start.clone());
            if !forms.is_empty() || form != *start {
                for earlier in &real[forms.len()..at] {
                    forms.push(earlier.clone());
                }
                forms.push(form);
            }
        }
        let real = Arc::new(real);
        let canonical = if forms.is_empty() {
            real.clone()
        } else {
            Arc::new(forms)
        };
        Self { real, canonical }
    }

    pub(super) fn are_canonical(&self) -> bool {
        Arc::ptr_eq(&self.real, &self.canonical)
    }

    fn bytes(&self) -> u64 {
        let lists = if self.are_canonical() { 1 } else { 2 };
        lists * bytes_of(&self.real)
    }

    /// The real path through the canonical states of `path`.
    pub(super) fn replay<P: Problem<State = S>>(
        &self,
        problem: &P,
        path: Vec<S>,
        step: impl FnMut(&S, &S) -> Result<Step<P>, Halt>,
    ) -> Result<(SolutionOf<P>, SumOf<P>), Halt> {
        let at = self
            .canonical
            .iter()
            .position(|start| *start == path[0])
            .ok_or_else(no_move)?;
        replay(problem, &self.real[at..=at], path, step)
    }
}

/// The memory that a list of starts counts for.
pub(super) fn bytes_of<S: std::hash::Hash>(starts: &[S]) -> u64 {
    let bytes = |start| size_of::<S>() as u64 + hashed_bytes(start);
    starts.iter().skip(1).map(bytes).sum()
}

impl<'a, P: Problem> Search<'a, P> {
    /// The real states that the search begins from.
    pub(crate) fn take_starts(&mut self) -> Starts<P::State> {
        self.options
            .starts
            .take()
            .unwrap_or_else(|| smallvec![self.problem.start()])
    }

    pub(crate) fn take_origins(&mut self) -> Origins<P::State> {
        Origins::new(self.problem, self.take_starts())
    }

    pub(crate) fn bounds(&self) -> Bounds<P::Objective> {
        Bounds::new(self.options.cost_bound, self.options.depth_limit)
    }

    /// What a loop needs to search from `origins`, whose memory the monitor counts.
    pub(crate) fn prepare(
        &mut self,
        origins: &Origins<P::State>,
        strategy: Strategy,
    ) -> (OldTask<'a, P>, Monitor<'a>) {
        let mut monitor = self.take_monitor(strategy);

        let task = OldTask {
            problem: self.problem,
            starts: origins.canonical.clone(),
            bounds: self.bounds(),
        };
        (task, monitor)
    }

    /// The same for a call that returns no path.
    pub(crate) fn take_task(&mut self, strategy: Strategy) -> (OldTask<'a, P>, Monitor<'a>) {
        let mut origins = self.take_origins();
        origins.real = origins.canonical.clone();
        self.prepare(&origins, strategy)
    }
}
