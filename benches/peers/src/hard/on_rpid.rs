//! The programs on `rpid`'s complete anytime beam search, on one thread.

use std::cmp::Ordering;
use std::time::Instant;

use rpid::prelude::{Bound, CabsParameters, Dominance, Dp, OptimizationMode, SearchParameters};

use super::job::{Found, Job, Until};
use super::programs::{Aim, Program};

struct Theirs<'a, Z>(&'a Z);

impl<Z: Program> Dp for Theirs<'_, Z> {
    type State = Z::State;
    type CostType = i64;
    type Label = u16;

    fn get_target(&self) -> Z::State {
        self.0.start()
    }

    #[inline]
    fn get_successors(&self, state: &Z::State) -> impl IntoIterator<Item = (Z::State, i64, u16)> {
        self.0
            .moves(state)
            .map(|(label, next, weight)| (next, weight as i64, label))
    }

    #[inline]
    fn get_base_cost(&self, state: &Z::State) -> Option<i64> {
        self.0.is_goal(state).then_some(0)
    }

    #[inline]
    fn combine_cost_weights(&self, a: i64, b: i64) -> i64 {
        if Z::AIM == Aim::LeastPeak {
            a.max(b)
        } else {
            a + b
        }
    }

    #[inline]
    fn get_optimization_mode(&self) -> OptimizationMode {
        if Z::AIM == Aim::GreatestSum {
            OptimizationMode::Maximization
        } else {
            OptimizationMode::Minimization
        }
    }
}

impl<Z: Program> Dominance for Theirs<'_, Z> {
    type State = Z::State;
    type Key = Z::Key;

    #[inline]
    fn get_key(&self, state: &Z::State) -> Z::Key {
        Z::key(state)
    }

    #[inline]
    fn compare(&self, a: &Z::State, b: &Z::State) -> Option<Ordering> {
        Some(Z::resource(b).cmp(&Z::resource(a)))
    }
}

impl<Z: Program> Bound for Theirs<'_, Z> {
    type State = Z::State;
    type CostType = i64;

    #[inline]
    fn get_dual_bound(&self, state: &Z::State) -> Option<i64> {
        self.0.bound(state).map(|bound| bound as i64)
    }
}

pub fn solve<Z: Program>(program: &Z, job: &Job) -> Option<Found> {
    let began = Instant::now();
    let parameters = SearchParameters {
        quiet: true,
        time_limit: Some(job.seconds),
        ..SearchParameters::default()
    };
    let mut widths = CabsParameters::default();
    if let Until::Pass(width) = job.until {
        (widths.initial_beam_width, widths.max_beam_width) = (width, Some(width));
    }
    // After a pass that found something, CABS would repeat even its widest.
    let one_pass = widths.max_beam_width.is_some();
    let mut solver = rpid::solvers::create_cabs(Theirs(program), parameters, widths);
    let mut best: Option<Found> = None;
    loop {
        let (solution, ended) = solver.search_next();
        let value = solution.cost? as u64;
        let unchanged = best.filter(|best| best.value == value);
        best = Some(Found {
            value,
            moves: solution.transitions,
            seconds: unchanged.map_or_else(|| began.elapsed().as_secs_f64(), |best| best.seconds),
            proved: solution.is_optimal,
        });
        if ended || one_pass || job.until.is_met(value, Z::AIM == Aim::GreatestSum) {
            return best;
        }
    }
}
