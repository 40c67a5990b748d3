//! The search loops. Each is a value that advances in steps, and none recurses.
//!
//! | Room | Strategies and calls |
//! | --- | --- |
//! | [`breadth_first`] | `Bfs` and `Bidirectional` when every move weighs 1, `explore` |
//! | [`best_first`] | `Dijkstra`, `AStar`, `WeightedAStar`, `Dfs`, the other `Bfs` and `Bidirectional`, `goals`, `distances`, `optimal_graph` |
//! | [`depth_first`] | `IdaStar`, `Backtrack`, `Perimeter`, `solutions` |
//! | [`beam`] | `Beam`, `lns` |
//! | [`memo`] | `Memo`, `count_solutions` |

pub(crate) mod beam;
pub(crate) mod best_first;
pub(crate) mod breadth_first;
mod cycles;
pub(crate) mod depth_first;
mod expander;
pub(crate) mod memo;
mod nodes;
mod old_reach;
mod reach;
mod relay;
mod round;
mod task;
pub(crate) mod turns;

use std::sync::Arc;

pub(crate) use cycles::gainful_cycle;
pub(crate) use old_reach::OldReach;
pub(crate) use reach::Reach;
pub(crate) use relay::{Relay, tighter};

use crate::problem::{Problem, Value};
use crate::runtime::{Bounds, Context, Direction, Flow, Halt, Watch};

pub(crate) use expander::Expander;
pub(crate) use round::{Items, Round, Share};
pub(crate) use task::{Boxed, Engine, Starts, Task};

/// Canonical states from a start onward, if there are any to give.
pub(crate) type Found<P> = Result<Option<Vec<<P as Problem>::State>>, Halt>;

/// What every loop is given.
pub(crate) struct OldTask<'a, P: Problem> {
    pub(crate) problem: &'a P,
    /// In canonical form.
    pub(crate) starts: Arc<Starts<P::State>>,
    pub(crate) bounds: Bounds<P::Objective>,
}

impl<P: Problem> Clone for OldTask<'_, P> {
    fn clone(&self) -> Self {
        Self {
            problem: self.problem,
            starts: self.starts.clone(),
            bounds: self.bounds.clone(),
        }
    }
}

/// The other end of a problem.
#[derive(Clone)]
pub(crate) struct Goals<S> {
    /// In canonical form.
    pub(crate) states: Arc<Starts<S>>,
    /// The direction that leads from them toward the starts.
    pub(crate) way_back: Direction,
}

impl<S> Goals<S> {
    /// The task of searching from the goals.
    pub(crate) fn task<'a, P: Problem<State = S>>(
        &self,
        forward: &OldTask<'a, P>,
    ) -> OldTask<'a, P> {
        OldTask {
            starts: self.states.clone(),
            ..forward.clone()
        }
    }
}

#[cold]
fn unlisted_goal() -> Halt {
    crate::Error::Model("found a goal that `goal_states` leaves out".into()).into()
}

pub(crate) type OldBoxed<'a, P> = Box<dyn OldEngine<P> + 'a>;

/// A loop that looks for the best solution.
pub(crate) trait OldEngine<P: Problem>: Send {
    /// Works until it has finished or used `cx.allowance()`. After a limit it can be called
    /// again, and where the steps fall never changes the solution.
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt>;

    /// Holds the incumbent's value, and the verdict at the end. Between steps, the caller may put in
    /// the value of a better solution that it has from elsewhere.
    fn bounds(&mut self) -> &mut Bounds<P::Objective>;

    /// Shows the loop the canonical states of that solution, in case it can build on them.
    fn suggest(&mut self, _path: &[P::State]) {}

    /// Whether a beam has seen states recur in later layers.
    fn has_met_cycles(&self) -> bool {
        false
    }

    /// The best solution that this loop has found.
    fn solution(&mut self) -> Found<P>;

    /// The path to the lowest estimate so far. It does no further work once `watch` says stop.
    fn partial(&mut self, watch: &Watch) -> Found<P>;

    /// The dual bound: no solution that is still to be found is better than this.
    fn bound(&self) -> Option<Value<P>>;
}
