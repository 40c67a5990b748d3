//! The options for problems that are too hard to finish.

use super::builder::Search;
use super::{initial, plan};
use crate::problem::Problem;
use crate::runtime::Strategy;

impl<'a, P: Problem> Search<'a, P> {
    /// Stops at the first solution, with [`Limit::Solution`](crate::Limit::Solution), or `Optimal` if that
    /// is proved by then. With a guide or an estimate, [`Strategy::Auto`] runs [`Strategy::Greedy`] and
    /// beams in turns. A [`Run`](crate::Run) can go on to the optimum.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Limit, Search, Status};
    ///
    /// let problem = FewestMoves::problem(1u32, |&n, out| [n + 1, 2 * n].into_iter().for_each(|to| out.push((), to)), |&n| n == 1000)
    ///     .with_guide(|&n| if n > 1000 { f64::INFINITY } else { (1000 - n).into() });
    /// let outcome = Search::new(&problem).first_solution().solve()?;
    /// assert_eq!(outcome.status, Status::Stopped(Limit::Solution));
    /// assert_eq!(outcome.solution.unwrap().states.last(), Some(&1000));
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    #[doc(alias("satisficing", "any solution"))]
    pub fn first_solution(mut self) -> Self {
        self.options.first_solution = true;
        self.parts.anytime = Some(plan::widening);
        self
    }

    /// Makes one pass of [`Strategy::Beam`], which keeps at most `width`
    /// states of each layer. If it dropped a state that might have won, the status is
    /// [`Stopped`](crate::Status::Stopped) by [`Limit::Width`](crate::Limit::Width).
    pub fn beam_width(mut self, width: usize) -> Self {
        self.options.beam_width = Some(width);
        self.parts.implied = Some((Strategy::Beam, plan::loops_of(Strategy::Beam)));
        self
    }

    /// Adds large-neighbourhood search to [`Strategy::Beam`], or to the beams of
    /// [`Strategy::Auto`]. Between beams, it searches again a stretch of the best
    /// solution, keeping the moves around it.
    ///
    /// It suits problems whose moves put things in order, such as tours and schedules. A move has to
    /// mean the same in every state: "visit city 7", and not "take the second road".
    #[doc(alias("LNBS", "local search"))]
    pub fn lns(mut self) -> Self
    where
        P::Move: PartialEq,
    {
        self.parts.lns = Some(plan::with_lns);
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
        self.initial = Some(initial::initial(self.problem, moves.into_iter().collect()));
        self
    }
}
