//! The trait that describes a problem.

use super::encoding::Encoding;
use super::knowledge::{Absent, Dominance, Estimate, Predecessors, Ranking};
use super::objective::Objective;
use super::successors::SuccessorList;

/// What a path of problem `P` is worth: `u32` under [`FewestMoves`](crate::FewestMoves), and `T` under
/// [`MinCost<T>`](crate::MinCost) and its like.
pub type Value<P> = <<P as Problem>::Objective as Objective>::Value;

/// The list that [`Problem::successors`] fills.
pub type Successors<P> =
    SuccessorList<<P as Problem>::State, <P as Problem>::Move, <P as Problem>::Objective>;

/// What a state must be. It exists to give the compiler a better message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a state, which must be `Clone + Eq + Hash + Send + Sync`",
    note = "on your own type, write `#[derive(Clone, PartialEq, Eq, Hash)]`",
    note = "a float has neither `Eq` nor `Hash`: store `x.to_bits()`, and read it with `f64::from_bits`"
)]
pub trait Storable: Clone + Eq + std::hash::Hash + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<S: Clone + Eq + std::hash::Hash + Send + Sync> Storable for S {}

/// A state space, described once for every strategy.
///
/// Three methods are required. The others offer knowledge that makes a search cheaper and never
/// changes the optimum. For a problem made of closures, see
/// [`FewestMoves::problem`](crate::FewestMoves::problem).
///
/// Knowledge that a search sees to be false is an [`Error::Model`](crate::Error::Model). It cannot see
/// a mistake in the states that it skips, or one that its samples miss;
/// [`Search::check`](crate::Search::check) looks for those.
///
/// ```
/// use statesearch::{FewestMoves, Problem, Search, Successors};
///
/// /// Turn on a row of lamps, where each switch flips a lamp and its neighbours.
/// struct Lamps(u32);
///
/// impl Problem for Lamps {
///     type State = u32;
///     type Move = u32;
///     type Objective = FewestMoves;
///
///     fn start(&self) -> u32 {
///         0
///     }
///
///     fn successors(&self, lit: &u32, out: &mut Successors<Self>) {
///         for switch in 0..self.0 {
///             let flipped = (0b111 << switch >> 1) & ((1 << self.0) - 1);
///             out.push(switch, lit ^ flipped);
///         }
///     }
///
///     fn is_goal(&self, lit: &u32) -> bool {
///         lit.count_ones() == self.0
///     }
/// }
///
/// let solution = Search::new(&Lamps(9)).solve()?.solution.unwrap();
/// assert_eq!(solution.value, 3);
/// # Ok::<(), statesearch::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe a search problem",
    note = "implement `Problem` for it, or make one from closures with `FewestMoves::problem`"
)]
pub trait Problem: Sync + Sized {
    /// A position: anything that is `Clone + Eq + Hash + Send + Sync`. An integer is the fast case;
    /// a `Vec` or `BitVec` works too.
    type State: Storable;
    /// What a solution calls one step. Use `()` if the states say enough.
    type Move: Clone + Send + Sync;
    /// [`FewestMoves`](crate::FewestMoves), [`MinCost<T>`](crate::MinCost),
    /// [`MaxGain<T>`](crate::MaxGain) or [`MinBottleneck<T>`](crate::MinBottleneck).
    type Objective: Objective;

    /// Whether it may have an estimate, a guide or dominance, and whether goal states. A problem made of
    /// closures knows when it has none, which spares compiling the loops that `Auto` then never picks.
    #[doc(hidden)]
    const MAY_INFORM: bool = true;
    #[doc(hidden)]
    const MAY_LIST_GOALS: bool = true;

    /// Where the search begins.
    fn start(&self) -> Self::State;

    /// Pushes every move from `state`, with the state that it leads to.
    ///
    /// It must give the same list on every call: the engine stores no moves, and finds them
    /// again by replaying the path.
    #[doc(alias("neighbours", "neighbors", "transitions"))]
    fn successors(&self, state: &Self::State, out: &mut Successors<Self>);

    /// Whether one may stop here. A path may also pass through a goal.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// An optimistic bound on what is still to pay or gain from `state`.
    ///
    /// It need not be consistent. A guess that may be too pessimistic belongs in [`guide`](Self::guide).
    #[doc(alias("heuristic", "dual bound", "lower bound"))]
    fn estimate(&self, _state: &Self::State) -> Estimate<Value<Self>> {
        Estimate::Unknown
    }

    /// A guess at what is still to pay or gain from `state`, which may err either way.
    ///
    /// It orders [`Greedy`](crate::Strategy::Greedy), and decides which states a
    /// [beam](crate::Strategy::Beam) keeps. Only the estimate prunes.
    #[doc(alias = "inadmissible heuristic")]
    fn guide(&self, _state: &Self::State) -> Option<f64> {
        None
    }

    /// One representative of all the states that are symmetric to `state`.
    ///
    /// It must be idempotent, and keep goals, weights and the classes of successors. Solutions
    /// still hold real states and moves, which replay from the real start.
    #[doc(alias = "symmetry")]
    fn canonical(&self, state: Self::State) -> Self::State {
        state
    }

    /// Whether one move of equal weight undoes any move.
    ///
    /// [`explore`](crate::Search::explore) then forgets old layers, and a search can also go backwards
    /// from the [goals](Self::goal_states).
    fn reversible(&self) -> bool {
        false
    }

    /// A numbering of the canonical states, such as [`Bits`](crate::Bits), which lets a search look
    /// states up in an array, and breadth-first search keep a few bits a rank.
    ///
    /// To have none, leave the method out: a bare `None` has no type. To have one only sometimes,
    /// write `fits.then_some(Bits(24))`. The same goes for the other optional methods.
    #[doc(alias = "perfect hash")]
    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        None::<Absent>
    }

    /// A rule for when one canonical state makes another needless; see [`dominance_by`](crate::dominance_by).
    fn dominance(&self) -> Option<impl Dominance<Self::State>> {
        None::<Absent>
    }

    /// Every goal, or at least one of each symmetric class, for searching backwards.
    fn goal_states(&self) -> Option<Vec<Self::State>> {
        None
    }

    /// The moves into a state, for searching backwards in a problem that is not
    /// [`reversible`](Self::reversible). A closure will do.
    fn predecessors(&self) -> Option<impl Predecessors<Self::State, Self::Move, Self::Objective>> {
        None::<Absent>
    }

    /// The states as bytes, such as [`LittleEndian`](crate::LittleEndian), for searches on disk or a
    /// cluster.
    fn encoding(&self) -> Option<impl Encoding<Self::State>> {
        None::<Absent>
    }
}

macro_rules! forward_problem {
    ($($pointer:ty),*) => {$(
        impl<P: Problem> Problem for $pointer {
            type State = P::State;
            type Move = P::Move;
            type Objective = P::Objective;
            const MAY_INFORM: bool = P::MAY_INFORM;
            const MAY_LIST_GOALS: bool = P::MAY_LIST_GOALS;

            fn start(&self) -> P::State {
                P::start(self)
            }
            #[inline]
            fn successors(&self, state: &P::State, out: &mut Successors<P>) {
                P::successors(self, state, out);
            }
            #[inline]
            fn is_goal(&self, state: &P::State) -> bool {
                P::is_goal(self, state)
            }
            #[inline]
            fn estimate(&self, state: &P::State) -> Estimate<Value<P>> {
                P::estimate(self, state)
            }
            #[inline]
            fn guide(&self, state: &P::State) -> Option<f64> {
                P::guide(self, state)
            }
            #[inline]
            fn canonical(&self, state: P::State) -> P::State {
                P::canonical(self, state)
            }
            fn reversible(&self) -> bool {
                P::reversible(self)
            }
            fn ranking(&self) -> Option<impl Ranking<P::State>> {
                P::ranking(self)
            }
            fn dominance(&self) -> Option<impl Dominance<P::State>> {
                P::dominance(self)
            }
            fn goal_states(&self) -> Option<Vec<P::State>> {
                P::goal_states(self)
            }
            fn predecessors(&self) -> Option<impl Predecessors<P::State, P::Move, P::Objective>> {
                P::predecessors(self)
            }
            fn encoding(&self) -> Option<impl Encoding<P::State>> {
                P::encoding(self)
            }
        }
    )*};
}
forward_problem!(&P, Box<P>);
