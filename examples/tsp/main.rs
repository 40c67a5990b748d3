//! The travelling salesman: one model, solved by dynamic programming, by A* and by beam search.

mod entries;
mod model;
mod tsplib;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use encoding_rs::UTF_8;
use statesearch::{Estimate, MinCost, Model, Problem, Search, Strategy};

use model::Tsp;

/// Finds the shortest tour of some cities.
#[derive(Parser)]
struct Args {
    /// TSPLIB files of up to 64 cities [default: random cities, under several strategies]
    files: Vec<PathBuf>,
    /// The strategy for the files, such as beam, astar, memo or dfs
    #[arg(long, default_value_t = Strategy::Beam, requires = "files")]
    strategy: Strategy,
    /// Settle for the best tour so far after this long
    #[arg(long, default_value = "60s", value_parser = humantime::parse_duration)]
    time_limit: Duration,
}

fn main() -> Result<()> {
    let Args {
        files,
        strategy,
        time_limit,
    } = Args::parse();
    if files.is_empty() {
        return demonstrate(time_limit);
    }
    for file in files {
        let read = || tsplib::parse(&UTF_8.decode(&fs::read(&file)?).0);
        let distance = read().with_context(|| format!("cannot read {}", file.display()))?;
        solve(
            &file.display().to_string(),
            &Tsp::new(distance),
            strategy,
            time_limit,
        )?;
    }
    Ok(())
}

fn demonstrate(time: Duration) -> Result<()> {
    let small = random_cities(16);
    let unguided = Model::new(&small).with_estimate(|_| Estimate::Unknown);
    solve(
        "16 cities, without the bound",
        &unguided,
        Strategy::Memo,
        time,
    )?;
    solve("16 cities", &small, Strategy::Memo, time)?;
    solve("16 cities", &small, Strategy::AStar, time)?;
    solve("45 cities", &random_cities(45), Strategy::Beam, time)
}

fn random_cities(count: usize) -> Tsp {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut coordinate = || f64::from(rng.u32(..1000));
    let points: Vec<_> = (0..count).map(|_| [coordinate(), coordinate()]).collect();
    Tsp::new(tsplib::table(&points, tsplib::euclidean))
}

fn solve<P>(title: &str, tsp: &P, strategy: Strategy, time: Duration) -> Result<()>
where
    P: Problem<Move = usize, Objective = MinCost<u64>>,
{
    let mut out = io::stdout();
    writeln!(out, "{title}: {strategy}")?;
    let mut search = Search::new(tsp)
        .strategy(strategy)
        .time_limit(time)
        .memory_limit(2 << 30);
    if strategy == Strategy::Beam {
        search = search.on_solution(|tour, bound| {
            let (length, bound) = (tour.value, bound.unwrap_or(0));
            // A closed pipe is reported by the next write, outside the search.
            let _ = writeln!(io::stdout(), "  found {length}, and none is under {bound}");
        });
    }
    let outcome = search.solve()?;
    let (status, stats) = (outcome.status, outcome.stats);
    writeln!(
        out,
        "  {status} after {} states, in {:.1?}",
        stats.expanded, stats.elapsed
    )?;
    if let Some(tour) = outcome.solution {
        let cities: Vec<_> = tour
            .moves
            .iter()
            .map(|city| (city + 1).to_string())
            .collect();
        writeln!(out, "  length {}: 1 {}", tour.value, cities.join(" "))?;
    }
    Ok(())
}
