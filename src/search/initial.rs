//! Replays the solution that the user has given.

use crate::problem::{Problem, Rules, Successors};
use crate::runtime::{
    Error, Halt, Solution, SolutionOf, Sum, SumOf, Watch, checked_weight, extend, generate,
};

/// The user's solution from the best of the given starts, with its canonical states. After a limit it
/// can be called again.
pub(super) type Initial<'a, P> =
    Box<dyn FnMut(&[<P as Problem>::State], &Watch) -> Result<Followed<P>, Halt> + Send + 'a>;

pub(super) struct Followed<P: Problem> {
    pub(super) solution: SolutionOf<P>,
    pub(super) sum: SumOf<P>,
    pub(super) classes: Vec<P::State>,
}

pub(super) fn initial<P: Problem<Move: PartialEq>>(
    problem: &P,
    moves: Vec<P::Move>,
) -> Initial<'_, P> {
    let (mut tried, mut path) = (0, None);
    let mut best: Result<Followed<P>, String> = Err("has no start to begin from".into());
    Box::new(move |starts, watch| {
        while let Some(start) = starts.get(tried) {
            let current = path.get_or_insert_with(|| Followed::from_start(problem, start));
            match (current.follow(problem, &moves, watch)?, &best) {
                (Some(complaint), Err(_)) => best = Err(complaint),
                (Some(_), Ok(_)) => {}
                (None, Ok(old)) if !P::Objective::better(current.sum.value, old.sum.value) => {}
                (None, _) => best = path.take().ok_or_else(String::new),
            }
            (tried, path) = (tried + 1, None);
        }
        std::mem::replace(&mut best, Err(String::new())).map_err(misfit)
    })
}

impl<P: Problem<Move: PartialEq>> Followed<P> {
    fn from_start(problem: &P, start: &P::State) -> Self {
        let (value, moves, states) = (Sum::ZERO.value, Vec::new(), vec![start.clone()]);
        Self {
            solution: Solution {
                value,
                moves,
                states,
            },
            sum: Sum::ZERO,
            classes: vec![problem.canonical(start.clone())],
        }
    }

    /// Makes the rest of the `moves`. Returns why they make no solution, if they do not.
    fn follow(
        &mut self,
        problem: &P,
        moves: &[P::Move],
        watch: &Watch,
    ) -> Result<Option<String>, Halt> {
        let (path, mut list) = (&mut self.solution, Successors::<P>::new());
        for (at, wanted) in moves.iter().enumerate().skip(path.moves.len()) {
            watch.poll()?;
            generate(problem, &path.states[at], &mut list)?;
            let mut matches = list.drain().filter(|step| step.0 == *wanted);
            let Some((mv, next, weight)) = matches.next() else {
                return Ok(Some(format!(
                    "cannot be replayed: item {at} is not among the moves of its state"
                )));
            };
            if matches.any(|other| other.1 != next || other.2 != weight) {
                return Err(misfit(format!(
                    "is ambiguous: item {at} equals several moves of its state; give them different names"
                )));
            }
            self.sum = extend::<P::Objective>(self.sum, checked_weight::<P::Objective>(weight)?)
                .ok_or(Error::Overflow)?;
            self.classes.push(problem.canonical(next.clone()));
            path.value = self.sum.value;
            path.moves.push(mv);
            path.states.push(next);
        }
        watch.poll()?;
        let is_solved = problem.is_goal(&path.states[moves.len()]);
        Ok((!is_solved).then(|| "ends in a state that is not a goal".into()))
    }
}

fn misfit(complaint: String) -> Halt {
    Error::Unsupported(format!("the `initial_solution` {complaint}")).into()
}
