//! Times `statesearch` beside its peers, each side in a process of its own. Linux only.

// The groups of rows share their workloads and sides.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

mod args;
mod case;
mod compare;
mod data;
#[cfg(feature = "hard")]
mod hard;
mod measure;
mod puzzles;
mod rows;
mod sides;
mod table;
mod units;
mod workloads;

use anyhow::Result;
use clap::Parser;

use args::Args;

fn main() -> Result<()> {
    let args = Args::parse();
    #[cfg(feature = "hard")]
    if let Some(job) = &args.job {
        return hard::print_job(job);
    }
    let mut cases = rows::all();
    cases.retain(|case| args.selects(&case.name()));
    if let Some(side) = &args.side {
        return compare::print_side(&cases, side);
    }
    if args.list {
        cases.iter().for_each(|case| println!("{}", case.name()));
    } else {
        compare::print_table(&cases, &args)?;
    }
    #[cfg(feature = "hard")]
    hard::print_tables(&args)?;
    Ok(())
}
