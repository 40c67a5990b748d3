//! The list through which a problem hands its moves to the engine.

use std::error::Error;
use std::fmt;
use std::mem::{MaybeUninit, needs_drop};

use super::number::{Arithmetic, Cost, Number};
use super::objective::{FewestMoves, MaxGain, MinBottleneck, MinCost, Objective};

/// The moves from one state, each with the state that it leads to and its weight.
///
/// Problems name it through the alias [`Successors`](crate::Successors). Tests and wrappers can
/// make their own:
///
/// ```
/// use statesearch::{FewestMoves, Problem, SuccessorList};
///
/// let doubling = FewestMoves::problem(1, |&n, out| out.push("double", 2 * n), |&n| n == 8);
/// let mut out = SuccessorList::new();
/// doubling.successors(&3, &mut out);
/// assert_eq!(out.drain().collect::<Vec<_>>(), [("double", 6, 1)]);
/// ```
pub struct SuccessorList<S, M, O: Objective> {
    items: Vec<(M, S, O::Weight)>,
    /// How many of the items are the moves of other states, which the problem must not see.
    hidden: usize,
    error: Option<Box<dyn Error + Send + Sync>>,
}

impl<S, M, O: Objective> SuccessorList<S, M, O> {
    /// An empty list.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            items: Vec::new(),
            hidden: 0,
            error: None,
        }
    }

    /// Stops the search, which returns `error` inside [`Error::Problem`](crate::Error::Problem).
    /// The first failure is the one kept.
    pub fn fail(&mut self, error: impl Into<Box<dyn Error + Send + Sync>>) {
        self.error.get_or_insert_with(|| error.into());
    }

    /// Removes and returns what was passed to [`fail`](Self::fail).
    #[inline]
    pub fn take_error(&mut self) -> Option<Box<dyn Error + Send + Sync>> {
        self.error.take_if(|_| true)
    }

    /// Removes each move with its state and weight, in the order pushed. Under [`FewestMoves`]
    /// the weight is 1.
    #[inline]
    pub fn drain(
        &mut self,
    ) -> impl DoubleEndedIterator<Item = (M, S, O::Value)> + ExactSizeIterator {
        self.items
            .drain(self.hidden..)
            .map(|(mv, next, weight)| (mv, next, O::unpack(weight)))
    }

    /// The number of moves in the list.
    #[must_use]
    pub fn len(&self) -> usize {
        self.items.len() - self.hidden
    }

    /// Whether the list holds no move.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// `Vec::push`, except that growing takes the vector by value. Its address then never escapes,
    /// and a loop of pushes keeps the length in a register.
    #[inline(always)]
    fn append(&mut self, item: (M, S, O::Weight)) {
        #[cold]
        #[inline(never)]
        fn grown<T>(mut items: Vec<T>) -> Vec<T> {
            items.reserve(16);
            items
        }

        while self.items.len() == self.items.capacity() {
            self.items = grown(std::mem::take(&mut self.items));
        }
        self.items.push(item);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.hidden = 0;
    }

    /// Has `fill` add to the list, which looks empty to it. Returns the whole length, unless `fill` has
    /// failed or has put another list in this one's place. Call [`Self::reveal`] after the last.
    #[inline(always)]
    pub(crate) fn add_to(&mut self, fill: impl FnOnce(&mut Self)) -> Option<usize> {
        let before = self.items.len();
        self.hidden = before;
        fill(self);
        (self.hidden == before && !self.has_failed()).then_some(self.items.len())
    }

    #[inline]
    pub(crate) fn reveal(&mut self) {
        self.hidden = 0;
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<(M, S, O::Value)> {
        let (mv, next, weight) = self.items.pop()?;
        Some((mv, next, O::unpack(weight)))
    }

    /// Empties the list into `take`, up to the first error.
    #[inline(always)]
    pub(crate) fn consume<E>(
        &mut self,
        mut take: impl FnMut(M, S, O::Value) -> Result<(), E>,
    ) -> Result<(), E> {
        let (first, len) = (self.items.as_mut_ptr(), self.items.len());
        // SAFETY: the list forgets its items, and each is read or dropped once. With `drain`, a small
        // Dijkstra search takes an eighth more instructions.
        unsafe {
            self.items.set_len(0);
            for at in 0..len {
                let (mv, next, weight) = first.add(at).read();
                if let Err(error) = take(mv, next, O::unpack(weight)) {
                    (at + 1..len).for_each(|at| first.add(at).drop_in_place());
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// Empties the list into the spare capacity of `to`. `make` may put an item there for each move. After
    /// an error, `to` is as it was.
    #[inline(always)]
    pub(crate) fn filter_into<T, E>(
        &mut self,
        to: &mut Vec<T>,
        mut make: impl FnMut(M, S, O::Value, Slot<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (before, mut kept) = (to.len(), 0);
        let spare = to.spare_capacity_mut()[..self.items.len()].as_mut_ptr();
        let made = self.consume::<E>(|mv, next, weight| {
            // SAFETY: there is a spare place for each move, and each moves `kept` on by at most one.
            let place = unsafe { &mut *spare.add(kept) };
            make(mv, next, weight, Slot(place, &mut kept))
        });
        // SAFETY: `kept` has only moved past places that were filled.
        unsafe { to.set_len(before + kept) };
        made.inspect_err(|_| to.truncate(before))
    }

    #[inline]
    pub(crate) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Removes the moves whose weight is infinitely bad.
    #[inline]
    pub(crate) fn drop_barred(&mut self) {
        let barred = |item: &(M, S, O::Weight)| O::is_hopeless(O::unpack(item.2));
        if O::Value::FLOAT && self.items.iter().any(barred) {
            self.items.retain(|item| !barred(item));
        }
    }

    /// The memory that the list has taken.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.items.capacity() * size_of::<(M, S, O::Weight)>()
    }
}

/// The place for one item of [`SuccessorList::filter_into`], and the count of those kept.
pub(crate) struct Slot<'a, T>(&'a mut MaybeUninit<T>, &'a mut usize);

impl<T> Slot<'_, T> {
    /// Dropping the item this way costs no branch.
    #[inline(always)]
    pub(crate) fn put(self, item: T, keep: bool) {
        if keep || !needs_drop::<T>() {
            self.0.write(item);
            *self.1 += usize::from(keep);
        }
    }
}

impl<S, M> SuccessorList<S, M, FewestMoves> {
    /// Adds the move `mv`, which leads to `next`.
    // The compiler quotes a signature's line when a call lacks an argument.
    #[inline]
    #[rustfmt::skip]
    pub fn push(&mut self, mv: M, next: S) { // the move comes first: `out.push((), next)` if it has no name
        self.append((mv, next, ()));
    }
}

impl<S, M, T: Cost> SuccessorList<S, M, MinCost<T>> {
    /// Adds the move `mv`, which leads to `next` and costs `cost`.
    #[inline]
    #[rustfmt::skip]
    pub fn push(&mut self, mv: M, next: S, cost: T) { // the move comes first: `out.push((), next, cost)` if it has no name
        self.append((mv, next, cost));
    }
}

impl<S, M, T: Cost> SuccessorList<S, M, MinBottleneck<T>> {
    /// Adds the move `mv`, which leads to `next` and weighs `weight`.
    #[inline]
    #[rustfmt::skip]
    pub fn push(&mut self, mv: M, next: S, weight: T) { // the move comes first: `out.push((), next, weight)` if it has no name
        self.append((mv, next, weight));
    }
}

impl<S, M, T: Number> SuccessorList<S, M, MaxGain<T>> {
    /// Adds the move `mv`, which leads to `next` and gains `gain`.
    #[inline]
    #[rustfmt::skip]
    pub fn push(&mut self, mv: M, next: S, gain: T) { // the move comes first: `out.push((), next, gain)` if it has no name
        self.append((mv, next, gain));
    }
}

/// Adds what [`drain`](SuccessorList::drain) yields, for wrappers that are generic over the
/// objective. Under [`FewestMoves`] every move weighs 1, whatever weight is given.
impl<S, M, O: Objective> Extend<(M, S, O::Value)> for SuccessorList<S, M, O> {
    fn extend<I: IntoIterator<Item = (M, S, O::Value)>>(&mut self, moves: I) {
        self.items.extend(
            moves
                .into_iter()
                .map(|(mv, next, weight)| (mv, next, O::pack(weight))),
        );
    }
}

impl<S, M, O: Objective> Default for SuccessorList<S, M, O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: fmt::Debug, M: fmt::Debug, O: Objective> fmt::Debug for SuccessorList<S, M, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let moves = self.items[self.hidden..]
            .iter()
            .map(|(mv, next, weight)| (mv, next, O::unpack(*weight)));
        f.debug_list().entries(moves).finish()
    }
}
