//! Wildfire: leave a burning field in the fewest seconds.
//!
//! Each second the player steps up, down, left or right, and the fire spreads
//! to all four neighbours. Fire wins ties, walls stop both, and stepping off
//! the field is always safe.
//!
//! ```
//! use statesearch::puzzles::Settings;
//! use statesearch::puzzles::wildfire::{self, Field, Step};
//!
//! let field = Field::parse("FFFFF\n.....\n..O..\n.....")?;
//! let escape = wildfire::solve(&field, &Settings::new())?;
//! assert_eq!(escape.answer, Some(2));
//! assert_eq!(escape.plan, [Step::Down, Step::Down]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Read this puzzle to see a ranked state, a model that works on any petgraph
//! graph ([`Escape`]), and a grid that is such a graph without storing an edge
//! ([`Field`]).

mod draw;
mod field;
mod flood;
mod layer;
mod model;
mod parse;
mod spacing;
mod step;
mod timetable;

pub use draw::draw;
pub use field::{Cell, Field, Visited};
pub use model::Escape;
pub use step::Step;

use web_time::Instant;

use super::{Answer, Settings};
use crate::{Error, Stats, Status, Strategy};

/// The escape from `field`, for a search of your own. Its value is the seconds
/// to leave, the step off the edge included.
pub fn model(field: &Field) -> Escape<&Field> {
    Escape::new(field, field.player(), field.fires(), |cell| {
        field.is_outside(cell)
    })
}

/// The fewest seconds in which the player leaves `field`, and the route.
///
/// If the player cannot survive, the status is [`Status::Unsolvable`].
///
/// # Errors
///
/// If the search fails.
pub fn solve(field: &Field, settings: &Settings) -> Result<Answer<Vec<Step>>, Error> {
    let began = Instant::now();
    let (settings, strategy) = (settings.started(), settings.chosen_strategy());
    let (player, fires) = (field.player(), field.fires());
    let is_exit = |cell| field.is_outside(cell);
    let raced = match strategy {
        Strategy::Auto | Strategy::Bfs => Escape::for_bfs(field, player, fires, is_exit, &settings),
        _ => Escape::timed(field, player, fires, is_exit, &settings),
    };
    let escape = match raced {
        Ok(escape) => escape,
        Err(limit) => {
            return Ok(Answer {
                status: Status::Stopped(limit),
                answer: None,
                bound: None,
                stats: Stats {
                    elapsed: began.elapsed(),
                    strategy,
                    ..Stats::default()
                },
                plan: Vec::new(),
            });
        }
    };
    let mut outcome = settings.search(&escape).solve()?;
    // The flood knows the seconds, however early the search for the route was stopped.
    outcome.bound = escape.seconds();
    if outcome.bound.is_none() {
        outcome.status = Status::Unsolvable;
    }
    Ok(Answer::from_outcome(outcome, |route| {
        let step_between = |cells: &[Cell]| {
            let leads_there = |&step: &Step| field.step(cells[0], step) == cells[1];
            let step = Step::ALL.into_iter().find(leads_there);
            step.expect("a route runs through neighbours")
        };
        route.states.windows(2).map(step_between).collect()
    }))
}
