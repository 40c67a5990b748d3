//! Breadth-first search beside `pathfinding`, on spaces of over three million `u64` states.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use statesearch::{FewestMoves, Search, Strategy};

#[expect(dead_code, reason = "the full comparison has more workloads")]
#[path = "peers/src/puzzles.rs"]
mod puzzles;

use puzzles::{Hanoi, Pancakes, Puzzle};

fn compare(criterion: &mut Criterion, name: &str, puzzle: &impl Puzzle, moves: usize) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("pathfinding", |bencher| {
        bencher.iter(|| {
            let path = pathfinding::prelude::bfs(
                &puzzle.start(),
                |s| puzzle.moves(s),
                |s| puzzle.is_goal(s),
            );
            assert_eq!(path.map(|states| states.len() - 1), Some(moves));
        });
    });
    let problem = FewestMoves::problem(
        puzzle.start(),
        |state, out| puzzle.moves(state).for_each(|next| out.push((), next)),
        |state| puzzle.is_goal(state),
    );
    for threads in [1, 2] {
        group.bench_function(format!("statesearch, threads: {threads}"), |bencher| {
            bencher.iter(|| {
                let outcome = Search::new(&problem)
                    .strategy(Strategy::Bfs)
                    .threads(threads)
                    .solve();
                let solution = outcome.expect("the model is sound").solution;
                assert_eq!(solution.map(|solution| solution.moves.len()), Some(moves));
            });
        });
    }
    group.finish();
}

fn bfs(criterion: &mut Criterion) {
    compare(
        criterion,
        "bfs/10 pancakes",
        &Pancakes::new(puzzles::HARDEST_TEN),
        11,
    );
    compare(criterion, "bfs/Hanoi, 11 discs", &Hanoi(11), 65);
}

criterion_group!(benches, bfs);
criterion_main!(benches);
