//! Nathan Sturtevant's grid queries, whose costs are floats.

use std::f64::consts::SQRT_2;

use statesearch::{Estimate, MinCost, Problem, Search, Strategy, Successors, Value};

use super::{assert_sound, benchmark, optimum};

/// A column and a row.
type Cell = [i16; 2];

struct Query<'a> {
    rows: &'a [&'a [u8]],
    from: Cell,
    to: Cell,
}

impl Query<'_> {
    fn is_free(&self, x: i16, y: i16) -> bool {
        self.rows
            .get(y as usize)
            .and_then(|row| row.get(x as usize))
            == Some(&b'.')
    }
}

impl Problem for Query<'_> {
    type State = Cell;
    type Move = ();
    type Objective = MinCost<f64>;

    fn start(&self) -> Cell {
        self.from
    }

    fn successors(&self, &[x, y]: &Cell, out: &mut Successors<Self>) {
        for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
            if self.is_free(x + dx, y + dy) {
                out.push((), [x + dx, y + dy], 1.0);
                // The diagonal between this direction and the next may not cut a corner.
                if self.is_free(x - dy, y + dx) && self.is_free(x + dx - dy, y + dy + dx) {
                    out.push((), [x + dx - dy, y + dy + dx], SQRT_2);
                }
            }
        }
    }

    fn is_goal(&self, cell: &Cell) -> bool {
        *cell == self.to
    }

    fn estimate(&self, &[x, y]: &Cell) -> Estimate<f64> {
        let (dx, dy) = (x.abs_diff(self.to[0]), y.abs_diff(self.to[1]));
        Estimate::Bound(f64::from(dx.abs_diff(dy)) + SQRT_2 * f64::from(dx.min(dy)))
    }

    fn reversible(&self) -> bool {
        true
    }

    fn goal_states(&self) -> Option<Vec<Cell>> {
        Some(vec![self.to])
    }
}

/// The weights along `states`, which must lead by legal moves from `start` to a goal.
fn replay<P: Problem>(problem: &P, start: P::State, states: &[P::State]) -> Vec<Value<P>> {
    assert!(states[0] == start && problem.is_goal(states.last().unwrap()));
    let weight = |step: &[P::State]| {
        let mut out = Successors::<P>::new();
        problem.successors(&step[0], &mut out);
        let taken = out.drain().find(|(_, next, _)| *next == step[1]);
        taken.expect("a legal move").2
    };
    states.windows(2).map(weight).collect()
}

/// Answers every `stride`th query on a map, and returns how many that was.
fn answer(map: &str, stride: usize, strategy: Strategy) -> usize {
    let grid = benchmark(&format!("movingai/{map}.map"));
    let rows: Vec<_> = grid.lines().skip(4).map(str::as_bytes).collect();
    let queries = benchmark(&format!("movingai/{map}.map.scen"));
    let mut answered = 0;
    for line in queries.lines().skip(1).step_by(stride) {
        let fields: Vec<_> = line.split('\t').collect();
        let cell = |at: usize| [at, at + 1].map(|i| fields[i].parse().unwrap());
        let query = Query {
            rows: &rows,
            from: cell(4),
            to: cell(6),
        };
        let solution = optimum(Search::new(&query).strategy(strategy));
        let length: f64 = replay(&query, query.from, &solution.states).iter().sum();
        assert_eq!(solution.value, length);
        let published: f64 = fields[8].parse().unwrap();
        assert!(
            (length - published).abs() < 1e-4,
            "{strategy} found {length} for {line}"
        );
        answered += 1;
    }
    answered
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn every_arena_query_has_the_published_length() {
    use Strategy::*;
    for strategy in [
        AStar,
        Dijkstra,
        Bidirectional,
        WeightedAStar(1.5),
        Bfs,
        Beam,
    ] {
        assert_eq!(answer("arena", 1, strategy), 160);
    }
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn a_sample_of_the_maze_queries_have_the_published_lengths() {
    assert_eq!(answer("maze512-32-9", 200, Strategy::AStar), 41);
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn slow_every_maze_query_has_the_published_length() {
    assert_eq!(answer("maze512-32-9", 1, Strategy::AStar), 8010);
}

#[test]
fn the_model_passes_the_check() {
    let rows = ["..T.....", "..T..TT.", ".....T..", "TT......"].map(str::as_bytes);
    assert_sound(Search::new(&Query {
        rows: &rows,
        from: [0, 0],
        to: [6, 2],
    }));
}
