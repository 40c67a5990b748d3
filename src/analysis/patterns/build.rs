//! Solving the abstract problem from each of its states.

use std::sync::OnceLock;

use web_time::Instant;

use super::table::{Entries, EntriesBuilder};
use crate::analysis::one_step::in_one_step;
use crate::analysis::sense::needs_sums;
use crate::problem::{Estimate, Problem, Rules, Value};
use crate::runtime::{CancelToken, Context, Direction, Error, Halt, Monitor, Strategy, checks};
use crate::search::Search;

pub(super) type EntriesOf<A> = Entries<<A as Problem>::State, Value<A>>;

/// Lets `work` make the entries, with a context that keeps the limits of `search` from first to last.
pub(super) fn within_limits<'a, A: Problem>(
    search: Search<'a, A>,
    work: impl FnOnce(Search<'a, A>, &Context) -> Result<EntriesOf<A>, Halt>,
) -> Result<EntriesOf<A>, Error> {
    needs_sums::<A::Objective>("a pattern database")?;
    search.check_options("a pattern database", |_| false)?;
    let mut monitor = Monitor::new(search.options.limits.clone(), Strategy::Auto, None);
    Ok(in_one_step(&mut monitor, |cx| work(search, cx))?)
}

/// How to search from the goals, and what they are, if the database can be built that way.
pub(super) fn way_back<A: Problem>(abstraction: &A) -> Option<(Direction, Vec<A::State>)> {
    let direction = Direction::from_goals(abstraction).filter(|_| !A::Objective::MAXIMISE)?;
    Some((direction, abstraction.goal_states()?))
}

pub(super) fn tabulate<A: Problem>(
    mut search: Search<A>,
    cx: &Context,
) -> Result<EntriesOf<A>, Halt> {
    let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
    search.options.limits.time = cx.watch.deadline.map(left);
    match way_back(search.problem) {
        Some((direction, goals)) => backwards(search.starts(goals), direction, cx),
        None => forwards(search, cx),
    }
}

/// The entries of a search that starts at the goals.
fn backwards<A: Problem>(
    mut search: Search<A>,
    direction: Direction,
    cx: &Context,
) -> Result<EntriesOf<A>, Halt> {
    let (problem, limits) = (search.problem, &mut search.options.limits);
    let ranking = problem.ranking();
    // Breadth-first search over ranks needs two bits for each byte of the table.
    let parts = if ranking.is_some() && A::Objective::UNIT {
        4
    } else {
        2
    };
    let entries = EntriesBuilder::new(ranking, limits.memory - limits.memory / parts);
    limits.memory /= parts;

    let (stop, halt, watch) = (CancelToken::new(), OnceLock::new(), &cx.watch);
    if A::Objective::UNIT {
        limits.cancel = Some(stop.clone());
    }
    let searched = search.visit_distances(direction, |state, value| {
        let polled = watch.poll().map_err(Halt::from);
        if let Err(why) = polled.and_then(|()| entries.enter(state, Estimate::Bound(value))) {
            halt.get_or_init(|| why);
            stop.cancel();
        }
    });
    halt.into_inner().map_or(Ok(()), Err)?;
    searched?;
    Ok(entries.finish(true))
}

/// The entries of the graph that the starts lead to.
fn forwards<A: Problem>(search: Search<A>, cx: &Context) -> Result<EntriesOf<A>, Halt> {
    let (ranking, memory) = (search.problem.ranking(), search.options.limits.memory);
    let graph = search.class_graph()?;
    let entries = EntriesBuilder::new(ranking, memory.saturating_sub(graph.stats().peak_bytes));
    let dead_ends = graph.dead_ends().map(|state| (state, Estimate::DeadEnd));
    let states = graph.petgraph().node_weights();
    let bounds = states.filter_map(|state| Some((state, Estimate::Bound(graph.distance(state)?))));
    for (state, estimate) in dead_ends.chain(bounds) {
        cx.watch.poll()?;
        // The graph has not used the ranking, and two states of one rank would share a byte.
        if let Some(ranking) = &entries.ranking {
            checks::round_trip(ranking, state)?;
        }
        entries.enter(state, estimate)?;
    }
    Ok(entries.finish(false))
}
