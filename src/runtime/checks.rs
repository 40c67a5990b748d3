//! Spot checks on a model's promises, and the errors that report a broken one.
//!
//! What a search has in hand is checked in full. What costs a call of the problem's code is
//! [sampled](Sampler). No check refuses a sound model; `Search::check` is the thorough one.

use std::fmt::{Debug, Write};
use std::hash::{Hash, Hasher};

use super::error::{Error, Halt};
use super::moves::Direction;
use super::paths::{Prospect, SumOf, beats, prospect};
use super::sum::Sum;
use super::watch::Watch;
use crate::problem::{Arithmetic, Estimate, Problem, Ranking, Rules, Successors, Value};

/// The error for a model that has been seen to break a promise.
#[cold]
pub(crate) fn broken(complaint: String) -> Halt {
    Error::Model(format!("{complaint}; `Search::check` tells more")).into()
}

/// Names a state in an error. States need not be `Debug`, so it shows the fields that they hash.
#[cold]
pub(crate) fn witness(state: &impl Hash) -> String {
    let mut fields = Fields(String::new());
    state.hash(&mut fields);
    fields.name()
}

struct Fields(String);

impl Fields {
    fn name(self) -> String {
        format!("the state ({})", self.0.trim_start_matches(", "))
    }

    fn show(&mut self, field: &dyn Debug) {
        match self.0.len() {
            ..200 => _ = write!(self.0, ", {field:?}"),
            _ if self.0.ends_with("...") => {}
            _ => self.0 += ", ...",
        }
    }
}

macro_rules! show_fields {
    ($($method:ident: $field:ty),*) => {$(
        fn $method(&mut self, field: $field) {
            self.show(&field);
        }
    )*};
}

impl Hasher for Fields {
    show_fields!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128);
    show_fields!(write_i8: i8, write_i16: i16, write_i32: i32, write_i64: i64, write_i128: i128);
    show_fields!(write_usize: usize, write_isize: isize);

    fn write(&mut self, bytes: &[u8]) {
        self.show(&&bytes[..bytes.len().min(64)]);
    }

    fn finish(&self) -> u64 {
        0
    }
}

/// Says at which expansions to make a check that costs a call: the first, and then ever fewer.
#[derive(Clone, Copy)]
pub(crate) struct Sampler(u64);

impl Sampler {
    pub(crate) const ALWAYS: Self = Self(0);
    pub(crate) const NEVER: Self = Self(u64::MAX);

    #[inline(always)]
    pub(crate) fn is_due(self, expanded: u64) -> bool {
        expanded >= self.0
    }

    /// Notes a check. The gaps differ, or a search that goes round a cycle might always miss one place.
    pub(crate) fn defer(&mut self, expanded: u64) {
        self.0 = expanded + (256 + expanded / 16).min(4096) + expanded % 61;
    }
}

/// Checks that some of the moves from `state` in `direction` can be taken back in the direction
/// `back`. Which ones depends on `turn`.
#[cold]
pub(crate) fn way_back<P: Problem>(
    problem: &P,
    state: &P::State,
    (direction, back): (Direction, Direction),
    turn: u64,
    watch: &Watch,
) -> Result<(), Halt> {
    const MOVES: usize = 4;
    let (mut moves, mut returns) = (Successors::<P>::new(), Successors::<P>::new());
    direction.generate(problem, state, &mut moves)?;
    let stride = moves.len().div_ceil(MOVES).max(1);
    let class = problem.canonical(state.clone());
    while let Some((_, next, weight)) = moves.pop() {
        if moves.len() % stride != turn as usize % stride {
            continue;
        }
        watch.poll()?;
        let next = problem.canonical(next);
        back.generate(problem, &next, &mut returns)?;
        // A move to the same class needs no way back, and of parallel moves only the best counts.
        let mut is_undone = next == class;
        while !is_undone && let Some((_, last, back)) = returns.pop() {
            watch.poll()?;
            let back = Sum::exact(back).loosened(0.0);
            is_undone = problem.canonical(last) == class
                && !beats::<P::Objective>(Sum::exact(weight), back);
        }
        if !is_undone {
            return Err(one_way([witness(&class), witness(&next)], direction, back));
        }
    }
    Ok(())
}

#[cold]
fn one_way([near, far]: [String; 2], direction: Direction, back: Direction) -> Halt {
    broken(match (direction, back) {
        (Direction::Backward, _) => format!(
            "`predecessors` lists a move from {far} to {near}, but `successors` has none of that weight"
        ),
        (_, Direction::Backward) => format!(
            "`successors` lists a move from {near} to {far}, but `predecessors` has none of that weight"
        ),
        _ => format!(
            "`reversible` is claimed, but no move of equal weight undoes the one from {near} to {far}"
        ),
    })
}

/// Passes on a rank that is below the ranking's `size`.
#[inline(always)]
pub(crate) fn checked_rank(rank: u64, size: u64, state: &impl Hash) -> Result<u64, Halt> {
    #[cold]
    fn out_of_range(rank: u64, size: u64, state: String) -> Halt {
        broken(format!(
            "the ranking gave a state rank {rank}, expected less than its size, {size}: \
             `ranking` is wrong for {state}"
        ))
    }
    if rank < size {
        Ok(rank)
    } else {
        Err(out_of_range(rank, size, witness(state)))
    }
}

/// Checks that `state` comes back from its rank. A table of bits has no states to compare.
pub(crate) fn round_trip<S: Eq + Hash>(ranking: &impl Ranking<S>, state: &S) -> Result<(), Halt> {
    let rank = checked_rank(ranking.rank(state), ranking.size(), state)?;
    match ranking.unrank(rank) {
        twin if twin == *state => Ok(()),
        twin => Err(shared_rank(rank, state, &twin)),
    }
}

/// The same for the successors of `state`.
#[cold]
pub(crate) fn ranks_after<P: Problem>(
    problem: &P,
    ranking: &impl Ranking<P::State>,
    state: &P::State,
    watch: &Watch,
) -> Result<(), Halt> {
    let mut moves = Successors::<P>::new();
    watch.poll()?;
    Direction::Forward.generate(problem, state, &mut moves)?;
    while let Some((_, next, _)) = moves.pop() {
        watch.poll()?;
        round_trip(ranking, &problem.canonical(next))?;
    }
    Ok(())
}

#[cold]
pub(crate) fn shared_rank<S: Hash>(rank: u64, state: &S, twin: &S) -> Halt {
    let (state, twin) = (witness(state), witness(twin));
    broken(format!(
        "`ranking` takes rank {rank} for both {state} and {twin}"
    ))
}

/// Checks that a path whose last class was taken for a goal ends at a real one.
#[inline]
pub(crate) fn real_goal<P: Problem>(problem: &P, last: &P::State) -> Result<(), Halt> {
    if problem.is_goal(last) {
        return Ok(());
    }
    let (last, form) = (witness(last), witness(&problem.canonical(last.clone())));
    Err(broken(format!(
        "`canonical` maps {last}, which is no goal, to {form}, which is one"
    )))
}

/// The error for a state whose `class` does not pass the goal test as it does.
#[cold]
pub(crate) fn goal_changed(was_goal: bool, class: &impl Hash) -> Halt {
    let (before, after) = if was_goal {
        ("a", "none")
    } else {
        ("no", "one")
    };
    broken(format!(
        "`canonical` maps a state that is {before} goal to {}, which is {after}",
        witness(class)
    ))
}

/// Checks the estimate along a solution: nowhere may it promise less than the solution then delivers.
pub(crate) struct Optimism<P: Problem> {
    /// The worst `f` so far, if it is a number at all, and its place on the path.
    worst: Option<(Option<SumOf<P>>, usize)>,
    len: usize,
    /// The largest float on the way, on which the rounding of the user's own sums depends.
    scale: f64,
}

impl<P: Problem> Optimism<P> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            worst: None,
            len: 0,
            scale: 0.0,
        }
    }

    /// Takes the estimate of the next class on the path, which is reached with the value `g`.
    #[inline]
    pub(crate) fn note(&mut self, estimate: Estimate<Value<P>>, g: SumOf<P>) {
        self.len += 1;
        if Value::<P>::FLOAT {
            self.scale = self.scale.max(g.value.to_f64().abs());
        }
        let f = match prospect::<P::Objective>(g, estimate) {
            Ok(Prospect::Open { f, .. }) if matches!(estimate, Estimate::Bound(_)) => Some(f),
            Ok(Prospect::DeadEnd | Prospect::Overflow) => None,
            _ => return,
        };
        let is_worse = |old: SumOf<P>| f.is_none_or(|f| P::Objective::better(old.value, f.value));
        if self.worst.is_none_or(|(old, _)| old.is_some_and(is_worse)) {
            self.worst = Some((f, self.len - 1));
        }
    }

    #[inline]
    pub(crate) fn verify(
        &self,
        problem: &P,
        states: &[P::State],
        value: SumOf<P>,
    ) -> Result<(), Halt> {
        match self.worst {
            Some((f, at))
                if f.is_none_or(|f| beats::<P::Objective>(value.loosened(self.scale), f)) =>
            {
                let class = problem.canonical(states[at].clone());
                Err(overestimate(
                    &problem.estimate(&class),
                    witness(&class),
                    (at, states.len() - 1),
                    &value.value,
                ))
            }
            _ => Ok(()),
        }
    }
}

#[cold]
fn overestimate(
    estimate: &dyn Debug,
    state: String,
    (at, moves): (usize, usize),
    value: &dyn Debug,
) -> Halt {
    broken(format!(
        "`estimate` gives {estimate:?} for {state}, which comes after {at} of the {moves} moves of a \
         solution worth {value:?}. An estimate must be optimistic: give a guess as the `guide`"
    ))
}

#[cold]
pub(crate) fn no_way_back(goal: &impl Hash) -> Halt {
    broken(format!(
        "`reversible` or `predecessors` is wrong: no way leads back from a goal that can be reached, {}",
        witness(goal)
    ))
}

#[cold]
pub(crate) fn unlisted_goal(goal: &impl Hash) -> Halt {
    broken(format!(
        "found a goal that `goal_states` leaves out: {}",
        witness(goal)
    ))
}

/// The error for a path whose next class cannot be reached from `state`.
#[cold]
pub(crate) fn no_move(state: &impl Hash) -> Halt {
    broken(format!(
        "the path found cannot be replayed from {}: `successors` is not pure, or `canonical`, \
         `reversible`, `predecessors` or `ranking` is wrong",
        witness(state)
    ))
}
