//! Dynamic programming: the best way on from each state is worked out once, depth first.
//!
//! A stored value has to hold however the state is reached. So a move is pruned only against its
//! siblings, never against the best solution, and dominance is not used.

use super::{Engine, Found, Task};
use crate::index::{Index, hash};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Successors, Value};
use crate::runtime::{
    Bounds, Context, Error, Flow, Halt, Limit, Nearest, add, checked_weight, generate, heap_bytes,
};

/// No entry: what comes before a start, and after the goal where a path stops.
const NONE: u32 = u32::MAX;

struct Entry<S, V> {
    state: S,
    /// Under a depth limit, a state is solved once for each depth.
    depth: u32,
    /// The entry from which this one was first reached.
    parent: u32,
    /// The entry that the best way on leads to.
    next: u32,
    rest: Rest<V>,
}

/// The value of the best way on to a goal.
#[derive(Clone, Copy)]
enum Rest<V> {
    /// The state is on the stack.
    Pending,
    NoGoal,
    Worth(V),
}

/// A state being solved. The bottom frame stands before the starts.
struct Frame<V> {
    entry: u32,
    /// The value of the path here, unless it overflows, and the weight of its last move.
    g: Option<V>,
    weight: V,
    /// The best way on so far, and the entry that it leads to.
    best: Option<(V, u32)>,
    /// Its untried moves are those in `moves` from here on.
    first_move: usize,
}

pub(crate) struct Memo<'a, P: Problem> {
    problem: &'a P,
    bounds: Bounds<P::Objective>,
    entries: Vec<Entry<P::State, Value<P>>>,
    index: Index,
    stack: Vec<Frame<Value<P>>>,
    moves: Vec<(P::State, Value<P>)>,
    list: Successors<P>,
    /// The best solution follows parents back from the first entry, and `next` on from the second.
    solution: Option<(u32, u32)>,
    nearest: Nearest<Value<P>, (u32, P::State)>,
}

impl<'a, P: Problem> Memo<'a, P> {
    pub(crate) fn new(task: Task<'a, P>) -> Self {
        let zero = Value::<P>::ZERO;
        let mut bounds = task.bounds;
        if P::Objective::UNIT {
            bounds.depth_limit = bounds.bound.map(|bound| bound.to_f64() as u32);
        }
        Self {
            problem: task.problem,
            bounds,
            entries: Vec::new(),
            index: Index::default(),
            stack: Vec::new(),
            moves: task
                .starts
                .into_iter()
                .rev()
                .map(|start| (start, zero))
                .collect(),
            list: Successors::<P>::new(),
            solution: None,
            nearest: Nearest(None),
        }
    }

    /// Offers the top frame a way on: a move of `weight` to the entry `next`, and `rest` from there.
    fn fold(&mut self, weight: Value<P>, next: u32, rest: Value<P>) -> Result<(), Halt> {
        let Some(frame) = self.stack.last_mut() else {
            return Ok(());
        };
        let Some(value) = add::<P::Objective>(rest, weight)? else {
            self.bounds.overflowed = true;
            return Ok(());
        };
        if frame
            .best
            .is_none_or(|(best, _)| P::Objective::better(value, best))
        {
            frame.best = Some((value, next));
            if frame
                .g
                .and_then(|g| g.plus(value))
                .is_some_and(|total| self.bounds.improves(total))
            {
                self.solution = Some((frame.entry, next));
            }
        }
        Ok(())
    }

    /// Stores the value of the top frame's state, whose moves have all been tried.
    fn leave(&mut self) -> Result<(), Halt> {
        let Some(frame) = self.stack.pop() else {
            return Ok(());
        };
        let entry = &mut self.entries[frame.entry as usize];
        entry.rest = Rest::NoGoal;
        let Some((value, next)) = frame.best else {
            return Ok(());
        };
        (entry.rest, entry.next) = (Rest::Worth(value), next);
        self.fold(frame.weight, frame.entry, value)
    }

    /// Tries the top frame's last move. Returns false if that has to wait for the next step.
    fn try_move(&mut self, cx: &mut Context) -> Result<bool, Halt> {
        let zero = Value::<P>::ZERO;
        let (Some(frame), Some((state, weight))) = (self.stack.last(), self.moves.last()) else {
            return Ok(false);
        };
        let (weight, parent, g, best) = (*weight, frame.entry, frame.g, frame.best);
        let moves_made = self.stack.len() - 1;
        let depth = self.bounds.depth_limit.map_or(0, |_| moves_made as u32);
        self.index.reserve(
            &self.entries,
            1,
            |entry| hash(&(&entry.state, entry.depth)),
            &cx.budget,
        )?;
        let same = |at: usize| self.entries[at].depth == depth && self.entries[at].state == *state;
        let slot = match self.index.find(hash(&(state, depth)), same) {
            Err(slot) => slot,
            Ok(at) => {
                self.moves.pop();
                match self.entries[at].rest {
                    Rest::Pending => return Err(cycle().into()),
                    Rest::NoGoal => {}
                    Rest::Worth(rest) => self.fold(weight, at as u32, rest)?,
                }
                return Ok(true);
            }
        };

        let is_goal = self.problem.is_goal(state);
        // Going on from a goal can only add cost.
        let stops = is_goal && !P::Objective::MAXIMISE;
        let estimate = if stops {
            Estimate::Unknown
        } else {
            self.problem.estimate(state)
        };
        let beats = |f| best.is_none_or(|(best, _)| P::Objective::better(f, best));
        let promising = self
            .bounds
            .prospect(weight, estimate)?
            .is_some_and(|prospect| prospect.f.is_none_or(beats));
        if !promising || !self.bounds.allows(moves_made) {
            self.moves.pop();
            return Ok(true);
        }
        self.nearest.offer(estimate, || (parent, state.clone()));
        self.list.clear();
        if !stops {
            if cx.allowance() == 0 {
                return Ok(false);
            }
            cx.watch.poll(cx.expanded)?;
            generate(self.problem, state, &mut self.list)?;
        }
        let entry = u32::try_from(self.entries.len()).map_err(|_| Limit::States)?;
        let owned = heap_bytes(state);
        cx.budget.reserve(&mut self.entries, 1)?;
        cx.budget.reserve(&mut self.stack, 1)?;
        cx.budget.reserve(&mut self.moves, self.list.len())?;
        cx.budget.charge(owned)?;

        self.index.fill(slot, self.entries.len());
        let new = self.moves.pop().map(|(state, _)| Entry {
            state,
            depth,
            parent,
            next: NONE,
            rest: Rest::Pending,
        });
        self.entries.extend(new);
        let g = g
            .map(|g| add::<P::Objective>(g, weight))
            .transpose()?
            .flatten();
        self.stack.push(Frame {
            entry,
            g,
            weight,
            best: None,
            first_move: self.moves.len(),
        });
        cx.expanded += u64::from(!stops);
        cx.generated += self.list.len() as u64;
        cx.hold(self.entries.len() as u64);
        for (_, next, weight) in self.list.drain().rev() {
            self.moves.push((
                self.problem.canonical(next),
                checked_weight::<P::Objective>(weight)?,
            ));
        }
        if is_goal {
            self.fold(zero, NONE, zero)?;
        }
        Ok(true)
    }

    /// The states of the entries from `first` on, following `link`.
    fn chain(
        &self,
        first: u32,
        link: fn(&Entry<P::State, Value<P>>) -> u32,
    ) -> impl Iterator<Item = P::State> {
        let entry = |number: u32| self.entries.get(number as usize);
        std::iter::successors(entry(first), move |last| entry(link(last)))
            .map(|entry| entry.state.clone())
    }

    fn path_through(&self, entry: u32, rest: impl Iterator<Item = P::State>) -> Vec<P::State> {
        let mut path: Vec<_> = self.chain(entry, |entry| entry.parent).collect();
        path.reverse();
        path.extend(rest);
        path
    }
}

fn cycle() -> Error {
    Error::Unsupported("Memo needs a problem without cycles, and met one; use AStar or Bfs".into())
}

impl<P: Problem> Engine<P> for Memo<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        if self.stack.is_empty() {
            let zero = Value::<P>::ZERO;
            let bottom = Frame {
                entry: NONE,
                g: Some(zero),
                weight: zero,
                best: None,
                first_move: 0,
            };
            cx.budget.push(&mut self.stack, bottom)?;
        }
        let before = self.bounds.best;
        while !(cx.eager && self.bounds.best != before) {
            if self
                .stack
                .last()
                .is_some_and(|top| top.first_move < self.moves.len())
            {
                if !self.try_move(cx)? {
                    break;
                }
            } else if self.stack.len() > 1 {
                self.leave()?;
            } else {
                return Ok(Flow::Finished);
            }
        }
        Ok(Flow::Running)
    }

    fn bounds(&self) -> &Bounds<P::Objective> {
        &self.bounds
    }

    fn solution(&self) -> Found<P> {
        Ok(self
            .solution
            .map(|(entry, next)| self.path_through(entry, self.chain(next, |entry| entry.next))))
    }

    fn partial(&self) -> Found<P> {
        let place = self.nearest.place();
        Ok(place.map(|(parent, state)| self.path_through(*parent, std::iter::once(state.clone()))))
    }

    fn bound(&self) -> Option<Value<P>> {
        None
    }
}
