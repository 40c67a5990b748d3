//! Any problem behind a pointer, so that all with equal states, moves and objective are one type.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use statesearch::{
    Dominance, Encoding, Estimate, FewestMoves, Objective, Predecessors, Problem, Ranking,
    SuccessorList, Successors, dominance_by,
};

/// The defaults are what most tests use.
pub struct Boxed<'a, S = u64, M = u64, O = FewestMoves>(Box<dyn Methods<S, M, O> + Send + 'a>);

pub fn boxed<'a, P>(problem: P) -> Boxed<'a, P::State, P::Move, P::Objective>
where
    P: Problem + Send + 'a,
{
    Boxed(Box::new(problem))
}

type Listing<'a, S, M, O> = Box<dyn Fn(&S, &mut SuccessorList<S, M, O>) + Sync + 'a>;

/// [`Problem`] in a form that `dyn` allows.
trait Methods<S, M, O: Objective>: Sync {
    fn start(&self) -> S;
    fn successors(&self, state: &S, out: &mut SuccessorList<S, M, O>);
    fn is_goal(&self, state: &S) -> bool;
    fn estimate(&self, state: &S) -> Estimate<O::Value>;
    fn guide(&self, state: &S) -> Option<f64>;
    fn canonical(&self, state: S) -> S;
    fn reversible(&self) -> bool;
    fn ranking(&self) -> Option<Box<dyn Ranking<S> + '_>>;
    fn dominance(&self) -> Option<Box<dyn Dominance<S, Key = u64> + '_>>;
    fn goal_states(&self) -> Option<Vec<S>>;
    fn predecessors(&self) -> Option<Listing<'_, S, M, O>>;
    fn encoding(&self) -> Option<Box<dyn Encoding<S> + '_>>;
}

impl<P: Problem> Methods<P::State, P::Move, P::Objective> for P {
    fn start(&self) -> P::State {
        Problem::start(self)
    }
    fn successors(&self, state: &P::State, out: &mut Successors<P>) {
        Problem::successors(self, state, out);
    }
    fn is_goal(&self, state: &P::State) -> bool {
        Problem::is_goal(self, state)
    }
    fn estimate(&self, state: &P::State) -> Estimate<statesearch::Value<P>> {
        Problem::estimate(self, state)
    }
    fn guide(&self, state: &P::State) -> Option<f64> {
        Problem::guide(self, state)
    }
    fn canonical(&self, state: P::State) -> P::State {
        Problem::canonical(self, state)
    }
    fn reversible(&self) -> bool {
        Problem::reversible(self)
    }
    fn ranking(&self) -> Option<Box<dyn Ranking<P::State> + '_>> {
        Some(Box::new(Problem::ranking(self)?))
    }
    fn dominance(&self) -> Option<Box<dyn Dominance<P::State, Key = u64> + '_>> {
        let (keys, rule) = (Problem::dominance(self)?, Problem::dominance(self)?);
        Some(Box::new(dominance_by(
            move |state| FxBuildHasher.hash_one(keys.key(state)),
            move |a, b| rule.key(a) == rule.key(b) && rule.dominates(a, b),
        )))
    }
    fn goal_states(&self) -> Option<Vec<P::State>> {
        Problem::goal_states(self)
    }
    fn predecessors(&self) -> Option<Listing<'_, P::State, P::Move, P::Objective>> {
        let back = Problem::predecessors(self)?;
        Some(Box::new(move |state, out| back.predecessors(state, out)))
    }
    fn encoding(&self) -> Option<Box<dyn Encoding<P::State> + '_>> {
        Some(Box::new(Problem::encoding(self)?))
    }
}

impl<S, M, O> Problem for Boxed<'_, S, M, O>
where
    S: Clone + Eq + std::hash::Hash + Send + Sync,
    M: Clone + Send + Sync,
    O: Objective,
{
    type State = S;
    type Move = M;
    type Objective = O;

    fn start(&self) -> S {
        (*self.0).start()
    }
    fn successors(&self, state: &S, out: &mut Successors<Self>) {
        (*self.0).successors(state, out);
    }
    fn is_goal(&self, state: &S) -> bool {
        (*self.0).is_goal(state)
    }
    fn estimate(&self, state: &S) -> Estimate<O::Value> {
        (*self.0).estimate(state)
    }
    fn guide(&self, state: &S) -> Option<f64> {
        (*self.0).guide(state)
    }
    fn canonical(&self, state: S) -> S {
        (*self.0).canonical(state)
    }
    fn reversible(&self) -> bool {
        (*self.0).reversible()
    }
    fn ranking(&self) -> Option<impl Ranking<S>> {
        (*self.0).ranking()
    }
    fn dominance(&self) -> Option<impl Dominance<S>> {
        (*self.0).dominance()
    }
    fn goal_states(&self) -> Option<Vec<S>> {
        (*self.0).goal_states()
    }
    fn predecessors(&self) -> Option<impl Predecessors<S, M, O>> {
        (*self.0).predecessors()
    }
    fn encoding(&self) -> Option<impl Encoding<S>> {
        (*self.0).encoding()
    }
}
