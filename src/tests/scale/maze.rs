//! One problem type with many shapes, and a plain breadth-first search to compare with.

use std::collections::HashSet;
use std::path::Path;

use statesearch::{Encoding, Estimate, FewestMoves, Outcome, Problem, Search, Status, Successors};

#[derive(Clone, Copy, Debug)]
pub enum Moves {
    /// A square of this side, with moves in all four directions.
    Grid(u64),
    /// A square with moves right and up. With `back`, a third leads to a far earlier state.
    Slope { side: u64, back: bool },
    /// A start that leads to the other hubs. Every hub leads to the same leaves.
    Fan { hubs: u64, leaves: u64 },
    /// The states up to `end`. Up to `early` the move is +1, and from there they are the `strides`.
    Line {
        end: u64,
        early: u64,
        strides: &'static [u64],
    },
    /// A ring of this many states, with one way round.
    Ring(u64),
    /// This many bits, of which a move flips one.
    Cube(u32),
    /// A directed graph on `size` states, each with up to four moves that `seed` decides.
    Random { size: u64, seed: u64 },
}

/// What `successors` does wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Fail,
    Panic,
    #[cfg(feature = "cluster")]
    Sleep(std::time::Duration),
}

#[derive(Clone, Debug)]
pub struct Maze {
    pub moves: Moves,
    pub reversible: bool,
    pub goals: Vec<u64>,
    /// The states whose remainder by 7 is this are dead ends.
    pub dead: Option<u64>,
    /// Whether a grid is the same when mirrored in its diagonal.
    pub mirrored: bool,
    /// The bytes that a state is stored in.
    pub width: usize,
    pub has_encoding: bool,
    /// A state, and what goes wrong there.
    pub fault: Option<(u64, Fault)>,
}

impl Maze {
    pub fn new(moves: Moves) -> Self {
        Self {
            moves,
            reversible: matches!(moves, Moves::Grid(_) | Moves::Cube(_)),
            goals: Vec::new(),
            dead: None,
            mirrored: false,
            width: 8,
            has_encoding: true,
            fault: None,
        }
    }

    pub fn with_goal(mut self, goal: u64) -> Self {
        self.goals.push(goal);
        self
    }

    /// A maze of at most about `scale` states, and starts for it.
    pub fn random(seed: u64, scale: u64) -> (Self, Vec<u64>) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let size = rng.u64(2..scale);
        let (side, bits) = (size.isqrt().min(40), size.ilog2());
        let (moves, size) = match seed % 4 {
            0 => (Moves::Grid(side), side * side),
            1 => (Moves::Cube(bits), 1 << bits),
            _ => (Moves::Random { size, seed }, size),
        };
        let mut maze = Self::new(moves);
        maze.reversible &= rng.bool();
        maze.mirrored = seed.is_multiple_of(8);
        maze.dead = rng.bool().then(|| rng.u64(..7));
        maze.width = [3, 4, 8, 13][rng.usize(..4)];
        maze.goals = (0..rng.u8(..3))
            .map(|_| maze.canonical(rng.u64(..size)))
            .collect();
        (maze, (0..rng.u8(1..4)).map(|_| rng.u64(..size)).collect())
    }

    fn next(&self, state: u64) -> Vec<u64> {
        match self.moves {
            Moves::Grid(side) => {
                let (x, y) = (state % side, state / side);
                let cells = [
                    (x + 1, y),
                    (x, y + 1),
                    (x.wrapping_sub(1), y),
                    (x, y.wrapping_sub(1)),
                ];
                let inside = cells.into_iter().filter(|&(x, y)| x < side && y < side);
                inside.map(|(x, y)| y * side + x).collect()
            }
            Moves::Slope { side, back } => {
                let (x, y) = (state % side, state / side);
                let cells = [(x + 1, y), (x, y + 1), (x / 2, y / 2)];
                let cells = cells.into_iter().take(2 + usize::from(back));
                let inside = cells.filter(|&(x, y)| x < side && y < side);
                inside.map(|(x, y)| y * side + x).collect()
            }
            Moves::Fan { hubs, leaves } => match state {
                0 => (1..hubs + leaves).collect(),
                _ if state < hubs => (hubs..hubs + leaves).collect(),
                _ => Vec::new(),
            },
            Moves::Line {
                end,
                early,
                strides,
            } => {
                let strides = if state < early { &[1] } else { strides };
                let all = strides.iter().map(|stride| state + stride);
                all.filter(|&next| next <= end).collect()
            }
            Moves::Ring(size) => vec![(state + 1) % size],
            Moves::Cube(bits) => (0..bits).map(|bit| state ^ 1 << bit).collect(),
            Moves::Random { size, seed } => {
                let mut rng = fastrand::Rng::with_seed(seed << 32 | state);
                (0..rng.u8(1..5)).map(|_| rng.u64(..size)).collect()
            }
        }
    }

    fn is_dead(&self, state: u64) -> bool {
        self.dead == Some(self.canonical(state) % 7)
    }

    /// The canonical states at each depth. With `prune`, dead ends are not expanded.
    fn layers(&self, starts: &[u64], prune: bool) -> Vec<Vec<u64>> {
        let (mut seen, mut layers, mut found) = (HashSet::new(), Vec::new(), starts.to_vec());
        loop {
            let classes = found.into_iter().map(|state| self.canonical(state));
            let layer: Vec<u64> = classes.filter(|&state| seen.insert(state)).collect();
            if layer.is_empty() {
                return layers;
            }
            let open = layer
                .iter()
                .filter(|&&state| !(prune && self.is_dead(state)));
            found = open.flat_map(|&state| self.next(state)).collect();
            layers.push(layer);
        }
    }

    pub fn per_depth(&self, starts: &[u64]) -> Vec<u64> {
        self.layers(starts, false)
            .iter()
            .map(|layer| layer.len() as u64)
            .collect()
    }

    /// Panics unless `outcome` is the optimum, with moves that replay from one of `starts`.
    pub fn check(&self, starts: &[u64], outcome: &Outcome<u64, usize, u32>) {
        let has_goal = |layer: &Vec<u64>| layer.iter().any(|state| self.is_goal(state));
        let Some(depth) = self.layers(starts, true).iter().position(has_goal) else {
            return assert_eq!(outcome.status, Status::Unsolvable, "{self:?}");
        };
        assert_eq!(outcome.status, Status::Optimal, "{self:?}");
        let solution = outcome.solution.as_ref().unwrap();
        assert_eq!(
            (solution.value as usize, solution.moves.len()),
            (depth, depth),
            "{self:?}"
        );
        assert!(starts.contains(&solution.states[0]));
        let end = solution
            .moves
            .iter()
            .fold(solution.states[0], |state, &mv| self.next(state)[mv]);
        assert!(self.is_goal(&end), "{self:?}");
    }

    pub fn on_disk(&self, folder: &(impl AsRef<Path> + ?Sized)) -> Search<'_, Self> {
        Search::new(self).work_dir(folder.as_ref(), format!("{:?}", self.moves))
    }
}

impl Problem for Maze {
    type State = u64;
    type Move = usize;
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        0
    }

    fn successors(&self, &state: &u64, out: &mut Successors<Self>) {
        match self.fault.filter(|&(at, _)| at == state) {
            Some((_, Fault::Fail)) => out.fail("no more fuel"),
            Some((_, Fault::Panic)) => panic!("no more fuel"),
            #[cfg(feature = "cluster")]
            Some((_, Fault::Sleep(time))) => std::thread::sleep(time),
            None => {}
        }
        for (mv, next) in self.next(state).into_iter().enumerate() {
            out.push(mv, next);
        }
    }

    fn is_goal(&self, &state: &u64) -> bool {
        self.goals.contains(&self.canonical(state))
    }

    fn estimate(&self, &state: &u64) -> Estimate<u32> {
        match self.moves {
            _ if self.is_dead(state) => Estimate::DeadEnd,
            Moves::Ring(size) if self.goals == [size - 1] => {
                Estimate::Bound((size - 1 - state) as u32)
            }
            _ => Estimate::Unknown,
        }
    }

    fn canonical(&self, state: u64) -> u64 {
        match self.moves {
            Moves::Grid(side) if self.mirrored => state.min(state % side * side + state / side),
            _ => state,
        }
    }

    fn reversible(&self) -> bool {
        self.reversible
    }

    fn encoding(&self) -> Option<impl Encoding<u64>> {
        self.has_encoding.then_some(Padded(self.width))
    }
}

/// The low bytes of a number, or all of them and then zeros.
struct Padded(usize);

impl Encoding<u64> for Padded {
    fn width(&self) -> usize {
        self.0
    }

    fn encode(&self, state: &u64, bytes: &mut [u8]) {
        let own = state.to_le_bytes().into_iter().chain(std::iter::repeat(0));
        bytes
            .iter_mut()
            .zip(own)
            .for_each(|(byte, own)| *byte = own);
    }

    fn decode(&self, bytes: &[u8]) -> u64 {
        bytes
            .iter()
            .take(8)
            .rfold(0, |state, &byte| state << 8 | u64::from(byte))
    }
}
