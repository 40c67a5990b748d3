//! A census: how many stacks of pancakes need each number of flips to sort?
//!
//! A flip turns over the top few pancakes. Pancake `i` from the top occupies bits `4i..4i + 4` of
//! a `u64`, so the sorted stack of three is `0x210`, and flipping its top two gives `0x201`.
//!
//! Two declarations make the census small. A flip undoes itself, so old layers can be forgotten.
//! Stacks are permutations, so a ranking can replace the hash table with two bits a stack.
//! A third, the encoding, lets the same model go on to disk or to several machines.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;
use statesearch::{
    CancelToken, Census, Encoding, FewestMoves, LittleEndian, Permutations, Problem, Ranking,
    Search, Successors,
};

/// Sorting a stack of pancakes by flips.
pub struct Pancakes {
    /// How many pancakes there are, from 1 to 16.
    pub count: u8,
    /// Whether to offer the ranking.
    pub ranked: bool,
}

impl Problem for Pancakes {
    type State = u64;
    /// How many pancakes are flipped.
    type Move = u8;
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        0xfedc_ba98_7654_3210 & (u64::MAX >> (64 - 4 * self.count))
    }

    #[inline]
    fn successors(&self, &stack: &u64, out: &mut Successors<Self>) {
        // Each flip takes one more pancake than the last, so the flipped part grows by a shift.
        let (mut flipped, mut rest, mut below) = (stack & 15, stack >> 4, u64::MAX << 4);
        for size in 2..self.count + 1 {
            flipped = flipped << 4 | rest & 15;
            (rest, below) = (rest >> 4, below << 4);
            out.push(size, stack & below | flipped);
        }
    }

    fn is_goal(&self, stack: &u64) -> bool {
        *stack == self.start()
    }

    fn reversible(&self) -> bool {
        true
    }

    fn ranking(&self) -> Option<impl Ranking<u64>> {
        self.ranked.then(|| Permutations::new(self.count.into()))
    }

    fn encoding(&self) -> Option<impl Encoding<u64>> {
        Some(LittleEndian)
    }
}

/// Counts the stacks of pancakes that need each number of flips to sort.
#[derive(Parser)]
struct Args {
    /// How many pancakes
    #[arg(value_name = "N", default_value_t = 9, value_parser = clap::value_parser!(u8).range(1..=16))]
    count: u8,
    /// Leave out the ranking, and keep the stacks in hash tables
    #[arg(long)]
    hashed: bool,
    /// Use at most this many threads [default: all cores]
    #[arg(long, value_name = "T")]
    threads: Option<NonZeroUsize>,
    /// Keep the search's tables within this size, such as 64M or 2G (powers of 1024)
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory_limit: Option<u64>,
    /// Keep the stacks in this folder, and go on from what an earlier run left there. With --hosts,
    /// each process needs a folder of its own
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,
    /// Share the search among the processes in this file, one host:port a line
    #[arg(long, value_name = "FILE", requires = "process")]
    hosts: Option<PathBuf>,
    /// Which of the hosts this is, counted from 0. Process 0 prints the result
    #[arg(long, value_name = "I", requires = "hosts")]
    process: Option<usize>,
    /// Print {"per_depth": [..], "total": ..}
    #[arg(long)]
    json: bool,
}

fn bytes(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::Config::new().with_binary().parse_size(text)
}

fn cancel_on_ctrl_c() -> Result<CancelToken> {
    let token = CancelToken::new();
    let trigger = token.clone();
    ctrlc::set_handler(move || trigger.cancel())?;
    Ok(token)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let pancakes = Pancakes {
        count: args.count,
        ranked: !args.hashed,
    };
    // The name tells this search from others, in a folder and in a cluster.
    let name = format!("{} pancakes", args.count);
    let mut search = Search::new(&pancakes).cancel_token(cancel_on_ctrl_c()?);
    if let Some(threads) = args.threads {
        search = search.threads(threads.get());
    }
    if let Some(bytes) = args.memory_limit {
        search = search.memory_limit(bytes);
    }
    if let Some(folder) = &args.work_dir {
        search = search.work_dir(folder, &name);
    }
    let process = args.process.unwrap_or(0);
    match &args.hosts {
        None => {}
        #[cfg(feature = "cluster")]
        Some(file) => {
            search = search.cluster(statesearch::Cluster::from_file(file, process)?, &name)
        }
        #[cfg(not(feature = "cluster"))]
        Some(_) => bail!("--hosts needs a build with `--features cluster`"),
    }
    let census = search.explore()?;
    if process == 0 {
        print(&census, args.json)?;
    }
    if let Some(limit) = census.stopped {
        bail!("stopped by {limit}, so deeper layers are missing");
    }
    Ok(())
}

fn print(census: &Census, json: bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if json {
        let mut object =
            serde_json::json!({"per_depth": census.per_depth, "total": census.total()});
        if let Some(limit) = census.stopped {
            object["stopped"] = limit.to_string().into();
        }
        return writeln!(out, "{object}");
    }
    writeln!(out, "flips {:>14}", "stacks")?;
    for (depth, stacks) in census.per_depth.iter().enumerate() {
        writeln!(out, "{depth:>5} {stacks:>14}")?;
    }
    writeln!(out, "total {:>14}", census.total())?;
    let megabytes = census.stats.peak_bytes as f64 / 1e6;
    writeln!(out, "in {:.2?} and {megabytes:.1} MB", census.stats.elapsed)
}
