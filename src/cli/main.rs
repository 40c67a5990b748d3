//! The `statesearch` program: read a puzzle, solve it, print the answer.

mod args;
mod compare;
mod failure;
mod interrupt;
mod output;
mod progress;
mod puzzle;
mod report;
mod signals;

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use statesearch::puzzles::{ParseError, Settings, nonary, read_input, santa, wildfire};
use statesearch::{Status, free_memory};

use args::{Args, Command, Options};
use failure::Failure;
use puzzle::{Nonary, Santa, Wildfire};
use report::{History, Pictured};

/// The exit code when a limit came before a proof.
const STOPPED: u8 = 3;

/// A search only watches what is free once it has grown large, which is too late with less than this.
const SCARCE: u64 = 128 << 20;

/// The keys that end a terminal's input.
const END_OF_INPUT: &str = match cfg!(windows) {
    true => "Ctrl-Z and Enter",
    false => "Ctrl-D",
};

fn main() -> ExitCode {
    let code = run(Args::parse()).unwrap_or_else(Failure::report);
    interrupt::finish();
    code
}

fn run(args: Args) -> Result<ExitCode, Failure> {
    if let Some(conflict) = args.conflict() {
        return Err(Failure::usage(conflict));
    }
    // A report is for sharing, so it does not name the file's folders.
    let name = args.file().file_name().filter(|&name| name != "-");
    let input = name.map_or("standard input".into(), |name| name.display().to_string());
    let Args { command, options } = args;
    interrupt::listen()?;
    match command {
        Command::Nonary {
            file,
            players,
            group,
        } => {
            let rules = nonary::Rules::new(players, group).map_err(Failure::usage)?;
            let map = load(&file, nonary::Map::MAX_BYTES, nonary::Map::parse)?;
            answer(&Nonary { map, rules }, &input, &options)
        }
        Command::Santa { file, elves } => {
            let map = load(&file, santa::Map::MAX_BYTES, santa::Map::parse)?;
            answer(&Santa { map, elves }, &input, &options)
        }
        Command::Wildfire { file } => {
            let field = load(&file, wildfire::Field::MAX_BYTES, wildfire::Field::parse)?;
            answer(&Wildfire { field }, &input, &options)
        }
    }
}

/// Reads and parses a file, or standard input for `-`.
fn load<T>(
    file: &Path,
    max_bytes: u64,
    parse: fn(&str) -> Result<T, ParseError>,
) -> Result<T, Failure> {
    let (name, text) = if file == Path::new("-") {
        if io::stdin().is_terminal() {
            // Otherwise a forgotten file name looks like a slow search.
            let _ = writeln!(
                io::stderr(),
                "Type the puzzle, then {END_OF_INPUT} on a line of its own."
            );
        }
        (
            "standard input".into(),
            read_input(io::stdin().lock(), max_bytes),
        )
    } else {
        let text = File::open(file).map_err(Into::into);
        (
            file.to_string_lossy(),
            text.and_then(|file| read_input(file, max_bytes)),
        )
    };
    let puzzle = text.and_then(|text| Ok(parse(&text)?));
    puzzle.map_err(|error| Failure::usage(format!("{name}: {error}")))
}

/// Solves the puzzle, which came from `input`, and shows the result as the options ask.
fn answer(puzzle: &impl Pictured, input: &str, options: &Options) -> Result<ExitCode, Failure> {
    let settings = settings(options).cancel_token(interrupt::token());
    let line = progress::Line::new(options.quiet, puzzle.progress_filter());
    if options.compares() {
        let followed = line.follow(settings, None);
        let compared = interrupt::during(|| compare::run(puzzle, &followed, &options.strategies));
        drop(line);

        let compared = compared?;
        let printed = output::to_stdout(|out| compared.print(out));
        if let Some(path) = &options.report {
            report::write(path, &report::comparison(puzzle, input, &compared))?;
        }
        return printed.and(compared.verdict());
    }

    let history = options.report.as_ref().map(|_| History::new());
    let followed = line.follow(settings.clone(), history.clone());
    let (answer, history) = interrupt::during(|| {
        let answer = puzzle.solve(&followed);
        drop(line);
        let answer = answer?;
        let history = history.map(|history| history.finish(puzzle, settings, &answer));
        Ok::<_, Failure>((answer, history))
    })?;

    // After a hang-up there is no terminal to print to, and the report is all that can be saved.
    let printed = output::print(puzzle, &answer, options);
    if let Some((path, history)) = options.report.as_ref().zip(history) {
        report::write(path, &report::page(puzzle, input, &answer, &history))?;
    }
    printed?;
    Ok(match answer.status {
        Status::Optimal | Status::Unsolvable => ExitCode::SUCCESS,
        _ => ExitCode::from(STOPPED),
    })
}

fn settings(options: &Options) -> Settings {
    let mut settings = Settings::new().strategy(options.strategy);
    if let Some(threads) = options.threads {
        settings = settings.threads(threads.get());
    }
    if let Some(limit) = options
        .time_limit
        .or(options.compares().then_some(compare::TIME_EACH))
    {
        settings = settings.time_limit(limit);
    }
    let half_if_scarce = || Some(free_memory().filter(|&free| free < SCARCE)? / 2);
    match options.memory_limit.or_else(half_if_scarce) {
        Some(bytes) => settings.memory_limit(bytes),
        None => settings,
    }
}
