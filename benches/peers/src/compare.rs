//! Runs the cases of the first table, and checks that their sides agree.

use anyhow::{Context, Result, ensure};

use crate::args::Args;
use crate::case::{Answer, Case, STATERIGHT};
use crate::data;
use crate::measure::{Measurement, in_child};
use crate::table::{self, Row};

pub fn print_table(cases: &[Case], args: &Args) -> Result<()> {
    if cases.is_empty() {
        return Ok(());
    }
    println!("{}", table::HEADER);
    let mut rows = Vec::new();
    for case in cases {
        if case
            .file
            .is_none_or(|file| data::is_present(file, case.workload))
        {
            let row = compare(case, args)?;
            println!("{row}");
            rows.push(row);
        }
    }
    if let Some(path) = &args.chart {
        std::fs::write(path, table::chart(&rows)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

pub fn print_side(cases: &[Case], name: &str) -> Result<()> {
    let case = cases.first().context("no row matches")?;
    let side = case.sides.iter().find(|side| side.name == name);
    let side = side.with_context(|| format!("{:?} has no side {name:?}", case.name()))?;
    println!("{}", serde_json::to_string(&(side.measure)()?)?);
    Ok(())
}

fn compare(case: &Case, args: &Args) -> Result<Row> {
    let wanted = |side: &&str| {
        (args.stateright || *side != STATERIGHT) && !args.skip.iter().any(|name| name == side)
    };
    let name = case.name();
    let mut agreed = case.expected;
    let mut runs = Vec::new();
    for _ in 0..args.runs {
        for side in case.sides.iter().map(|side| side.name).filter(wanted) {
            let run: Measurement<Answer> = in_child(&["--side", side, &name])?;
            let (found, expected) = (run.answer.value, *agreed.get_or_insert(run.answer.value));
            ensure!(
                found == expected,
                "{name} The side {side:?} found {found}, expected {expected}"
            );
            runs.push((side, run));
        }
    }
    Ok(Row::new(case, |side| {
        let own = runs.iter().filter(|(name, _)| *name == side);
        own.map(|&(_, run)| run)
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }))
}
