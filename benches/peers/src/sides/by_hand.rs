//! The loops that one would write without a library.

use std::collections::hash_map::Entry;
use std::iter::Sum;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::puzzles::Puzzle;
use crate::workloads::Weighted;

pub fn bfs<Z: Puzzle>(puzzle: &Z) -> u64 {
    let start = puzzle.start();
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut queue = vec![(start, u32::MAX)];
    let mut head = 0;
    while let Some((state, _)) = queue.get(head) {
        for next in puzzle.moves(state) {
            if puzzle.is_goal(&next) {
                let parent =
                    |&at: &u32| Some(queue[at as usize].1).filter(|&parent| parent != u32::MAX);
                return std::iter::successors(Some(head as u32), parent).count() as u64;
            }
            if !seen.contains(&next) {
                seen.insert(next.clone());
                queue.push((next, head as u32));
            }
        }
        head += 1;
    }
    0
}

/// Counts the states of a reversible puzzle, keeping three layers.
pub fn census<Z: Puzzle>(puzzle: &Z) -> u64 {
    let (mut before, mut layer) = (FxHashSet::default(), FxHashSet::from_iter([puzzle.start()]));
    let mut total = 0;
    while !layer.is_empty() {
        total += layer.len() as u64;
        let successors = layer.iter().flat_map(|state| puzzle.moves(state));
        let next = successors
            .filter(|next| !layer.contains(next) && !before.contains(next))
            .collect();
        before = std::mem::replace(&mut layer, next);
    }
    total
}

/// Counts the states with a queue and one bit for each rank.
pub fn ranked_census<Z: Puzzle>(puzzle: &Z, ranking: &impl statesearch::Ranking<Z::State>) -> u64 {
    let mut seen = vec![0u64; ranking.size().div_ceil(64) as usize];
    let mut is_new = |state: &Z::State| {
        let rank = ranking.rank(state);
        let word = &mut seen[rank as usize / 64];
        std::mem::replace(word, *word | 1 << (rank % 64)) >> (rank % 64) & 1 == 0
    };
    let (mut layer, mut next) = (vec![puzzle.start()], Vec::new());
    is_new(&layer[0]);
    let mut total = 0;
    while !layer.is_empty() {
        total += layer.len() as u64;
        for state in layer.drain(..) {
            next.extend(puzzle.moves(&state).filter(&mut is_new));
        }
        std::mem::swap(&mut layer, &mut next);
    }
    total
}

/// A* with one stack for each value of `f`.
pub fn astar<Z: Puzzle>(puzzle: &Z) -> u64 {
    let start = puzzle.start();
    let mut known = FxHashMap::from_iter([(start.clone(), (0, start.clone()))]);
    let mut open = vec![Vec::new(); 256];
    let mut f = puzzle.estimate(&start) as usize;
    open[f].push((start, 0u32));
    loop {
        let Some((state, g)) = open[f].pop() else {
            f += 1;
            continue;
        };
        if puzzle.is_goal(&state) {
            let parent = |state: &&Z::State| {
                Some(&known[*state])
                    .filter(|(g, _)| *g > 0)
                    .map(|(_, parent)| parent)
            };
            return std::iter::successors(Some(&state), parent).count() as u64 - 1;
        }
        if known[&state].0 < g {
            continue;
        }
        for next in puzzle.moves(&state) {
            match known.entry(next.clone()) {
                Entry::Occupied(old) if old.get().0 <= g + 1 => continue,
                entry => entry.insert_entry((g + 1, state.clone())),
            };
            open[f.max((g + 1 + puzzle.estimate(&next)) as usize)].push((next, g + 1));
        }
    }
}

/// Recursive IDA* that never steps straight back.
pub fn idastar<Z: Puzzle>(puzzle: &Z) -> u64 {
    fn reaches<Z: Puzzle>(
        puzzle: &Z,
        state: &Z::State,
        before: &Z::State,
        left: u32,
        excess: &mut u32,
    ) -> bool {
        puzzle.is_goal(state)
            || puzzle
                .moves(state)
                .filter(|next| next != before)
                .any(|next| {
                    let needed = 1 + puzzle.estimate(&next);
                    if needed > left {
                        *excess = (*excess).min(needed - left);
                    }
                    needed <= left && reaches(puzzle, &next, state, left - 1, excess)
                })
    }

    let start = puzzle.start();
    let mut threshold = puzzle.estimate(&start);
    loop {
        let mut excess = u32::MAX;
        if reaches(puzzle, &start, &start, threshold, &mut excess) {
            return threshold.into();
        }
        threshold += excess;
    }
}

/// A memoised recursive function, for a space in which every path ends at a goal.
pub fn memoised<Z: Weighted>(space: &Z, best: impl Fn(u32, u32) -> u32 + Copy) -> u64 {
    fn value<Z: Weighted>(
        space: &Z,
        state: Z::State,
        best: impl Fn(u32, u32) -> u32 + Copy,
        memo: &mut FxHashMap<Z::State, u32>,
    ) -> u32 {
        if space.is_goal(&state) {
            return 0;
        }
        if let Some(&known) = memo.get(&state) {
            return known;
        }
        let found = space
            .moves(&state)
            .map(|(next, weight)| weight + value(space, next, best, memo))
            .reduce(best)
            .expect("only a goal has no moves");
        memo.insert(state, found);
        found
    }

    value(space, space.start(), best, &mut FxHashMap::default()).into()
}

/// Counts the paths to a goal by recursion, where no path goes on from one.
pub fn count<Z: Puzzle>(puzzle: &Z, state: &Z::State) -> u64 {
    if puzzle.is_goal(state) {
        return 1;
    }
    puzzle.moves(state).map(|next| count(puzzle, &next)).sum()
}

/// As [`count`], with a memo.
pub fn count_memoised<Z: Puzzle, N: Copy + From<u8> + Sum>(puzzle: &Z) -> N {
    fn paths<Z: Puzzle, N: Copy + From<u8> + Sum>(
        puzzle: &Z,
        state: Z::State,
        memo: &mut FxHashMap<Z::State, N>,
    ) -> N {
        if puzzle.is_goal(&state) {
            return 1.into();
        }
        if let Some(&known) = memo.get(&state) {
            return known;
        }
        let found = puzzle
            .moves(&state)
            .map(|next| paths(puzzle, next, memo))
            .sum();
        memo.insert(state, found);
        found
    }

    paths(puzzle, puzzle.start(), &mut FxHashMap::default())
}
