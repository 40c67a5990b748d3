//! The one way to use threads: share out a run of items by counts, and merge in the order of one thread.
//!
//! Threads only read the loop's tables, and write to scratch of their own. The loop then commits that
//! scratch in order, so neither the number of threads nor the size of a round changes the result. A
//! round that a limit cuts short is done again.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::runtime::{Account, CancelToken, Context, Halt, Limit, lock};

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

/// One thread's scratch. The alignment keeps two from sharing a cache line.
#[repr(align(128))]
pub(crate) struct Share<W>(Mutex<W>);

impl<W> Share<W> {
    #[inline]
    pub(crate) fn scratch(&mut self) -> &mut W {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Stops the other threads, also after a panic, unless it is forgotten.
pub(super) struct Alarm<'a>(pub(super) &'a CancelToken);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// The work on the share of this number.
type Work<'w> = &'w (dyn Fn(usize, &mut Items, &mut Context) -> Result<(), Halt> + Sync);

pub(crate) struct Round<W> {
    shares: Vec<Share<W>>,
    pub(crate) pace: Pace,
}

impl<W: Send> Round<W> {
    /// A share has at least `grain` items, and a thread at most `spread` shares.
    #[inline]
    pub(crate) fn new(grain: usize, spread: usize) -> Self {
        Self {
            shares: Vec::new(),
            pace: Pace {
                tallies: Vec::new(),
                grain,
                spread,
                size: 2 * grain,
                fanout: 1.0,
            },
        }
    }

    /// Runs `work` on consecutive shares of the first of `items`, which must not be empty. It takes as
    /// many as the step allows, at one expansion each, and as generate about `quota` successors.
    ///
    /// `scratch` makes a share's scratch, with an account to pay for it. `work` begins by clearing its
    /// scratch, and may end its share with [`Halt::Solved`]. Returned are the shares up to the first that
    /// ended early. Commit them, and then call [`Pace::settle`].
    pub(crate) fn list(
        &mut self,
        items: Range<usize>,
        quota: u64,
        cx: &mut Context,
        scratch: impl Fn(Account) -> W,
        work: impl Fn(&mut W, &mut Items, &mut Context) -> Result<(), Halt> + Sync,
    ) -> Result<&mut [Share<W>], Halt> {
        self.pace.divide(items, quota, cx)?;
        while self.shares.len() < self.pace.tallies.len() {
            self.shares
                .push(Share(Mutex::new(scratch(cx.account.open()))));
        }
        self.pace.run(cx, &|at, items, cx| {
            work(&mut lock(&self.shares[at].0), items, cx)
        })?;
        Ok(&mut self.shares[..self.pace.tallies.len()])
    }
}

/// What a share has done.
#[derive(Default)]
struct Tally {
    items: Items,
    expanded: u64,
    generated: u64,
    halt: Option<Halt>,
}

/// All of a round that is not generic, so that it is compiled once.
pub(crate) struct Pace {
    tallies: Vec<Tally>,
    grain: usize,
    spread: usize,
    /// The most items in the next round, and the successors of each in the last.
    size: usize,
    fanout: f64,
}

impl Pace {
    /// Sets the fewest items of a share to as many as have had this many successors of late.
    pub(crate) fn share_by_successors(&mut self, successors: usize) {
        self.grain = ((successors as f64 / self.fanout) as usize).max(1);
    }

    fn divide(&mut self, items: Range<usize>, quota: u64, cx: &Context) -> Result<(), Halt> {
        cx.may_expand()?;
        let fitting = ((quota as f64 / self.fanout) as usize).min(self.size);
        let size = items.len().min(cx.allowance()).min(fitting).max(1);
        // Unless this round is finished, the next is smaller, so that even short steps get on.
        self.size = (self.size / 2).max(1);
        let count = match cx.workers.count() {
            1 => 1,
            threads => (size / self.grain).clamp(1, threads * self.spread),
        };
        let edge = |share: usize| items.start + size * share / count;
        self.tallies.resize_with(count, Tally::default);
        for (at, tally) in self.tallies.iter_mut().enumerate() {
            tally.items = Items {
                left: edge(at)..edge(at + 1),
                first: edge(at),
                quota: quota.saturating_mul(2) / count as u64,
            };
        }
        Ok(())
    }

    /// Works on all shares, and keeps the tallies of those that count.
    fn run(&mut self, cx: &mut Context, work: Work) -> Result<(), Halt> {
        if let [only] = &mut self.tallies[..] {
            // It runs on the caller's context, whose counters then go back.
            let before = (cx.since, cx.expanded, cx.generated);
            (cx.since, cx.generated) = (u64::MAX, 0);
            let result = work(0, &mut only.items, cx);
            (only.expanded, only.generated) = (cx.expanded - before.1, cx.generated);
            (cx.since, cx.expanded, cx.generated) = before;
            return match result {
                Err(Halt::Solved) => Ok(()),
                result => result,
            };
        }
        let abort = CancelToken::new();
        cx.workers
            .each(self.tallies.iter_mut().enumerate(), |(at, tally)| {
                // The tallies share cache lines, so the items are counted off in a copy.
                let (mut own, mut items, alarm) =
                    (cx.fork(&abort), tally.items.clone(), Alarm(&abort));
                let halt = work(at, &mut items, &mut own).err();
                if !matches!(halt, Some(Halt::Error(_))) {
                    std::mem::forget(alarm);
                }
                let (expanded, generated) = (own.expanded - cx.expanded, own.generated);
                *tally = Tally {
                    items,
                    expanded,
                    generated,
                    halt,
                };
            });
        let count = usable(&mut self.tallies, &abort)?;
        self.tallies.truncate(count);
        Ok(())
    }

    /// Passes on what came of committing the shares. Unless that was cut short, it counts their work and
    /// moves `next` on.
    pub(crate) fn settle(
        &mut self,
        committed: Result<(), Halt>,
        next: &mut usize,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        if matches!(committed, Ok(()) | Err(Halt::Solved)) {
            let (first, before) = (self.tallies[0].items.first, cx.generated);
            for tally in &self.tallies {
                cx.expanded += tally.expanded;
                cx.generated += tally.generated;
                *next = tally.items.left.start;
            }
            let done = *next - first;
            self.fanout = ((cx.generated - before) as f64 / done.max(1) as f64).max(1.0);
            self.size = (2 * self.size).max(4 * done);
        }
        committed
    }
}

/// How many shares one thread would have got through.
fn usable(tallies: &mut [Tally], abort: &CancelToken) -> Result<usize, Halt> {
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
