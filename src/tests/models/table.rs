//! A problem given as tables, so that one type serves most tests.

use statesearch::{
    Dominance, Error, Estimate, Objective, Outcome, Predecessors, Problem, Ranking, Search,
    Solution, Strategy, Successors, dominance_by,
};

pub const STRATEGIES: [Strategy; 13] = [
    Strategy::Auto,
    Strategy::Bfs,
    Strategy::Dfs,
    Strategy::Memo,
    Strategy::Dijkstra,
    Strategy::AStar,
    Strategy::WeightedAStar(2.5),
    Strategy::IdaStar,
    Strategy::Beam,
    Strategy::Bidirectional,
    Strategy::Backtrack,
    Strategy::Perimeter,
    Strategy::Greedy,
];

pub type Spy = Box<dyn Fn() + Send + Sync>;

struct Modulo(u32);

impl Ranking<u32> for Modulo {
    fn size(&self) -> u64 {
        self.0.into()
    }
    fn rank(&self, state: &u32) -> u64 {
        (state % self.0).into()
    }
    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

/// A move is its position in `edges[state]`.
pub struct Table<O: Objective> {
    pub edges: Vec<Vec<(u32, O::Value)>>,
    pub goals: Vec<bool>,
    pub estimates: Vec<Estimate<O::Value>>,
    /// Empty for a problem with no guide.
    pub guides: Vec<f64>,
    pub class: Vec<u32>,
    /// A key and a level: the higher level dominates.
    pub levels: Option<Vec<(u32, u32)>>,
    pub reversible: bool,
    pub ranked: bool,
    /// The size of the ranking, if that is to be too small for the states.
    pub ranks: Option<u32>,
    /// What `goal_states` says, if that is not to be the truth.
    pub listed: Option<Vec<u32>>,
    pub has_predecessors: bool,
    pub failing: Option<u32>,
    /// Whether to panic at the estimate of a state that is not canonical.
    pub is_strict: bool,
    /// Called by `successors`, and by `is_goal`.
    pub on_expand: Option<Spy>,
    pub on_test: Option<Spy>,
    back: Vec<Vec<(u32, O::Value)>>,
}

/// The state that a capital letter names. `S`, the start, is 0.
pub fn at(letter: char) -> u32 {
    (letter as u32 + 26 - 'S' as u32) % 26
}

pub fn named(states: &[u32]) -> String {
    states
        .iter()
        .map(|state| char::from(b'A' + ((state + 18) % 26) as u8))
        .collect()
}

impl<O: Objective> Table<O> {
    pub fn new(
        states: u32,
        edges: impl IntoIterator<Item = (u32, u32, O::Value)>,
        goals: &[u32],
    ) -> Self {
        let size = states as usize;
        let mut table = Self {
            edges: vec![Vec::new(); size],
            goals: (0..states).map(|state| goals.contains(&state)).collect(),
            estimates: vec![Estimate::Unknown; size],
            guides: Vec::new(),
            class: (0..states).collect(),
            levels: None,
            reversible: false,
            ranked: false,
            ranks: None,
            listed: None,
            has_predecessors: true,
            failing: None,
            is_strict: false,
            on_expand: None,
            on_test: None,
            back: vec![Vec::new(); size],
        };
        for (from, to, weight) in edges {
            table.edges[from as usize].push((to, weight));
            table.back[to as usize].push((from, weight));
        }
        table
    }

    /// A table that offers no way back, so that a test may change its `edges`.
    pub fn one_way(
        states: u32,
        edges: impl IntoIterator<Item = (u32, u32, O::Value)>,
        goals: &[u32],
    ) -> Self {
        Self {
            has_predecessors: false,
            ..Self::new(states, edges, goals)
        }
    }

    /// From edges such as `("SA", 3)`, with `G` as the goal.
    pub fn lettered(edges: &[(&str, O::Value)]) -> Self {
        let end = |name: &str, i| at(name.chars().nth(i).unwrap());
        Self::new(
            26,
            edges
                .iter()
                .map(|&(name, weight)| (end(name, 0), end(name, 1), weight)),
            &[at('G')],
        )
    }

    pub fn estimating(mut self, letter: char, estimate: Estimate<O::Value>) -> Self {
        self.estimates[at(letter) as usize] = estimate;
        self
    }

    /// Follows the moves from the first state, and returns their weights.
    pub fn replay(&self, states: &[u32], moves: &[usize]) -> Vec<O::Value> {
        assert_eq!(states.len(), moves.len() + 1);
        let step = |(pair, &mv): (&[u32], &usize)| {
            let (to, weight) = self.edges[pair[0] as usize][mv];
            assert_eq!(to, pair[1]);
            weight
        };
        states.windows(2).zip(moves).map(step).collect()
    }
}

impl<O: Objective> Problem for Table<O> {
    type State = u32;
    type Move = usize;
    type Objective = O;

    fn start(&self) -> u32 {
        0
    }
    fn successors(&self, &state: &u32, out: &mut Successors<Self>) {
        self.on_expand.iter().for_each(|spy| spy());
        if self.failing == Some(state) {
            out.fail(std::io::Error::other("the map is torn"));
        }
        out.extend(
            self.edges[state as usize]
                .iter()
                .enumerate()
                .map(|(mv, &(to, weight))| (mv, to, weight)),
        );
    }
    fn is_goal(&self, &state: &u32) -> bool {
        self.on_test.iter().for_each(|spy| spy());
        self.goals[state as usize]
    }
    fn estimate(&self, &state: &u32) -> Estimate<O::Value> {
        assert!(
            !self.is_strict || state == self.canonical(state),
            "only canonical states are estimated"
        );
        self.estimates[state as usize]
    }
    fn guide(&self, &state: &u32) -> Option<f64> {
        self.guides.get(state as usize).copied()
    }
    fn canonical(&self, state: u32) -> u32 {
        self.class[state as usize]
    }
    fn reversible(&self) -> bool {
        self.reversible
    }
    fn ranking(&self) -> Option<impl Ranking<u32>> {
        let size = self.ranks.unwrap_or(2 << self.edges.len().ilog2());
        self.ranked.then_some(Modulo(size))
    }
    fn dominance(&self) -> Option<impl Dominance<u32>> {
        let levels = self.levels.as_ref()?;
        Some(dominance_by(
            |&s: &u32| levels[s as usize].0,
            |&a, &b| levels[a as usize].1 >= levels[b as usize].1,
        ))
    }
    fn goal_states(&self) -> Option<Vec<u32>> {
        let goals = (0..self.goals.len() as u32).filter(|&state| self.goals[state as usize]);
        Some(self.listed.clone().unwrap_or_else(|| goals.collect()))
    }
    fn predecessors(&self) -> Option<impl Predecessors<u32, usize, O>> {
        self.has_predecessors
            .then_some(|&state: &u32, out: &mut Successors<Self>| {
                out.extend(
                    self.back[state as usize]
                        .iter()
                        .map(|&(from, weight)| (0, from, weight)),
                );
            })
    }
}

pub type OutcomeOf<P> = Outcome<<P as Problem>::State, <P as Problem>::Move, statesearch::Value<P>>;

/// Whether the manual says that `strategy` refuses `problem`, whatever its moves and options.
pub fn is_refused<P: Problem>(problem: &P, strategy: Strategy) -> bool {
    let is = |name| std::any::type_name::<P::Objective>().contains(name);
    let sums_costs = is("MinCost") || is("FewestMoves");
    let has_two_ends = || {
        (problem.reversible() || problem.predecessors().is_some())
            && problem.goal_states().is_some()
    };
    match strategy {
        Strategy::Dijkstra => is("MaxGain"),
        Strategy::WeightedAStar(_) => !sums_costs,
        Strategy::Bidirectional => !(sums_costs && has_two_ends()),
        Strategy::Perimeter => !(is("FewestMoves") && has_two_ends()),
        _ => false,
    }
}

/// Solves with each of `strategies`, and checks that just those refuse that should.
pub fn with_these<'a, P: Problem>(
    strategies: impl IntoIterator<Item = Strategy>,
    problem: &'a P,
    options: impl Fn(Search<'a, P>) -> Search<'a, P>,
    mut check: impl FnMut(Strategy, Result<OutcomeOf<P>, Error>),
) {
    solve_each(Vec::from_iter(strategies), problem, &options, &mut check);
}

/// Compiled once for each problem type, and not for each test.
fn solve_each<'a, P: Problem>(
    strategies: Vec<Strategy>,
    problem: &'a P,
    options: &dyn Fn(Search<'a, P>) -> Search<'a, P>,
    check: &mut dyn FnMut(Strategy, Result<OutcomeOf<P>, Error>),
) {
    for strategy in strategies {
        println!("checking {strategy}");
        match options(Search::new(problem).strategy(strategy)).solve() {
            Err(Error::Unsupported(why)) => {
                let cause = match strategy {
                    _ if is_refused(problem, strategy) => "AStar",
                    Strategy::Memo => "without cycles, and met one; use AStar",
                    Strategy::Bidirectional => "depth limit when moves have weights; use AStar",
                    _ => panic!("{strategy} is refused: {why}"),
                };
                assert!(why.contains(cause), "{strategy}: {why}");
            }
            result => {
                assert!(!is_refused(problem, strategy), "{strategy} is not refused");
                check(strategy, result);
            }
        }
    }
}

pub fn with_each<'a, P: Problem>(
    problem: &'a P,
    options: impl Fn(Search<'a, P>) -> Search<'a, P>,
    check: impl FnMut(Strategy, Result<OutcomeOf<P>, Error>),
) {
    with_these(STRATEGIES, problem, options, check);
}

/// The strategies that keep a table, and so suit spaces where many paths meet.
pub fn tabled() -> impl Iterator<Item = Strategy> {
    let has_table = |strategy: &Strategy| {
        !matches!(
            strategy,
            Strategy::IdaStar | Strategy::Backtrack | Strategy::Perimeter
        )
    };
    STRATEGIES.into_iter().filter(has_table)
}

/// Checks that every strategy proves this value along this path.
pub fn assert_solved<O: Objective>(table: &Table<O>, value: O::Value, path: &str) {
    with_each(
        table,
        |search| search,
        |_, result| {
            let outcome = result.unwrap();
            assert_eq!(
                (outcome.status, outcome.bound),
                (statesearch::Status::Optimal, Some(value))
            );
            let Solution {
                states,
                moves,
                value: found,
                ..
            } = outcome.solution.unwrap();
            table.replay(&states, &moves);
            assert_eq!((found, named(&states).as_str()), (value, path));
        },
    );
}

/// An open square of cells, to be crossed from corner to corner, with the Manhattan estimate.
pub fn grid<O: Objective<Value = u32>>(side: u32) -> Table<O> {
    let cells = side * side;
    let across = (0..cells)
        .filter(|cell| cell % side > 0)
        .map(|cell| (cell - 1, cell));
    let down = (side..cells).map(|cell| (cell - side, cell));
    let edges = across.chain(down).flat_map(|(a, b)| [(a, b, 1), (b, a, 1)]);
    let mut table = Table::new(cells, edges, &[cells - 1]);
    table.estimates = (0..cells)
        .map(|cell| Estimate::Bound(2 * (side - 1) - cell % side - cell / side))
        .collect();
    table
}

/// States in a row, the last of them the goal, with the exact estimate.
pub fn chain<O: Objective<Value = u32>>(states: u32) -> Table<O> {
    let mut table = Table::new(
        states,
        (1..states).map(|state| (state - 1, state, 1)),
        &[states - 1],
    );
    table.estimates = (0..states).rev().map(Estimate::Bound).collect();
    table
}

/// The states from 0 to `last`, with a move of each stride wherever it stays among them.
pub fn line<O: Objective>(last: u32, strides: &[i32], weight: O::Value, goal: u32) -> Table<O> {
    let moves = (0..=last).flat_map(|from| {
        let ends = strides
            .iter()
            .filter_map(move |&by| from.checked_add_signed(by));
        ends.filter(move |&to| to <= last)
            .map(move |to| (from, to, weight))
    });
    Table::new(last + 1, moves, &[goal])
}
