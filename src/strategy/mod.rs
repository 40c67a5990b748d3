//! The search loops. Each is a value that advances in steps, and none recurses.
//!
//! | Loop | Strategies |
//! | --- | --- |
//! | [`Flood`] | `Bfs` when every move weighs 1, and the census |
//! | [`Labelling`] | `Dijkstra`, `AStar`, `WeightedAStar`, `Dfs`, `Beam`, and `Bfs` with weights or dominance |
//! | [`Meeting`] | `Bidirectional`: two `Labelling` loops |
//! | [`Deepening`] | `IdaStar` |
//! | [`Memo`] | `Memo` |

mod deepening;
mod flood;
mod labelling;
mod meeting;
mod memo;
mod schedule;
mod stream;
mod walker;

pub(crate) use deepening::Deepening;
pub(crate) use flood::Flood;
pub(crate) use labelling::{Aim, Guide, Labelling};
pub(crate) use meeting::Meeting;
pub(crate) use memo::Memo;
pub(crate) use stream::Stream;

use crate::problem::{Problem, Value};
use crate::run::{Context, Flow, Halt, Pruner};

/// The states that a search begins from, of which there is usually one.
pub(crate) type Starts<S> = smallvec::SmallVec<[S; 1]>;

/// Canonical states from a start onward, if there are any to give.
pub(crate) type Found<P> = Result<Option<Vec<<P as Problem>::State>>, Halt>;

/// What every loop is given.
pub(crate) struct Task<'a, P: Problem> {
    pub(crate) problem: &'a P,
    /// In canonical form.
    pub(crate) starts: Starts<P::State>,
    pub(crate) pruner: Pruner<P::Objective>,
}

/// A loop that looks for the best solution.
pub(crate) trait Engine<P: Problem> {
    /// Works until it has finished or used `cx.allowance()`. After a limit it can be called
    /// again, and where the steps fall never changes the solution.
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt>;

    /// Holds the value of the best solution so far, and the verdict at the end.
    fn pruner(&self) -> &Pruner<P::Objective>;

    /// The best solution so far.
    fn solution(&self) -> Found<P>;

    /// The path to the lowest estimate so far.
    fn partial(&self) -> Found<P>;

    /// No solution that is still to be found is better than this.
    fn bound(&self) -> Option<Value<P>>;
}
