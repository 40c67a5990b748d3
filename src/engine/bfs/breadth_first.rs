//! Breadth-first search when every move weighs 1, over any store of [`Layers`].
//!
//! Invariant: the current layer is all the states at its depth, and no goal is at that depth or
//! less. Unlike the textbook it has no queue: a store expands a layer in any size of round, on any
//! threads, and a goal ends the search as soon as it is generated.

use std::time::Duration;

use web_time::Instant;

use super::hashed::HashedLayers;
use super::ranked::RankedLayers;
use super::{Advance, Expander, Goal, Layers};
use crate::engine::{Found, OldEngine, OldTask};
use crate::problem::{Arithmetic, Problem, Ranking, Rules, Value};
use crate::runtime::{Bounds, Context, Flow, Halt, Limit, Sum, Watch};

/// Sees each state of each complete layer once, with its depth.
pub(crate) type OnState<'a, S> = Box<dyn FnMut(&S, u32) + Send + 'a>;

/// How long a layer may go on being shown after a stop, so that it need not be left out.
const GRACE: Duration = Duration::from_millis(50);

type Store<'a, P> = Box<dyn Layers<P> + 'a>;

/// A table of ranks that the search moves to once it has proved large enough.
///
/// A ranking may be far larger than the part of it that a search reaches, so the search begins
/// with hashing, and begins again on the table when it expects to fill 1/256 of it. By then it has
/// done too little for the repeated work to matter.
struct Upgrade<'a, P: Problem> {
    table: Store<'a, P>,
    size: u64,
    bytes: u64,
}

impl<'a, P: Problem> Upgrade<'a, P> {
    fn new<R: Ranking<P::State>, const SOLVE: bool>(
        ranking: Option<R>,
        reversible: bool,
    ) -> Option<Self> {
        // Only `Option<Absent>` has no size. Testing a constant spares the compiler the whole table.
        if const { size_of::<Option<R>>() == 0 } {
            return None;
        }
        let size = ranking.as_ref()?.size();
        let table = RankedLayers::<SOLVE>::new(size, reversible);
        Some(Self {
            size,
            bytes: table.bytes(),
            table: Box::new(table),
        })
    }

    fn fits(&self, cx: &Context) -> bool {
        // The margin is for the table's lists of ranks.
        (self.bytes / 4).saturating_mul(5).saturating_add(1 << 14) <= cx.budget.limit
    }

    fn pays(&self, expected: u64) -> bool {
        self.size <= 1 << 16 || expected >= self.size / 256
    }
}

enum Ending<S> {
    Start(S),
    Beyond(Goal<S>),
}

pub(crate) struct BreadthFirst<'a, P: Problem> {
    pub(crate) task: OldTask<'a, P>,
    layers: Store<'a, P>,
    upgrade: Option<Upgrade<'a, P>>,
    pub(crate) expander: Expander<'a, P>,
    /// The size of the current layer, once the store is seeded, and of all layers so far.
    width: Option<u64>,
    total: u64,
    /// The sizes of the layers. A search for a goal does not keep them.
    pub(crate) census: Option<Vec<u64>>,
    pub(crate) on_state: Option<OnState<'a, P::State>>,
    ending: Option<Ending<P::State>>,
    /// The memory in use before the store took any, and the states expanded and generated on it.
    baseline: Option<u64>,
    work: (u64, u64),
}

impl<'a, P: Problem> BreadthFirst<'a, P> {
    /// A search for a goal (`SOLVE`) or a census, in memory.
    pub(crate) fn new<const SOLVE: bool>(task: OldTask<'a, P>) -> Self {
        let reversible = task.problem.reversible();
        let upgrade = Upgrade::new::<_, SOLVE>(task.problem.ranking(), reversible);
        let layers: Store<P> = if SOLVE {
            Box::new(HashedLayers::<_, u32>::new(reversible))
        } else {
            Box::new(HashedLayers::<_, ()>::new(reversible))
        };
        Self {
            upgrade,
            ..Self::on::<SOLVE>(task, layers)
        }
    }

    /// The same on `layers` alone.
    #[inline]
    pub(crate) fn on<const SOLVE: bool>(task: OldTask<'a, P>, layers: Store<'a, P>) -> Self {
        Self {
            layers,
            upgrade: None,
            expander: Expander::new(task.problem),
            width: None,
            total: 0,
            census: (!SOLVE).then(Vec::new),
            on_state: None,
            ending: None,
            baseline: None,
            work: (0, 0),
            task,
        }
    }

    /// Starts again on the table of ranks, if there is one that fits and `wanted` agrees.
    fn move_to_table(
        &mut self,
        cx: &mut Context,
        wanted: impl FnOnce(&Upgrade<P>) -> bool,
    ) -> bool {
        let Some(upgrade) = self
            .upgrade
            .take_if(|upgrade| upgrade.fits(cx) && wanted(upgrade))
        else {
            return false;
        };
        self.layers = upgrade.table;
        cx.budget.refund_down_to(self.baseline.unwrap_or(0));
        let (expanded, generated) = std::mem::take(&mut self.work);
        (cx.expanded, cx.generated) = (cx.expanded - expanded, cx.generated - generated);
        (self.width, self.total) = (None, 0);
        (self.expander.depth, self.expander.nearest.0) = (0, None);
        true
    }

    #[inline(always)]
    fn enter_layer(&mut self, width: u64, cx: &mut Context) -> Result<(), Limit> {
        let before = self.width.replace(width).unwrap_or(width);
        self.total += width;
        if width > 0 && self.census.is_some() {
            self.count_layer(width, cx)?;
        }
        if width > 0 && self.upgrade.is_some() {
            let expected = self.total + width.saturating_mul(width) / before;
            self.move_to_table(cx, |upgrade| upgrade.pays(expected));
        }
        Ok(())
    }

    /// Adds the current layer to the census, unless an earlier store has done so.
    fn count_layer(&mut self, width: u64, cx: &Context) -> Result<(), Limit> {
        if let Some(census) = &mut self.census
            && census.len() == self.expander.depth
        {
            if let Some(on_state) = &mut self.on_state {
                let (depth, mut stopped) = (census.len() as u32, None);
                self.layers.visit(self.task.problem, &mut |state| {
                    if let Err(limit) = cx.watch.poll()
                        && stopped.get_or_insert_with(Instant::now).elapsed() > GRACE
                    {
                        return Err(limit);
                    }
                    on_state(state, depth);
                    Ok(())
                })?;
            }
            census.push(width);
        }
        Ok(())
    }

    /// The value of a path that ends in the next layer.
    fn next_depth(&self) -> Value<P> {
        Value::<P>::from_f64((self.expander.depth + 1) as f64)
    }

    #[inline(always)]
    fn may_go_deeper(&mut self) -> bool {
        let is_bounded = self
            .task
            .bounds
            .bound
            .or(self.task.bounds.best_value())
            .is_some();
        self.task.bounds.allows(self.expander.depth + 1)
            && (!(P::Objective::UNIT && is_bounded)
                || self.task.bounds.admits(Sum::exact(self.next_depth())))
    }

    fn finish(&mut self, ending: Ending<P::State>, value: Value<P>) -> Flow {
        if self.task.bounds.improves(Sum::exact(value)) {
            self.ending = Some(ending);
        }
        Flow::Finished
    }

    fn search(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            let Some(width) = self.width else {
                let problem = self.expander.problem;
                if self.census.is_none()
                    && let Some(goal) = self.task.starts.iter().find(|start| problem.is_goal(start))
                {
                    return Ok(self.finish(Ending::Start(goal.clone()), Value::<P>::ZERO));
                }
                self.baseline.get_or_insert(cx.budget.used());
                let width = self.layers.seed(problem, &self.task.starts, cx)?;
                self.enter_layer(width, cx)?;
                continue;
            };
            if width == 0 || !self.may_go_deeper() {
                return Ok(Flow::Finished);
            }
            if cx.allowance() == 0 {
                return Ok(Flow::Running);
            }
            let before = (cx.expanded, cx.generated);
            let advance = self.layers.advance(&mut self.expander, cx);
            self.expander.report(cx);
            self.work = (
                self.work.0 + cx.expanded - before.0,
                self.work.1 + cx.generated - before.1,
            );
            match advance? {
                Advance::Partway => {}
                Advance::Layer(width) => {
                    self.expander.depth += 1;
                    self.enter_layer(width, cx)?;
                }
                Advance::Goal(goal) => {
                    return Ok(self.finish(Ending::Beyond(goal), self.next_depth()));
                }
            }
        }
    }
}

impl<P: Problem> OldEngine<P> for BreadthFirst<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        match self.search(cx) {
            Err(Halt::Limit(Limit::Memory)) if self.move_to_table(cx, |_| true) => {
                Ok(Flow::Running)
            }
            flow => flow,
        }
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.task.bounds
    }

    fn solution(&mut self) -> Found<P> {
        Ok(match &self.ending {
            None => None,
            Some(Ending::Start(start)) => Some(vec![start.clone()]),
            Some(Ending::Beyond(goal)) => {
                let mut path = self.layers.path_to(self.expander.problem, &goal.parent)?;
                path.push(goal.state.clone());
                Some(path)
            }
        })
    }

    fn partial(&mut self, watch: &Watch) -> Found<P> {
        self.expander.partial(&*self.layers, watch)
    }

    fn bound(&self) -> Option<Value<P>> {
        self.width.map(|_| self.next_depth())
    }
}
