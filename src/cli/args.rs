//! The command line and its help.

use std::num::{NonZeroUsize, ParseIntError};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Parser, Subcommand};
use same_file::Handle;
use statesearch::Strategy;

const NONARY: &str = "\
Nonary input: doors as [number, from, to]. Everyone starts in room 0, and each door 9
leads to the exit, room -1. One door a line also works, as in a CSV file, where a
header of door, from and to sets the column order.

  echo '[[8,0,1],[9,1,-1]]' | statesearch nonary";

const SANTA: &str = "\
Santa input: houses as naughty*nice, separated by + or a line break. A missing number
is 0. Coal takes 3 elves for 5 seconds, and a present 2 elves for 4.

  echo '1*3+2*+*5+*+4*7' | statesearch santa --elves 9";

const WILDFIRE: &str = "\
Wildfire input: rows of . (wheat), F (fire), # (wall) and one O (the player).

  printf 'FFFFF\\n.....\\n..O..\\n.....\\n' | statesearch wildfire";

const EXIT_CODES: &str = "\
Exit codes:
  0  the answer is proved, even if it is \"impossible\"
  1  something failed, such as writing the answer
  2  bad input or usage
  3  a limit came first, and the answer is the best so far
Ctrl-C prints the best so far, and then ends the program by that signal.";

fn help(inputs: &[&str]) -> String {
    format!("{}\n\n{EXIT_CODES}", inputs.join("\n\n"))
}

/// Solves three puzzles exactly, and shows how.
#[derive(Parser)]
#[command(version, after_help = help(&[NONARY, SANTA, WILDFIRE]))]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,

    #[command(flatten, next_help_heading = "Options for every puzzle")]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Let the most players escape through numbered doors
    #[command(after_help = help(&[NONARY]))]
    Nonary {
        /// The map, or - for standard input
        #[arg(default_value = "-")]
        file: PathBuf,

        /// How many play, from 3 to 16
        #[arg(long, value_name = "N", default_value_t = 9)]
        players: u32,

        /// How many may pass a door together: a range or one size
        #[arg(long, value_name = "MIN-MAX", default_value = "3-5", value_parser = group)]
        group: RangeInclusive<u32>,
    },

    /// Deliver coal and presents in the least time
    #[command(after_help = help(&[SANTA]))]
    Santa {
        /// The map, or - for standard input
        #[arg(default_value = "-")]
        file: PathBuf,

        /// How many elves there are
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        elves: u32,
    },

    /// Leave a burning field in the least time
    #[command(after_help = help(&[WILDFIRE]))]
    Wildfire {
        /// The field, or - for standard input
        #[arg(default_value = "-")]
        file: PathBuf,
    },
}

impl Args {
    /// The puzzle's file, or `-`.
    pub fn file(&self) -> &Path {
        match &self.command {
            Command::Nonary { file, .. }
            | Command::Santa { file, .. }
            | Command::Wildfire { file } => file,
        }
    }

    /// Why the options do not go together. Clap would miss a conflict between an option before
    /// the puzzle's name and one after it.
    pub fn conflict(&self) -> Option<&'static str> {
        let options = &self.options;
        let (is_named, is_terse) = (
            !options.strategies.is_empty(),
            options.json || options.quiet,
        );
        if is_named && options.strategy != Strategy::Auto {
            Some("`--strategies` names all that run, so leave out `--strategy`")
        } else if is_named && is_terse {
            Some("`--strategies` prints a table, so leave out `--json` and `--quiet`")
        } else if options.compare && options.strategy != Strategy::Auto {
            Some(
                "`--compare` runs many strategies, so leave out `--strategy`; `--strategies` chooses them",
            )
        } else if options.compare && is_terse {
            Some("`--compare` prints a table, so leave out `--json` and `--quiet`")
        } else if (options.report.as_deref()).is_some_and(|report| self.reads(report)) {
            Some("the report would replace the puzzle's own file; give `--report` another name")
        } else {
            None
        }
    }

    /// Whether the puzzle comes from the file at `path`, under whatever name.
    fn reads(&self, path: &Path) -> bool {
        // Opening a pipe to compare it would wait for its other end.
        let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
        let input = match self.file() == Path::new("-") {
            true => Handle::stdin().ok(),
            false => open(self.file()),
        };
        input.is_some() && input == open(path)
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// How to search: auto, bfs, dfs, memo, dijkstra, astar, greedy, idastar, backtrack or beam
    #[arg(long, global = true, value_name = "NAME", default_value = "auto")]
    pub strategy: Strategy,

    /// Use at most this many threads [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,

    /// Stop with the best so far after this long, such as 500ms, 2s or 5min
    #[arg(long, global = true, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub time_limit: Option<Duration>,

    /// Stop with the best so far at this size, such as 512M or 4G [default: most of what is free]
    #[arg(long, global = true, value_name = "SIZE", value_parser = bytes)]
    pub memory_limit: Option<u64>,

    /// Print one JSON object: status, answer, bound, stats and plan
    #[arg(long, global = true, conflicts_with = "quiet")]
    pub json: bool,

    /// Print the answer alone, as one number or word
    #[arg(short, long, global = true)]
    pub quiet: bool,

    /// Run every strategy, for 2s each or the time limit, and print a table
    #[arg(long, global = true)]
    pub compare: bool,

    /// Compare just these strategies, such as bfs,astar,weighted-astar:1.5
    #[arg(long, global = true, value_name = "NAMES", value_delimiter = ',', value_parser = listed)]
    pub strategies: Vec<Strategy>,

    /// Also write a web page that plays the plan and charts the search
    #[arg(long, global = true, value_name = "HTML")]
    pub report: Option<PathBuf>,
}

impl Options {
    pub fn compares(&self) -> bool {
        self.compare || !self.strategies.is_empty()
    }
}

fn listed(name: &str) -> Result<Strategy, statesearch::Error> {
    name.trim().parse()
}

fn group(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    let range = || Ok(least.trim().parse()?..=most.trim().parse()?);
    range().map_err(|_: ParseIntError| "expected a range such as 3-5, or one size".into())
}

fn bytes(text: &str) -> Result<u64, String> {
    let size = parse_size::Config::new().with_binary().parse_size(text);
    size.map_err(|error| format!("{error}; expected a size such as 512M or 4G"))
}
