//! The search loops. Each is a value that advances in steps, and none recurses.
//!
//! | Loop | Strategies |
//! | --- | --- |
//! | [`BreadthFirst`] | `Bfs` when every move weighs 1, and the census |
//! | [`BestFirst`] | `Dijkstra`, `AStar`, `WeightedAStar`, `Dfs`, `Beam`, and `Bfs` with weights or dominance |
//! | [`Bidirectional`] | `Bidirectional`: two `BestFirst` loops |
//! | [`IdaStar`] | `IdaStar` |
//! | [`Memo`] | `Memo` |

pub(crate) mod best_first;
pub(crate) mod bfs;
pub(crate) mod depth_first;
pub(crate) mod memo;

use crate::problem::{Problem, Value};
use crate::runtime::{Bounds, Context, Flow, Halt};

/// The states that a search begins from, of which there is usually one.
pub(crate) type Starts<S> = smallvec::SmallVec<[S; 1]>;

/// Canonical states from a start onward, if there are any to give.
pub(crate) type Found<P> = Result<Option<Vec<<P as Problem>::State>>, Halt>;

/// What every loop is given.
pub(crate) struct Task<'a, P: Problem> {
    pub(crate) problem: &'a P,
    /// In canonical form.
    pub(crate) starts: Starts<P::State>,
    pub(crate) bounds: Bounds<P::Objective>,
}

/// A loop that looks for the best solution.
pub(crate) trait Engine<P: Problem> {
    /// Works until it has finished or used `cx.allowance()`. After a limit it can be called
    /// again, and where the steps fall never changes the solution.
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt>;

    /// Holds the value of the best solution so far, and the verdict at the end.
    fn bounds(&self) -> &Bounds<P::Objective>;

    /// The best solution so far.
    fn solution(&self) -> Found<P>;

    /// The path to the lowest estimate so far.
    fn partial(&self) -> Found<P>;

    /// No solution that is still to be found is better than this.
    fn bound(&self) -> Option<Value<P>>;
}
