//! The one caller of `successors` and `canonical` in a loop. It polls the limits, counts and checks.
//!
//! A loop [lists](Expander::list) a state's moves into scratch, reserves room for them, and then
//! [takes](Expander::each) them. A stop in between, or halfway, leaves the expansion uncounted, and the
//! loop simply does it again: so taking a move twice must change nothing.

use std::borrow::Borrow;
use std::cell::Cell;
use std::mem::needs_drop;
use std::ops::Range;

use crate::problem::{Arithmetic, Problem, Rules, Successors, Value};
use crate::runtime::checks::{self, Sampler};
use crate::runtime::{Account, Context, Direction, Error, Halt, Watch, checked_weight, threshold};

/// A list of up to this many bytes is not worth counting.
const FREE: usize = 1 << 14;

/// The moves that [`Expander::list_items`] lists together.
const BLOCK: usize = threshold(240, 3);

/// What [`Expander::list_items`] has done.
pub(crate) struct Listed {
    pub(crate) items: Range<usize>,
    pub(crate) moves: usize,
}

/// What [`Expander::list_block`] has done.
pub(crate) struct Block {
    /// How many states it has not come to.
    pub(crate) left: usize,
    expanded: usize,
    pub(crate) moves: usize,
    /// The position of a state that has moves, if any has.
    pub(crate) parent: usize,
}

type WayBack<P> =
    fn(&P, &<P as Problem>::State, (Direction, Direction), u64, &Watch) -> Result<(), Halt>;

pub(crate) struct Expander<'a, P: Problem> {
    pub(crate) problem: &'a P,
    direction: Direction,
    /// If the search relies on a direction to undo each move: that direction, and its check. A pointer, so
    /// that other searches do not compile it.
    back: Option<(Direction, WayBack<P>)>,
    sampler: Sampler,
    list: Successors<P>,
    /// For a list of many states' moves: at the first of each, the item that it came from. Those
    /// after `marked` are zero.
    marks: Vec<u32>,
    marked: usize,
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
            back: None,
            sampler: Sampler::NEVER,
            list: Successors::<P>::new(),
            marks: Vec::new(),
            marked: 0,
            paid: FREE,
            account: None,
        }
    }

    /// An expander for a search that goes in `direction`, and relies on `back` to undo each move.
    #[inline]
    pub(crate) fn two_way(problem: &'a P, direction: Direction, back: Direction) -> Self {
        Self {
            direction,
            back: Some((back, checks::way_back)),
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
        self.list_if(state, cx, |_| true)
    }

    /// The same, where a state that is not `is_alive` has no moves.
    #[inline(always)]
    pub(crate) fn list_if(
        &mut self,
        state: &P::State,
        cx: &Context,
        is_alive: impl FnOnce(&P::State) -> bool,
    ) -> Result<usize, Halt> {
        cx.may_expand()?;
        if !is_alive(state) {
            self.list.clear();
            return Ok(0);
        }
        if self.sampler.is_due(cx.expanded) {
            self.spot_check(state, cx.expanded, cx)?;
        }
        self.weigh(state, cx);
        self.direction
            .generate(self.problem, state, &mut self.list)?;
        if self.list.bytes() > self.paid {
            self.pay(cx)?;
        }
        Ok(self.list.len())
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
        let taken = self.list.consume::<Halt>(|mv, next, weight| {
            cx.watch.poll()?;
            take(mv, next, checked_weight::<P::Objective>(weight)?, cx)
        });
        if matches!(taken, Ok(()) | Err(Halt::Solved)) {
            cx.expanded += 1;
            cx.generated += listed;
        }
        taken
    }

    /// Lists the moves of the first few `items` in one list, so that the loop over them has one end to
    /// predict. `parent` gives an item's state, unless that is a dead end.
    #[inline(always)]
    pub(crate) fn list_items<S: Borrow<P::State>>(
        &mut self,
        items: Range<usize>,
        cx: &Context,
        mut parent: impl FnMut(usize) -> Option<S>,
    ) -> Result<Listed, Halt> {
        if self.marks.is_empty() {
            // States that own memory are dropped soon, while the allocator still has them at hand.
            self.marks = vec![0; BLOCK / if needs_drop::<P::State>() { 3 } else { 1 }];
        }
        let used = (self.marked + 1).min(self.marks.len());
        self.marks[..used].fill(0);
        self.marked = BLOCK;
        self.list.clear();
        let (mut next, mut moves) = (items.start, 0);
        while next < items.end && moves < self.marks.len() {
            cx.watch.poll()?;
            self.marks[moves] = next as u32;
            if let Some(state) = parent(next) {
                let (state, turn) = (state.borrow(), cx.expanded + (next - items.start) as u64);
                if self.sampler.is_due(turn) {
                    self.spot_check(state, turn, cx)?;
                }
                self.weigh(state, cx);
                let (problem, direction) = (self.problem, self.direction);
                match self.list.add_to(|list| direction.add(problem, state, list)) {
                    Some(all) => moves = all,
                    None => return Err(self.refuse_block()),
                }
            }
            next += 1;
        }
        self.list.reveal();
        self.marked = moves;
        if self.list.bytes() > self.paid {
            self.pay(cx)?;
        }
        Ok(Listed {
            items: items.start..next,
            moves,
        })
    }

    /// A problem that replaces its list gets one for each state from now on.
    #[cold]
    fn refuse_block(&mut self) -> Halt {
        self.marks.truncate(1);
        failure_or(self.list.take_error(), Halt::Pause)
    }

    /// As [`Self::each`] for those moves. `take` gets the item that each came from.
    #[inline(always)]
    pub(crate) fn each_item(
        &mut self,
        listed: &Listed,
        cx: &mut Context,
        mut take: impl FnMut(u32, P::State) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (problem, watch, marks) = (self.problem, &cx.watch, &mut self.marks[..]);
        let (mut at, mut item) = (0, 0);
        let taken = self.list.consume::<Halt>(|_, next, weight| {
            item = marks.get(at).map_or(item, |&mark| mark.max(item));
            at += 1;
            watch.poll()?;
            if Value::<P>::FLOAT && P::Objective::is_hopeless(weight) {
                return Ok(());
            }
            checked_weight::<P::Objective>(weight)?;
            take(item, problem.canonical(next))
        });
        if matches!(taken, Ok(()) | Err(Halt::Solved)) {
            cx.expanded += listed.items.len() as u64;
            cx.generated += listed.moves as u64;
        }
        taken
    }

    /// Adds to `to` what a function makes of each listed move. `maker` gives that function, which may
    /// borrow the items that `to` had. With each item comes whether to keep it, which costs no branch.
    /// `to` must have room for all, and is as it was after a halt.
    #[inline(always)]
    pub(crate) fn each_into<'t, T, F>(
        &mut self,
        to: &'t mut Vec<T>,
        is_canonical: bool,
        cx: &mut Context,
        maker: impl FnOnce(&'t [T]) -> F,
    ) -> Result<(), Halt>
    where
        F: FnMut(P::Move, P::State, Value<P>) -> Result<Option<(T, bool)>, Halt>,
    {
        let (listed, problem, list) = (self.list.len() as u64, self.problem, &mut self.list);
        // SAFETY: `to` is borrowed for all of `'t`, and `filter_into` touches only its spare room. So the
        // items neither move nor change.
        let mut make = maker(unsafe { std::slice::from_raw_parts(to.as_ptr(), to.len()) });
        list.filter_into::<T, Halt>(to, |mv, mut next, weight, place| {
            cx.watch.poll()?;
            if is_canonical {
                next = problem.canonical(next);
            }
            if let Some((item, keep)) = make(mv, next, checked_weight::<P::Objective>(weight)?)? {
                place.put(item, keep);
            }
            Ok(())
        })?;
        cx.expanded += 1;
        cx.generated += listed;
        Ok(())
    }

    /// Lists the successors of many states in one list, which spares each state a loop of its own. It
    /// takes states from the end of `block` until more than `quota` moves are listed, and expands those
    /// that `enter` accepts. A problem that replaces its list is [`Halt::Unsuited`].
    #[inline(always)]
    pub(crate) fn list_block(
        &mut self,
        block: &[P::State],
        quota: usize,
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
        let left = fill(
            problem,
            list,
            &block[..parent],
            quota,
            &cx.watch,
            &mut enter,
        )?;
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
    fn spot_check(&mut self, state: &P::State, turn: u64, cx: &Context) -> Result<(), Halt> {
        if let Some((back, check)) = self.back {
            check(self.problem, state, (self.direction, back), turn, &cx.watch)?;
        }
        self.sampler.defer(turn);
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
    quota: usize,
    watch: &Watch,
    enter: &mut impl FnMut(&P::State) -> bool,
) -> Result<usize, Halt> {
    while let [rest @ .., state] = block {
        watch.poll()?;
        block = rest;
        if enter(state) {
            match list.add_to(|list| problem.successors(state, list)) {
                Some(moves) if moves > quota => break,
                Some(_) => {}
                None => return Err(failure_or(list.take_error(), Halt::Unsuited)),
            }
        }
    }
    Ok(block.len())
}

#[cold]
fn failure_or(failure: Option<Box<dyn std::error::Error + Send + Sync>>, otherwise: Halt) -> Halt {
    failure.map_or(otherwise, |error| Error::Problem(error).into())
}
