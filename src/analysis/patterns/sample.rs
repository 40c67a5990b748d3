//! Tests a sample of a loaded database's entries against today's rules.
//!
//! Each must meet Bellman's equation: its bound is the best of stopping at a goal, and of each move's
//! weight plus the next state's bound.

use std::collections::{HashSet, VecDeque};

use super::build::EntriesOf;
use super::table::ELSEWHERE;
use crate::problem::{Arithmetic, Estimate, Problem, Ranking, Rules, Successors, Value};
use crate::runtime::checks::witness;
use crate::runtime::{Direction, Halt, Sum, Watch, checked_weight};

/// The sample begins with this many entries from all over the table, and as many of their neighbours
/// follow. So a small table is tested whole.
const SPREAD: usize = 1024;
const STATES: usize = 2 * SPREAD;

pub(super) enum Verdict {
    Holds,
    /// An entry is off, but by no more than rounding on a very long path could explain.
    Doubtful,
    /// What is wrong, and where.
    Stale(String),
}

/// Tests `entries`, which were built from `roots`: the canonical goals or starts.
pub(super) fn test<A: Problem>(
    problem: &A,
    entries: &EntriesOf<A>,
    roots: &[A::State],
    watch: &Watch,
) -> Result<Verdict, Halt> {
    let mut sample = Sample {
        problem,
        entries,
        watch,
        queue: VecDeque::new(),
        seen: HashSet::new(),
    };
    (roots.iter().take(SPREAD / 16)).for_each(|root| sample.add(root.clone()));
    sample.spread()?;
    let (rounding, mut verdict) = (Rounding::of::<A>(entries), Verdict::Holds);
    for _ in 0..STATES {
        let Some(state) = sample.queue.pop_front() else {
            break;
        };
        if let Some(lost) = sample.lost_predecessor(&state)? {
            let (lost, state) = (witness(&lost), witness(&state));
            return Ok(Verdict::Stale(format!(
                "it takes {lost} for a dead end, though a move leads from there to {state}"
            )));
        }
        let (found, expected) = (sample.bound(&state), sample.best_way(&state)?);
        match found.zip(expected) {
            _ if found == expected => {}
            Some((found, expected)) if rounding.explains::<A>(found, expected) => {}
            Some((found, expected))
                if rounding.might_explain(found.to_f64() - expected.to_f64()) =>
            {
                verdict = Verdict::Doubtful;
            }
            _ => {
                let [found, expected] = [found, expected]
                    .map(|bound| bound.map_or("no way to a goal".into(), |it| it.to_string()));
                return Ok(Verdict::Stale(format!(
                    "for {}, found {found}, expected {expected} from its moves",
                    witness(&state)
                )));
            }
        }
    }
    Ok(verdict)
}

struct Sample<'a, A: Problem> {
    problem: &'a A,
    entries: &'a EntriesOf<A>,
    watch: &'a Watch,
    /// The states that are still to be tested.
    queue: VecDeque<A::State>,
    seen: HashSet<A::State>,
}

impl<A: Problem> Sample<'_, A> {
    fn add(&mut self, state: A::State) {
        if self.seen.len() < STATES && self.seen.insert(state.clone()) {
            self.queue.push_back(state);
        }
    }

    /// Adds an entry from each stretch of the table. An unused rank may not be unranked.
    fn spread(&mut self) -> Result<(), Halt> {
        let (hashed, by_rank) = (&self.entries.hashed, &self.entries.by_rank);
        // An even stride would give all the states the same low bits.
        let stride = |len: usize| (len / SPREAD) | 1;
        (hashed.iter().step_by(stride(hashed.len()))).for_each(|entry| self.add(entry.0.clone()));
        let Some(ranking) = self.problem.ranking() else {
            return Ok(());
        };
        let stride = stride(by_rank.len());
        for (first, bytes) in (0..).step_by(stride).zip(by_rank.chunks(stride)) {
            self.watch.poll()?;
            if let Some(at) = bytes.iter().position(|&byte| byte != ELSEWHERE) {
                self.add(ranking.unrank(first + at as u64));
            }
        }
        Ok(())
    }

    fn entry(&self, state: &A::State) -> Option<Estimate<Value<A>>> {
        let rank = self.problem.ranking().map(|ranking| ranking.rank(state));
        self.entries.get(state, rank)
    }

    fn bound(&self, state: &A::State) -> Option<Value<A>> {
        match self.entry(state)? {
            Estimate::Bound(bound) => Some(bound),
            _ => None,
        }
    }

    /// The canonical states one move away, each with that move's weight.
    fn neighbours(
        &self,
        state: &A::State,
        direction: Direction,
    ) -> Result<Vec<(A::State, Value<A>)>, Halt> {
        let mut moves = Successors::<A>::new();
        self.watch.poll()?;
        direction.generate(self.problem, state, &mut moves)?;
        let neighbour = |(_, next, weight)| {
            self.watch.poll()?;
            Ok((
                self.problem.canonical(next),
                checked_weight::<A::Objective>(weight)?,
            ))
        };
        moves.drain().map(neighbour).collect()
    }

    /// A state that leads to `state`, and that a build from the goals should thus have reached.
    fn lost_predecessor(&mut self, state: &A::State) -> Result<Option<A::State>, Halt> {
        let Some(back) = Direction::from_goals(self.problem).filter(|_| self.entries.is_complete)
        else {
            return Ok(None);
        };
        for (before, _) in self.neighbours(state, back)? {
            self.watch.poll()?;
            if self.entry(&before).is_none() {
                return Ok(Some(before));
            }
            self.add(before);
        }
        Ok(None)
    }

    /// The right side of Bellman's equation.
    fn best_way(&mut self, state: &A::State) -> Result<Option<Value<A>>, Halt> {
        self.watch.poll()?;
        let mut best = self.problem.is_goal(state).then_some(Value::<A>::ZERO);
        for (next, weight) in self.neighbours(state, Direction::Forward)? {
            self.watch.poll()?;
            match self.entry(&next) {
                Some(entry) => {
                    if let Estimate::Bound(rest) = entry
                        && let Some(way) = rest.plus(weight)
                        && best.is_none_or(|best| A::Objective::better(way, best))
                    {
                        best = Some(way);
                    }
                    self.add(next);
                }
                None if self.entries.is_complete => {}
                // Either its value overflowed, or it is new. Following it tells which.
                None if self.seen.len() < 2 * STATES && self.seen.insert(next.clone()) => {
                    self.queue.push_front(next);
                }
                None => {}
            }
        }
        Ok(best)
    }
}

/// How far a sound table of floats can be from the equation. A build keeps a way if another is better
/// by no more than the rounding of all its sums.
struct Rounding {
    /// The size of the largest bound, and the most that any path can have been rounded by.
    largest: f64,
    most: f64,
}

impl Rounding {
    fn of<A: Problem>(entries: &EntriesOf<A>) -> Self {
        let size = |(_, entry): &(_, Estimate<Value<A>>)| match entry {
            Estimate::Bound(bound) if Value::<A>::FLOAT => bound.to_f64().abs(),
            _ => 0.0,
        };
        let largest = entries.hashed.iter().map(size).fold(0.0, f64::max);
        let epsilon = match size_of::<Value<A>>() {
            4 => f32::EPSILON.into(),
            _ => f64::EPSILON,
        };
        // Two paths, of at most a move for each entry, each of which adds up to five roundings.
        let most = 10.0 * entries.hashed.len() as f64 * epsilon * largest;
        Self { largest, most }
    }

    fn explains<A: Problem>(&self, found: Value<A>, expected: Value<A>) -> bool {
        // Gains and losses cancel, so a small bound may carry the rounding of a large one.
        let scale = if A::Objective::MAXIMISE {
            self.largest
        } else {
            0.0
        };
        Sum::exact(found).loosened(scale).ties(Sum::exact(expected))
    }

    fn might_explain(&self, gap: f64) -> bool {
        gap.abs() < self.most
    }
}
