//! Breadth-first search layer by layer, over any store of [`Layers`].
//!
//! Invariant: the current layer is all the states at its depth, and no goal is at that depth or less.
//! So a goal ends the search as soon as it is generated.

use super::hashed::Hashed;
use super::layers::{Advance, Layers, Scan, Spot};
use super::ranked::{Ranked, table_bytes};
use crate::engine::expander::Expander;
use crate::engine::task::{Engine, Task};
use crate::problem::{Arithmetic, Problem, Ranking, Rules, Value, may_exist};
use crate::runtime::{Context, Direction, Halt, Limit, Sum, Watch, threshold};

/// Sees each state of each complete layer once, with its depth.
pub(crate) type OnState<'a, S> = Box<dyn FnMut(&S, u32) + Send + 'a>;

pub(crate) type Store<'a, P> = Box<dyn Layers<'a, P> + 'a>;

/// A ranking of at most this size serves as the index of a table of states.
const SMALL_RANKING: u64 = threshold(1 << 16, 8) as u64;

/// A table of bits, on which the search begins again if its states do not fit the memory, or once it
/// expects to fill 1/256 of a large ranking. By then it has done too little for the repeated work to matter.
struct Bits<'a, P: Problem> {
    size: u64,
    bytes: u64,
    new: fn(u64, bool, &Context) -> Store<'a, P>,
}

impl<'a, P: Problem> Bits<'a, P> {
    fn of<R: Ranking<P::State>, const SOLVE: bool>(
        ranking: Option<R>,
        reversible: bool,
    ) -> Option<Self>
    where
        P: 'a,
    {
        if const { !may_exist::<R>() } {
            return None;
        }
        let size = ranking?.size();
        Some(Self {
            size,
            bytes: table_bytes(size, SOLVE && reversible),
            new: |size, reversible, cx| Box::new(Ranked::<P, SOLVE>::new(size, reversible, cx)),
        })
    }
}

pub(crate) struct BreadthFirst<'a, P: Problem> {
    pub(crate) scan: Scan<'a, P>,
    layers: Store<'a, P>,
    bits: Option<Bits<'a, P>>,
    /// The size of the current layer, once the store is seeded; of the one before; and of all so far.
    width: Option<u64>,
    last_width: u64,
    total: u64,
    /// The sizes of the layers, which a search for a goal does not keep.
    pub(crate) per_depth: Vec<u64>,
    pub(crate) on_state: Option<OnState<'a, P::State>>,
    /// How many starts are known not to be goals.
    tested: usize,
    /// The states expanded and generated on this store.
    work: (u64, u64),
}

impl<'a, P: Problem> BreadthFirst<'a, P> {
    #[inline]
    fn search(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        loop {
            let Some(width) = self.width else {
                if self.scan.seeks_goal
                    && let Some(goal) = task.goal_among_starts(&mut self.tested, cx)?
                {
                    finish(task, vec![goal]);
                    return Ok(());
                }
                self.width = Some(self.layers.seed(task.problem, &task.starts, cx)?);
                continue;
            };
            if width == 0 {
                return Ok(());
            }
            if !self.scan.seeks_goal {
                self.count_layer(width, cx)?;
            }
            let depth = self.scan.depth;
            let is_bounded =
                P::Objective::UNIT && (task.bounds.bound.is_some() || task.bounds.best.is_some());
            if !task.bounds.allows(depth + 1)
                || is_bounded && !task.bounds.admits(moves::<P>(depth + 1))
            {
                return Ok(());
            }
            if self.bits.is_some() && self.move_to_bits(false, cx) {
                continue;
            }
            let before = (cx.expanded, cx.generated);
            let advance = self.layers.advance(&mut self.scan, cx);
            self.work = (
                self.work.0 + cx.expanded - before.0,
                self.work.1 + cx.generated - before.1,
            );
            match advance? {
                Advance::Layer(next) => {
                    (self.width, self.last_width, self.total) =
                        (Some(next), width, self.total + width);
                    self.scan.depth += 1;
                }
                Advance::Goal(goal) => {
                    // Like a replay, this is done once and whatever the limits.
                    let (parent, watch) = (
                        Spot {
                            state: goal.parent,
                            depth,
                        },
                        Watch::default(),
                    );
                    let mut path = self.layers.path_to(task.problem, &parent, &watch)?;
                    path.push(goal.state);
                    finish(task, path);
                    return Ok(());
                }
            }
        }
    }

    /// A search in memory for a goal (`SOLVE`), or a census, that follows the moves in `direction`.
    #[inline]
    pub(crate) fn new<const SOLVE: bool>(
        problem: &'a P,
        direction: Direction,
        cx: &Context,
    ) -> Self {
        let reversible = problem.reversible();
        let layers: Store<P> = if SOLVE {
            Box::new(Hashed::<P, 1>::new(SMALL_RANKING, false, cx))
        } else {
            Box::new(Hashed::<P, 0>::new(SMALL_RANKING, reversible, cx))
        };
        Self {
            bits: Bits::of::<_, SOLVE>(problem.ranking(), reversible),
            ..Self::on::<SOLVE>(problem, direction, layers)
        }
    }

    /// The same on `layers` alone.
    #[inline]
    pub(crate) fn on<const SOLVE: bool>(
        problem: &'a P,
        direction: Direction,
        layers: Store<'a, P>,
    ) -> Self {
        let expander = if problem.reversible() || direction == Direction::Backward {
            Expander::two_way(problem, direction, Direction::Forward)
        } else {
            Expander::new(problem)
        };
        Self {
            scan: Scan::new(expander, SOLVE),
            layers,
            bits: None,
            width: None,
            last_width: 1,
            total: 0,
            per_depth: Vec::new(),
            on_state: None,
            tested: 0,
            work: (0, 0),
        }
    }

    /// Adds the current layer to the census, unless that has been done.
    fn count_layer(&mut self, width: u64, cx: &mut Context) -> Result<(), Limit> {
        let (problem, depth) = (self.scan.expander.problem, self.scan.depth);
        if self.per_depth.len() == depth {
            cx.account.reserve(&mut self.per_depth, 1)?;
            if let Some(on_state) = &mut self.on_state {
                let mut show = |cx: &Context| {
                    self.layers.visit(problem, &mut |state| {
                        cx.watch.poll().map(|()| on_state(state, depth as u32))
                    })
                };
                cx.with_grace(&mut show)?;
            }
            self.per_depth.push(width);
        }
        Ok(())
    }

    /// Begins again on the table of bits, if there is one that fits, and it pays or the memory `is_full`.
    #[inline(never)]
    fn move_to_bits(&mut self, is_full: bool, cx: &mut Context) -> bool {
        let width = self.width.unwrap_or(0);
        let expected = self.total + width + width.saturating_mul(width) / self.last_width;
        let Some(bits) = self.bits.take_if(|bits| {
            // The margin is for the store's lists of ranks.
            let fits =
                (bits.bytes / 4).saturating_mul(5).saturating_add(1 << 14) <= cx.account.limit();
            let pays =
                bits.size > SMALL_RANKING && expected.max(cx.reserve as u64) >= bits.size / 256;
            fits && (pays || is_full)
        }) else {
            return false;
        };
        self.layers = (bits.new)(bits.size, self.scan.expander.problem.reversible(), cx);
        (self.width, self.scan.depth, self.scan.nearest.0) = (None, 0, None);
        (cx.expanded, cx.generated) = (cx.expanded - self.work.0, cx.generated - self.work.1);
        true
    }
}

/// The value of a path of this many moves.
pub(crate) fn moves<P: Problem>(count: usize) -> Sum<Value<P>> {
    Sum::exact(Arithmetic::from_f64(count as f64))
}

/// Offers the solution `path`.
pub(super) fn finish<P: Problem>(task: &mut Task<P>, path: Vec<P::State>) {
    if task.bounds.improves(moves::<P>(path.len() - 1)) {
        task.path = path;
    }
}

impl<P: Problem> Engine<P> for BreadthFirst<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        match self.search(task, cx) {
            Err(Halt::Limit(Limit::Memory)) if self.move_to_bits(true, cx) => Err(Halt::Pause),
            result => result,
        }
    }

    fn bound(&self) -> Option<Value<P>> {
        self.width.map(|_| moves::<P>(self.scan.depth + 1).value)
    }

    fn nearest(&mut self, cx: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        self.scan.path_to_nearest(&*self.layers, &cx.watch)
    }
}
