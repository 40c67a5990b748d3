//! Knowledge added to a problem from outside.
//!
//! Each `with_*` call wraps the problem in one more [`Model`], whose `K` replaces one method and
//! passes the others through. Nothing is boxed, so the closures inline as a struct's methods do.

use std::fmt;

use super::contract::{Problem, Successors, Value};
use super::encoding::Encoding;
use super::knowledge::{Dominance, Estimate, Predecessors, Ranking};

/// A problem to which `with_*` methods add knowledge.
///
/// [`FewestMoves::problem`](crate::FewestMoves::problem) and its like make one from closures,
/// and [`Model::new`] from any other problem. To return one from a function, write
/// `impl Problem<State = .., Move = .., Objective = ..>`.
///
/// ```
/// use statesearch::{Estimate, MinCost, Search};
///
/// let journey = MinCost::<u32>::problem(
///     0u32,
///     |&km, out| {
///         out.push("walk", km + 1, 12);
///         out.push("bus", km + 5, 20);
///     },
///     |&km| km == 12,
/// )
/// .with_estimate(|&km| if km > 12 { Estimate::DeadEnd } else { Estimate::Bound(4 * (12 - km)) });
///
/// assert_eq!(Search::new(&journey).solve()?.solution.unwrap().value, 64);
/// # Ok::<(), statesearch::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Model<P, K = ()> {
    base: P,
    added: K,
}

impl<P: Problem> Model<P> {
    /// Wraps `problem`, keeping all its knowledge.
    pub fn new(problem: P) -> Self {
        Self {
            base: problem,
            added: (),
        }
    }
}

impl<P: Problem, K: Knowledge<P>> Model<P, K> {
    fn with<A>(self, added: A) -> Model<Self, A> {
        Model { base: self, added }
    }

    /// Sets [`Problem::estimate`].
    #[doc(alias = "with_heuristic")]
    pub fn with_estimate<F>(self, estimate: F) -> Model<Self, WithEstimate<F>>
    where
        F: Fn(&P::State) -> Estimate<Value<P>> + Sync,
    {
        self.with(WithEstimate(estimate))
    }

    /// Sets [`Problem::guide`].
    pub fn with_guide<F>(self, guide: F) -> Model<Self, WithGuide<F>>
    where
        F: Fn(&P::State) -> f64 + Sync,
    {
        self.with(WithGuide(guide))
    }

    /// Sets [`Problem::canonical`].
    pub fn with_canonical<F>(self, canonical: F) -> Model<Self, WithCanonical<F>>
    where
        F: Fn(P::State) -> P::State + Sync,
    {
        self.with(WithCanonical(canonical))
    }

    /// Sets [`Problem::reversible`].
    pub fn with_reversible(self, reversible: bool) -> Model<Self, WithReversible> {
        self.with(WithReversible(reversible))
    }

    /// Sets [`Problem::ranking`].
    pub fn with_ranking<R: Ranking<P::State>>(self, ranking: R) -> Model<Self, WithRanking<R>> {
        self.with(WithRanking(ranking))
    }

    /// Sets [`Problem::dominance`].
    pub fn with_dominance<D: Dominance<P::State>>(self, rule: D) -> Model<Self, WithDominance<D>> {
        self.with(WithDominance(rule))
    }

    /// Sets [`Problem::goal_states`].
    pub fn with_goal_states(
        self,
        goals: impl IntoIterator<Item = P::State>,
    ) -> Model<Self, WithGoals<P::State>> {
        self.with(WithGoals(goals.into_iter().collect()))
    }

    /// Sets [`Problem::predecessors`].
    pub fn with_predecessors<F>(self, predecessors: F) -> Model<Self, WithPredecessors<F>>
    where
        F: Fn(&P::State, &mut Successors<P>) + Sync,
    {
        self.with(WithPredecessors(predecessors))
    }

    /// Sets [`Problem::encoding`].
    pub fn with_encoding<E: Encoding<P::State>>(self, encoding: E) -> Model<Self, WithEncoding<E>> {
        self.with(WithEncoding(encoding))
    }
}

impl<P, K> fmt::Debug for Model<P, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").finish_non_exhaustive()
    }
}

impl<P: Problem, K: Knowledge<P>> Problem for Model<P, K> {
    type State = P::State;
    type Move = P::Move;
    type Objective = P::Objective;
    const MAY_INFORM: bool = P::MAY_INFORM || K::INFORMS;
    const MAY_LIST_GOALS: bool = P::MAY_LIST_GOALS || K::LISTS_GOALS;

    fn start(&self) -> P::State {
        self.base.start()
    }
    #[inline]
    fn successors(&self, state: &P::State, out: &mut Successors<P>) {
        self.base.successors(state, out);
    }
    #[inline]
    fn is_goal(&self, state: &P::State) -> bool {
        self.base.is_goal(state)
    }
    #[inline]
    fn estimate(&self, state: &P::State) -> Estimate<Value<P>> {
        self.added.estimate(&self.base, state)
    }
    #[inline]
    fn guide(&self, state: &P::State) -> Option<f64> {
        self.added.guide(&self.base, state)
    }
    #[inline]
    fn canonical(&self, state: P::State) -> P::State {
        self.added.canonical(&self.base, state)
    }
    fn reversible(&self) -> bool {
        self.added.reversible(&self.base)
    }
    fn ranking(&self) -> Option<impl Ranking<P::State>> {
        self.added.ranking(&self.base)
    }
    fn dominance(&self) -> Option<impl Dominance<P::State>> {
        self.added.dominance(&self.base)
    }
    fn goal_states(&self) -> Option<Vec<P::State>> {
        self.added.goal_states(&self.base)
    }
    fn predecessors(&self) -> Option<impl Predecessors<P::State, P::Move, P::Objective>> {
        self.added.predecessors(&self.base)
    }
    fn encoding(&self) -> Option<impl Encoding<P::State>> {
        self.added.encoding(&self.base)
    }
}

/// The optional methods of [`Problem`], each of which asks `base` unless it is overridden.
pub trait Knowledge<P: Problem>: Sync {
    const INFORMS: bool = false;
    const LISTS_GOALS: bool = false;

    #[inline]
    fn estimate(&self, base: &P, state: &P::State) -> Estimate<Value<P>> {
        base.estimate(state)
    }
    #[inline]
    fn guide(&self, base: &P, state: &P::State) -> Option<f64> {
        base.guide(state)
    }
    #[inline]
    fn canonical(&self, base: &P, state: P::State) -> P::State {
        base.canonical(state)
    }
    fn reversible(&self, base: &P) -> bool {
        base.reversible()
    }
    fn ranking(&self, base: &P) -> Option<impl Ranking<P::State>> {
        base.ranking()
    }
    fn dominance(&self, base: &P) -> Option<impl Dominance<P::State>> {
        base.dominance()
    }
    fn goal_states(&self, base: &P) -> Option<Vec<P::State>> {
        base.goal_states()
    }
    fn predecessors(&self, base: &P) -> Option<impl Predecessors<P::State, P::Move, P::Objective>> {
        base.predecessors()
    }
    fn encoding(&self, base: &P) -> Option<impl Encoding<P::State>> {
        base.encoding()
    }
}

impl<P: Problem> Knowledge<P> for () {}

#[derive(Clone)]
pub struct WithEstimate<F>(F);

impl<P: Problem, F: Fn(&P::State) -> Estimate<Value<P>> + Sync> Knowledge<P> for WithEstimate<F> {
    const INFORMS: bool = true;

    #[inline]
    fn estimate(&self, _: &P, state: &P::State) -> Estimate<Value<P>> {
        (self.0)(state)
    }
}

#[derive(Clone)]
pub struct WithGuide<F>(F);

impl<P: Problem, F: Fn(&P::State) -> f64 + Sync> Knowledge<P> for WithGuide<F> {
    const INFORMS: bool = true;

    #[inline]
    fn guide(&self, _: &P, state: &P::State) -> Option<f64> {
        Some((self.0)(state))
    }
}

#[derive(Clone)]
pub struct WithCanonical<F>(F);

impl<P: Problem, F: Fn(P::State) -> P::State + Sync> Knowledge<P> for WithCanonical<F> {
    #[inline]
    fn canonical(&self, _: &P, state: P::State) -> P::State {
        (self.0)(state)
    }
}

#[derive(Clone)]
pub struct WithReversible(bool);

impl<P: Problem> Knowledge<P> for WithReversible {
    fn reversible(&self, _: &P) -> bool {
        self.0
    }
}

#[derive(Clone)]
pub struct WithRanking<R>(R);

impl<P: Problem, R: Ranking<P::State>> Knowledge<P> for WithRanking<R> {
    fn ranking(&self, _: &P) -> Option<impl Ranking<P::State>> {
        Some(&self.0)
    }
}

#[derive(Clone)]
pub struct WithDominance<D>(D);

impl<P: Problem, D: Dominance<P::State>> Knowledge<P> for WithDominance<D> {
    const INFORMS: bool = true;

    fn dominance(&self, _: &P) -> Option<impl Dominance<P::State>> {
        Some(&self.0)
    }
}

#[derive(Clone)]
pub struct WithGoals<S>(Vec<S>);

impl<P: Problem> Knowledge<P> for WithGoals<P::State> {
    const LISTS_GOALS: bool = true;

    fn goal_states(&self, _: &P) -> Option<Vec<P::State>> {
        Some(self.0.clone())
    }
}

#[derive(Clone)]
pub struct WithPredecessors<F>(F);

impl<P: Problem, F: Fn(&P::State, &mut Successors<P>) + Sync> Knowledge<P> for WithPredecessors<F> {
    fn predecessors(&self, _: &P) -> Option<impl Predecessors<P::State, P::Move, P::Objective>> {
        Some(&self.0)
    }
}

#[derive(Clone)]
pub struct WithEncoding<E>(E);

impl<P: Problem, E: Encoding<P::State>> Knowledge<P> for WithEncoding<E> {
    fn encoding(&self, _: &P) -> Option<impl Encoding<P::State>> {
        Some(&self.0)
    }
}
