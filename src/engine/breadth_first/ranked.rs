//! Breadth-first layers of ranked states, in two bits a rank.
//!
//! A narrow layer is a list of ranks, which are `seen`, so that a deep, thin search does not sweep the
//! table at each step. A wide one is marked in the table:
//!
//! | `seen` | `open` | The state is |
//! | --- | --- | --- |
//! | 0 | 0 | not reached |
//! | 0 | 1 | in the next layer |
//! | 1 | 1 | in the current layer, and not yet listed |
//! | 1 | 0 | listed, or in an earlier layer |
//!
//! Threads only read the table. The ranks that they find are entered afterwards, in the layer's order.

use std::mem::take;

use super::layers::{Advance, Layers, Scan, Spot};
use super::ranker::Ranker;
use super::trail::Trail;
use crate::engine::round::Round;
use crate::problem::{Problem, Ranking};
use crate::runtime::{Account, Context, Halt, Limit, Watch, checks, threshold};

/// The fewest states that are worth a thread, and the most of a wide layer that are listed at once.
const GRAIN: usize = threshold(512, 1);
const CHUNK: u64 = threshold(1 << 14, 2) as u64;
/// Fewer states are not worth a round, while the next layer is narrow.
const THIN: usize = threshold(4096, 2);

/// Sixty-four ranks.
#[derive(Clone, Copy, Default)]
struct Word {
    seen: u64,
    open: u64,
}

/// With `SOLVE` it looks for a goal; without, it only counts.
pub(super) struct Ranked<'a, P: Problem, const SOLVE: bool> {
    size: u64,
    words: Vec<Word>,
    /// The listed part of the current layer, of which `done` are expanded. The rest is marked in the
    /// words from `swept` on.
    listed: Vec<u64>,
    done: usize,
    swept: usize,
    /// The next layer: a list while it is narrow, and then a number of marks.
    next: Vec<u64>,
    marked: usize,
    reached: u64,
    trail: Trail,
    ranker: Ranker<P::State>,
    round: Round<(Scan<'a, P>, Found<P::State>)>,
    account: Account,
}

/// What one share of a round has found: ranks that the table lacks, or a goal.
struct Found<S> {
    ranks: Vec<u64>,
    len: usize,
    ranker: Ranker<S>,
    account: Account,
}

/// The memory that a table of `size` ranks takes.
pub(super) fn table_bytes(size: u64, keeps_phases: bool) -> u64 {
    size.div_ceil(64) * size_of::<Word>() as u64 * if keeps_phases { 2 } else { 1 }
}

impl<'a, P: Problem, const SOLVE: bool> Ranked<'a, P, SOLVE> {
    pub(super) fn new(size: u64, reversible: bool, cx: &Context) -> Self {
        Self {
            size,
            words: Vec::new(),
            listed: Vec::new(),
            done: 0,
            swept: 0,
            next: Vec::new(),
            marked: 0,
            reached: 0,
            trail: Trail::new(reversible),
            ranker: Ranker::new(size),
            round: Round::new(GRAIN, 4),
            account: cx.account.open(),
        }
    }

    /// Expands a few states, and enters their successors in the list at once.
    #[inline(always)]
    fn expand_few(
        &mut self,
        ranking: &impl Ranking<P::State>,
        scan: &mut Scan<'a, P>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (words, next) = (&mut self.words[..], &mut self.next);
        let reserve = |moves| {
            self.account.reserve(next, moves)?;
            Ok(move |rank| {
                if see(words, rank) {
                    next.push(rank);
                }
            })
        };
        cx.may_expand()?;
        let rest = &self.listed[self.done..];
        let few = &rest[..rest.len().min(cx.allowance().max(1))];
        self.done += self
            .ranker
            .expand::<P, SOLVE, _>(few, ranking, scan, cx, reserve)?;
        self.mark_if_wide();
        Ok(())
    }

    #[inline(never)]
    fn expand_many(
        &mut self,
        ranking: &impl Ranking<P::State>,
        scan: &mut Scan<'a, P>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (listed, words, size) = (&self.listed[..], &self.words[..], self.size);
        let quota = (16 * CHUNK * cx.workers.count() as u64).min(cx.account.limit() >> 9);
        let mut round = std::mem::replace(&mut self.round, Round::new(GRAIN, 4));
        let items = (self.done..listed.len(), quota);
        let shares = scan.round(
            &mut round,
            items,
            cx,
            |account| Found::new(size, account),
            |scan, found, items, cx| {
                (found.len, found.ranker.goal) = (0, None);
                while let Some(rest) = items.rest(cx) {
                    let parents = &listed[rest.clone()];
                    rest.start += found.expand::<P, SOLVE>((parents, words), ranking, scan, cx)?;
                }
                Ok(())
            },
        );
        let result = shares.and_then(|shares| {
            shares.iter_mut().try_for_each(|share| {
                let found = &mut share.scratch().1;
                self.ranker.goal = found.ranker.goal.take();
                if self.ranker.goal.is_some() {
                    return Err(Halt::Solved);
                }
                Ok(self.enter(&found.ranks[..found.len])?)
            })
        });
        self.round = round;
        self.round.pace.settle(result, &mut self.done, cx)
    }

    /// Lists the next part of a wide layer. Returns false if there is none.
    fn list_more(&mut self, cx: &Context) -> Result<bool, Limit> {
        if self.swept == self.words.len() {
            return Ok(false);
        }
        // The lists must not crowd the table out of a tight limit.
        let chunk = (CHUNK * cx.workers.count() as u64).min(cx.account.limit() >> 11) as usize;
        self.listed.clear();
        self.done = 0;
        self.account.reserve(&mut self.listed, chunk + 64)?;
        while self.listed.len() <= chunk && self.swept < self.words.len() {
            let waits = |word: &Word| word.seen & word.open != 0;
            let rest = &mut self.words[self.swept..];
            let skipped = rest.iter().position(waits).unwrap_or(rest.len() - 1);
            let word = &mut rest[skipped];
            self.listed
                .extend(ranks_in(self.swept + skipped, word.seen & word.open));
            word.open &= !word.seen;
            self.swept += skipped + 1;
        }
        Ok(true)
    }

    /// Enters `ranks` in the next layer.
    fn enter(&mut self, ranks: &[u64]) -> Result<(), Limit> {
        let words = &mut self.words[..];
        if self.marked == 0 {
            self.account.reserve(&mut self.next, ranks.len())?;
            self.next
                .extend(ranks.iter().filter(|&&rank| see(words, rank)));
            self.mark_if_wide();
            return Ok(());
        }
        let mut marked = self.marked;
        for &rank in ranks {
            let word = &mut words[rank as usize / 64];
            marked += usize::from(word.open & 1 << (rank % 64) == 0);
            word.open |= 1 << (rank % 64);
        }
        self.marked = marked;
        Ok(())
    }

    /// A list takes at most an eighth of a bit a rank.
    #[inline(always)]
    fn mark_if_wide(&mut self) {
        if self.next.len() > self.words.len() / 8 + threshold(64, 1) {
            for &rank in &self.next {
                let (word, bit) = (&mut self.words[rank as usize / 64], 1 << (rank % 64));
                (word.seen, word.open) = (word.seen & !bit, word.open | bit);
            }
            self.marked = self.next.len();
            self.account.free(take(&mut self.next));
        }
    }

    #[inline(always)]
    fn next_width(&self) -> usize {
        self.next.len() + self.marked
    }

    /// Makes the next layer current, and returns its size.
    #[inline(always)]
    fn turn(&mut self, cx: &mut Context) -> Result<u64, Limit> {
        let width = self.next_width();
        if SOLVE {
            self.trail
                .reserve(width, self.words.len(), &mut self.account)?;
        }
        self.listed.clear();
        (self.done, self.swept) = (0, self.words.len());
        if take(&mut self.marked) == 0 {
            std::mem::swap(&mut self.listed, &mut self.next);
            if SOLVE {
                self.trail.record(self.listed.iter().copied());
            }
        } else {
            self.words
                .iter_mut()
                .for_each(|word| word.seen |= word.open);
            self.swept = 0;
            if SOLVE {
                self.trail.record(waiting(&self.words, 0));
            }
        }
        self.reached += width as u64;
        cx.hold(self.reached);
        Ok(width as u64)
    }
}

/// Makes a rank `seen`, and returns whether that is new.
#[inline(always)]
fn see(words: &mut [Word], rank: u64) -> bool {
    let seen = &mut words[rank as usize / 64].seen;
    std::mem::replace(seen, *seen | 1 << (rank % 64)) >> (rank % 64) & 1 == 0
}

/// The ranks of the current layer that are not yet listed, which lie in the words from `swept` on.
fn waiting(words: &[Word], swept: usize) -> impl Iterator<Item = u64> {
    (swept..words.len()).flat_map(|at| ranks_in(at, words[at].seen & words[at].open))
}

#[inline]
fn ranks_in(word: usize, bits: u64) -> impl Iterator<Item = u64> {
    crate::bits::ones(bits).map(move |bit| (64 * word + bit) as u64)
}

impl<S: Clone + Eq + std::hash::Hash> Found<S> {
    fn new(size: u64, account: Account) -> Self {
        Self {
            ranks: Vec::new(),
            len: 0,
            ranker: Ranker::new(size),
            account,
        }
    }

    /// Expands the first few `parents`, and adds the successors that the table lacks. Returns how many.
    #[inline(always)]
    fn expand<P: Problem<State = S>, const SOLVE: bool>(
        &mut self,
        (parents, words): (&[u64], &[Word]),
        ranking: &impl Ranking<S>,
        scan: &mut Scan<P>,
        cx: &mut Context,
    ) -> Result<usize, Halt> {
        let (ranks, before, mut added) = (&mut self.ranks, self.len, 0);
        let count = &mut added;
        let reserve = |moves| {
            if ranks.len() < before + moves {
                self.account.reserve(ranks, before + moves - ranks.len())?;
                ranks.resize(ranks.capacity(), 0);
            }
            let places = &mut ranks[before..];
            // Without a branch on the table, so that its cache misses overlap.
            Ok(move |rank| {
                let word = words[rank as usize / 64];
                places[*count] = rank;
                *count += (!(word.seen | word.open) >> (rank % 64) & 1) as usize;
            })
        };
        let expanded = self
            .ranker
            .expand::<P, SOLVE, _>(parents, ranking, scan, cx, reserve)?;
        self.len += added;
        Ok(expanded)
    }
}

/// A ranking need not be `Send`, so it is asked for each time and not kept.
fn ranking_of<P: Problem>(problem: &P) -> Result<impl Ranking<P::State>, Halt> {
    problem
        .ranking()
        .ok_or_else(|| checks::broken("`ranking` gave a ranking, and later none".into()))
}

impl<'a, P: Problem, const SOLVE: bool> Layers<'a, P> for Ranked<'a, P, SOLVE> {
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let ranking = ranking_of(problem)?;
        if self.words.is_empty() {
            let words = usize::try_from(self.size.div_ceil(64)).map_err(|_| Limit::Memory)?;
            self.account
                .refill(&mut self.words, words, Word::default())?;
        }
        for start in starts {
            cx.watch.poll()?;
            checks::round_trip(&ranking, start)?;
            self.enter(&[checks::checked_rank(ranking.rank(start), self.size, start)?])?;
        }
        Ok(self.turn(cx)?)
    }

    fn advance(
        &mut self,
        scan: &mut Scan<'a, P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        let problem = scan.expander.problem;
        let ranking = &ranking_of(problem)?;
        while self.done < self.listed.len() || self.list_more(cx)? {
            let result = match self.listed.len() - self.done {
                0 => break,
                left if left < THIN && self.marked == 0 => self.expand_few(ranking, scan, cx),
                _ => self.expand_many(ranking, scan, cx),
            };
            if let Err(halt) = result {
                return self.ranker.goal.take().map(Advance::Goal).ok_or(halt);
            }
        }
        // Where ranks begin to collide, the search ends: so the last states are the ones to check.
        if self.next_width() == 0 {
            for &rank in self.listed.iter().rev().take(16) {
                checks::ranks_after(problem, ranking, &ranking.unrank(rank), &cx.watch)?;
            }
        }
        Ok(Advance::Layer(self.turn(cx)?))
    }

    fn path_to(
        &self,
        problem: &P,
        spot: &Spot<P::State>,
        watch: &Watch,
    ) -> Result<Vec<P::State>, Halt> {
        self.trail
            .path_to(problem, &ranking_of(problem)?, spot, watch)
    }

    fn visit(
        &self,
        problem: &P,
        visit: &mut dyn FnMut(&P::State) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let Some(ranking) = problem.ranking().filter(|_| !SOLVE) else {
            return Ok(());
        };
        let listed = self.listed.iter().copied();
        listed
            .chain(waiting(&self.words, self.swept))
            .try_for_each(|rank| visit(&ranking.unrank(rank)))
    }
}
