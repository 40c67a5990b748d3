//! The one caller of `successors` and `canonical` in a loop. It polls the limits, counts and checks.
//!
//! A loop [lists](Expander::list) a state's moves into scratch, reserves room for them, and then
//! [takes](Expander::each) them. A stop in between, or halfway, leaves the expansion uncounted, and the
//! loop simply does it again: so taking a move twice must change nothing.

use std::cell::Cell;
use std::mem::needs_drop;

use crate::problem::{Problem, Successors, Value};
use crate::runtime::checks::{self, Sampler};
use crate::runtime::{Account, Context, Direction, Error, Halt, Watch, checked_weight};

/// A list of up to this many bytes is not worth counting.
const FREE: usize = 1 << 14;

/// What [`Expander::list_block`] has done.
pub(crate) struct Block {
    /// How many states it has not come to.
    pub(crate) left: usize,
    expanded: usize,
    pub(crate) moves: usize,
    /// The position of a state that has moves, if any has.
    pub(crate) parent: usize,
}

pub(crate) struct Expander<'a, P: Problem> {
    pub(crate) problem: &'a P,
    direction: Direction,
    /// The direction that is claimed to undo each move, if the search relies on one.
    back: Direction,
    sampler: Sampler,
    list: Successors<P>,
    /// The size of list that has been paid for, and by whom.
    paid: usize,
    account: Option<Account>,
}

impl<'a, P: Problem> Expander<'a, P> {
    /// An expander that follows the successors.
    #[inline]
    pub(crate) fn new(problem: &'a P) -> Self {
        Self {
            problem,
            direction: Direction::Forward,
            back: Direction::Forward,
            sampler: Sampler::NEVER,
            list: Successors::<P>::new(),
            paid: FREE,
            account: None,
        }
    }

    /// An expander for a search that goes in `direction`, and relies on `back` to undo each move.
    #[inline]
    pub(crate) fn two_way(problem: &'a P, direction: Direction, back: Direction) -> Self {
        Self {
            direction,
            back,
            sampler: Sampler::ALWAYS,
            ..Self::new(problem)
        }
    }

    /// One like this, for another thread.
    pub(crate) fn fork(&self) -> Self {
        Self {
            direction: self.direction,
            back: self.back,
            sampler: self.sampler,
            ..Self::new(self.problem)
        }
    }

    /// Lists the moves from `state`, unless the step is over, and returns how many they are.
    #[inline(always)]
    pub(crate) fn list(&mut self, state: &P::State, cx: &Context) -> Result<usize, Halt> {
        cx.may_expand()?;
        if self.sampler.is_due(cx.expanded) {
            self.spot_check(state, cx)?;
        }
        self.weigh(state, cx);
        self.direction
            .generate(self.problem, state, &mut self.list)?;
        if self.list.bytes() > self.paid {
            self.pay(cx)?;
        }
        Ok(self.list.len())
    }

    /// The same for a dead end.
    #[inline]
    pub(crate) fn list_nothing(&mut self, cx: &Context) -> Result<usize, Halt> {
        self.list.clear();
        cx.may_expand().map(|()| 0)
    }

    /// Hands `take` each listed move, with the canonical form of the state that it leads to and its
    /// weight. The expansion counts if `take` has had them all, or has said [`Halt::Solved`].
    #[inline(always)]
    pub(crate) fn each(
        &mut self,
        cx: &mut Context,
        mut take: impl FnMut(P::Move, P::State, Value<P>, &Context) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let problem = self.problem;
        self.each_real(cx, |mv, next, weight, cx| {
            take(mv, problem.canonical(next), weight, cx)
        })
    }

    /// The same with the real states.
    #[inline(always)]
    pub(crate) fn each_real(
        &mut self,
        cx: &mut Context,
        mut take: impl FnMut(P::Move, P::State, Value<P>, &Context) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let listed = self.list.len() as u64;
        let taken = self.list.consume::<false, Halt>(|mv, next, weight| {
            cx.watch.poll()?;
            take(mv, next, checked_weight::<P::Objective>(weight)?, cx)
        });
        if matches!(taken, Ok(()) | Err(Halt::Solved)) {
            cx.expanded += 1;
            cx.generated += listed;
        }
        taken
    }

    /// Lists the successors of many states in one list, which spares each state a loop of its own. It
    /// takes states from the end of `block` until more than `room` moves are listed, and expands those
    /// that `enter` accepts. A problem that replaces its list is [`Halt::Unsuited`].
    #[inline(always)]
    pub(crate) fn list_block(
        &mut self,
        block: &[P::State],
        room: usize,
        cx: &Context,
        mut enter: impl FnMut(&P::State) -> bool,
    ) -> Result<Block, Halt> {
        cx.may_expand()?;
        self.weigh(&block[block.len() - 1], cx);
        self.list.clear();
        let (problem, list, skipped) = (self.problem, &mut self.list, &Cell::new(0));
        let mut enter = move |state: &P::State| {
            let is_entered = enter(state);
            skipped.set(skipped.get() + usize::from(!is_entered));
            is_entered
        };
        let parent = fill(problem, list, block, 0, &cx.watch, &mut enter)?;
        let left = fill(problem, list, &block[..parent], room, &cx.watch, &mut enter)?;
        self.list.reveal();
        self.list.drop_barred();
        if self.list.bytes() > self.paid {
            self.pay(cx)?;
        }
        Ok(Block {
            left,
            expanded: block.len() - left - skipped.get(),
            moves: self.list.len(),
            parent,
        })
    }

    /// Moves the real states that `block` has listed to `states`, and counts the expansions.
    #[inline(always)]
    pub(crate) fn take_block(
        &mut self,
        block: &Block,
        states: &mut Vec<P::State>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let mut checked = Ok(());
        states.extend(self.list.drain().map(|(_, next, weight)| {
            if let Err(error) = checked_weight::<P::Objective>(weight) {
                checked = Err(error);
            }
            next
        }));
        cx.expanded += block.expanded as u64;
        cx.generated += block.moves as u64;
        checked
    }

    /// Finds out what states own on the heap, if that is due.
    #[inline(always)]
    fn weigh(&self, state: &P::State, cx: &Context) {
        if const { needs_drop::<P::State>() } {
            let (scale, held) = (cx.account.scale(), (cx.account.used(), cx.account.limit()));
            if scale.is_due(held.0, held.1) {
                scale.weigh(self.problem, state, held, &cx.watch);
            }
        }
    }

    #[cold]
    fn spot_check(&mut self, state: &P::State, cx: &Context) -> Result<(), Halt> {
        let ways = (self.direction, self.back);
        checks::way_back(self.problem, state, ways, cx.expanded, &cx.watch)?;
        self.sampler.defer(cx.expanded);
        Ok(())
    }

    #[cold]
    fn pay(&mut self, cx: &Context) -> Result<(), Halt> {
        let account = self.account.get_or_insert_with(|| cx.account.open());
        account.charge((self.list.bytes() - self.paid) as u64)?;
        self.paid = self.list.bytes();
        Ok(())
    }
}

/// The inner loop of [`Expander::list_block`], which returns how many states are left. Inlined, it runs
/// short of registers and takes a seventh more instructions.
#[inline(never)]
fn fill<P: Problem>(
    problem: &P,
    list: &mut Successors<P>,
    mut block: &[P::State],
    room: usize,
    watch: &Watch,
    enter: &mut impl FnMut(&P::State) -> bool,
) -> Result<usize, Halt> {
    while let [rest @ .., state] = block {
        watch.poll()?;
        block = rest;
        if enter(state) {
            match list.add_to(|list| problem.successors(state, list)) {
                Some(moves) if moves > room => break,
                Some(_) => {}
                None => return Err(refusal(list.take_error())),
            }
        }
    }
    Ok(block.len())
}

#[cold]
fn refusal(failure: Option<Box<dyn std::error::Error + Send + Sync>>) -> Halt {
    failure.map_or(Halt::Unsuited, |error| Error::Problem(error).into())
}
