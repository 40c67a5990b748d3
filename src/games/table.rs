//! The value of every state that can be reached.

use std::fmt;

use super::bounds::{PRECISION, tolerance};
use super::expander::{Expander, fault};
use super::game::{Game, Mover, Moves};
use super::graph::{Graph, filled};
use super::induction::induce;
use super::retrograde::retrograde;
use super::traps::avoid_traps;
use crate::index::{self, HASHED};
use crate::problem::Arithmetic;
use crate::runtime::{Halt, Stats};

/// The result of [`Solver::table`](super::Solver::table). Its methods take real states, and know
/// nothing of those that cannot be reached.
pub struct Table<'a, G: Game> {
    game: &'a G,
    states: index::Table<G::State>,
    values: Vec<G::Score>,
    /// A game with chance or gains has the first of these, and any other the second.
    choices: Vec<u32>,
    moves_left: Vec<u32>,
    stats: Stats,
}

impl<'a, G: Game> Table<'a, G> {
    /// Solves every state. Unless `is_whole`, only the start's value and first best move are promised.
    pub(super) fn new(expander: &mut Expander<'a, G>, is_whole: bool) -> Result<Self, Halt> {
        let (states, mut graph, has_chance) = explore(expander)?;
        let (meter, mut moves_left) = (&mut expander.meter, Vec::new());
        let mut promised = graph.len();
        if has_chance || !graph.gains.is_empty() {
            if let Some(node) = induce(&mut graph, meter)? {
                let complaint =
                    "found a loop whose value is infinite or undefined, or cannot be proved";
                match (!is_whole).then(|| avoid_traps(&mut graph, meter)) {
                    None | Some(Err(Halt::Unsuited)) => {
                        return Err(fault(&states[node].0, complaint));
                    }
                    Some(solved) => solved?,
                }
                promised = 1;
            }
        } else {
            moves_left = filled(&mut graph.account, states.len(), 0)?;
            retrograde(&mut graph, meter, |node, next| {
                moves_left[node] = moves_left[next] + 1
            })?;
        }
        for (node, (state, ())) in states[..promised].iter().enumerate() {
            meter.poll()?;
            let (value, error) = (
                graph.values[node],
                graph.errors.get(node).copied().unwrap_or(0.0),
            );
            let margin = tolerance::<G::Score>(value.to_f64());
            let is_proved = error <= margin;
            if !is_proved && (is_whole || node == 0) {
                return Err(fault(
                    state,
                    format_args!(
                        "rounding leaves the value at {value} ± {error:e}, expected a precision of {PRECISION:e}"
                    ),
                ));
            }
            let is_near = |end: &G::Score| {
                G::Score::FLOAT && (end.to_f64() - value.to_f64()).abs() <= margin + error
            };
            if let Some(range) = expander.game.range(state)
                && !(range.start() <= range.end()
                    && (range.contains(&value) || is_near(range.start()) || is_near(range.end())))
            {
                return Err(fault(
                    state,
                    format_args!("found the value {value}, but `range` gives {range:?}"),
                ));
            }
        }
        Ok(Self {
            game: expander.game,
            states,
            values: graph.values,
            choices: graph.choices,
            moves_left,
            stats: meter.stats(),
        })
    }

    /// The number of canonical states, ended ones included.
    #[must_use]
    #[expect(clippy::len_without_is_empty, reason = "it always holds the start")]
    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// Each canonical state with its value, the start first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&G::State, G::Score)> {
        self.states
            .iter()
            .zip(&self.values)
            .map(|(entry, &value)| (&entry.0, value))
    }

    /// Max's value of `state`.
    #[must_use]
    pub fn value(&self, state: &G::State) -> Option<G::Score> {
        Some(self.values[self.node(state.clone())?])
    }

    /// All the moves that keep the value, where floats tie within the precision. There are none for
    /// chance, or when the game is over.
    ///
    /// Always playing the first achieves the value. Where there is a [`moves_left`](Self::moves_left),
    /// it wins soonest and loses latest.
    #[must_use]
    pub fn best(&self, state: &G::State) -> Vec<G::Move> {
        let Some(node) = self.node(state.clone()) else {
            return Vec::new();
        };
        let mut moves = Moves::new();
        let (player @ (Mover::Max | Mover::Min), _) = self.game.turn(state, &mut moves).split()
        else {
            return Vec::new();
        };
        let value = self.values[node];
        let margin = if self.moves_left.is_empty() {
            tolerance::<G::Score>(value.to_f64())
        } else {
            0.0
        };
        let mut rated = Vec::new();
        for mv in moves.list {
            if let Some(next) = self.node(mv.next)
                && let Some(worth) = mv.gain.plus(self.values[next])
            {
                let is_chosen = self.choices.get(node) == Some(&(next as u32));
                let left = self.moves_left.get(next).map_or(0, |&left| i64::from(left));
                let delay = if player.prefers(value, G::Score::ZERO) {
                    left
                } else {
                    -left
                };
                let ties = worth == value || (worth.to_f64() - value.to_f64()).abs() < margin;
                if ties || is_chosen {
                    rated.push(((!is_chosen, delay, player.order(worth)), ties, mv.name));
                }
            }
        }
        rated.sort_by_key(|mv| mv.0);
        // The move that the proof has chosen stays, even if rounding has broken its tie.
        let kept = (0..).zip(rated).filter(|(at, mv)| *at == 0 || mv.1);
        kept.map(|(_, mv)| mv.2).collect()
    }

    /// The moves of both players until the end, if each plays the first of [`best`](Self::best). It is
    /// known in a game with no chance or gains, where the value is not 0.
    #[must_use]
    pub fn moves_left(&self, state: &G::State) -> Option<u32> {
        let node = self.node(state.clone())?;
        self.moves_left
            .get(node)
            .copied()
            .filter(|_| self.values[node] != G::Score::ZERO)
    }

    /// What the table cost.
    #[must_use]
    pub fn stats(&self) -> Stats {
        self.stats
    }

    fn node(&self, state: G::State) -> Option<usize> {
        Some(self.states.position(HASHED, &self.game.canonical(state))? as usize)
    }
}

impl<G: Game> fmt::Debug for Table<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}

/// Numbers the states breadth first. Also returns whether chance ever moves.
fn explore<G: Game>(
    expander: &mut Expander<G>,
) -> Result<(index::Table<G::State>, Graph<G::Score>, bool), Halt> {
    let mut states = index::Table::new(&expander.account);
    let (mut graph, mut has_chance) = (Graph::new(&expander.account), false);
    expander.pop_moves(1);
    expander.meter.poll()?;
    states.add(
        HASHED,
        expander.game.canonical(expander.stack[0].state.clone()),
        (),
    )?;
    while let Some((state, ())) = states.get(graph.len()) {
        expander.stack[0].state.clone_from(state);
        let (mover, score) = expander.turn(0)?;
        if mover != Mover::Nobody {
            expander.push_moves(|key| states.prefetch(HASHED, key))?;
            states.reserve(HASHED, expander.stack.len())?;
            for child in expander.pop_moves(1) {
                let target = match states.find(HASHED, child.key, &child.state) {
                    Ok(known) => known,
                    Err(vacancy) => states.insert(HASHED, vacancy, child.state, ())?,
                };
                graph.add_edge(target as usize, child.gain, child.odds)?;
            }
        }
        has_chance |= mover == Mover::Chance;
        graph.add_node(mover, score, 0.0)?;
        expander.meter.hold(states.len());
    }
    expander.finish();
    Ok((states, graph, has_chance))
}
