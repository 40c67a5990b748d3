//! The one way to use threads: share out a run of items by counts, and merge in the order of one thread.
//!
//! Threads only read the loop's tables, and write to scratch of their own. The loop then commits that
//! scratch in order, so neither the number of threads nor the size of a round changes the result. A
//! round that a limit cuts short is done again.

use std::ops::Range;

use crate::runtime::{Account, CancelToken, Context, Halt, Limit};

/// The items of one share, in order.
#[derive(Clone, Default)]
pub(crate) struct Items {
    left: Range<usize>,
    first: usize,
    /// The share ends early once it has generated more successors than this.
    quota: u64,
}

impl Items {
    /// The next item to work on. All the earlier ones then count as done.
    #[inline(always)]
    pub(crate) fn next(&mut self, cx: &Context) -> Option<usize> {
        self.rest(cx)?.next()
    }

    /// The items that are left, to take a few from, unless the share has done enough.
    #[inline(always)]
    pub(crate) fn rest(&mut self, cx: &Context) -> Option<&mut Range<usize>> {
        let is_full = cx.generated > self.quota || cx.watch.is_overdue();
        let goes_on = !is_full || self.left.start == self.first;
        (goes_on && !self.left.is_empty()).then_some(&mut self.left)
    }
}

/// One thread's part of a round. The alignment keeps two from sharing a cache line.
#[repr(align(128))]
pub(crate) struct Share<W> {
    pub(crate) scratch: W,
    tally: Tally,
}

/// Stops the other threads, also after a panic, unless it is forgotten.
pub(super) struct Alarm<'a>(pub(super) &'a CancelToken);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

type Work<'w> = &'w mut dyn FnMut(&mut Items, &mut Context) -> Result<(), Halt>;

/// What a share has done. It is not generic, so that it is compiled once.
#[derive(Default)]
struct Tally {
    items: Items,
    expanded: u64,
    generated: u64,
    halt: Option<Halt>,
}

impl Tally {
    /// Does the only share on the caller's context, whose counters then go back.
    fn run_here(&mut self, cx: &mut Context, work: Work) -> Result<(), Halt> {
        let before = (cx.since, cx.expanded, cx.generated);
        (cx.since, cx.generated) = (u64::MAX, 0);
        let result = work(&mut self.items, cx);
        (self.expanded, self.generated) = (cx.expanded - before.1, cx.generated);
        (cx.since, cx.expanded, cx.generated) = before;
        match result {
            Err(Halt::Solved) => Ok(()),
            result => result,
        }
    }

    fn run_apart(&mut self, cx: &Context, abort: &CancelToken, work: Work) {
        let (mut own, alarm) = (cx.fork(abort), Alarm(abort));
        self.halt = work(&mut self.items, &mut own).err();
        if !matches!(self.halt, Some(Halt::Error(_))) {
            std::mem::forget(alarm);
        }
        (self.expanded, self.generated) = (own.expanded - cx.expanded, own.generated);
    }
}

pub(crate) struct Round<W> {
    shares: Vec<Share<W>>,
    /// The fewest items that are worth a share, and the most shares for each thread.
    grain: usize,
    spread: usize,
    /// How many of the shares count, after [`Self::list`].
    listed: usize,
    /// The most items in the next round, and the successors of each in the last.
    size: usize,
    fanout: f64,
}

impl<W: Send> Round<W> {
    #[inline]
    pub(crate) fn new(grain: usize, spread: usize) -> Self {
        Self {
            shares: Vec::new(),
            grain,
            spread,
            listed: 0,
            size: 2 * grain,
            fanout: 1.0,
        }
    }

    /// Sets the fewest items of a share to as many as have had this many successors of late.
    pub(crate) fn share_by_successors(&mut self, successors: usize) {
        self.grain = ((successors as f64 / self.fanout) as usize).max(1);
    }

    /// Runs `work` on consecutive shares of the first of `items`, which must not be empty. It takes as
    /// many as the step allows, at one expansion each, and as generate about `quota` successors.
    ///
    /// `scratch` makes a share's scratch, with an account to pay for it. `work` begins by clearing its
    /// scratch, and may end its share with [`Halt::Solved`]. Returned are the shares up to the first that
    /// ended early. Commit them, and then call [`Self::finish`].
    pub(crate) fn list(
        &mut self,
        items: Range<usize>,
        quota: u64,
        cx: &mut Context,
        scratch: impl Fn(Account) -> W,
        work: impl Fn(&mut W, &mut Items, &mut Context) -> Result<(), Halt> + Sync,
    ) -> Result<&mut [Share<W>], Halt> {
        cx.may_expand()?;
        let fitting = (quota as f64 / self.fanout) as usize;
        let size = items
            .len()
            .min(cx.allowance())
            .min(self.size)
            .min(fitting)
            .max(1);
        // Unless this round is finished, the next is smaller, so that even short steps get on.
        self.size = (self.size / 2).max(1);
        let threads = cx.workers.count();
        let count = (size / self.grain).clamp(
            1,
            if threads > 1 {
                threads * self.spread
            } else {
                1
            },
        );
        while self.shares.len() < count {
            let (scratch, tally) = (scratch(cx.account.open()), Tally::default());
            self.shares.push(Share { scratch, tally });
        }

        for (at, share) in self.shares[..count].iter_mut().enumerate() {
            let edge = |share: usize| items.start + size * share / count;
            share.tally.items = Items {
                left: edge(at)..edge(at + 1),
                first: edge(at),
                quota: quota.saturating_mul(2) / count as u64,
            };
        }

        self.listed = 1;
        if let [Share { scratch, tally }] = &mut self.shares[..count] {
            tally.run_here(cx, &mut |items, cx| call(&work, scratch, items, cx))?;
        } else {
            let (abort, cx) = (CancelToken::new(), &*cx);
            cx.workers.each(
                self.shares[..count].iter_mut(),
                |Share { scratch, tally }| {
                    tally.run_apart(cx, &abort, &mut |items, cx| call(&work, scratch, items, cx));
                },
            );
            let mut tallies = self.shares[..count]
                .iter_mut()
                .map(|share| &mut share.tally);
            self.listed = usable(&mut tallies, &abort)?;
        }
        Ok(&mut self.shares[..self.listed])
    }

    /// Passes on what came of committing the shares. Unless that was cut short, it finishes the round and
    /// moves `next` on.
    #[inline]
    pub(crate) fn settle(
        &mut self,
        committed: Result<(), Halt>,
        next: &mut usize,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        if matches!(committed, Ok(()) | Err(Halt::Solved)) {
            *next = self.finish(cx);
        }
        committed
    }

    /// Counts the work of the shares that [`Self::list`] returned, and returns the next item.
    pub(crate) fn finish(&mut self, cx: &mut Context) -> usize {
        let tallies = || self.shares[..self.listed].iter().map(|share| &share.tally);
        let generated: u64 = tallies().map(|tally| tally.generated).sum();
        cx.expanded += tallies().map(|tally| tally.expanded).sum::<u64>();
        cx.generated += generated;
        let first = self.shares[0].tally.items.first;
        let next = self.shares[self.listed - 1].tally.items.left.start;
        self.fanout = (generated as f64 / (next - first).max(1) as f64).max(1.0);
        self.size = (2 * self.size).max(4 * (next - first));
        next
    }
}

/// Out of line, or a loop's largest function would be compiled twice.
#[inline(never)]
fn call<W>(
    work: &impl Fn(&mut W, &mut Items, &mut Context) -> Result<(), Halt>,
    scratch: &mut W,
    items: &mut Items,
    cx: &mut Context,
) -> Result<(), Halt> {
    work(scratch, items, cx)
}

/// How many shares one thread would have got through.
fn usable(
    tallies: &mut dyn Iterator<Item = &mut Tally>,
    abort: &CancelToken,
) -> Result<usize, Halt> {
    let (mut count, mut is_cut) = (0, false);
    for tally in tallies {
        count += 1;
        match tally.halt.take() {
            // A later share has failed, and its error is the one to report.
            Some(Halt::Limit(Limit::Cancelled)) if abort.is_cancelled() => is_cut = true,
            Some(Halt::Error(error)) => return Err(Halt::Error(error)),
            _ if is_cut => {}
            None if tally.items.left.is_empty() => {}
            None | Some(Halt::Solved) => break,
            Some(halt) => return Err(halt),
        }
    }
    Ok(count)
}
