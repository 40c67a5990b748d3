//! A problem with nothing but its moves.

use super::contract::{Problem, Successors};

/// The real states and moves of a problem, without its goals and its knowledge.
pub(crate) struct RealStates<'a, P>(pub(crate) &'a P);

impl<P: Problem> Problem for RealStates<'_, P> {
    type State = P::State;
    type Move = P::Move;
    type Objective = P::Objective;

    fn start(&self) -> P::State {
        self.0.start()
    }
    #[inline]
    fn successors(&self, state: &P::State, out: &mut Successors<P>) {
        self.0.successors(state, out);
    }
    #[inline]
    fn is_goal(&self, _: &P::State) -> bool {
        false
    }
}
