//! The workloads on `pathfinding`.

use pathfinding::prelude as peer;

use crate::puzzles::Puzzle;
use crate::workloads::Weighted;

pub fn bfs<Z: Puzzle>(puzzle: &Z) -> u64 {
    let path = peer::bfs(
        &puzzle.start(),
        |state| puzzle.moves(state),
        |state| puzzle.is_goal(state),
    );
    path.map_or(0, |path| path.len() as u64 - 1)
}

pub fn census<Z: Puzzle>(puzzle: &Z) -> u64 {
    peer::bfs_reach(puzzle.start(), |state| puzzle.moves(state)).count() as u64
}

pub fn astar<Z: Puzzle>(puzzle: &Z) -> u64 {
    let moves = |state: &Z::State| puzzle.moves(state).map(|next| (next, 1));
    cost(peer::astar(
        &puzzle.start(),
        moves,
        |state| puzzle.estimate(state),
        |state| puzzle.is_goal(state),
    ))
}

pub fn idastar<Z: Puzzle>(puzzle: &Z) -> u64 {
    let moves = |state: &Z::State| puzzle.moves(state).map(|next| (next, 1));
    cost(peer::idastar(
        &puzzle.start(),
        moves,
        |state| puzzle.estimate(state),
        |state| puzzle.is_goal(state),
    ))
}

pub fn bidirectional<Z: Puzzle>(puzzle: &Z, goal: &Z::State) -> u64 {
    let moves = |state: &Z::State| puzzle.moves(state);
    let path = peer::bfs_bidirectional(&puzzle.start(), goal, moves, moves);
    path.map_or(0, |path| path.len() as u64 - 1)
}

pub fn dijkstra<Z: Weighted>(space: &Z) -> u64 {
    cost(peer::dijkstra(
        &space.start(),
        |state| space.moves(state),
        |state| space.is_goal(state),
    ))
}

pub fn weighted_astar<Z: Weighted>(space: &Z) -> u64 {
    cost(peer::astar(
        &space.start(),
        |state| space.moves(state),
        |state| space.estimate(state),
        |state| space.is_goal(state),
    ))
}

fn cost<S>(found: Option<(Vec<S>, u32)>) -> u64 {
    found.map_or(0, |(_, cost)| cost.into())
}
