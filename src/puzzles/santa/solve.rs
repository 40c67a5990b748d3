//! Solving a map: construct, bound, and search only where the two differ.

use std::collections::HashMap;
use std::time::Instant;

use super::bound::lower_bound;
use super::improve::{Improver, STEPS};
use super::schedule::Schedule;
use super::{House, Map, Plan};
use crate::puzzles::{Answer, Settings};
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

    let houses;
    (houses, plan.order) = distinct(map.houses());
    let mut bounds: Vec<u64> = houses.iter().map(|&h| lower_bound(h, elves)).collect();
    let construct = |(&house, &bound)| Schedule::construct(house, elves, bound);
    plan.schedules = houses.iter().zip(&bounds).map(construct).collect();

    // Every house gets a cheap step before any gets a costly one, and small
    // houses go first, so that a limit leaves as little open as possible.
    let mut open: Vec<usize> = (0..houses.len()).collect();
    open.retain(|&i| bounds[i] < plan.schedules[i].seconds);
    open.sort_by_key(|&i| bounds[i]);
    let mut improver = Improver::new(elves, open.len(), &settings);
    for step in STEPS {
        for &i in &open {
            improver.take(step, &mut plan.schedules[i], &mut bounds[i])?;
        }
        open.retain(|&i| bounds[i] < plan.schedules[i].seconds);
    }

    let (limit, mut stats) = improver.finish();
    stats.elapsed = began.elapsed();
    Ok(Answer {
        status: match open[..] {
            [] => Status::Optimal,
            _ => Status::Stopped(limit),
        },
        answer: Some(plan.seconds()),
        bound: Some(plan.order.iter().map(|&i| bounds[i as usize]).sum()),
        stats,
        plan,
    })
}

/// The different houses, and each house's place among them.
fn distinct(houses: &[House]) -> (Vec<House>, Vec<u32>) {
    let mut distinct = Vec::new();
    let mut places = HashMap::new();
    let order = houses.iter().map(|&house| {
        *places.entry(house).or_insert_with(|| {
            distinct.push(house);
            distinct.len() as u32 - 1
        })
    });
    let order = order.collect();
    (distinct, order)
}
