//! The rows of the second table, in two parts: one second on each instance, and single targets.

use anyhow::{Result, ensure};

use super::instances::{self, Class, INDEX, Instance};
use super::job::{Solver, Until};
use super::runner::{Run, Runner};
use crate::args::Args;
use crate::{data, units};

const ONE_SECOND: &str = "\
| One second on | Best known | CABS | `Auto` | `Beam` | CABS found it in | `Beam` reached it in | Speed |
| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |";

const TARGETS: &str = "\
| Search | Instance | Best known | CABS | `statesearch` | And |
| --- | --- | ---: | ---: | ---: | ---: |";

/// How long `Beam` may take to reach the value that CABS has after a second.
const PATIENCE: f64 = 3.0;

#[derive(Clone, Copy)]
enum Target {
    FirstSolution,
    Guide,
    Lns,
    Width(usize),
}

const TARGET_ROWS: [(Target, &str); 7] = [
    (Target::FirstSolution, "knapsack/knapPI_1_10000_1000_1"),
    (Target::Guide, "tardiness/wt100-041"),
    (Target::Lns, "tsptw/rc_204.1"),
    (Target::Width(4096), "tsptw/n60w180.001"),
    (Target::Width(4096), "knapsack/jooken-n400-g10-f0.1-s100"),
    (Target::Width(4096), "tardiness/wt40-046"),
    (Target::Width(2048), "open-stacks/Random-100-100-4-1"),
];

impl Target {
    fn name(self) -> String {
        match self {
            Self::FirstSolution => "first solution".into(),
            Self::Guide => "guide".into(),
            Self::Lns => "lns".into(),
            Self::Width(width) => format!("beam_width {width}"),
        }
    }
}

pub fn print_tables(args: &Args) -> Result<()> {
    if !data::is_present(INDEX, "the hard problems") {
        return Ok(());
    }
    let instances = instances::all()?;
    let runner = |search: &str, instance| {
        let runner = Runner {
            instance,
            rounds: args.runs,
        };
        let name = format!("hard: {search}: {}.", runner.instance.name);
        if args.list && args.selects(&name) {
            println!("{name}");
        }
        (!args.list && args.selects(&name)).then_some(runner)
    };
    let timed: Vec<_> = instances
        .iter()
        .filter_map(|instance| runner("one second", instance))
        .collect();
    let targets: Vec<_> = TARGET_ROWS
        .into_iter()
        .filter_map(|(target, name)| {
            let instance = instances.iter().find(|instance| instance.name == name)?;
            Some((target, runner(&target.name(), instance)?))
        })
        .collect();
    if !timed.is_empty() {
        print_one_second(&timed)?;
    }
    if !targets.is_empty() {
        println!("\n{TARGETS}");
    }
    for (target, runner) in &targets {
        let Instance {
            name, best_known, ..
        } = runner.instance;
        let cells = target_cells(*target, runner)?.join(" | ");
        println!("| {} | {name} | {best_known} | {cells} |", target.name());
    }
    Ok(())
}

fn print_one_second(runners: &[Runner]) -> Result<()> {
    println!("\n{ONE_SECOND}");
    let (mut speeds, mut memories, mut worse) = (Vec::new(), Vec::new(), [0; 2]);
    for runner in runners {
        let instance = runner.instance;
        let [cabs, auto, beam] = [Solver::Cabs, Solver::Auto, Solver::Beam]
            .map(|solver| runner.run(solver, Until::Proof, 1.0));
        let (cabs, auto, beam) = (cabs?, auto?, beam?);
        let mut race = "– | – | –".to_owned();
        if let Some(theirs) = &cabs.answer {
            let matching = |run: &Run| {
                let ours = run.answer.clone();
                ours.filter(|ours| instance.gap(ours.worth, theirs.worth) < 1e-9)
            };
            for (count, run) in worse.iter_mut().zip([&auto, &beam]) {
                *count += usize::from(matching(run).is_none());
            }
            let reached =
                matching(&runner.run(Solver::Beam, Until::Value(theirs.found.value), PATIENCE)?);
            let seconds = reached.as_ref().map_or(PATIENCE, |ours| ours.found.seconds);
            let speed = theirs.found.seconds / seconds;
            let (over, under) = if reached.is_some() {
                ("", "")
            } else {
                ("over ", "under ")
            };
            let [cabs_time, beam_time] = [theirs.found.seconds, seconds].map(units::time);
            race = format!("{cabs_time} | {over}{beam_time} | {under}{speed:.2}×");
            speeds.push(speed);
        }
        // Under a mebibyte, a process's memory says nothing about its search.
        memories.push(beam.bytes.max(1 << 20) as f64 / cabs.bytes.max(1 << 20) as f64);
        let cells = [&cabs, &auto, &beam]
            .map(|run| format!("{}, {}", value(run), units::memory(run.bytes)));
        println!(
            "| {} | {} | {} | {race} |",
            instance.name,
            instance.best_known,
            cells.join(" | ")
        );
    }
    println!(
        "\nA star marks a proof. Of {} instances, `Auto` is worse than CABS on {} and `Beam` on {}. \
         `Beam` reaches CABS's value {:.2} times as fast, in {:.2} times its memory (geometric means).",
        runners.len(),
        worse[0],
        worse[1],
        geometric_mean(&speeds),
        geometric_mean(&memories),
    );
    Ok(())
}

fn target_cells(target: Target, runner: &Runner) -> Result<[String; 3]> {
    let instance = runner.instance;
    let cell = |label: &str, solver, until, seconds| {
        let run = runner.run(solver, until, seconds)?;
        let detail = run.answer.as_ref().map_or(String::new(), |best| {
            let gap = 100.0 * instance.gap(best.worth, instance.best_known);
            format!(
                " ({:.2}% off) at {}",
                gap.max(0.0),
                units::time(best.found.seconds)
            )
        });
        anyhow::Ok(format!("{label}{}{detail}", value(&run)))
    };
    Ok(match target {
        Target::FirstSolution => [
            cell("", Solver::Cabs, Until::AnySolution, 1.0)?,
            cell("`Beam`: ", Solver::Beam, Until::AnySolution, 1.0)?,
            cell("`Auto`: ", Solver::Auto, Until::AnySolution, 1.0)?,
        ],
        Target::Guide => {
            ensure!(
                instance.class == Class::Tardiness,
                "only tardiness has a guide"
            );
            let until = Until::Value(instance.best_known as u64);
            [
                cell("", Solver::Cabs, until, 1.0)?,
                cell("", Solver::Guided, until, 1.0)?,
                cell("without: ", Solver::Beam, until, 1.0)?,
            ]
        }
        Target::Lns => [
            cell("in 10 s: ", Solver::Cabs, Until::Proof, 10.0)?,
            cell("in 10 s: ", Solver::Lns, Until::Proof, 10.0)?,
            "–".into(),
        ],
        Target::Width(width) => wide_pass(runner, width)?,
    })
}

fn wide_pass(runner: &Runner, width: usize) -> Result<[String; 3]> {
    let pass = |threads, solver| runner.run_on(threads, solver, Until::Pass(width), 60.0);
    let (cabs, one, two) = (
        pass(1, Solver::Cabs)?,
        pass(1, Solver::Beam)?,
        pass(2, Solver::Beam)?,
    );
    let moves = |run: &Run| run.answer.clone().map(|best| best.found.moves);
    ensure!(
        moves(&one) == moves(&two),
        "{}: the moves differ on two threads",
        runner.instance.name
    );
    let cell = |run: &Run| {
        format!(
            "{} in {}, {}",
            value(run),
            units::time(run.seconds),
            units::memory(run.bytes)
        )
    };
    Ok([
        cell(&cabs),
        format!("{}, {:.2}× CABS", cell(&one), cabs.seconds / one.seconds),
        format!(
            "2 threads: {}, {:.2}× one",
            cell(&two),
            one.seconds / two.seconds
        ),
    ])
}

fn value(run: &Run) -> String {
    run.answer.as_ref().map_or("none".into(), |best| {
        let star = if best.found.proved { "*" } else { "" };
        format!("{}{star}", (best.worth * 100.0).round() / 100.0)
    })
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
