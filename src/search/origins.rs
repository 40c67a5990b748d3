//! Puts the states that a search begins from in canonical form, and remembers the real ones.

use crate::engine::Task;
use crate::problem::Problem;
use crate::runtime::{Context, Error, Halt, hashed_bytes};

pub(crate) struct Origins<S> {
    /// How many of the starts, and then of the goals, are done.
    done: usize,
    /// The starts that were not canonical, each after its form.
    real: Vec<(S, S)>,
}

impl<S: Clone + Eq + std::hash::Hash> Origins<S> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            done: 0,
            real: Vec::new(),
        }
    }

    /// Works through the task's starts and goals. After a limit it can be called again.
    #[inline]
    pub(crate) fn prepare<P: Problem<State = S>>(
        &mut self,
        task: &mut Task<P>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        while let Some(start) = task.starts.get_mut(self.done) {
            // Even a search that is stopped at once has the bound of one start.
            if self.done > 0 {
                cx.watch.poll()?;
            }
            let form = task.problem.canonical(start.clone());
            let copies = u64::from(self.done > 0) * if form == *start { 1 } else { 3 };
            cx.account
                .charge(copies * (size_of::<S>() as u64 + hashed_bytes(start)))?;
            if form != *start {
                self.real
                    .push((form.clone(), std::mem::replace(start, form)));
            }
            self.done += 1;
        }
        while let Some(goal) = task.goals.get_mut(self.done - task.starts.len()) {
            cx.watch.poll()?;
            if !task.problem.is_goal(goal) {
                return Err(no_goal(self.done - task.starts.len()));
            }
            *goal = task.problem.canonical(goal.clone());
            self.done += 1;
        }
        Ok(())
    }

    /// Replaces the form of a start by a real start.
    #[inline]
    pub(super) fn restore(&self, start: &mut S) {
        if let Some((_, real)) = self.real.iter().find(|(form, _)| form == start) {
            *start = real.clone();
        }
    }
}

#[cold]
fn no_goal(item: usize) -> Halt {
    Error::Model(format!("item {item} of `goal_states` is not a goal")).into()
}
