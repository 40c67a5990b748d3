//! The travelling salesman with time windows: a good tour at once, and better ones as time passes.

mod instance;
mod model;
mod repair;

use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use encoding_rs::UTF_8;
use statesearch::{Search, Status, Strategy};

use instance::Instance;
use model::Window;

type Tsptw = model::Tsptw<4>;

/// Narrow beams find a tour within this many states, if they find one soon at all.
const GLANCE: u64 = 10_000;

/// Finds a tour from node 0 that keeps every time window and travels least.
#[derive(Parser)]
struct Args {
    /// Files of up to 256 nodes: their number, a row of travel times from each, and then the
    /// opening and closing time of each [default: 40 nodes at random]
    files: Vec<PathBuf>,
    /// Settle for the best tour so far after this long
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = humantime::parse_duration)]
    time_limit: Duration,
    /// Use at most this many threads [default: all cores]
    #[arg(long, value_name = "T")]
    threads: Option<NonZeroUsize>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if args.files.is_empty() {
        return solve("at random", &random_instance(40), &args);
    }
    for file in &args.files {
        let read = || Instance::parse(&UTF_8.decode(&fs::read(file)?).0, Tsptw::MOST_NODES);
        let instance = read().with_context(|| format!("cannot read {}", file.display()))?;
        solve(&file.display().to_string(), &instance, &args)?;
    }
    Ok(())
}

fn solve(title: &str, instance: &Instance, args: &Args) -> Result<()> {
    let (mut out, began) = (io::stdout(), Instant::now());
    writeln!(out, "{title}: {} nodes", instance.windows.len())?;
    if instance.is_rounded {
        writeln!(out, "  times are rounded to {} places", instance.decimals)?;
    }
    let problem = Tsptw::new(&instance.travel, &instance.windows);
    let time_left = || args.time_limit.saturating_sub(began.elapsed());
    let beams = || {
        let search = Search::new(&problem).strategy(Strategy::Beam);
        match args.threads {
            Some(threads) => search.threads(threads.get()),
            None => search,
        }
        .time_limit(time_left())
    };
    let glance = beams().first_solution().state_limit(GLANCE).solve()?;
    let is_lost = glance.solution.is_none() && glance.status != Status::Unsolvable;
    let first_tour = is_lost
        .then(|| repair::find_tour(&instance.travel, &instance.windows, time_left() / 2))
        .flatten();

    let mut search = beams().lns().on_solution(|tour, _| {
        let (travel, time) = (instance.spell(tour.value), began.elapsed());
        // A closed pipe is reported by the next write, outside the search.
        let _ = writeln!(io::stdout(), "  found {travel} after {time:.1?}");
    });
    if let Some(tour) = first_tour {
        search = search.initial_solution(tour);
    }
    let outcome = search.solve()?;

    let (status, stats) = (outcome.status, outcome.stats);
    writeln!(
        out,
        "  {status} after {} states, in {:.1?}",
        stats.expanded, stats.elapsed
    )?;
    if let (Status::Stopped(_), Some(bound)) = (status, outcome.bound) {
        writeln!(out, "  no tour travels less than {}", instance.spell(bound))?;
    }
    match outcome.solution {
        Some(tour) => {
            let nodes: String = tour.moves.iter().map(|node| format!(" {node}")).collect();
            writeln!(out, "  travel {}: 0{nodes}", instance.spell(tour.value))?;
        }
        None if status == Status::Unsolvable => writeln!(out, "  no tour keeps every window")?,
        None => writeln!(out, "  no tour was found")?,
    }
    Ok(())
}

/// Points in a square, with windows around the times at which a tour in their order arrives.
fn random_instance(nodes: usize) -> Instance {
    let mut rng = fastrand::Rng::with_seed(1);
    let points: Vec<_> = (0..nodes).map(|_| [rng.f64(), rng.f64()]).collect();
    let time = |a: &[f64; 2], b: &[f64; 2]| (50.0 * (a[0] - b[0]).hypot(a[1] - b[1])).ceil() as u64;
    let row = |from| points.iter().map(|to| time(from, to)).collect();
    let travel: Vec<Vec<u64>> = points.iter().map(row).collect();

    let mut arrival = 0;
    let window = |node: usize| {
        arrival += travel[node - 1][node % nodes];
        Window {
            opens: arrival.saturating_sub(rng.u64(..200)),
            closes: arrival + rng.u64(..200),
        }
    };
    let mut windows: Vec<_> = (1..=nodes).map(window).collect();
    windows.rotate_right(1);
    windows[0].opens = 0;
    Instance {
        travel,
        windows,
        decimals: 0,
        is_rounded: false,
    }
}
