//! Depth-first search on all threads, by splitting stacks (Rao and Kumar).
//!
//! The work is a list of stacks in depth-first order. A thread takes the earliest that is free, works
//! on it for a slice of expansions, and splits it in two. So the threads stay near the front, where one
//! thread would be. A [`Round`](crate::engine::Round) cannot serve: it needs items of a known size, and
//! does them again after a stop, while a subtree may take hours.
//!
//! Invariant: a walker halts for a solution, or as unsuited, only in the first stack and on the calling
//! thread. Elsewhere its stack waits at that node. So those halts come in the order of one thread.

use std::sync::Mutex;

use crate::runtime::{CancelToken, Context, Halt, Limit, lock, threshold};

/// A search stays on one thread for this many expansions, at first and after each solution.
const ALONE: u64 = threshold(10_000, 2) as u64;
/// A stack is split only while this much memory is left, and there are few for each thread.
const SPARE: u64 = threshold(1 << 19, 1 << 12) as u64;
const STACKS: usize = 32;
/// Part of a stack comes with a copy of its path, so none is split off deeper than this.
pub(super) const DEEPEST: usize = 256;

/// One thread's means of searching.
pub(super) trait Walker: Send + Sized {
    type Stack: Send;
    /// The expansions between two splits.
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

pub(super) struct Parallel<W: Walker> {
    /// The first is the calling thread's.
    pub(super) walkers: Vec<W>,
    work: Work<W>,
    alone_until: u64,
}

struct Work<W: Walker> {
    /// Each with its id. A stack is missing while a thread has it.
    stacks: Vec<(u64, Option<W::Stack>)>,
    root: u64,
    last_id: u64,
}

/// What the threads share until they meet again.
struct Meeting<'w, W: Walker> {
    work: &'w mut Work<W>,
    /// The expansions that are left to hand out, and how many go at once.
    left: u64,
    slice: u64,
    /// The earliest stack that waits. No later one is worth working on.
    waiting: Option<u64>,
    halt: Option<Halt>,
}

impl<W: Walker> Parallel<W> {
    pub(super) fn new(walker: W) -> Self {
        Self {
            walkers: vec![walker],
            work: Work {
                stacks: Vec::new(),
                root: 0,
                last_id: 0,
            },
            alone_until: 0,
        }
    }

    /// Drops any work that is left, and takes on `stack`.
    pub(super) fn begin(&mut self, stack: W::Stack, cx: &Context) {
        self.work.last_id += 1;
        self.work.root = self.work.last_id;
        self.work.stacks.clear();
        self.work.stacks.push((self.work.root, Some(stack)));
        self.alone_until = cx.expanded + ALONE;
    }

    pub(super) fn stacks(&self) -> impl Iterator<Item = &W::Stack> {
        self.work.stacks.iter().flat_map(|(_, stack)| stack)
    }

    /// Works until no stack is left.
    pub(super) fn advance(&mut self, cx: &mut Context) -> Result<(), Halt> {
        while !self.work.stacks.is_empty() {
            if cx.expanded >= self.alone_until && cx.allowance() > 1 && self.recruit(cx) > 1 {
                self.walk_together(cx)?;
            } else {
                self.walk_alone(cx)?;
            }
        }
        Ok(())
    }

    fn walk_alone(&mut self, cx: &mut Context) -> Result<(), Halt> {
        let (ids, until) = (self.work.ids(0), cx.until);
        cx.until = until.min(self.alone_until.max(cx.expanded + W::SLICE));
        let stack = self.work.stacks[0].1.as_mut();
        let result = stack.map_or(Ok(()), |stack| self.walkers[0].walk(stack, ids, cx));
        cx.until = until;
        match result {
            Ok(()) => _ = self.work.stacks.remove(0),
            Err(Halt::Pause) if cx.allowance() > 0 => {}
            Err(Halt::Solved) => {
                self.alone_until = cx.expanded + ALONE;
                return result;
            }
            Err(_) => return result,
        }
        Ok(())
    }

    /// Finds work and a walker for more threads, and returns how many have both.
    fn recruit(&mut self, cx: &Context) -> usize {
        let threads = cx.workers.count();
        while self.walkers.len() < threads
            && let Some(walker) = self.walkers[0].fork(cx)
        {
            self.walkers.push(walker);
        }
        if self.walkers.len() > 1 {
            self.work.split(0, threads, cx);
        }
        self.walkers.len().min(self.work.stacks.len())
    }

    #[inline(never)]
    fn walk_together(&mut self, cx: &mut Context) -> Result<(), Halt> {
        let (all, busy) = (self.walkers.len(), self.work.stacks.len());
        // While some threads have no stack, the others soon come back with more.
        let slices = if busy < all { busy } else { 256 * all };
        let left = (slices as u64 * W::SLICE).min(cx.allowance() as u64);
        let meeting = Mutex::new(Meeting {
            work: &mut self.work,
            left,
            slice: (left / all as u64).clamp(1, W::SLICE),
            waiting: None,
            halt: None,
        });
        let (abort, counts) = (CancelToken::new(), Mutex::new([0; 3]));
        cx.workers
            .each(self.walkers.iter_mut().take(busy), |walker| {
                let (mut own, alarm) = (cx.fork(&abort), Alarm(&abort));
                own.since = cx.since;
                if take_turns(walker, &meeting, all, &mut own) {
                    std::mem::forget(alarm);
                }
                let [expanded, generated, stored] = &mut *lock(&counts);
                *expanded += own.expanded - cx.expanded;
                *generated += own.generated;
                *stored += own.stored;
            });
        let [expanded, generated, stored] = *lock(&counts);
        cx.expanded += expanded;
        cx.generated += generated;
        cx.hold(stored);
        let meeting = &mut *lock(&meeting);
        if meeting.waiting == meeting.work.stacks.first().map(|first| first.0) {
            self.alone_until = cx.expanded + 1;
        }
        meeting.halt.take().map_or(Ok(()), Err)
    }
}

/// Stops the other threads after an error or a panic.
struct Alarm<'a>(&'a CancelToken);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// One thread's work until the threads meet. Returns false if it has met a limit or an error.
fn take_turns<W: Walker>(
    walker: &mut W,
    meeting: &Mutex<Meeting<W>>,
    threads: usize,
    cx: &mut Context,
) -> bool {
    let mut shared = lock(meeting);
    while let Some((mut stack, ids, slice)) = shared.take() {
        drop(shared);
        cx.until = cx.expanded + slice;
        let result = walker.walk(&mut stack, ids, cx);
        shared = lock(meeting);
        let at = shared.work.position(ids.own);
        shared.work.stacks[at].1 = Some(stack);
        match result {
            Ok(()) => _ = shared.work.stacks.remove(at),
            Err(Halt::Pause) if cx.watch.is_overdue() => break,
            Err(Halt::Pause) => shared.work.split(at, threads, cx),
            Err(Halt::Solved | Halt::Unsuited) => {
                if shared
                    .waiting
                    .is_none_or(|id| at < shared.work.position(id))
                {
                    shared.waiting = Some(ids.own);
                }
            }
            Err(halt) => {
                // The first to halt has set off the alarm, and so cancelled the others.
                if matches!(halt, Halt::Error(_)) || shared.halt.is_none() {
                    shared.halt = Some(halt);
                }
                return false;
            }
        }
    }
    shared.left = 0;
    true
}

impl<W: Walker> Meeting<'_, W> {
    /// The earliest stack that is free, and the expansions that it may take.
    fn take(&mut self) -> Option<(W::Stack, Ids, u64)> {
        let slice = Some(self.slice.min(self.left)).filter(|&slice| slice > 0)?;
        let stacks = self.work.stacks.iter_mut();
        let (at, stack) = stacks
            .take_while(|(id, _)| Some(*id) != self.waiting)
            .enumerate()
            .find_map(|(at, (_, stack))| Some((at, stack.take()?)))?;
        self.left -= slice;
        Some((stack, self.work.ids(at), slice))
    }
}

impl<W: Walker> Work<W> {
    fn ids(&self, at: usize) -> Ids {
        Ids {
            root: self.root,
            own: self.stacks[at].0,
            is_first: at == 0,
        }
    }

    fn position(&self, id: u64) -> usize {
        self.stacks.iter().take_while(|stack| stack.0 != id).count()
    }

    fn split(&mut self, at: usize, threads: usize, cx: &Context) {
        if self.stacks.len() < STACKS * threads
            && cx.account.limit().saturating_sub(cx.account.used()) > SPARE
            && let Some(stack) = &mut self.stacks[at].1
            && let Ok(Some(rest)) = W::split(stack, cx)
        {
            self.last_id += 1;
            self.stacks.insert(at + 1, (self.last_id, Some(rest)));
        }
    }
}
