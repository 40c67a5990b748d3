//! A problem given as a list of edges.

use statesearch::{Bits, Estimate, Objective, Problem, Ranking, Successors};

/// The start is 0, and a move is its position in `edges[state]`.
pub struct Net<O: Objective> {
    pub edges: Vec<Vec<(u32, O::Value)>>,
    pub goals: Vec<u32>,
    pub estimates: Vec<Estimate<O::Value>>,
    /// States that differ only in their remainder by this are symmetric.
    pub mirrors: u32,
    pub ranked: bool,
}

impl<O: Objective> Net<O> {
    pub fn new(
        states: u32,
        edges: impl IntoIterator<Item = (u32, u32, O::Value)>,
        goals: &[u32],
    ) -> Self {
        let mut lists = vec![Vec::new(); states as usize];
        for (from, to, weight) in edges {
            lists[from as usize].push((to, weight));
        }
        let estimates = vec![Estimate::Unknown; states as usize];
        Self {
            edges: lists,
            goals: goals.to_vec(),
            estimates,
            mirrors: 1,
            ranked: false,
        }
    }
}

impl<O: Objective> Problem for Net<O> {
    type State = u32;
    type Move = usize;
    type Objective = O;

    fn start(&self) -> u32 {
        0
    }
    fn successors(&self, &state: &u32, out: &mut Successors<Self>) {
        let edges = self.edges[state as usize].iter().enumerate();
        out.extend(edges.map(|(mv, &(to, weight))| (mv, to, weight)));
    }
    fn is_goal(&self, state: &u32) -> bool {
        self.goals.contains(state)
    }
    fn estimate(&self, &state: &u32) -> Estimate<O::Value> {
        assert_eq!(
            state,
            self.canonical(state),
            "only canonical states are estimated"
        );
        self.estimates[state as usize]
    }
    fn canonical(&self, state: u32) -> u32 {
        state / self.mirrors * self.mirrors + self.mirrors - 1
    }
    fn ranking(&self) -> Option<impl Ranking<u32>> {
        self.ranked.then(|| Bits(self.edges.len().ilog2() + 1))
    }
}
