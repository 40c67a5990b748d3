//! What the program needs to know about each puzzle.

use serde::Serialize;
use statesearch::puzzles::{Answer, Settings, nonary, santa, wildfire};
use statesearch::{Error, Progress, Status};

/// A parsed puzzle with its options.
pub trait Puzzle {
    type Plan;

    const MORE_IS_BETTER: bool = false;

    fn solve(&self, settings: &Settings) -> Result<Answer<Self::Plan>, Error>;

    /// What to leave out of a search's progress.
    fn progress_filter(&self) -> Filter;

    /// For `--quiet`. Here and below, `None` is a puzzle proved impossible.
    fn word(&self, answer: Option<u64>) -> String {
        answer.map_or("impossible".into(), |number| number.to_string())
    }

    /// The answer as a sentence.
    fn headline(&self, answer: Option<u64>) -> String;

    /// What a bound on the answer promises, as a sentence.
    fn bound(&self, bound: u64) -> String {
        format!("No plan takes less than {}.", seconds(bound))
    }

    /// Why an answer was proved with no state expanded, as a sentence.
    fn why_no_search(&self, _answer: Option<u64>) -> &'static str {
        "The start already decides the answer, so there was nothing to search."
    }

    /// The plan for a person, ending in a line break unless it is empty.
    fn draw(&self, answer: &Answer<Self::Plan>) -> String;

    /// The plan for `--json`. It may be too long to hold in memory.
    fn steps(plan: &Self::Plan) -> impl Iterator<Item = impl Serialize>;
}

/// The figures of a running search that would tell the user nothing.
#[derive(Clone, Copy)]
pub enum Filter {
    /// The bound that holds without any search.
    TrivialBound(u32),
    /// The best value and the bound, since the search is of a part of the puzzle.
    Values,
}

impl Filter {
    pub fn apply(self, mut progress: Progress) -> Progress {
        match self {
            Filter::TrivialBound(trivial) => {
                progress.bound.take_if(|bound| *bound == f64::from(trivial));
            }
            Filter::Values => (progress.best, progress.bound) = (None, None),
        }
        progress
    }
}

pub struct Nonary {
    pub map: nonary::Map,
    pub rules: nonary::Rules,
}

impl Puzzle for Nonary {
    type Plan = Vec<nonary::Passage>;

    const MORE_IS_BETTER: bool = true;

    fn solve(&self, settings: &Settings) -> Result<Answer<Self::Plan>, Error> {
        let mut best = nonary::solve(&self.map, &self.rules, settings)?;
        // That no more can escape than play goes without saying.
        if best.status != Status::Optimal && best.bound >= Some(self.rules.players().into()) {
            best.bound = None;
        }
        Ok(best)
    }

    fn progress_filter(&self) -> Filter {
        Filter::TrivialBound(self.rules.players())
    }

    fn headline(&self, answer: Option<u64>) -> String {
        format!(
            "{} of {} players escape.",
            answer.unwrap_or(0),
            self.rules.players()
        )
    }

    fn bound(&self, bound: u64) -> String {
        format!("No plan frees more than {bound}.")
    }

    fn draw(&self, answer: &Answer<Self::Plan>) -> String {
        nonary::draw(&self.map, &self.rules, &answer.plan)
    }

    fn steps(plan: &Self::Plan) -> impl Iterator<Item = impl Serialize> {
        #[derive(Serialize)]
        struct Step<'a> {
            door: usize,
            players: &'a [u32],
        }
        plan.iter().map(|passage| Step {
            door: passage.door,
            players: &passage.players,
        })
    }
}

pub struct Santa {
    pub map: santa::Map,
    pub elves: u32,
}

impl Puzzle for Santa {
    type Plan = santa::Plan;

    fn solve(&self, settings: &Settings) -> Result<Answer<Self::Plan>, Error> {
        santa::solve(&self.map, self.elves, settings)
    }

    fn progress_filter(&self) -> Filter {
        Filter::Values
    }

    fn headline(&self, answer: Option<u64>) -> String {
        match answer {
            Some(time) => format!("The deliveries take {}.", seconds(time)),
            None => "The deliveries are impossible: coal needs 3 elves, and a present 2.".into(),
        }
    }

    fn why_no_search(&self, answer: Option<u64>) -> &'static str {
        match answer {
            Some(_) => {
                "The first plan already met the lower bound, so there was nothing to search."
            }
            None => "The crew is too small for a delivery, so there was nothing to search.",
        }
    }

    fn draw(&self, answer: &Answer<Self::Plan>) -> String {
        answer
            .answer
            .map(|_| format!("{}\n", answer.plan))
            .unwrap_or_default()
    }

    fn steps(plan: &Self::Plan) -> impl Iterator<Item = impl Serialize> {
        #[derive(Serialize)]
        struct Step {
            house: usize,
            start: u64,
            coal: u32,
            presents: u32,
        }
        plan.dispatches().map(|dispatch| Step {
            house: dispatch.house,
            start: dispatch.start,
            coal: dispatch.coal,
            presents: dispatch.presents,
        })
    }
}

pub struct Wildfire {
    pub field: wildfire::Field,
}

impl Puzzle for Wildfire {
    type Plan = Vec<wildfire::Step>;

    fn solve(&self, settings: &Settings) -> Result<Answer<Self::Plan>, Error> {
        wildfire::solve(&self.field, settings)
    }

    fn progress_filter(&self) -> Filter {
        Filter::TrivialBound(0)
    }

    fn word(&self, answer: Option<u64>) -> String {
        answer.map_or("dies", |_| "survives").into()
    }

    fn headline(&self, answer: Option<u64>) -> String {
        match answer {
            Some(time) => format!("The player survives, leaving in {}.", seconds(time)),
            None => "The player dies: no way out is safe.".into(),
        }
    }

    fn draw(&self, answer: &Answer<Self::Plan>) -> String {
        wildfire::draw(&self.field, &answer.plan)
    }

    fn steps(plan: &Self::Plan) -> impl Iterator<Item = impl Serialize> {
        plan.iter().map(|step| step.letter())
    }
}

fn seconds(count: u64) -> String {
    format!("{count} second{}", if count == 1 { "" } else { "s" })
}
