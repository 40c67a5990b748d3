//! One problem type for the puzzles whose state fits in 128 bits, since each type compiles every
//! search loop again.

use statesearch::{Estimate, FewestMoves, Problem, Ranking, Solution, Successors};

pub trait Packed: Copy {
    fn pack(self) -> u128;
    fn unpack(bits: u128) -> Self;
}

macro_rules! pack_numbers {
    ($($number:ty),*) => {$(
        impl Packed for $number {
            fn pack(self) -> u128 {
                self.into()
            }
            fn unpack(bits: u128) -> Self {
                bits.try_into().unwrap()
            }
        }
    )*};
}
pack_numbers!(u8, u32, u64);

impl Packed for [u32; 4] {
    fn pack(self) -> u128 {
        self.iter()
            .fold(0, |bits, &word| bits << 32 | u128::from(word))
    }
    fn unpack(bits: u128) -> Self {
        [96, 64, 32, 0].map(|shift| (bits >> shift) as u32)
    }
}

type Method<'a, T> = Box<dyn Fn(u128) -> T + Sync + 'a>;
type Listing<'a> = Box<dyn Fn(u128, &mut dyn FnMut(usize, u128)) + Sync + 'a>;

/// A puzzle with its knowledge. A move is a place in the list of successors.
pub struct Shared<'a> {
    start: u128,
    successors: Listing<'a>,
    is_goal: Method<'a, bool>,
    estimate: Method<'a, Estimate<u32>>,
    canonical: Method<'a, u128>,
    reversible: bool,
    goal_states: Option<Vec<u128>>,
    ranking: Option<Box<dyn Ranking<u128> + 'a>>,
}

pub fn share<P: Problem<State: Packed, Objective = FewestMoves>>(puzzle: &P) -> Shared<'_> {
    assert!(puzzle.dominance().is_none() && puzzle.predecessors().is_none());
    let (pack, unpack) = (P::State::pack, P::State::unpack);
    Shared {
        start: pack(puzzle.start()),
        successors: Box::new(move |state, push| {
            let mut out = Successors::<P>::new();
            puzzle.successors(&unpack(state), &mut out);
            (out.drain().enumerate()).for_each(|(place, (_, next, _))| push(place, pack(next)));
        }),
        is_goal: Box::new(move |state| puzzle.is_goal(&unpack(state))),
        estimate: Box::new(move |state| puzzle.estimate(&unpack(state))),
        canonical: Box::new(move |state| pack(puzzle.canonical(unpack(state)))),
        reversible: puzzle.reversible(),
        goal_states: (puzzle.goal_states()).map(|goals| goals.into_iter().map(pack).collect()),
        ranking: puzzle
            .ranking()
            .map(|ranking| Box::new(Repacked(ranking, unpack)) as _),
    }
}

/// The puzzle's own moves for `solution`, which must lead from `start` to a goal.
pub fn real_moves<P: Problem>(
    puzzle: &P,
    start: P::State,
    solution: &Solution<u128, usize, u32>,
) -> Vec<P::Move>
where
    P::State: Packed,
{
    let (mut state, mut moves) = (start, Vec::new());
    for (step, &place) in solution.moves.iter().enumerate() {
        let mut out = Successors::<P>::new();
        puzzle.successors(&state, &mut out);
        let (taken, next, _) = out.drain().nth(place).expect("a legal move");
        assert_eq!(solution.states[step..][..2], [state.pack(), next.pack()]);
        moves.push(taken);
        state = next;
    }
    assert!(puzzle.is_goal(&state));
    moves
}

impl Problem for Shared<'_> {
    type State = u128;
    type Move = usize;
    type Objective = FewestMoves;

    fn start(&self) -> u128 {
        self.start
    }
    fn successors(&self, &state: &u128, out: &mut Successors<Self>) {
        (self.successors)(state, &mut |place, next| out.push(place, next));
    }
    fn is_goal(&self, &state: &u128) -> bool {
        (self.is_goal)(state)
    }
    fn estimate(&self, &state: &u128) -> Estimate<u32> {
        (self.estimate)(state)
    }
    fn canonical(&self, state: u128) -> u128 {
        (self.canonical)(state)
    }
    fn reversible(&self) -> bool {
        self.reversible
    }
    fn goal_states(&self) -> Option<Vec<u128>> {
        self.goal_states.clone()
    }
    fn ranking(&self) -> Option<impl Ranking<u128>> {
        self.ranking.as_deref()
    }
}

/// A puzzle's ranking, and how to get its states.
struct Repacked<R, S>(R, fn(u128) -> S);

impl<S: Packed, R: Ranking<S>> Ranking<u128> for Repacked<R, S> {
    fn size(&self) -> u64 {
        self.0.size()
    }
    fn rank(&self, &state: &u128) -> u64 {
        self.0.rank(&self.1(state))
    }
    fn unrank(&self, rank: u64) -> u128 {
        self.0.unrank(rank).pack()
    }
}
