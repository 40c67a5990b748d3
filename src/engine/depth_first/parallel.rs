//! Depth-first search on all threads, by splitting stacks (Rao and Kumar).
//!
//! The work is a list of stacks in depth-first order. In a round, the threads spend slices of expansions on
//! the earliest stacks, and one that outlasts the round is split. So the threads stay near the front, where
//! one thread would be. A [`Round`](crate::engine::Round) cannot serve: it does its items again after a
//! stop, and a stack may take hours.
//!
//! Invariant: a walker halts for a solution, or as unsuited, only in the first stack and on the calling
//! thread. Elsewhere its stack waits at that node. So those halts come in the order of one thread.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::engine::round::Alarm;
use crate::runtime::{CancelToken, Context, Halt, lock, threshold};

/// Threads start after this many expansions in all.
const ALONE: u64 = threshold(10_000, 2) as u64;
/// The most slices for each thread in a round.
const SLICES: u64 = 64;
/// A stack is split only while this much memory is left, and there are few for each thread.
const SPARE: u64 = threshold(1 << 19, 1 << 12) as u64;
const STACKS: usize = 32;
/// Nor do more stacks come than threads, if they would hold about this many nodes.
const NODES: u64 = 1 << 19;
/// Part of a stack comes with a copy of its path, so none is split off deeper than this.
pub(super) const DEEPEST: usize = 256;

/// One thread's means of searching.
pub(super) trait Walker: Send + Sized {
    type Stack: Send;
    /// The expansions in a slice. A search takes one alone, at first and after each solution.
    const SLICE: u64;

    /// Works until `stack` is empty. After a halt, it meets the same node again.
    fn walk(&mut self, stack: &mut Self::Stack, ids: Ids, cx: &mut Context) -> Result<(), Halt>;
    /// Takes some of the last work off `stack`. If it fails, `stack` is as it was.
    fn split(stack: &mut Self::Stack, cx: &Context) -> Result<Option<Self::Stack>, Halt>;
    /// A walker for another thread, or `None` if the search needs to stay on one.
    fn fork(&mut self, cx: &Context) -> Option<Self>;
}

/// Tells a walker which of the things that it remembers came earlier in depth-first order.
#[derive(Clone, Copy, Default)]
pub(super) struct Ids {
    /// The stack that the search began with. Those of earlier searches have lower ids.
    pub(super) root: u64,
    pub(super) own: u64,
    /// Whether no work comes before this stack.
    pub(super) is_first: bool,
}

/// The alignment keeps two threads from sharing a cache line.
#[repr(align(128))]
struct Part<S> {
    stack: S,
    ids: Ids,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Ready,
    /// It has outlasted a round.
    Long,
    /// It has to become the first, and no later one is worth working on.
    Waiting,
    Finished,
}

pub(super) struct Parallel<W: Walker> {
    /// The first is the calling thread's.
    pub(super) walkers: Vec<W>,
    parts: Vec<Part<W::Stack>>,
    last_id: u64,
    /// The expansions in this search, and their number at its last solution.
    pub(super) spent: u64,
    solved: u64,
    /// The most nodes that the threads have held.
    stored: u64,
}

impl<W: Walker> Parallel<W> {
    pub(super) fn new(walker: W) -> Self {
        Self {
            walkers: vec![walker],
            parts: Vec::new(),
            last_id: 0,
            spent: 0,
            solved: 0,
            stored: 0,
        }
    }

    /// Drops any work that is left, and takes on `stack`.
    pub(super) fn begin(&mut self, stack: W::Stack) {
        self.parts.clear();
        self.insert(0, stack, self.last_id + 1);
        (self.spent, self.solved) = (0, 0);
    }

    pub(super) fn stacks(&self) -> impl Iterator<Item = &W::Stack> {
        self.parts.iter().map(|part| &part.stack)
    }

    /// Works until no stack is left.
    pub(super) fn advance(&mut self, cx: &mut Context) -> Result<(), Halt> {
        while let Some(first) = self.parts.first_mut() {
            first.ids.is_first = true;
            let is_alone = first.progress == Progress::Waiting
                || cx.expanded < ALONE
                || self.spent - self.solved < W::SLICE;
            let (threads, before) = (if is_alone { 1 } else { self.recruit(cx) }, cx.expanded);
            let earlier = std::mem::take(&mut cx.stored);
            let result = if threads > 1 {
                self.walk_together(threads, cx)
            } else {
                self.walk_alone(cx)
            };
            self.stored = self.stored.max(cx.stored);
            cx.hold(earlier);
            self.spent += cx.expanded - before;
            self.parts
                .retain(|part| part.progress != Progress::Finished);
            if let Err(Halt::Solved) = result {
                self.solved = self.spent;
            }
            result?;
        }
        Ok(())
    }

    fn walk_alone(&mut self, cx: &mut Context) -> Result<(), Halt> {
        // After a solution, the stacks that wait with a worse one can go on.
        for part in &mut self.parts {
            part.progress = Progress::Ready;
        }
        let (first, until) = (&mut self.parts[0], cx.until);
        cx.until = until.min(cx.expanded + W::SLICE);
        let result = self.walkers[0].walk(&mut first.stack, first.ids, cx);
        cx.until = until;
        match result {
            Ok(()) => first.progress = Progress::Finished,
            Err(Halt::Pause) if cx.allowance() > 0 => {}
            Err(_) => return result,
        }
        Ok(())
    }

    /// Finds work and a walker for more threads, and returns how many have both.
    fn recruit(&mut self, cx: &Context) -> usize {
        while self.walkers.len() < cx.workers.count()
            && let Some(walker) = self.walkers[0].fork(cx)
        {
            self.walkers.push(walker);
        }
        for at in (0..self.parts.len()).rev() {
            if self.parts[at].progress == Progress::Long {
                self.split(at, cx);
            }
        }
        let threads = self.walkers.len().min(cx.allowance());
        while threads > 1 && workable(&mut self.parts).count() < 4 * threads && self.split(0, cx) {}
        threads.min(workable(&mut self.parts).count())
    }

    /// One round, which is short beside the work so far. Threads that keep to equal shares lose a third,
    /// so they draw on one stock of slices.
    fn walk_together(&mut self, threads: usize, cx: &mut Context) -> Result<(), Halt> {
        let (allowance, each) = (
            cx.until - cx.expanded,
            (self.spent - self.solved) / (8 * W::SLICE),
        );
        let slice = W::SLICE.min(allowance / threads as u64);
        let slices =
            AtomicU64::new((allowance / slice).min(threads as u64 * each.clamp(1, SLICES)));
        let draw = || {
            slices
                .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
                .is_ok()
        };
        let (queue, abort) = (Mutex::new(workable(&mut self.parts)), CancelToken::new());
        let (counts, failure) = (Mutex::new([0; 3]), Mutex::new(None));
        let next = || lock(&queue).next();
        let work = |walker: &mut W| {
            let (mut own, alarm) = (cx.fork(&abort), Alarm(&abort));
            let mut held = next();
            own.since = cx.since;
            while let Some(part) = &mut held
                && draw()
            {
                own.until = own.expanded + slice;
                part.progress = match walker.walk(&mut part.stack, part.ids, &mut own) {
                    Ok(()) => Progress::Finished,
                    Err(Halt::Pause) => Progress::Long,
                    Err(Halt::Solved | Halt::Unsuited) => Progress::Waiting,
                    Err(halt) => {
                        // The first to halt cancels the others.
                        let mut failure = lock(&failure);
                        if failure.is_none() || matches!(halt, Halt::Error(_)) {
                            *failure = Some(halt);
                        }
                        abort.cancel();
                        Progress::Ready
                    }
                };
                match part.progress {
                    Progress::Finished => held = next(),
                    Progress::Long => {}
                    _ => break,
                }
            }
            // A thread with nothing to do ends the round.
            slices.store(0, Relaxed);
            std::mem::forget(alarm);
            let [expanded, generated, stored] = &mut *lock(&counts);
            *expanded += own.expanded - cx.expanded;
            *generated += own.generated;
            *stored += own.stored;
        };
        cx.workers.each(self.walkers[..threads].iter_mut(), work);
        let [expanded, generated, stored] = *lock(&counts);
        cx.expanded += expanded;
        cx.generated += generated;
        cx.hold(stored);
        lock(&failure).take().map_or(Ok(()), Err)
    }

    /// Returns whether the stack at `at` has become two.
    fn split(&mut self, at: usize, cx: &Context) -> bool {
        self.parts[at].progress = Progress::Ready;
        let most = (NODES / self.stored.max(1)) as usize;
        if self.parts.len() < most.clamp(self.walkers.len(), STACKS * self.walkers.len())
            && cx.account.limit().saturating_sub(cx.account.used()) > SPARE
            && let Ok(Some(rest)) = W::split(&mut self.parts[at].stack, cx)
        {
            self.insert(at + 1, rest, self.parts[at].ids.root);
            return true;
        }
        false
    }

    fn insert(&mut self, at: usize, stack: W::Stack, root: u64) {
        self.last_id += 1;
        let ids = Ids {
            root,
            own: self.last_id,
            is_first: false,
        };
        let progress = Progress::Ready;
        self.parts.insert(
            at,
            Part {
                stack,
                ids,
                progress,
            },
        );
    }
}

fn workable<S>(parts: &mut [Part<S>]) -> impl Iterator<Item = &mut Part<S>> {
    parts
        .iter_mut()
        .take_while(|part| part.progress != Progress::Waiting)
}
