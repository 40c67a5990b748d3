//! Perimeter search (Dillenburg and Nelson): iterative deepening from the starts, toward the states
//! around the goals.
//!
//! Invariant: no solution has fewer than `length` moves. So on one of that length, the state with
//! `r` moves left is exactly `r` from a goal, and is in the filter for that distance. Unlike the
//! textbook's, the perimeter is a Bloom filter for each distance. A false hit only prunes less: the
//! walk goes on down through the filters, and only a real goal ends it.

mod exact;
mod filter;
mod prober;

use std::mem::take;
use std::sync::Arc;

use super::crew::Crew;
use crate::engine::{Found, Goals, OldBoxed, OldEngine, OldTask, Relay, Starts};
use crate::problem::{Arithmetic, Problem, Value};
use crate::runtime::{Bounds, Context, Flow, Halt, Sum, SumOf, Watch};
use exact::Exact;
use filter::Filter;
use prober::{Pass, Prober};

const DEFAULT_MEMORY: u64 = 1 << 30;
/// The states for each word of a filter. One false hit in 200 becomes one in 3 when it is crowded.
const ROOMY: u64 = 4;
const CROWDED: u64 = 24;

enum Stage {
    Planning,
    Clearing(Filter),
    Filling(Arc<Filter>),
    Seeking,
}

struct Perimeter<'a, P: Problem> {
    starts: Arc<Starts<P::State>>,
    goals: Goals<P::State>,
    crew: Crew<'a, P, Prober<P>>,
    stage: Stage,
    length: u32,
    /// By distance from the goals.
    filters: Vec<Arc<Filter>>,
    /// About how many states the last filter holds, and the next would.
    sizes: (u64, u64),
    /// The expansions of the last walks from the starts and from the goals.
    sought: u64,
    filled: u64,
}

pub(crate) fn perimeter<'a, P: Problem>(
    task: OldTask<'a, P>,
    goals: Goals<P::State>,
) -> OldBoxed<'a, P> {
    let exact = Box::new(Exact::new(task.clone(), &goals));
    Relay::boxed(
        task,
        |_| exact,
        |task| {
            let prober = Prober::new(Pass {
                length: 0,
                filters: Vec::new(),
                filling: None,
            });
            let sizes = (goals.states.len().max(1) as u64, goals.states.len() as u64);
            let crew = Crew::new(task.problem, task.bounds, prober);
            Box::new(Perimeter {
                starts: task.starts,
                goals,
                crew,
                stage: Stage::Planning,
                length: 0,
                filters: Vec::new(),
                sizes,
                sought: 0,
                filled: 0,
            })
        },
    )
}

/// The value of a path of `count` moves.
fn moves<P: Problem>(count: usize) -> SumOf<P> {
    Sum::exact(Arithmetic::from_f64(count as f64))
}

impl<P: Problem> Perimeter<'_, P> {
    /// Room for one more filter, if it would pay and it fits.
    fn next_filter(&self, cx: &Context) -> Option<Filter> {
        let limit = if cx.budget.limit == u64::MAX {
            DEFAULT_MEMORY
        } else {
            cx.budget.limit
        };
        // The rest is for the walkers.
        let free = (limit - limit / 8).saturating_sub(cx.budget.used() + (limit / 4).min(1 << 20));
        let words = (self.sizes.1 / ROOMY + 64).min(free / 8);
        let pays = self.sought > self.filled + self.filled / 2
            && self.filters.len() <= self.length as usize;
        (pays && words > self.sizes.1 / CROWDED)
            .then(|| Filter::with_room(words as usize, cx).ok())?
    }

    fn begin(&mut self, stage: Stage) {
        let (from, pass) = match &stage {
            Stage::Filling(filter) => (
                &self.goals.states,
                Pass {
                    length: self.filters.len() as u32,
                    filters: vec![filter.clone()],
                    filling: Some(self.goals.way_back),
                },
            ),
            _ => (
                &self.starts,
                Pass {
                    length: self.length,
                    filters: self.filters.clone(),
                    filling: None,
                },
            ),
        };
        self.crew.restart(from, |prober| prober.begin(&pass));
        self.stage = stage;
    }
}

impl<P: Problem> OldEngine<P> for Perimeter<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            match &mut self.stage {
                Stage::Planning if !self.crew.bounds.admits(moves::<P>(self.length as usize)) => {
                    return Ok(Flow::Finished);
                }
                Stage::Planning => match self.next_filter(cx) {
                    Some(filter) => self.stage = Stage::Clearing(filter),
                    None => self.begin(Stage::Seeking),
                },
                Stage::Clearing(filter) => {
                    filter.clear(cx)?;
                    let filter = Arc::new(take(filter));
                    self.begin(Stage::Filling(filter));
                }
                _ if !self.crew.round(u64::MAX, cx)? => {
                    if cx.allowance() == 0 {
                        return Ok(Flow::Running);
                    }
                }
                Stage::Filling(filter) => {
                    self.filters.push(filter.clone());
                    let size = self
                        .crew
                        .walkers()
                        .map(|walker| walker.visitor.inserted)
                        .sum::<u64>()
                        .max(1);
                    self.sizes = (
                        size,
                        (size as f64 / self.sizes.0 as f64 * size as f64) as u64,
                    );
                    (self.filled, self.stage) = (self.crew.spent, Stage::Planning);
                }
                Stage::Seeking
                    if self.crew.solution.is_some()
                        || !self.crew.walkers().any(|walker| walker.visitor.held_back) =>
                {
                    return Ok(Flow::Finished);
                }
                Stage::Seeking => {
                    (self.sought, self.length, self.stage) =
                        (self.crew.spent, self.length + 1, Stage::Planning);
                }
            }
        }
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.crew.bounds
    }

    fn solution(&mut self) -> Found<P> {
        Ok(self.crew.solution.clone())
    }

    fn partial(&mut self, _: &Watch) -> Found<P> {
        Ok(self.crew.partial())
    }

    fn bound(&self) -> Option<Value<P>> {
        Some(moves::<P>(self.length as usize).value)
    }
}
