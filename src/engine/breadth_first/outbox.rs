//! What a thread prepares for a table of states: the successors that are likely to be new.

use std::hash::Hash;
use std::ops::Range;

use super::layers::Scan;
use super::queue::{Candidate, Link, Queue};
use crate::index::Recent;
use crate::problem::{Problem, Ranking};
use crate::runtime::{Account, Context, Halt, Watch};

/// The successors that one share of a round has listed.
pub(super) struct Outbox<S, const N: usize> {
    pub(super) sifted: Vec<Candidate<S, N>>,
    recent: Recent,
    /// The first successor that is wanted, which ends the share.
    pub(super) goal: Option<(S, Link<N>)>,
    account: Account,
}

impl<S: Clone + Eq + Hash, const N: usize> Outbox<S, N> {
    pub(super) fn new(account: Account) -> Self {
        Self {
            sifted: Vec::new(),
            recent: Recent::new(),
            goal: None,
            account,
        }
    }

    /// Takes the first few off `items`, and adds their successors that the table may lack. A round that
    /// `is_shared` is so long that they may also repeat each other.
    #[inline(always)]
    pub(super) fn sift<P: Problem<State = S>>(
        &mut self,
        Queue { table, layer, .. }: &Queue<S, N>,
        ranking: &Option<impl Ranking<S>>,
        scan: &mut Scan<P>,
        items: &mut Range<usize>,
        is_shared: bool,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (list, (expander, mut enters)) = (&mut self.sifted, scan.split());
        let states = &table[layer.clone()];
        let parent = |item: usize| Some(&states[item].0).filter(|state| enters(state));
        let listed = expander.list_items(items.clone(), cx, parent)?;
        let (first, start) = (list.len(), layer.start as u32);
        self.account.reserve(list, listed.moves)?;
        expander.each_item(&listed, cx, |item, next| {
            let key = table.key(ranking, &next);
            table.prefetch(ranking, key);
            list.push((next, key, [start + item; N]));
            Ok(())
        })?;
        items.start = listed.items.end;
        table.sift(ranking, list, first, |(), _| true);
        if is_shared {
            self.recent.drop_repeats(list, first);
        }
        Ok(())
    }

    /// Halts at the first successor from `first` on that is `wanted`. It is new, or the search would have
    /// ended before.
    #[inline(always)]
    pub(super) fn find_goal(
        &mut self,
        first: usize,
        wanted: impl Fn(&S) -> bool,
        watch: &Watch,
    ) -> Result<(), Halt> {
        for (state, _, link) in &self.sifted[first..] {
            watch.poll()?;
            if wanted(state) {
                self.goal = Some((state.clone(), *link));
                return Err(Halt::Solved);
            }
        }
        Ok(())
    }
}
