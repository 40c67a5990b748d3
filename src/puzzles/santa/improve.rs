//! The searches that close the gap between a house's schedule and its bound.

use std::collections::HashMap;
use std::sync::Arc;

use super::house::{Batch, Task};
use super::model::HouseProblem;
use super::proof::{Remainders, shorten};
use super::schedule::{Schedule, Split};
use crate::puzzles::settings::Settings;
use crate::{Error, Limit, Stats, Status, Strategy};

/// One way to shorten a schedule or raise a bound.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Tries one more regular schedule, which suits some lopsided houses.
    Relay,
    /// Cuts the house down to about this many elves and seconds, and searches
    /// what is left. If nothing needed cutting, a failure is a proof.
    Core(u32, u64),
    /// Tries to prove, from the remainders of the work, that the bound is low.
    Remainders,
    /// Tries to prove the same from a shorter house, if one gift is rare.
    Shorten,
    /// Searches the whole house, with all the effort that is left.
    Whole,
}

/// The steps, cheapest first. The first core settles nearly every house.
pub(super) const STEPS: [Step; 7] = [
    Step::Relay,
    Step::Core(10, 20),
    Step::Remainders,
    Step::Core(16, 40),
    Step::Core(28, 80),
    Step::Shorten,
    Step::Whole,
];

// Effort is counted in successors, roughly, so that it does not depend on the
// machine and the same map gives the same plan every time.

/// What the search of one core may spend.
const CORE_EFFORT: u64 = 400_000;
/// What the searches of one map may spend together.
const MAP_EFFORT: u64 = 16_000_000;
/// What each open house adds to that, so that a long map is not starved.
const HOUSE_EFFORT: u64 = 100;

/// Whether a deadline can be met, and how.
#[derive(Clone)]
enum Verdict<T> {
    Found(T),
    Impossible,
    Unknown,
}

/// Takes steps, keeps the accounts, and remembers what was searched: houses
/// that differ often have the same core, or the same remainders.
pub(super) struct Improver<'a> {
    elves: u32,
    settings: &'a Settings,
    effort_left: u64,
    stats: Stats,
    /// What last cut a search short.
    limit: Limit,
    verdicts: HashMap<(Task, u64), Verdict<Arc<[Batch]>>>,
    too_wasteful: HashMap<Remainders, bool>,
}

impl<'a> Improver<'a> {
    pub fn new(elves: u32, open_houses: usize, settings: &'a Settings) -> Self {
        Improver {
            elves,
            settings,
            effort_left: MAP_EFFORT + HOUSE_EFFORT * open_houses as u64,
            stats: Stats {
                strategy: settings.chosen_strategy(),
                ..Stats::default()
            },
            limit: Limit::States,
            verdicts: HashMap::new(),
            too_wasteful: HashMap::new(),
        }
    }

    /// Why any house is still open, and the totals of all searches.
    pub fn finish(self) -> (Limit, Stats) {
        let limit = self.settings.limit_reached().unwrap_or(self.limit);
        (limit, self.stats)
    }

    /// Tries `step` on each deadline from the bound up to the schedule's length.
    pub fn take(
        &mut self,
        step: Step,
        schedule: &mut Schedule,
        bound: &mut u64,
    ) -> Result<(), Error> {
        let (house, elves) = (schedule.house, self.elves);
        for seconds in *bound..schedule.seconds {
            if self.settings.limit_reached().is_some() {
                break;
            }
            let task = Task {
                house,
                elves,
                seconds,
            };
            match self.attempt(step, task)? {
                Verdict::Found(shorter) => {
                    *schedule = shorter;
                    break;
                }
                Verdict::Impossible => *bound = seconds + 1,
                Verdict::Unknown => {}
            }
        }
        Ok(())
    }

    fn attempt(&mut self, step: Step, task: Task) -> Result<Verdict<Schedule>, Error> {
        let verdict = match step {
            Step::Relay => Schedule::relay(task).map(Verdict::Found),
            Step::Core(elves, seconds) => match Split::new(task, elves, seconds) {
                Some(split) => Some(self.search_core(task, split, CORE_EFFORT)?),
                None => None,
            },
            Step::Whole => Some(self.search_core(task, Split::whole(task), MAP_EFFORT)?),
            Step::Remainders => self.wastes_too_much(task)?.then_some(Verdict::Impossible),
            Step::Shorten => self
                .fails_when_shortened(task)?
                .then_some(Verdict::Impossible),
        };
        Ok(verdict.unwrap_or(Verdict::Unknown))
    }

    fn search_core(
        &mut self,
        task: Task,
        split: Split,
        effort: u64,
    ) -> Result<Verdict<Schedule>, Error> {
        Ok(match self.search(split.core, effort)? {
            Verdict::Found(batches) => {
                Verdict::Found(Schedule::around_core(task.house, split, batches))
            }
            Verdict::Impossible if split.core == task => Verdict::Impossible,
            Verdict::Impossible | Verdict::Unknown => Verdict::Unknown,
        })
    }

    fn fails_when_shortened(&mut self, task: Task) -> Result<bool, Error> {
        let Some(short) = shorten(task) else {
            return Ok(false);
        };
        Ok(matches!(
            self.search(short, MAP_EFFORT / 2)?,
            Verdict::Impossible
        ))
    }

    fn wastes_too_much(&mut self, task: Task) -> Result<bool, Error> {
        let Some(model) = Remainders::new(task) else {
            return Ok(false);
        };
        if let Some(&known) = self.too_wasteful.get(&model) {
            return Ok(known);
        }
        // This model has cycles, which not every strategy accepts. It has few
        // states, so it needs no limit of its own.
        let settings = self.settings.clone().strategy(Strategy::Dijkstra);
        let outcome = settings
            .search(&model)
            .cost_bound(model.allowance)
            .solve()?;
        self.account(outcome.status, &outcome.stats, task.elves);
        let too_much = outcome.status == Status::NoneWithinBound;
        self.too_wasteful.insert(model, too_much);
        Ok(too_much)
    }

    /// Looks for a schedule that meets the deadline of `task`.
    fn search(&mut self, task: Task, effort: u64) -> Result<Verdict<Arc<[Batch]>>, Error> {
        if let Some(known) = self.verdicts.get(&(task, effort)) {
            return Ok(known.clone());
        }
        let states = effort.min(self.effort_left) / effort_per_state(task.elves);
        let (Ok(problem), 1..) = (HouseProblem::for_task(task), states) else {
            return Ok(Verdict::Unknown);
        };
        let outcome = self.settings.search(&problem).state_limit(states).solve()?;
        self.account(outcome.status, &outcome.stats, task.elves);
        self.stats.strategy = outcome.stats.strategy;
        let verdict = match (outcome.solution, outcome.status) {
            (Some(solution), _) => Verdict::Found(solution.moves.into()),
            (None, Status::Unsolvable) => Verdict::Impossible,
            (None, _) => Verdict::Unknown,
        };
        self.verdicts.insert((task, effort), verdict.clone());
        Ok(verdict)
    }

    fn account(&mut self, status: Status, stats: &Stats, elves: u32) {
        let spent = stats.expanded * effort_per_state(elves);
        self.effort_left = self.effort_left.saturating_sub(spent);
        if let Status::Stopped(limit) = status {
            self.limit = limit;
        }
        self.stats.expanded += stats.expanded;
        self.stats.generated += stats.generated;
        self.stats.stored = self.stats.stored.max(stats.stored);
        self.stats.peak_bytes = self.stats.peak_bytes.max(stats.peak_bytes);
    }
}

/// About a quarter of the elves come back each second, and every two of them
/// add a choice.
fn effort_per_state(elves: u32) -> u64 {
    2 + u64::from(elves) / 8
}
