//! Counting and listing the optimal solutions.
//!
//! A solution is optimal exactly when it leaves a best start, takes only moves that begin a best
//! way, and stops where going on is no better.

use std::hash::Hash;

use num_bigint::BigUint;
use petgraph::Direction::Outgoing;
use petgraph::graph::{EdgeIndex, NodeIndex};

use super::state_graph::StateGraph;
use crate::analysis::text::abridged;
use crate::problem::Number;
use crate::runtime::{Count, Error, Solution};

impl<S: Clone + Eq + Hash, M: Clone, V: Number> StateGraph<S, M, V> {
    /// The exact number of optimal solutions, counted without listing them.
    ///
    /// **It counts only the best.** Under [`FewestMoves`](crate::FewestMoves), a solution that takes
    /// one move more is left out. [`Search::count_solutions`](crate::Search::count_solutions) counts
    /// them all.
    ///
    /// # Errors
    ///
    /// If an optimal solution can go round a cycle of zero weight. The text names its nodes.
    pub fn count_optimal(&self) -> Result<Count, Error> {
        let mut waiting = self.best_moves_into();
        let mut paths = fxhash::FxHashMap::<NodeIndex, BigUint>::default();
        paths.extend(self.best_starts().map(|start| (start, 1u8.into())));
        let mut ready: Vec<_> = self
            .best_starts()
            .filter(|start| waiting[start.index()] == 0)
            .collect();
        let mut total = BigUint::ZERO;
        while let Some(node) = ready.pop() {
            // Counts can have as many digits as a path has moves, so none is kept once used.
            let here = paths.remove(&node).unwrap_or_default();
            for next in self.best_next(node) {
                *paths.entry(next).or_default() += &here;
                waiting[next.index()] -= 1;
                if waiting[next.index()] == 0 {
                    ready.push(next);
                }
            }
            if self.distances.ends_at(&self.space, node) {
                total += here;
            }
        }
        match waiting.iter().position(|&moves| moves > 0) {
            None => Ok(Count(total)),
            Some(stuck) => Err(self.cycle_error(NodeIndex::new(stuck), &waiting)),
        }
    }

    /// The optimal solutions that repeat no state, each found when it is asked for. They come in
    /// the order of the problem's moves.
    pub fn optimal_solutions(&self) -> impl Iterator<Item = Solution<S, M, V>> {
        let mut starts = self.best_starts();
        let mut walk = Walk {
            graph: self,
            frames: Vec::new(),
            edges: Vec::new(),
            blocked: vec![false; self.space.len()],
            blockings: Vec::new(),
        };
        std::iter::from_fn(move || {
            loop {
                let node = match walk.advance() {
                    Some(node) => node,
                    None => starts.next()?,
                };
                if walk.enter(node) {
                    let start = walk.blockings[0];
                    let value = self.value_of(&walk.edges).or(self.distances.value(start))?;
                    return Some(self.solution(start, &walk.edges, value));
                }
            }
        })
    }

    fn best_next(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let edges = self.space.edges(node);
        edges
            .filter(|&edge| self.distances.is_best(&self.space, edge))
            .map(|edge| self.space.target(edge))
    }

    /// For each node, the number of moves into it that lie on an optimal solution.
    fn best_moves_into(&self) -> Vec<u32> {
        let mut moves = vec![0; self.space.len()];
        let mut seen = vec![false; self.space.len()];
        let mut stack: Vec<_> = self.best_starts().collect();
        stack.iter().for_each(|start| seen[start.index()] = true);
        while let Some(node) = stack.pop() {
            for next in self.best_next(node) {
                moves[next.index()] += 1;
                if !std::mem::replace(&mut seen[next.index()], true) {
                    stack.push(next);
                }
            }
        }
        moves
    }

    /// Each node that still waits does so for another, so going backwards must close a cycle.
    fn cycle_error(&self, stuck: NodeIndex, waiting: &[u32]) -> Error {
        let before = |&node: &NodeIndex| {
            let best = self
                .space
                .edges_into(node)
                .filter(|&edge| self.distances.is_best(&self.space, edge));
            best.map(|edge| self.space.source(edge))
                .find(|from| waiting[from.index()] > 0)
        };
        let mut seen = vec![false; waiting.len()];
        let first = std::iter::successors(Some(stuck), before)
            .find(|node| std::mem::replace(&mut seen[node.index()], true))
            .unwrap_or(stuck);
        let others =
            std::iter::successors(before(&first), before).take_while(|&node| node != first);
        let mut cycle: Vec<_> = [first]
            .into_iter()
            .chain(others)
            .chain([first])
            .map(NodeIndex::index)
            .collect();
        cycle.reverse();
        Error::Unsupported(format!(
            "optimal solutions can go round the zero-weight cycle of nodes {}, so their number is \
             infinite; `optimal_solutions` lists those that repeat no state",
            abridged(&cycle, " -> ")
        ))
    }
}

/// A depth-first walk along best moves.
///
/// With zero-weight cycles a branch can fail because the path cuts it off. Its nodes then stay
/// blocked until the path gives up a node that led to a solution, as in Tarjan's enumeration of
/// circuits. That keeps the time between two solutions polynomial.
struct Walk<'g, S, M, V: Number> {
    graph: &'g StateGraph<S, M, V>,
    frames: Vec<Frame>,
    edges: Vec<EdgeIndex>,
    blocked: Vec<bool>,
    /// The blocked nodes, oldest first.
    blockings: Vec<NodeIndex>,
}

struct Frame {
    untried: Option<EdgeIndex>,
    /// The place of this frame's node in `blockings`.
    height: usize,
    solved: bool,
}

impl<S, M, V: Number> Walk<'_, S, M, V> {
    /// Returns whether a solution ends at `node`.
    fn enter(&mut self, node: NodeIndex) -> bool {
        let StateGraph {
            space, distances, ..
        } = self.graph;
        let solved = distances.ends_at(space, node);
        let untried = space.graph.first_edge(node, Outgoing);
        self.frames.push(Frame {
            untried,
            height: self.blockings.len(),
            solved,
        });
        self.blocked[node.index()] = true;
        self.blockings.push(node);
        solved
    }

    /// Takes the next move, backing up as far as needed, and returns the node to enter.
    fn advance(&mut self) -> Option<NodeIndex> {
        let StateGraph {
            space, distances, ..
        } = self.graph;
        loop {
            let frame = self.frames.last_mut()?;
            if let Some(edge) = frame.untried {
                frame.untried = space.graph.next_edge(edge, Outgoing);
                if !self.blocked[space.target(edge).index()] && distances.is_best(space, edge) {
                    self.edges.push(edge);
                    return Some(space.target(edge));
                }
                continue;
            }
            let Frame { height, solved, .. } = self.frames.pop()?;
            self.edges.pop();
            if solved {
                self.blockings
                    .drain(height..)
                    .for_each(|node| self.blocked[node.index()] = false);
                if let Some(parent) = self.frames.last_mut() {
                    parent.solved = true;
                }
            }
        }
    }
}
