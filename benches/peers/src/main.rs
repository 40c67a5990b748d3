//! Times `statesearch` beside its peers, each side in a process of its own. Linux only.

mod by_hand;
mod cases;
mod on_pathfinding;
mod on_rpid;
mod on_stateright;
mod ours;
mod puzzles;
mod table;

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde::{Deserialize, Serialize};

use cases::{Answer, Case};
use table::Row;

/// Prints a Markdown table of speed and memory beside other search libraries.
#[derive(Parser)]
struct Args {
    /// Run only the rows whose search or workload contains this.
    #[arg(default_value = "")]
    filter: String,
    /// Run each side this many times, taking turns, and keep its fastest run.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Leave out this peer.
    #[arg(long, value_parser = cases::PEERS[1..].to_vec())]
    skip: Vec<String>,
    /// Also draw the speeds in this SVG file.
    #[arg(long)]
    chart: Option<PathBuf>,
    /// The positions of one case and one of its sides, to run in this process.
    #[arg(long, hide = true, num_args = 2)]
    child: Vec<usize>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
struct Measurement {
    answer: Answer,
    seconds: f64,
    /// How far the peak of resident memory rose.
    bytes: u64,
}

fn peak_bytes() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .context("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? * 1024)
}

fn measure(run: &dyn Fn() -> Answer) -> Result<Measurement> {
    let (before, began) = (peak_bytes()?, Instant::now());
    let answer = run();
    let seconds = began.elapsed().as_secs_f64();
    Ok(Measurement {
        answer,
        seconds,
        bytes: peak_bytes()? - before,
    })
}

fn compare(number: usize, case: &Case, args: &Args) -> Result<Row> {
    let mut runs: Vec<(&str, Measurement)> = Vec::new();
    for _ in 0..args.runs {
        for (side, &(name, _)) in case.sides.iter().enumerate() {
            if args.skip.iter().any(|skipped| skipped == name) {
                continue;
            }
            let child = Command::new(std::env::current_exe()?)
                .args(["--child", &number.to_string(), &side.to_string()])
                .output()?;
            ensure!(
                child.status.success(),
                "{name} failed: {}",
                String::from_utf8_lossy(&child.stderr)
            );
            runs.push((name, serde_json::from_slice(&child.stdout)?));
            let [first, last] = [0, runs.len() - 1].map(|run| runs[run].1.answer.value);
            ensure!(
                first == last,
                "{}: {name} found {last}, expected {first}",
                case.workload
            );
        }
    }
    Row::new(case, |side| {
        let own = runs
            .iter()
            .filter(|(name, _)| *name == side)
            .map(|&(_, run)| run);
        own.min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    })
}

fn main() -> Result<()> {
    let args = Args::parse();
    let cases = cases::all();
    if let [case, side] = args.child[..] {
        println!(
            "{}",
            serde_json::to_string(&measure(&cases[case].sides[side].1)?)?
        );
        return Ok(());
    }
    println!("{}", table::HEADER);
    let mut rows = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        if format!("{} {}", case.search, case.workload).contains(&args.filter) {
            let row = compare(number, case, &args)?;
            println!("{row}");
            rows.push(row);
        }
    }
    if let Some(path) = args.chart {
        std::fs::write(&path, table::chart(&rows)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
