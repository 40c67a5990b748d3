//! Solving a map: construct, bound, and search only where the two differ.

use std::collections::HashMap;

use web_time::Instant;

use super::bound::{lower_bound, rough_bound};
use super::house::House;
use super::improve::{Improver, STEPS};
use super::map::Map;
use super::plan::Plan;
use super::schedule::Schedule;
use crate::puzzles::answer::Answer;
use crate::puzzles::lookout::Lookout;
use crate::puzzles::settings::Settings;
use crate::{Error, Stats, Status};

/// Finds the least time in which `elves` can serve `map`, and a plan.
///
/// The status is `Optimal` only if every house is proved. Otherwise it is
/// `Stopped`, and the answer is that of a valid plan, with a bound that no plan
/// can beat. The searches have an allowance of states, a few seconds'
/// worth, so this ends promptly even if `settings` has no limit.
///
/// # Errors
///
/// If a search is needed and the strategy in `settings` cannot run it.
pub fn solve(map: &Map, elves: u32, settings: &Settings) -> Result<Answer<Plan>, Error> {
    let began = Instant::now();
    let settings = settings.started();
    let mut plan = Plan::empty(elves);
    if !map.houses().iter().all(|house| house.is_possible(elves)) {
        return Ok(Answer {
            status: Status::Unsolvable,
            answer: None,
            bound: None,
            stats: Stats::default(),
            plan,
        });
    }

    let mut bounds = construct(map.houses(), &mut plan, &settings);

    // Every house gets a cheap step before any gets a costly one, and small
    // houses go first, so that a limit leaves as little open as possible.
    let has_time = || settings.limit_reached().is_none();
    let mut open: Vec<(u64, usize)> = (bounds.iter().copied().zip(0..))
        .filter(|&(bound, i)| bound < plan.schedules[i].seconds)
        .collect();
    if has_time() {
        open.sort_unstable();
    }
    let mut improver = Improver::new(elves, open.len(), &settings);
    for step in STEPS.into_iter().take_while(|_| has_time()) {
        for &(_, i) in open.iter().take_while(|_| has_time()) {
            improver.take(step, &mut plan.schedules[i], &mut bounds[i])?;
        }
        open.retain(|&(_, i)| bounds[i] < plan.schedules[i].seconds);
    }

    let planned = plan.order.iter().map(|&i| bounds[i as usize]);
    let unplanned = plan
        .unplanned
        .iter()
        .map(|&house| rough_bound(house, elves));
    let (seconds, bound) = (plan.seconds(), planned.chain(unplanned).sum());
    let (limit, mut stats) = improver.finish();
    stats.elapsed = began.elapsed();
    Ok(Answer {
        status: match seconds == bound {
            true => Status::Optimal,
            false => Status::Stopped(limit),
        },
        answer: Some(seconds),
        bound: Some(bound),
        stats,
        plan,
    })
}

/// Gives `plan` a schedule for each different house, and returns their bounds.
/// The houses that a limit leaves no time for stay unplanned.
fn construct(houses: &[House], plan: &mut Plan, settings: &Settings) -> Vec<u64> {
    let mut bounds = Vec::new();
    // Growing a table of millions would be one long step that no limit can cut short.
    let mut places = HashMap::with_capacity(houses.len());
    let mut lookout = Lookout::new(settings);
    for &house in houses.iter().take_while(|_| lookout.step().is_ok()) {
        let place = places.entry(house).or_insert_with(|| {
            let bound = lower_bound(house, plan.elves);
            bounds.push(bound);
            plan.schedules
                .push(Schedule::construct(house, plan.elves, bound));
            bounds.len() as u32 - 1
        });
        plan.order.push(*place);
    }
    plan.unplanned = houses[plan.order.len()..].to_vec();
    bounds
}
