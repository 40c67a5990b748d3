//! Breadth-first layers in tables of states.
//!
//! A search begins as in the textbook, with a table that is its own queue. Once the table outgrows the
//! cache, it drops the known successors of many states together. If its layers are wide too,
//! it splits into 256 shards: threads sort successors by shard, and then each shard takes its own. That
//! turns random access to all of memory into access to one small table at a time, and needs no locks.
//!
//! States that own heap memory stay in one table, where they keep the order in which they were
//! allocated. A table always gets its candidates in the order of the layer, so neither the number of
//! threads nor the size of a round changes the result.

use std::mem::needs_drop;
use std::sync::Mutex;

use super::layers::{Advance, Goal, Layers, Scan, Spot};
use super::shard::{Candidate, Link, Shard};
use crate::engine::round::{Items, Round};
use crate::index::{HASHED, LINE, Table, hash, prefetch};
use crate::problem::{Problem, Ranking};
use crate::runtime::{Account, Context, Halt, Limit, Watch, checks, lock, threshold};

const SHARDS: usize = threshold(256, 4);
/// The fewest states in a layer that are worth listing together, and that are worth a thread.
const WIDE: usize = threshold(16, 2);
const GRAIN: usize = threshold(512, 1);
/// A table of this many states outgrows the cache. It splits once a layer has work for every shard.
const LARGE: usize = threshold(1 << 15, 6);
const SPLIT_WIDTH: usize = threshold(1 << 11, 3);
/// The successors that are looked up together.
const BLOCK: usize = threshold(128, 2);
/// The parent of a start.
const NO_PARENT: u32 = u32::MAX;

/// With `N` of 1 it keeps each state's parent, and with 0 it only counts.
///
/// A state's number is its position in its shard times the number of shards, plus the shard.
pub(super) struct Hashed<'a, P: Problem, const N: usize> {
    first: Shard<P::State, N>,
    /// Once the search has split, these replace the first.
    shards: Vec<Shard<P::State, N>>,
    /// How many states the current layer has, and how many of them are expanded.
    width: usize,
    done: usize,
    /// The largest ranking that it uses, and whether it forgets old layers.
    most_ranks: u64,
    forgets: bool,
    round: Round<(Scan<'a, P>, Outbox<P::State, N>)>,
}

/// The successors that one share of a round has listed: all in one list, or by shard.
struct Outbox<S, const N: usize> {
    sifted: Vec<Candidate<S, N>>,
    sorted: Vec<Vec<(S, Link<N>)>>,
    account: Account,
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
                    || other.is_some_and(|other| other.number_of(ranking, state).is_some()))
        };
        while self.done < self.width {
            let (shard, left) = (&mut self.first, self.width - self.done);
            if !self.shards.is_empty() || (shard.table.len() >= LARGE && left >= WIDE) {
                self.round(ranking, scan, wanted, cx)?;
                continue;
            }
            cx.may_expand()?;
            // Few enough that little is wasted if the first leads to a goal.
            let few = left
                .min(1 + cx.expanded as usize / 8)
                .min(cx.allowance().max(1));
            let (first, (expander, mut enters)) = (shard.layer.start + self.done, scan.split());
            let parent = |at: usize| Some(&shard.table[at].0).filter(|state| enters(state));
            let listed = expander.list_items(first..first + few, cx, parent)?;
            shard.reserve(ranking, listed.moves)?;
            expander.each_item(&listed, cx, |parent, next| {
                let key = shard.table.key(ranking, &next);
                shard.offer(ranking, (next, key, [parent; N]), &|state| {
                    Ok(wanted(state))
                })
            })?;
            self.done += listed.items.len();
        }
        Ok(())
    }

    #[inline]
    pub(super) fn new(most_ranks: u64, forgets: bool, cx: &Context) -> Self {
        Self {
            first: Shard::new(Table::new(&cx.account)),
            shards: Vec::new(),
            width: 0,
            done: 0,
            most_ranks,
            forgets,
            round: Round::new(GRAIN, 1),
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

    #[inline(always)]
    fn all(&self) -> &[Shard<P::State, N>] {
        if self.shards.is_empty() {
            std::slice::from_ref(&self.first)
        } else {
            &self.shards
        }
    }

    #[inline]
    pub(super) fn stored(&self) -> u64 {
        self.all()
            .iter()
            .map(|shard| shard.table.len() as u64)
            .sum()
    }

    /// The number of `state`, if it is stored.
    #[inline(never)]
    pub(super) fn number_of(
        &self,
        ranking: &Option<impl Ranking<P::State>>,
        state: &P::State,
    ) -> Option<u32> {
        if self.shards.is_empty() {
            return self.first.table.position(ranking, state);
        }
        let (key, home) = (hash(state), hash(state) as usize % SHARDS);
        Some(self.shards[home].table.find(HASHED, key, state).ok()? * SHARDS as u32 + home as u32)
    }

    /// The state of this number, and those before it, back to a start.
    pub(super) fn ancestors(&self, mut number: u32) -> impl Iterator<Item = &P::State> {
        let (all, shift) = (self.all(), self.all().len().ilog2());
        std::iter::from_fn(move || {
            let (shard, at) = (
                &all[number as usize & (all.len() - 1)],
                (number >> shift) as usize,
            );
            number = *shard
                .links
                .get(at)
                .filter(|_| number != NO_PARENT)?
                .first()?;
            Some(&shard.table[at].0)
        })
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
        match result {
            Ok(()) => Ok(Advance::Layer(self.turn(problem))),
            Err(Halt::Solved) => Ok(Advance::Goal(self.first_goal())),
            Err(halt) => Err(halt),
        }
    }

    /// Of the goals that shards have met, the one whose parent comes first in the layer.
    #[cold]
    fn first_goal(&self) -> Goal<P::State> {
        let goals = self.all().iter().filter_map(|shard| shard.goal.as_ref());
        let shift = self.all().len().ilog2();
        let first = goals.min_by_key(|(_, link)| link.map(|parent| parent.rotate_right(shift)));
        let (state, link) = first.expect("a shard has met a goal");
        let parent = link
            .first()
            .and_then(|&parent| self.ancestors(parent).next());
        Goal {
            parent: parent.expect("a search for a goal keeps links").clone(),
            state: state.clone(),
        }
    }

    #[inline(always)]
    fn turn(&mut self, problem: &P) -> u64 {
        // A reversible move changes the depth by at most one.
        let forgets = N == 0 && self.forgets && self.ranking(problem).is_none();
        self.width = self.first.turn(forgets);
        self.width += self
            .shards
            .iter_mut()
            .map(|shard| shard.turn(forgets))
            .sum::<usize>();
        self.done = 0;
        self.width as u64
    }

    /// Expands many states of the layer.
    #[inline(never)]
    fn round(
        &mut self,
        ranking: &Option<impl Ranking<P::State>>,
        scan: &mut Scan<'a, P>,
        wanted: &(impl Fn(&P::State) -> bool + Sync),
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let table = &self.first.table;
        let is_large = self.width >= SPLIT_WIDTH && self.first.layer.end >= LARGE;
        if const { !needs_drop::<P::State>() } {
            if is_large && !table.is_ranked(ranking) && table.len() > cx.reserve && self.done == 0 {
                self.split(cx)?;
            }
            if !self.shards.is_empty() {
                return self.round_of_shards(scan, wanted, cx);
            }
        }

        let (shard, is_shared) = (&self.first, is_large && cx.workers.count() > 1);
        let each = size_of::<Candidate<P::State, N>>() as u64
            + cx.account.owned_by(&shard.table[shard.layer.start].0);
        let quota = if is_shared {
            (cx.account.limit() / 32).min(4 << 20) / each
        } else {
            BLOCK as u64
        };
        let items = (self.done..self.width, quota);
        let shares = scan.round(
            &mut self.round,
            items,
            cx,
            Outbox::new,
            |scan, outbox, items, cx| outbox.sift(shard, ranking, scan, items, cx),
        )?;

        let was_ranked = shard.table.is_ranked(ranking);
        let shard = &mut self.first;
        let result = shares.iter_mut().try_for_each(|share| {
            let candidates = &mut share.scratch.1.sifted;
            shard.reserve(ranking, candidates.len())?;
            shard.table.rekey(ranking, was_ranked, candidates);
            shard.offer_all(ranking, candidates, &|state| {
                cx.watch.poll().map(|()| wanted(state))
            })
        });
        self.round.settle(result, &mut self.done, cx)
    }

    fn round_of_shards(
        &mut self,
        scan: &mut Scan<'a, P>,
        wanted: &(impl Fn(&P::State) -> bool + Sync),
        cx: &mut Context,
    ) -> Result<(), Halt> {
        // Large rounds use each fetched cache line more often, but the successors wait in memory.
        let bytes = (cx.account.used() / if N > 0 { 12 } else { 20 }).max(1 << 20);
        let quota =
            bytes.min(cx.account.limit() / 32) / size_of::<(P::State, Link<N>)>().max(1) as u64;
        let (items, shards) = ((self.done..self.width, quota), &self.shards);
        let shares = scan.round(
            &mut self.round,
            items,
            cx,
            Outbox::new,
            |scan, outbox, items, cx| outbox.scatter(shards, scan, items, cx),
        )?;

        let is_shared = shares.len() > 1;
        let mut lists: Vec<_> = shares
            .iter_mut()
            .map(|share| share.scratch.1.sorted.iter_mut())
            .collect();
        let inboxes = self.shards.iter_mut().map(|shard| {
            (
                shard,
                lists
                    .iter_mut()
                    .filter_map(Iterator::next)
                    .collect::<Vec<_>>(),
            )
        });
        let (result, watch) = (Mutex::new(Ok(())), &cx.watch);
        let gather = |(shard, inbox): (&mut Shard<_, N>, Vec<&mut Vec<_>>)| {
            let mut block = Vec::with_capacity(2 * BLOCK);
            shard.goal = None;
            let taken = inbox
                .iter()
                .flat_map(|list| list.chunks(2 * BLOCK))
                .try_for_each(|chunk| {
                    block.extend(chunk.iter().map(|(state, link): &(P::State, _)| {
                        shard.table.prefetch(HASHED, hash(state));
                        (state.clone(), hash(state), *link)
                    }));
                    shard.table.sift(HASHED, &mut block, 0, |(), _| true);
                    shard.reserve(HASHED, block.len())?;
                    shard.offer_all(HASHED, &mut block, &|state| {
                        watch.poll().map(|()| wanted(state))
                    })
                });
            // A goal counts only if every shard has had its candidates.
            if taken.is_err()
                && let result @ (Ok(()) | Err(Halt::Solved)) = &mut *lock(&result)
            {
                *result = taken;
            }
        };
        if is_shared {
            cx.workers.each(inboxes, gather)
        } else {
            inboxes.for_each(gather)
        }
        let result = std::mem::replace(&mut *lock(&result), Ok(()));
        self.round.settle(result, &mut self.done, cx)
    }

    /// Deals the states out to the shards, keeping their order.
    #[cold]
    fn split(&mut self, cx: &Context) -> Result<(), Halt> {
        let (old, mut numbers, mut account) = (&self.first, Vec::new(), cx.account.open());
        let mut shards: Vec<_> = (0..SHARDS)
            .map(|_| Shard::new(Table::dense(&cx.account)))
            .collect();
        account.reserve(&mut numbers, N * old.table.len())?;
        for (at, (state, ())) in old.table.iter().enumerate().skip(old.stale) {
            let home = hash(state) as usize % SHARDS;
            let shard = &mut shards[home];
            let mut link = [NO_PARENT; N];
            if N > 0 {
                link =
                    old.links[at].map(|parent| *numbers.get(parent as usize).unwrap_or(&NO_PARENT));
                numbers.push(number(shard.table.len(), home)?);
            }
            shard.push(state.clone(), link)?;
            shard.layer.start += usize::from(at < old.layer.start);
            shard.layer.end += usize::from(at < old.layer.end);
        }
        (self.first, self.shards) = (Shard::new(Table::new(&cx.account)), shards);
        Ok(())
    }
}

#[inline(always)]
fn number(position: usize, shard: usize) -> Result<u32, Limit> {
    u32::try_from(position * SHARDS + shard)
        .ok()
        .filter(|&number| number != NO_PARENT)
        .ok_or(Limit::States)
}

impl<S: Clone + Eq + std::hash::Hash, const N: usize> Outbox<S, N> {
    fn new(account: Account) -> Self {
        Self {
            sifted: Vec::new(),
            sorted: Vec::new(),
            account,
        }
    }

    /// Lists the successors of `items` that the only shard may lack.
    #[inline(always)]
    fn sift<P: Problem<State = S>>(
        &mut self,
        Shard { table, layer, .. }: &Shard<S, N>,
        ranking: &Option<impl Ranking<S>>,
        scan: &mut Scan<P>,
        items: &mut Items,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (list, (expander, mut enters)) = (&mut self.sifted, scan.split());
        let states = &table[layer.clone()];
        let mut parent = |item: usize| Some(&states[item].0).filter(|state| enters(state));
        list.clear();
        while let Some(rest) = items.rest(cx) {
            let listed = expander.list_items(rest.clone(), cx, &mut parent)?;
            let (first, start) = (list.len(), layer.start as u32);
            self.account.reserve(list, listed.moves)?;
            expander.each_item(&listed, cx, |item, next| {
                let key = table.key(ranking, &next);
                table.prefetch(ranking, key);
                list.push((next, key, [start + item; N]));
                Ok(())
            })?;
            rest.start = listed.items.end;
            table.sift(ranking, list, first, |(), _| true);
        }
        Ok(())
    }

    /// Lists the successors of `items` by shard. The layer is counted across the shards in order.
    fn scatter<P: Problem<State = S>>(
        &mut self,
        shards: &[Shard<S, N>],
        scan: &mut Scan<P>,
        items: &mut Items,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let missing = SHARDS - self.sorted.len();
        self.account.reserve(&mut self.sorted, missing)?;
        self.sorted.resize_with(SHARDS, Vec::new);
        let (lists, mut home, mut before) = (&mut self.sorted[..SHARDS], 0, 0);
        lists.iter_mut().for_each(Vec::clear);
        while let Some(item) = items.next(cx) {
            while item - before >= shards[home].layer.len() {
                (home, before) = (home + 1, before + shards[home].layer.len());
            }
            let at = shards[home].layer.start + item - before;
            let link = [if N > 0 { number(at, home)? } else { 0 }; N];
            scan.list(&shards[home].table[at].0, cx)?;
            scan.expander.each(cx, |_, next, _, _| {
                let list = &mut lists[hash(&next) as usize % SHARDS];
                // The processor cannot follow this many streams of writes by itself.
                prefetch(list, list.len() + LINE / size_of::<(S, Link<N>)>().max(1));
                Ok(self.account.push(list, (next, link))?)
            })?;
        }
        Ok(())
    }
}

impl<'a, P: Problem, const N: usize> Layers<'a, P> for Hashed<'a, P, N> {
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let (ranking, shard) = (&self.ranking(problem), &mut self.first);
        cx.presize(|states| shard.reserve(ranking, states));
        for start in starts {
            cx.watch.poll()?;
            shard.reserve(ranking, 1)?;
            let key = shard.table.key(ranking, start);
            shard.offer(ranking, (start.clone(), key, [NO_PARENT; N]), &|_| {
                Ok(false)
            })?;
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
        let number = self.number_of(&self.ranking(problem), &spot.state);
        let mut path = Vec::with_capacity(spot.depth + 2);
        path.extend(
            self.ancestors(number.ok_or_else(|| checks::no_move(&spot.state))?)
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
        let layers = self.all().iter().filter(|_| N == 0);
        layers
            .flat_map(|shard| &shard.table[shard.layer.clone()])
            .try_for_each(|(state, ())| visit(state))
    }
}
