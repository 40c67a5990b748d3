//! `Greedy` beside a plain greedy loop, and how well `step_for` keeps to a millisecond.
//!
//! `cargo bench --bench frames` runs on one thread.

#[path = "first_solution/freecell.rs"]
mod freecell;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use rustc_hash::FxHashSet;
use statesearch::{Estimate, FewestMoves, MinCost, Problem, Search, Strategy, Successors};

use freecell::FreeCell;

const SIDE: u32 = 2048;

fn main() {
    let costs = terrain();
    let (start, goal) = (SIDE + 1, SIDE * SIDE - SIDE - 2);
    let left =
        move |cell: &u32| (cell % SIDE).abs_diff(goal % SIDE) + (cell / SIDE).abs_diff(goal / SIDE);
    let steps = |cell: u32| {
        let around = [cell + 1, cell + SIDE, cell - 1, cell - SIDE].into_iter();
        around
            .map(|next| (next, u32::from(costs[next as usize])))
            .filter(|step| step.1 > 0)
    };
    let weighted = MinCost::<u32>::problem(
        start,
        |&cell, out| steps(cell).for_each(|(next, cost)| out.push((), next, cost)),
        |&cell| cell == goal,
    )
    .with_estimate(|cell| Estimate::Bound(left(cell)))
    .with_guide(|cell| left(cell).into());
    let even = FewestMoves::problem(
        start,
        |&cell, out| steps(cell).for_each(|(next, _)| out.push((), next)),
        |&cell| cell == goal,
    );

    println!("| Greedy on | Plain loop | Times as fast |\n| --- | ---: | ---: |");
    greedy(
        "FreeCell, 20 deals",
        &Vec::from_iter((1..=20).map(FreeCell::deal)),
    );
    greedy("a 2048x2048 grid", std::slice::from_ref(&weighted));

    println!("\n| `step_for(1 ms)` | Calls | 99% within | Longest | All, against one `solve` |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    frames(&weighted, Strategy::AStar);
    frames(&even, Strategy::Bfs);
}

/// Costs from 1 to 9, with a wall, 0, on the border and on a fifth of the cells away from the corners.
fn terrain() -> Vec<u8> {
    let (mut rng, inside) = (fastrand::Rng::with_seed(1), 1..SIDE - 1);
    let mut cost = |cell: u32| {
        let (x, y) = (cell % SIDE, cell / SIDE);
        let is_clear = !(12..2 * SIDE - 12).contains(&(x + y)) || rng.u8(..5) > 0;
        u8::from(inside.contains(&x) && inside.contains(&y) && is_clear) * rng.u8(1..10)
    };
    (0..SIDE * SIDE).map(&mut cost).collect()
}

fn greedy<P: Problem>(name: &str, problems: &[P]) {
    let ours = |problem| {
        let search = Search::new(problem).strategy(Strategy::Greedy).threads(1);
        search
            .first_solution()
            .solve()
            .unwrap()
            .solution
            .unwrap()
            .moves
            .len()
    };
    let mut least = [Duration::MAX; 2];
    for _ in 0..7 {
        let began = Instant::now();
        let plain: usize = problems.iter().map(plain_greedy).sum();
        let between = Instant::now();
        // Both expand the same states, but ours also notes better paths to them.
        assert!(problems.iter().map(ours).sum::<usize>() <= plain);
        least = [
            least[0].min(between - began),
            least[1].min(between.elapsed()),
        ];
    }
    println!(
        "| {name} | {:.1?} | {:.2} |",
        least[0],
        least[0].div_duration_f64(least[1])
    );
}

/// Finds the moves to the first goal, taking of equal guides the oldest, and returns how many they are.
fn plain_greedy<P: Problem>(problem: &P) -> usize {
    let start = problem.canonical(problem.start());
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut nodes = vec![(start, None::<(u32, P::Move)>)];
    let (mut open, mut out) = (BinaryHeap::from([Reverse((0, 0))]), Successors::<P>::new());
    while let Some(Reverse((_, parent))) = open.pop() {
        problem.successors(&nodes[parent as usize].0, &mut out);
        for (mv, next, _) in out.drain() {
            let next = problem.canonical(next);
            if !seen.insert(next.clone()) {
                continue;
            }
            let is_goal = problem.is_goal(&next);
            let guide = problem.guide(&next).expect("it has a guide");
            open.push(Reverse((guide.to_bits(), nodes.len() as u32)));
            nodes.push((next, Some((parent, mv))));
            if is_goal {
                let last = nodes[nodes.len() - 1].1.as_ref();
                let back = std::iter::successors(last, |link| nodes[link.0 as usize].1.as_ref());
                return std::hint::black_box(Vec::from_iter(back.map(|link| link.1.clone()))).len();
            }
        }
    }
    panic!("there is no solution")
}

fn frames(problem: &impl Problem, strategy: Strategy) {
    let search = || Search::new(problem).strategy(strategy).threads(1);
    let (mut whole, mut best) = (Duration::MAX, vec![Duration::MAX]);
    for _ in 0..3 {
        let began = ThreadTime::now();
        let expected = search().solve().unwrap().bound;
        whole = whole.min(began.elapsed());

        let mut run = search().reserve((SIDE * SIDE) as usize).begin().unwrap();
        let mut calls = Vec::new();
        let outcome = loop {
            let began = ThreadTime::now();
            let outcome = run.step_for(Duration::from_millis(1)).unwrap();
            calls.push(began.elapsed());
            if let Some(outcome) = outcome {
                break outcome;
            }
        };
        assert!(expected.is_some() && outcome.bound == expected);
        best = std::cmp::min_by_key(best, calls, |calls| calls.iter().sum::<Duration>());
    }
    best.sort();
    let (calls, all) = (best.len(), best.iter().sum::<Duration>());
    let (most, longest) = (best[calls * 99 / 100], best[calls - 1]);
    println!(
        "| {strategy} | {calls} | {most:.2?} | {longest:.2?} | {:.2} |",
        all.div_duration_f64(whole)
    );
}
