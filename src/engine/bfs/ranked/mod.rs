//! Breadth-first layers of ranked states, in two bits a rank.
//!
//! | `seen` | `open` | The state is |
//! | --- | --- | --- |
//! | 0 | 0 | not reached |
//! | 0 | 1 | in the next layer |
//! | 1 | 1 | in the current layer |
//! | 1 | 0 | in an earlier layer |
//!
//! A wide layer is found by sweeping the table. A narrow one is also kept as a list, so a deep,
//! thin search does not pay for a sweep at each step. Threads only read the table; the ranks that
//! they find are entered afterwards, in the order of the layer.

mod trail;

use std::mem::take;
use std::ops::Range;

use super::{Advance, Expander, Layers, Spot};
use crate::problem::{Problem, Ranking};
use crate::runtime::{Budget, Context, Error, Halt, Limit, no_move, threshold};
use trail::Trail;

/// States in one thread's share of a round.
const SHARE: usize = threshold(4096, 1);
const SHARES_PER_THREAD: usize = 8;

/// Sixty-four ranks.
#[derive(Clone, Copy, Default)]
struct Word {
    seen: u64,
    open: u64,
}

/// Layers of ranked states. With `SOLVE` it looks for a goal; without, it only counts.
pub(crate) struct RankedLayers<const SOLVE: bool> {
    size: u64,
    words: Vec<Word>,
    /// The current and the next layer, each while it is narrow.
    current: Option<Vec<u64>>,
    next: Option<Vec<u64>>,
    /// What is left of the current layer starts at this place in the list, or else at this rank.
    cursor: u64,
    /// The size of the next layer so far.
    entered: usize,
    depth: usize,
    reached: u64,
    trail: Trail,
    /// The ranks that each share of a round has found.
    found: Vec<Vec<u64>>,
    /// How many states fill a share, going by the last round.
    pace: usize,
}

impl<const SOLVE: bool> RankedLayers<SOLVE> {
    /// The memory that seeding will take.
    pub(crate) fn bytes(&self) -> u64 {
        let table = self.size.div_ceil(64) * size_of::<Word>() as u64;
        if SOLVE && matches!(self.trail, Trail::Phases(_)) {
            2 * table
        } else {
            table
        }
    }

    pub(crate) fn new(size: u64, reversible: bool) -> Self {
        Self {
            size,
            words: Vec::new(),
            current: Some(Vec::new()),
            next: Some(Vec::new()),
            cursor: 0,
            entered: 0,
            depth: 0,
            reached: 0,
            trail: Trail::new(reversible),
            found: Vec::new(),
            pace: SHARE,
        }
    }

    /// The most states in a narrow layer. Its list takes an eighth of a bit a rank.
    fn narrow(&self) -> usize {
        self.words.len() / 8 + threshold(64, 1)
    }

    /// The ranks in `span` of the current layer, going by the table.
    #[inline(always)]
    fn sweep(&self, span: Range<u64>) -> impl Iterator<Item = u64> {
        let mut base = span.start / 64 * 64;
        let load = |base: u64| {
            self.words
                .get(base as usize / 64)
                .map_or(0, |word| word.seen & word.open)
        };
        let mut bits = load(base) & u64::MAX << (span.start % 64);
        std::iter::from_fn(move || {
            while bits == 0 {
                base += 64;
                if base >= span.end {
                    return None;
                }
                bits = load(base);
            }
            let rank = base + u64::from(bits.trailing_zeros());
            bits &= bits - 1;
            (rank < span.end).then_some(rank)
        })
    }

    /// Where the current layer ends, in the cursor's terms.
    fn end(&self) -> u64 {
        self.current
            .as_ref()
            .map_or(self.size, |list| list.len() as u64)
    }

    /// Where the cursor is after `count` states from `from`, or the end if that comes first.
    fn skip(&self, from: u64, mut count: usize) -> u64 {
        if self.current.is_some() {
            return self.end().min(from + count as u64);
        }
        let mut start = from;
        for word in &self.words[from as usize / 64..] {
            let here = ((word.seen & word.open) >> (start % 64)).count_ones() as usize;
            if here > count {
                break;
            }
            count -= here;
            start = start / 64 * 64 + 64;
        }
        self.sweep(start..self.size).nth(count).unwrap_or(self.size)
    }

    /// Expands `span` of the current layer, and lists its successors that the table lacks. If they
    /// are too many for one round, `span` is cut short.
    fn expand<P: Problem>(
        &self,
        span: &mut Range<u64>,
        found: &mut Vec<u64>,
        ranking: &impl Ranking<P::State>,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<P::State>, Halt> {
        let mut own = take(found);
        let result = match &self.current {
            Some(list) => {
                let ranks = span.clone().map(|at| (at, list[at as usize]));
                self.expand_each(ranks, &mut span.end, &mut own, ranking, expander, cx)
            }
            None => {
                let ranks = self.sweep(span.clone()).map(|rank| (rank, rank));
                self.expand_each(ranks, &mut span.end, &mut own, ranking, expander, cx)
            }
        };
        *found = own;
        result
    }

    #[inline(always)]
    fn expand_each<P: Problem>(
        &self,
        ranks: impl Iterator<Item = (u64, u64)>,
        end: &mut u64,
        found: &mut Vec<u64>,
        ranking: &impl Ranking<P::State>,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<P::State>, Halt> {
        let (mut kept, room) = (0, 16 * share_size(&cx.budget));
        for (cursor, rank) in ranks {
            let state = ranking.unrank(rank);
            expander.expand::<SOLVE>(&state, rank, cx)?;
            if found.len() < kept + expander.listed() {
                cx.budget
                    .reserve(found, kept + expander.listed() - found.len())?;
                found.resize(found.capacity(), 0);
            }
            let (words, slots) = (&self.words[..], &mut found[..]);
            let sent = expander.emit::<SOLVE>(cx, |next| {
                // Without a branch on the table, so that its cache misses overlap.
                let rank = in_range(ranking.rank(&next), self.size)?;
                let word = words[rank as usize / 64];
                slots[kept] = rank;
                kept += (!(word.seen | word.open) >> (rank % 64) & 1) as usize;
                Ok(())
            });
            if let Err(why) = sent {
                return expander.conclude(why, &state, rank);
            }
            if kept > room || cx.watch.is_paused() {
                (*end, expander.stopped_short) = (cursor + 1, cursor + 1 < *end);
                break;
            }
        }
        found.truncate(kept);
        Ok(Advance::Partway)
    }

    /// Expands a listed layer on this thread, entering successors at once. That spares a deep, thin
    /// search the set-up of a round at each step.
    #[inline(always)]
    fn expand_in_place<P: Problem>(
        &mut self,
        ranking: &impl Ranking<P::State>,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<P::State>, Halt> {
        let (Some(current), Some(next)) = (&self.current, &mut self.next) else {
            return Ok(Advance::Partway);
        };
        for &rank in current[self.cursor as usize..].iter().take(cx.allowance()) {
            let state = ranking.unrank(rank);
            expander.expand::<SOLVE>(&state, rank, cx)?;
            cx.budget.reserve(next, expander.listed())?;
            let sent = expander.emit::<SOLVE>(cx, |state| {
                let rank = in_range(ranking.rank(&state), self.size)?;
                let word = &mut self.words[rank as usize / 64];
                if (word.seen | word.open) >> (rank % 64) & 1 == 0 {
                    word.open |= 1 << (rank % 64);
                    next.push(rank);
                }
                Ok(())
            });
            if let Err(why) = sent {
                return expander.conclude(why, &state, rank);
            }
            self.cursor += 1;
            if cx.watch.is_paused() {
                break;
            }
        }
        self.count_listed(&cx.budget);
        Ok(Advance::Partway)
    }

    /// Counts the listed next layer, and gives up the list if the layer has become wide.
    #[inline(always)]
    fn count_listed(&mut self, budget: &Budget) {
        self.entered = self.next.as_ref().map_or(self.entered, Vec::len);
        if self.entered > self.narrow() {
            budget.free(self.next.take().unwrap_or_default());
        }
    }

    /// Enters `ranks` in the next layer.
    #[inline]
    fn enter(&mut self, ranks: &[u64], budget: &Budget) -> Result<(), Limit> {
        let words = &mut self.words[..];
        let mut is_new = |rank: u64| {
            let open = &mut words[rank as usize / 64].open;
            !std::mem::replace(open, *open | 1 << (rank % 64)) >> (rank % 64) & 1 == 1
        };
        let Some(next) = &mut self.next else {
            self.entered += ranks
                .iter()
                .map(|&rank| usize::from(is_new(rank)))
                .sum::<usize>();
            return Ok(());
        };
        budget.reserve(next, ranks.len())?;
        next.extend(ranks.iter().filter(|&&rank| is_new(rank)));
        self.count_listed(budget);
        Ok(())
    }

    /// Makes the next layer current, and returns its size.
    #[inline(always)]
    fn turn(&mut self, cx: &mut Context) -> Result<u64, Limit> {
        let count = self.entered;
        if SOLVE {
            self.trail.reserve(count, self.words.len(), &cx.budget)?;
        }
        if let (Some(current), Some(next)) = (&mut self.current, &mut self.next) {
            for &rank in current.iter() {
                self.words[rank as usize / 64].open &= !(1 << (rank % 64));
            }
            for &rank in next.iter() {
                self.words[rank as usize / 64].seen |= 1 << (rank % 64);
            }
            if SOLVE {
                self.trail.record(self.depth, next.iter().copied());
            }
            std::mem::swap(current, next);
            next.clear();
        } else {
            self.turn_by_sweep(&cx.budget)?;
        }
        (self.cursor, self.entered) = (0, 0);
        self.depth += 1;
        self.reached += count as u64;
        cx.hold(self.reached);
        Ok(count as u64)
    }

    #[inline(never)]
    fn turn_by_sweep(&mut self, budget: &Budget) -> Result<(), Limit> {
        let narrow = self.entered <= self.narrow();
        let mut list = Vec::new();
        budget.reserve(&mut list, if narrow { self.entered } else { 0 })?;
        for word in &mut self.words {
            (word.seen, word.open) = (word.seen | word.open, word.open & !word.seen);
        }
        if narrow {
            list.extend(self.sweep(0..self.size));
        }
        budget.free(self.current.take().unwrap_or_default());
        (self.current, self.next) = (narrow.then_some(list), narrow.then(Vec::new));
        if SOLVE {
            let mut trail = take(&mut self.trail);
            trail.record(self.depth, self.sweep(0..self.size));
            self.trail = trail;
        }
        Ok(())
    }

    #[inline(never)]
    fn round<P: Problem>(
        &mut self,
        found: &mut Vec<Vec<u64>>,
        ranking: &impl Ranking<P::State>,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<P::State>, Halt> {
        let mut spans = smallvec::SmallVec::<[Range<u64>; 16]>::new();
        let (mut from, mut allowed) = (self.cursor, cx.allowance());
        let share = share_size(&cx.budget).min(self.pace);
        while from < self.end() && allowed > 0 {
            let count = share.min(allowed);
            let to = self.skip(from, count);
            spans.push(from..to);
            (from, allowed) = (to, allowed - count);
            if from == self.end()
                || cx.workers.count() == 1
                || spans.len() == SHARES_PER_THREAD * cx.workers.count()
            {
                break;
            }
        }
        found.resize_with(found.len().max(spans.len()), Vec::new);
        let (planned, shares) = (spans.clone(), spans.iter_mut().zip(found.iter_mut()));
        let result = expander.share(shares, cx, |expander, (span, found)| {
            self.expand(span, found, ranking, expander, cx)
        })?;
        if let Advance::Partway = result {
            let short = spans
                .iter()
                .zip(&planned)
                .position(|(span, planned)| span != planned);
            let kept = short.map_or(spans.len(), |at| at + 1);
            for ranks in &found[..kept] {
                self.enter(ranks, &cx.budget)?;
            }
            self.cursor = spans[..kept].last().map_or(self.cursor, |span| span.end);
            self.pace = if short.is_some() {
                share.div_ceil(2)
            } else {
                share + share / 8 + 1
            };
        }
        Ok(result)
    }
}

#[inline(always)]
fn in_range(rank: u64, size: u64) -> Result<u64, Halt> {
    if rank < size {
        Ok(rank)
    } else {
        Err(out_of_range(rank, size))
    }
}

/// The states in one share. Their lists must not crowd the table out of a tight budget.
#[inline]
fn share_size(budget: &Budget) -> usize {
    (SHARE as u64).min((budget.limit >> 14) + 1) as usize
}

#[cold]
fn out_of_range(rank: u64, size: u64) -> Halt {
    Error::Model(format!(
        "the ranking gave a state rank {rank}, expected less than its size, {size}"
    ))
    .into()
}

/// A ranking need not be `Send`, so it is asked for each time and not kept.
fn ranking_of<P: Problem>(problem: &P) -> Result<impl Ranking<P::State>, Halt> {
    problem.ranking().ok_or_else(no_move)
}

impl<P: Problem, const SOLVE: bool> Layers<P> for RankedLayers<SOLVE> {
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let ranking = ranking_of(problem)?;
        let words = usize::try_from(self.size.div_ceil(64)).map_err(|_| Limit::Memory)?;
        if self.words.is_empty() {
            cx.budget.reserve(&mut self.words, words)?;
            self.words.resize(words, Word::default());
        }
        for start in starts {
            cx.watch.poll()?;
            self.enter(&[in_range(ranking.rank(start), self.size)?], &cx.budget)?;
        }
        Ok(self.turn(cx)?)
    }

    fn advance(
        &mut self,
        expander: &mut Expander<P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        let ranking = &ranking_of(expander.problem)?;
        let result = if self.next.is_some() && self.end() <= share_size(&cx.budget) as u64 {
            self.expand_in_place(ranking, expander, cx)
        } else {
            let mut found = take(&mut self.found);
            let result = self.round(&mut found, ranking, expander, cx);
            self.found = found;
            result
        };
        match result? {
            Advance::Partway if self.cursor == self.end() => Ok(Advance::Layer(self.turn(cx)?)),
            other => Ok(other),
        }
    }

    fn path_to(&self, problem: &P, spot: &Spot<P::State>) -> Result<Vec<P::State>, Halt> {
        self.trail.path_to(problem, &ranking_of(problem)?, spot)
    }

    fn visit(
        &self,
        problem: &P,
        visit: &mut dyn FnMut(&P::State) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let Some(ranking) = problem.ranking().filter(|_| !SOLVE) else {
            return Ok(());
        };
        let mut show = |rank| visit(&ranking.unrank(rank));
        match &self.current {
            Some(list) => list.iter().try_for_each(|&rank| show(rank)),
            None => self.sweep(0..self.size).try_for_each(show),
        }
    }
}
