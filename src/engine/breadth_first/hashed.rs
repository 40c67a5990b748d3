//! Breadth-first layers in a table of states.
//!
//! A search begins as in the textbook, with a table that is its own queue. Once the table outgrows the
//! cache, all threads list successors and drop the known ones, many at a time. The table gets the rest in
//! the order of the layer, so neither the number of threads nor the size of a round changes the result.

use super::layers::{Advance, Goal, Layers, Scan, Spot};
use super::outbox::Outbox;
use super::queue::{Candidate, Queue};
use crate::engine::round::Round;
use crate::problem::{Problem, Ranking};
use crate::runtime::{Context, Halt, Limit, Watch, checks, threshold};

/// The fewest states in a layer that are worth listing together, and that are worth a thread.
const WIDE: usize = threshold(16, 2);
const GRAIN: usize = threshold(512, 1);
/// A table of this many states outgrows the cache.
const LARGE: usize = threshold(1 << 15, 6);
/// The successors that are looked up together.
const BLOCK: usize = threshold(128, 2);
/// The parent of a start.
const NO_PARENT: u32 = u32::MAX;

/// With `N` of 1 it keeps each state's parent, and with 0 it only counts.
pub(super) struct Hashed<'a, P: Problem, const N: usize> {
    pub(super) queue: Queue<P::State, N>,
    /// How many states of the current layer are expanded.
    done: usize,
    /// The largest ranking that it uses, and whether it forgets old layers.
    most_ranks: u64,
    forgets: bool,
    round: Round<(Scan<'a, P>, Outbox<P::State, N>)>,
}

impl<'a, P: Problem, const N: usize> Hashed<'a, P, N> {
    /// Expands the rest of the layer, up to a new state that is a goal, or that the search from the `other`
    /// end has.
    #[inline(never)]
    pub(super) fn expand(
        &mut self,
        scan: &mut Scan<'a, P>,
        other: Option<&Self>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (problem, seeks_goal) = (scan.expander.problem, scan.seeks_goal);
        let ranking = &self.ranking(problem);
        let wanted = &|state: &P::State| {
            N > 0
                && ((seeks_goal && problem.is_goal(state))
                    || other.is_some_and(|other| other.position(ranking, state).is_some()))
        };
        while let left @ 1.. = self.queue.layer.len() - self.done {
            let queue = &mut self.queue;
            if queue.table.len() >= LARGE && left >= WIDE {
                self.round(ranking, scan, (wanted, other), cx)?;
                continue;
            }
            cx.may_expand()?;
            // Few enough that little is wasted if the first leads to a goal.
            let few = left
                .min(1 + cx.expanded as usize / 8)
                .min(cx.allowance().max(1));
            let (first, (expander, mut enters)) = (queue.layer.start + self.done, scan.split());
            let parent = |at: usize| Some(&queue.table[at].0).filter(|state| enters(state));
            let listed = expander.list_items(first..first + few, cx, parent)?;
            queue.reserve(ranking, listed.moves, &cx.watch)?;
            expander.each_item(&listed, cx, |parent, next| {
                let key = queue.table.key(ranking, &next);
                queue.offer(ranking, (next, key, [parent; N]), wanted)
            })?;
            self.done += listed.items.len();
        }
        Ok(())
    }

    #[inline]
    pub(super) fn new(most_ranks: u64, forgets: bool, cx: &Context) -> Self {
        Self {
            queue: Queue::new(&cx.account),
            done: 0,
            most_ranks,
            forgets,
            round: Round::new(GRAIN, 4),
        }
    }

    #[inline(always)]
    pub(super) fn ranking<'p>(
        &self,
        problem: &'p P,
    ) -> Option<impl Ranking<P::State> + use<'p, P, N>> {
        problem
            .ranking()
            .filter(|ranking| ranking.size() <= self.most_ranks)
    }

    #[inline]
    pub(super) fn stored(&self) -> u64 {
        self.queue.table.len() as u64
    }

    /// The position of `state`, if it is stored.
    #[inline(never)]
    pub(super) fn position(
        &self,
        ranking: &Option<impl Ranking<P::State>>,
        state: &P::State,
    ) -> Option<u32> {
        self.queue.table.position(ranking, state)
    }

    /// What [`Self::expand`] has come to.
    #[inline(always)]
    pub(super) fn conclude(
        &mut self,
        problem: &P,
        result: Result<(), Halt>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        cx.hold(self.stored());
        if let Some((state, link)) = self.queue.goal.take() {
            let parent = self.queue.table[link.as_slice()[0] as usize].0.clone();
            return Ok(Advance::Goal(Goal { parent, state }));
        }
        result.map(|()| Advance::Layer(self.turn(problem)))
    }

    #[inline(always)]
    fn turn(&mut self, problem: &P) -> u64 {
        // A reversible move changes the depth by at most one.
        let forgets = N == 0 && self.forgets && self.ranking(problem).is_none();
        self.done = 0;
        self.queue.turn(forgets) as u64
    }

    /// Expands many states of the layer.
    #[inline(never)]
    fn round(
        &mut self,
        ranking: &Option<impl Ranking<P::State>>,
        scan: &mut Scan<'a, P>,
        (wanted, other): (&(impl Fn(&P::State) -> bool + Sync), Option<&Self>),
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let queue = &self.queue;
        let is_shared = queue.layer.len() >= 4 * GRAIN && cx.workers.count() > 1;
        let each = size_of::<Candidate<P::State, N>>() as u64
            + cx.account.owned_by(&queue.table[queue.layer.start].0);
        let quota = if is_shared {
            (cx.account.limit() / 32).min(1 << 20) / each
        } else {
            BLOCK as u64
        };
        let items = (self.done..queue.layer.len(), quota);
        let shares = scan.round(
            &mut self.round,
            items,
            cx,
            Outbox::new,
            |scan, outbox, items, cx| {
                outbox.sifted.clear();
                outbox.goal = None;
                while let Some(rest) = items.rest(cx) {
                    let first = outbox.sifted.len();
                    outbox.sift(queue, ranking, scan, rest, is_shared, cx)?;
                    if let Some(other) = other {
                        for (_, key, _) in &outbox.sifted[first..] {
                            other.queue.table.prefetch(ranking, *key);
                        }
                    }
                    outbox.find_goal(first, wanted, &cx.watch)?;
                }
                Ok(())
            },
        )?;

        let was_ranked = queue.table.is_ranked(ranking);
        let queue = &mut self.queue;
        let result = shares.iter_mut().try_for_each(|share| {
            let Outbox { sifted, goal, .. } = &mut share.scratch().1;
            queue.goal = goal.take();
            if queue.goal.is_some() {
                return Err(Halt::Solved);
            }
            queue.reserve(ranking, sifted.len(), &cx.watch)?;
            queue.table.rekey(ranking, was_ranked, sifted);
            queue.offer_all(ranking, sifted)
        });
        self.round.pace.settle(result, &mut self.done, cx)
    }
}

impl<'a, P: Problem, const N: usize> Layers<'a, P> for Hashed<'a, P, N> {
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let (ranking, queue) = (&self.ranking(problem), &mut self.queue);
        cx.presize(|states| queue.reserve(ranking, states, &Watch::default()));
        for start in starts {
            cx.watch.poll()?;
            queue.reserve(ranking, 1, &cx.watch)?;
            let key = queue.table.key(ranking, start);
            queue.offer(ranking, (start.clone(), key, [NO_PARENT; N]), |_| false)?;
        }
        cx.hold(self.stored());
        Ok(self.turn(problem))
    }

    fn advance(
        &mut self,
        scan: &mut Scan<'a, P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        let result = self.expand(scan, None, cx);
        self.conclude(scan.expander.problem, result, cx)
    }

    fn path_to(
        &self,
        problem: &P,
        spot: &Spot<P::State>,
        _: &Watch,
    ) -> Result<Vec<P::State>, Halt> {
        let at = self.position(&self.ranking(problem), &spot.state);
        let mut path = Vec::with_capacity(spot.depth + 2);
        path.extend(
            self.queue
                .ancestors(at.ok_or_else(|| checks::no_move(&spot.state))?)
                .cloned(),
        );
        path.reverse();
        Ok(path)
    }

    fn visit(
        &self,
        _: &P,
        visit: &mut dyn FnMut(&P::State) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let layer = self.queue.table[self.queue.layer.clone()].iter();
        layer
            .filter(|_| N == 0)
            .try_for_each(|(state, ())| visit(state))
    }
}
