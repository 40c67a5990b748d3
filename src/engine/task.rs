//! What every loop is given, and what it owes in return.

use smallvec::SmallVec;

use crate::index::{HASHED, Table};
use crate::problem::{Problem, Value};
use crate::runtime::{Bounds, Context, Direction, Halt, Monitor};

/// The states that a search begins from, of which there is usually one.
pub(crate) type Starts<S> = SmallVec<[S; 1]>;

/// Drops equal starts, which begin the same solutions. Symmetric ones begin different solutions,
/// so they stay even if they are put in canonical form to go `by_class`.
pub(crate) fn distinct_starts<P: Problem>(
    problem: &P,
    starts: Starts<P::State>,
    by_class: bool,
    monitor: &mut Monitor,
) -> Result<Starts<P::State>, Halt> {
    if starts.len() == 1 && !by_class {
        return Ok(starts);
    }
    let (mut given, mut stored) = (starts.into_iter(), Starts::new());
    let mut distinct = Table::new(&monitor.cx.account);
    monitor.run(&mut |cx| {
        for start in &mut given {
            cx.watch.poll()?;
            if distinct.add(HASHED, start.clone(), ())?.1 {
                cx.account
                    .charge(2 * size_of::<P::State>() as u64 + cx.account.owned_by(&start))?;
                stored.push(if by_class {
                    problem.canonical(start)
                } else {
                    start
                });
            }
        }
        Ok(())
    })?;
    Ok(stored)
}

/// One search for the best solution. All its loops share it.
pub(crate) struct Task<'a, P: Problem> {
    pub(crate) problem: &'a P,
    /// In canonical form.
    pub(crate) starts: Starts<P::State>,
    /// For a search from both ends: the goals in canonical form, and the direction that leads from them
    /// toward the starts.
    pub(crate) goals: Vec<P::State>,
    pub(crate) way_back: Direction,
    /// Holds the value of the incumbent, the best solution so far. Only [`Bounds::improves`] replaces it.
    pub(crate) bounds: Bounds<P::Objective>,
    /// The incumbent's canonical states, from a start to a goal, whenever no loop is running.
    pub(crate) path: Vec<P::State>,
}

impl<'a, P: Problem> Task<'a, P> {
    #[inline]
    pub(crate) fn new(
        problem: &'a P,
        starts: Starts<P::State>,
        bounds: Bounds<P::Objective>,
    ) -> Self {
        Self {
            problem,
            starts,
            goals: Vec::new(),
            way_back: Direction::Forward,
            bounds,
            path: Vec::new(),
        }
    }

    /// The first start that is a goal. `tested` counts those that are not.
    #[inline]
    pub(crate) fn goal_among_starts(
        &self,
        tested: &mut usize,
        cx: &Context,
    ) -> Result<Option<P::State>, Halt> {
        while let Some(start) = self.starts.get(*tested) {
            cx.watch.poll()?;
            if self.problem.is_goal(start) {
                return Ok(Some(start.clone()));
            }
            *tested += 1;
        }
        Ok(None)
    }
}

pub(crate) type Boxed<'a, P> = Box<dyn Engine<P> + 'a>;

/// A loop that looks for the best solution.
pub(crate) trait Engine<P: Problem>: Send {
    /// Works until no solution can beat the incumbent, or until it is halted. After a pause or a limit
    /// it can be called again, and where the stops fall never changes the solution.
    ///
    /// The incumbent may have improved since the last call. If this call improves it, then however it
    /// returns, it leaves a path of exactly that value in `task.path`.
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt>;

    /// The dual bound: no solution that is still to be found is better than this.
    fn bound(&self) -> Option<Value<P>>;

    /// The canonical states from a start to the lowest estimate so far, if there has been one. It polls
    /// before any call of the problem's code.
    fn nearest(&mut self, cx: &Context) -> Result<Option<Vec<P::State>>, Halt>;
}
