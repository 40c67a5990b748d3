//! The k best solutions that repeat no state, by Lawler's form of Yen's algorithm.
//!
//! The solutions not yet given are split into branches: those that share a beginning and then
//! avoid some choices. A branch waits under the bound that the graph's distances give, and is
//! searched only when that bound comes up, by A* with those distances as its estimate.

use std::collections::BinaryHeap;
use std::hash::Hash;
use std::rc::Rc;

use fxhash::{FxHashMap, FxHashSet};
use petgraph::graph::{EdgeIndex, NodeIndex};

use super::state_graph::StateGraph;
use crate::analysis::sense::Sense;
use crate::problem::Number;
use crate::runtime::{Error, Solution};

/// A move, or `None` to stop at a goal.
type Choice = Option<EdgeIndex>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Branch {
    /// Whether `path` is the branch's best solution. It comes first, so that among equal values
    /// a known solution is served before another search.
    solved: bool,
    /// How many edges of `path` all the branch's solutions begin with.
    shared: usize,
    start: NodeIndex,
    /// What they do not choose next.
    banned: Vec<Choice>,
    path: Rc<[EdgeIndex]>,
}

impl<S: Clone + Eq + Hash, M: Clone, V: Number> StateGraph<S, M, V> {
    /// The `k` best solutions that repeat no state, best first, or all if there are fewer. An
    /// [optimal graph](crate::Search::optimal_graph) lacks the moves that only worse solutions take.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] if the value of one of them does not fit `V`.
    pub fn best_solutions(&self, k: usize) -> Result<Vec<Solution<S, M, V>>, Error> {
        let sense = self.space.sense;
        let mut heap = BinaryHeap::new();
        for start in self
            .starts()
            .filter(|&start| self.distances.reaches_goal(start))
        {
            let whole = Branch {
                solved: false,
                shared: 0,
                start,
                banned: Vec::new(),
                path: Rc::new([]),
            };
            heap.push(sense.rank(self.distances.value(start), whole));
        }
        let mut solutions = Vec::new();
        while solutions.len() < k
            && let Some(entry) = heap.pop()
        {
            let branch = entry.item;
            if branch.solved {
                let value = entry.value.ok_or(Error::Overflow)?;
                solutions.push(self.solution(branch.start, &branch.path, value));
                self.split(&branch, |bound, part| heap.push(sense.rank(bound, part)))?;
            } else if let Some(path) = self.search(&branch)? {
                let value = self.value_of(&path);
                heap.push(sense.rank(
                    value,
                    Branch {
                        solved: true,
                        path: path.into(),
                        ..branch
                    },
                ));
            }
        }
        // Bounds are summed backwards and values forwards, so floats can come a rounding apart.
        solutions.sort_by_key(|solution| std::cmp::Reverse(sense.rank(Some(solution.value), ())));
        Ok(solutions)
    }

    /// Divides the rest of a solved branch by where a solution first leaves its path.
    fn split(
        &self,
        branch: &Branch,
        mut offer: impl FnMut(Option<V>, Branch),
    ) -> Result<(), Error> {
        let (mut node, mut spent) = (branch.start, Some(V::ZERO));
        let mut behind = FxHashSet::default();
        for shared in 0..=branch.path.len() {
            behind.insert(node);
            let taken = branch.path.get(shared).copied();
            if shared >= branch.shared {
                let inherited = branch
                    .banned
                    .iter()
                    .copied()
                    .filter(|_| shared == branch.shared);
                let banned: Vec<_> = inherited.chain([taken]).collect();
                let mut best = None;
                for choice in self.choices(node, &banned, |next| behind.contains(&next)) {
                    let (_, bound) = self.prospect(spent, choice)?;
                    best = best.max(Some(self.space.sense.rank(bound, ())));
                }
                if let Some(best) = best {
                    let path = branch.path.clone();
                    offer(
                        best.value,
                        Branch {
                            solved: false,
                            shared,
                            start: branch.start,
                            banned,
                            path,
                        },
                    );
                }
            }
            spent = self.prospect(spent, taken)?.0;
            node = taken.map_or(node, |edge| self.space.target(edge));
        }
        Ok(())
    }

    /// The best solution of `branch`.
    fn search(&self, branch: &Branch) -> Result<Option<Vec<EdgeIndex>>, Error> {
        let shared = &branch.path[..branch.shared];
        let mut entered_by = FxHashMap::from_iter([(branch.start, None)]);
        entered_by.extend(
            shared
                .iter()
                .map(|&edge| (self.space.target(edge), Some(edge))),
        );
        let mut node = shared
            .last()
            .map_or(branch.start, |&edge| self.space.target(edge));
        let (mut spent, mut banned) = (self.value_of(shared), &branch.banned[..]);
        // Of equal prospects the latest is served, so a way that nothing blocks costs its length.
        let (mut heap, mut offers) = (BinaryHeap::new(), Vec::new());
        loop {
            for choice in self.choices(node, banned, |next| entered_by.contains_key(&next)) {
                let (after, bound) = self.prospect(spent, choice)?;
                heap.push(self.space.sense.rank(bound, offers.len()));
                offers.push((node, choice, after));
            }
            let mut served = std::iter::from_fn(|| heap.pop()).map(|entry| offers[entry.item]);
            let is_open = |edge| !entered_by.contains_key(&self.space.target(edge));
            match served.find(|(_, choice, _)| choice.is_none_or(is_open)) {
                None => return Ok(None),
                Some((goal, None, _)) => {
                    let before = |&edge: &EdgeIndex| entered_by[&self.space.source(edge)];
                    let mut path: Vec<_> =
                        std::iter::successors(entered_by[&goal], before).collect();
                    path.reverse();
                    return Ok(Some(path));
                }
                Some((_, Some(edge), after)) => {
                    (node, spent, banned) = (self.space.target(edge), after, &[]);
                    entered_by.insert(node, Some(edge));
                }
            }
        }
    }

    fn choices(
        &self,
        node: NodeIndex,
        banned: &[Choice],
        is_used: impl Fn(NodeIndex) -> bool,
    ) -> impl Iterator<Item = Choice> {
        let onward = self.space.edges(node).filter(move |&edge| {
            let next = self.space.target(edge);
            self.distances.reaches_goal(next) && !is_used(next)
        });
        let stop = self.space.is_goal(node).then_some(None);
        onward
            .map(Some)
            .chain(stop)
            .filter(|choice| !banned.contains(choice))
    }

    /// The value of a path after `choice`, and the best that it can come to. An overflowing cost
    /// is `None`, and matters only if the path is among the best.
    fn prospect(&self, spent: Option<V>, choice: Choice) -> Result<(Option<V>, Option<V>), Error> {
        let Some(edge) = choice else {
            return Ok((spent, spent));
        };
        let after = spent.and_then(|spent| spent.plus(self.space.weight(edge)));
        let rest = self.distances.value(self.space.target(edge));
        match after.zip(rest).and_then(|(after, rest)| after.plus(rest)) {
            None if self.space.sense == Sense::Gain => Err(Error::Overflow),
            bound => Ok((after, bound)),
        }
    }
}
