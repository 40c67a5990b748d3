//! Runs one job in this process, and checks its solution.

use anyhow::{Context, Result, ensure};

use super::instances::{Class, Instance};
use super::job::{Checked, Found, Job, Solver};
use super::programs::{Knapsack, OpenStacks, Program, Tardiness, Tsptw};
use super::{evaluate, on_rpid, ours};
use crate::measure::{Measurement, measure};

pub fn print_job(json: &str) -> Result<()> {
    let job: Job = serde_json::from_str(json)?;
    let numbers = job.instance.numbers()?;
    let measurement = match job.instance.class {
        Class::Tsptw => run(&job, &numbers, |z: &Tsptw| {
            ours::solve(&ours::dominated(z), &job)
        }),
        Class::Knapsack => run(&job, &numbers, |z: &Knapsack| {
            ours::solve(&ours::plain(z), &job)
        }),
        Class::OpenStacks => run(&job, &numbers, |z: &OpenStacks| {
            ours::solve(&ours::plain(z), &job)
        }),
        Class::Tardiness => run(&job, &numbers, |z: &Tardiness| match job.solver {
            Solver::Guided => ours::solve(&ours::plain(z).with_guide(|state| z.guide(state)), &job),
            _ => ours::solve(&ours::plain(z), &job),
        }),
    };
    println!("{}", serde_json::to_string(&measurement?)?);
    Ok(())
}

fn run<Z: Program>(
    job: &Job,
    numbers: &[f64],
    on_ours: impl Fn(&Z) -> Option<Found>,
) -> Result<Measurement<Option<Checked>>> {
    let program = Z::new(numbers);
    let mut times = Vec::new();
    let Measurement {
        answer,
        seconds,
        bytes,
    } = measure(&mut || {
        let found = match job.solver {
            Solver::Cabs => on_rpid::solve(&program, job),
            _ => on_ours(&program),
        };
        times.extend(found.as_ref().map(|found| found.seconds));
        found
    })?;
    let checked = answer.map(|found| {
        let seconds = times.iter().sum::<f64>() / times.len() as f64;
        let claimed = found.value as f64 / program.scale();
        check(&job.instance, numbers, Found { seconds, ..found }, claimed)
    });
    Ok(Measurement {
        answer: checked.transpose()?,
        seconds,
        bytes,
    })
}

fn check(instance: &Instance, numbers: &[f64], found: Found, claimed: f64) -> Result<Checked> {
    let worth = evaluate::worth(instance.class, numbers, &found.moves).context("a bad solution")?;
    ensure!(
        (worth - claimed).abs() < 1e-6,
        "the solver claims {claimed} for a solution worth {worth}"
    );
    // The published values are rounded to two places.
    let (rounded, known) = ((worth * 100.0).round() / 100.0, instance.best_known);
    let gap = instance.gap(rounded, known);
    ensure!(
        gap > -1e-9 || !instance.is_optimum,
        "{worth} beats the optimum, {known}"
    );
    ensure!(
        gap < 1e-9 || !found.proved,
        "{worth} is called optimal, but {known} is known"
    );
    Ok(Checked { found, worth })
}
