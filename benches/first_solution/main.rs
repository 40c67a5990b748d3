//! Whether `Auto` with `first_solution` solves what `Greedy` or `Beam` solves in a third of its time.
//!
//! `cargo bench --bench first_solution -- [MILLISECONDS]` runs on one thread. It reads Microban from
//! the folder `STATESEARCH_DATA`, which is `../shared` by default.

#[path = "../../src/tests/puzzle_kit/data.rs"]
mod data;
mod freecell;
#[expect(dead_code, reason = "the example also prints the steps")]
#[path = "../../examples/sokoban/model.rs"]
mod model;
#[path = "../../examples/sokoban/xsb.rs"]
mod xsb;

use std::env;
use std::time::Duration;

use pathfinding::prelude::astar;
use statesearch::{Estimate, Problem, Search, Strategy, Successors};

use freecell::FreeCell;
use model::{Position, Sokoban};

const DEALS: u32 = 100;

fn main() {
    let milliseconds = env::args().skip(1).find_map(|word| word.parse().ok());
    let limit = Duration::from_millis(milliseconds.unwrap_or(300));
    let text = data::read("benchmarks/microban.xsb");
    let levels: Vec<_> = (xsb::drawings(&text).iter())
        .map(|drawing| Sokoban::new(xsb::parse(drawing).unwrap()))
        .collect();

    println!("Auto has {limit:?} for each instance, and the others a third of that.\n");
    println!("| Set | Instances | Greedy | Beam | Either | Auto | Auto misses |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    row("Microban", &levels, limit);
    let deals = Vec::from_iter((1..=DEALS).map(FreeCell::deal));
    row("FreeCell", &deals, limit);
    ties(&levels[145]);
}

/// Prints how many of `problems` each strategy solves, and the numbers of those that only `Auto` misses.
fn row<P: Problem>(name: &str, problems: &[P], limit: Duration) {
    let (mut counts, mut missed) = ([0; 4], Vec::new());
    for (number, problem) in (1..).zip(problems) {
        let greedy = solves(problem, Strategy::Greedy, limit / 3);
        let beam = solves(problem, Strategy::Beam, limit / 3);
        let auto = solves(problem, Strategy::Auto, limit);
        for (count, is_solved) in counts.iter_mut().zip([greedy, beam, greedy || beam, auto]) {
            *count += u32::from(is_solved);
        }
        if (greedy || beam) && !auto {
            missed.push(number);
        }
    }
    let (all, [greedy, beam, either, auto]) = (problems.len(), counts);
    println!("| {name} | {all} | {greedy} | {beam} | {either} | {auto} | {missed:?} |");
}

fn solves<P: Problem>(problem: &P, strategy: Strategy, limit: Duration) -> bool {
    let search = Search::new(problem).strategy(strategy).threads(1);
    let outcome = search.first_solution().time_limit(limit).solve().unwrap();
    let Some(solution) = outcome.solution else {
        return false;
    };
    let mut at = problem.start();
    for next in solution.states.into_iter().skip(1) {
        assert!(successors(problem, &at).contains(&next), "an illegal move");
        at = next;
    }
    assert!(problem.is_goal(&at));
    true
}

fn successors<P: Problem>(problem: &P, state: &P::State) -> Vec<P::State> {
    let mut list = Successors::<P>::default();
    problem.successors(state, &mut list);
    list.drain().map(|(_, next, _)| next).collect()
}

/// Microban 146 has very many states whose estimate is exact, so the order among ties decides.
fn ties(level: &Sokoban) {
    let search = Search::new(level).strategy(Strategy::AStar).threads(1);
    let ours = search.solve().unwrap();

    let estimate = |position: &Position| match level.estimate(position) {
        Estimate::Bound(pushes) => Some(pushes),
        _ => None,
    };
    let mut expanded = 0;
    let live_successors = |position: &Position| {
        expanded += 1;
        let all = successors(level, position).into_iter();
        let live = (all.map(|next| level.canonical(next))).filter(|next| estimate(next).is_some());
        live.map(|next| (next, 1))
    };
    let start = level.canonical(level.start());
    let theirs = astar(
        &start,
        live_successors,
        |position| estimate(position).unwrap(),
        |position| level.is_goal(position),
    );
    assert_eq!(ours.solution.unwrap().value, theirs.unwrap().1);
    let ours = ours.stats.expanded;
    println!("\nOn Microban 146, AStar expands {ours} states and pathfinding's astar {expanded}.");
}
