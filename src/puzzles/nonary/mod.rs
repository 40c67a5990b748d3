//! The Nonary Game: let the most players escape a ship of numbered doors.
//!
//! Players 1 to 9 start in room 0. A door is one-way and opens once, for 3 to 5
//! players in front of it whose sum equals its number modulo 9. Doors numbered
//! 9 lead to the exit.
//!
//! ```
//! use statesearch::puzzles::Settings;
//! use statesearch::puzzles::nonary::{self, Map, Rules};
//!
//! // A door 8 from room 0 to room 1, and an exit from there.
//! let map = Map::parse("[[8,0,1],[9,1,-1]]")?;
//! let best = nonary::solve(&map, &Rules::default(), &Settings::new())?;
//! assert_eq!(best.answer, Some(4));
//! assert_eq!(best.plan[1].players.iter().sum::<u32>() % 9, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Read this puzzle, beginning with the source of [`Game`], to see bitmask
//! states, a gain to maximise, a canonical form and an estimate.

mod bound;
mod draw;
mod forget;
mod groups;
mod map;
mod model;
mod parse;
mod passage;
mod ship;
mod state;

pub use draw::draw;
pub use map::{Door, Map, Rules, RulesError};
pub use model::{Game, Move};
pub use passage::Passage;
pub use state::State;

use super::{Answer, Settings};
use crate::{Error, Strategy};

/// The most players who can escape from `map`, and who passes which door.
///
/// A search that a limit stops still has an answer: the best so far.
///
/// # Errors
///
/// If the strategy cannot maximise.
pub fn solve(map: &Map, rules: &Rules, settings: &Settings) -> Result<Answer<Vec<Passage>>, Error> {
    let mut settings = settings.started();
    // Left to itself the engine would pick A*, which has little to show until
    // it finishes. Depth-first search has a good plan within moments.
    if matches!(settings.chosen_strategy(), Strategy::Auto) {
        settings = settings.strategy(Strategy::Dfs);
    }
    let outcome = settings.search(&Game::new(map, rules)).solve()?;
    let mut best = Answer::from_outcome(outcome, |solution| {
        solution
            .moves
            .into_iter()
            .filter_map(Move::passage)
            .collect()
    });
    // Staying put is a plan, even if the search was stopped before it began.
    best.answer.get_or_insert(0);
    Ok(best)
}
