//! Problems made of closures.

use std::marker::PhantomData;

use super::contract::{Problem, Storable, Successors};
use super::model::Model;
use super::number::{Cost, Number};
use super::objective::{FewestMoves, MaxGain, MinBottleneck, MinCost, Objective};
use super::successors::SuccessorList;

/// The three required parts of a problem.
#[derive(Clone)]
pub struct Closures<S, M, O, F, G> {
    start: S,
    successors: F,
    is_goal: G,
    types: PhantomData<fn() -> (M, O)>,
}

impl<S, M, O, F, G> Problem for Closures<S, M, O, F, G>
where
    S: Storable,
    M: Clone + Send + Sync,
    O: Objective,
    F: Fn(&S, &mut SuccessorList<S, M, O>) + Sync,
    G: Fn(&S) -> bool + Sync,
{
    type State = S;
    type Move = M;
    type Objective = O;
    const MAY_INFORM: bool = false;
    const MAY_LIST_GOALS: bool = false;

    fn start(&self) -> S {
        self.start.clone()
    }
    #[inline]
    fn successors(&self, state: &S, out: &mut Successors<Self>) {
        (self.successors)(state, out);
    }
    #[inline]
    fn is_goal(&self, state: &S) -> bool {
        (self.is_goal)(state)
    }
}

macro_rules! constructor {
    ($push:literal) => {
        /// A problem from its start, its moves and its goal test; see [`Model`].
        ///
        #[doc = concat!("`successors` calls `", $push, "` for each move.")]
        pub fn problem<S, M, F, G>(
            start: S,
            successors: F,
            is_goal: G,
        ) -> Model<Closures<S, M, Self, F, G>>
        where
            S: Storable,
            M: Clone + Send + Sync,
            F: Fn(&S, &mut SuccessorList<S, M, Self>) + Sync,
            G: Fn(&S) -> bool + Sync,
        {
            Model::new(Closures {
                start,
                successors,
                is_goal,
                types: PhantomData,
            })
        }
    };
}

impl FewestMoves {
    constructor!("out.push(mv, next)");
}

impl<T: Cost> MinCost<T> {
    constructor!("out.push(mv, next, cost)");
}

impl<T: Number> MaxGain<T> {
    constructor!("out.push(mv, next, gain)");
}

impl<T: Cost> MinBottleneck<T> {
    constructor!("out.push(mv, next, weight)");
}
