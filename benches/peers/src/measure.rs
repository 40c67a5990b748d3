//! Time and peak memory. A peak never falls, so each measurement has a process of its own.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Shorter work is repeated until it has taken this long.
const ENOUGH: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Measurement<T> {
    /// What the first run returned.
    pub answer: T,
    /// The mean of the runs.
    pub seconds: f64,
    /// How far the first run raised the peak of resident memory.
    pub bytes: u64,
}

pub fn measure<T>(run: &mut dyn FnMut() -> T) -> Result<Measurement<T>> {
    let (before, began) = (peak_bytes()?, Instant::now());
    let answer = run();
    let (mut runs, mut elapsed) = (1u32, began.elapsed());
    let bytes = peak_bytes()?.saturating_sub(before);
    while elapsed < ENOUGH {
        // Growing batches keep the clock out of searches that take a microsecond.
        let (batch, began) = (runs.div_ceil(4), Instant::now());
        for _ in 0..batch {
            std::hint::black_box(run());
        }
        elapsed += began.elapsed();
        runs += batch;
    }
    Ok(Measurement {
        answer,
        seconds: elapsed.as_secs_f64() / f64::from(runs),
        bytes,
    })
}

/// Runs this program again with `args`, and reads the JSON that it prints.
pub fn in_child<T: DeserializeOwned>(args: &[&str]) -> Result<T> {
    let child = Command::new(std::env::current_exe()?).args(args).output()?;
    ensure!(
        child.status.success(),
        "{args:?} failed with {}: {}",
        child.status,
        String::from_utf8_lossy(&child.stderr)
    );
    Ok(serde_json::from_slice(&child.stdout)?)
}

fn peak_bytes() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .context("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? * 1024)
}
