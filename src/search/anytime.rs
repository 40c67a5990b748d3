//! The options for problems that are too hard to finish.

use super::{Search, choice};
use crate::engine::beam;
use crate::problem::{Problem, Rules, Successors};
use crate::runtime::{
    Error, Halt, Solution, SolutionOf, Sum, SumOf, checked_weight, extend, generate,
};

/// Replays the user's solution from the best of the given starts.
pub(super) type Initial<'a, P> = Box<
    dyn FnOnce(&[<P as Problem>::State]) -> Result<(SolutionOf<P>, SumOf<P>), Halt> + Send + 'a,
>;

impl<'a, P: Problem> Search<'a, P> {
    /// Makes one pass of [`Strategy::Beam`](crate::Strategy::Beam), which keeps at most `width`
    /// states of each layer. If it dropped a state that might have won, the status is
    /// [`Stopped`](crate::Status::Stopped) by [`Limit::Width`](crate::Limit::Width).
    pub fn beam_width(mut self, width: usize) -> Self {
        self.options.beam_width = Some(width);
        self.parts.implied = Some(choice::beam);
        self
    }

    /// Adds large-neighbourhood search to [`Strategy::Beam`](crate::Strategy::Beam), or to the beams of
    /// [`Strategy::Auto`](crate::Strategy::Auto). Between beams, it searches again a stretch of the best
    /// solution, keeping the moves around it.
    ///
    /// It suits problems whose moves put things in order, such as tours and schedules. A move has to
    /// mean the same in every state: "visit city 7", and not "take the second road".
    #[doc(alias("LNBS", "local search"))]
    pub fn lns(mut self) -> Self
    where
        P::Move: PartialEq,
    {
        self.parts.beams = Some(beam::with_lns);
        self.parts.anytime = Some(choice::with_beams);
        self
    }

    /// Begins with the solution that these moves make, and looks only for better ones.
    ///
    /// It is an error if they do not lead from a start to a goal, or if one of them names two
    /// different moves. A solution beyond the [cost bound](Self::cost_bound) or the
    /// [depth limit](Self::depth_limit) is checked, but is never returned.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// let stairs = FewestMoves::problem(0, |&n, out| (1..=2).for_each(|up| out.push(up, n + up)), |&n| n == 4);
    /// let outcome = Search::new(&stairs).initial_solution([1, 1, 2]).state_limit(0).solve()?;
    /// assert_eq!(outcome.solution.unwrap().value, 3);
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    #[doc(alias("warm start", "incumbent", "primal bound"))]
    pub fn initial_solution(mut self, moves: impl IntoIterator<Item = P::Move>) -> Self
    where
        P::Move: PartialEq,
    {
        let (problem, moves): (_, Vec<_>) = (self.problem, moves.into_iter().collect());
        self.initial = Some(Box::new(move |starts| {
            let mut best: Result<(_, SumOf<P>), _> =
                Err(misfit("has no start to begin from".into()));
            for start in starts {
                best = match (best, follow(problem, start, &moves)?) {
                    (Ok(old), Ok(new)) if !P::Objective::better(new.1.value, old.1.value) => {
                        Ok(old)
                    }
                    (Ok(old), Err(_)) => Ok(old),
                    (_, new) => new,
                };
            }
            best
        }));
        self
    }
}

/// The solution that `moves` make from `start`. The inner error says why they make none.
fn follow<P: Problem<Move: PartialEq>>(
    problem: &P,
    start: &P::State,
    moves: &[P::Move],
) -> Result<Result<(SolutionOf<P>, SumOf<P>), Halt>, Halt> {
    let (mut states, mut sum, mut list) = (vec![start.clone()], Sum::ZERO, Successors::<P>::new());
    for (at, mv) in moves.iter().enumerate() {
        generate(problem, &states[at], &mut list)?;
        let mut matches = list.drain().filter(|step| step.0 == *mv);
        let Some((_, next, weight)) = matches.next() else {
            return Ok(Err(misfit(format!(
                "cannot be replayed: item {at} is not among the moves of its state"
            ))));
        };
        if matches.any(|other| other.1 != next || other.2 != weight) {
            return Err(misfit(format!(
                "is ambiguous: item {at} equals several moves of its state; give them different names"
            )));
        }
        sum = extend::<P::Objective>(sum, checked_weight::<P::Objective>(weight)?)
            .ok_or(Error::Overflow)?;
        states.push(next);
    }
    if !problem.is_goal(&states[moves.len()]) {
        return Ok(Err(misfit("ends in a state that is not a goal".into())));
    }
    Ok(Ok((
        Solution {
            value: sum.value,
            moves: moves.to_vec(),
            states,
        },
        sum,
    )))
}

fn misfit(complaint: String) -> Halt {
    Error::Unsupported(format!("the `initial_solution` {complaint}")).into()
}
