//! The first table, as Markdown and as a chart.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use crate::case::{Answer, Case, ONE_THREAD, PEER, SIDES};
use crate::measure::Measurement;
use crate::units;

pub const HEADER: &str = "\
| Search | Workload | Peer | Its time | 1 thread | 2 threads | Hand-written | `stateright` | `rpid` |
| --- | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |";

#[derive(Serialize)]
struct Cell {
    seconds: f64,
    /// Relative to the peer, if it ran.
    speed: Option<f64>,
    memory: Option<String>,
}

#[derive(Serialize)]
pub struct Row {
    search: &'static str,
    workload: &'static str,
    peer: Option<&'static str>,
    /// In the order of the header.
    cells: [Option<Cell>; SIDES.len()],
}

impl Row {
    pub fn new(case: &Case, fastest: impl Fn(&str) -> Option<Measurement<Answer>>) -> Self {
        let states = fastest(ONE_THREAD).map_or(0, |run| run.answer.states);
        let memory = |bytes: u64| match states {
            0 => Some(units::memory(bytes)),
            // With few states, a process's memory says nothing about them.
            1..=10_000 => None,
            _ => Some(format!(
                "{} B",
                units::rounded(bytes as f64 / states as f64)
            )),
        };
        let cell = |side: &str| {
            fastest(side).map(|run| Cell {
                seconds: run.seconds,
                speed: fastest(PEER).map(|peer| peer.seconds / run.seconds),
                memory: memory(run.bytes),
            })
        };
        Self {
            search: case.search,
            workload: case.workload,
            peer: case.peer,
            cells: SIDES.map(cell),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let peer = self.peer.unwrap_or("–");
        write!(f, "| {} | {} | {peer} |", self.search, self.workload)?;
        for (side, cell) in SIDES.into_iter().zip(&self.cells) {
            let Some(cell) = cell else {
                write!(f, " – |")?;
                continue;
            };
            match cell.speed.filter(|_| side != PEER) {
                Some(speed) => write!(f, " {speed:.*}×", if speed < 3.0 { 2 } else { 1 })?,
                None => write!(f, " {}", units::time(cell.seconds))?,
            }
            if let Some(memory) = &cell.memory {
                write!(f, ", {memory}")?;
            }
            write!(f, " |")?;
        }
        Ok(())
    }
}

pub fn chart(rows: &[Row]) -> Result<String> {
    let rows: Vec<_> = rows.iter().filter(|row| row.cells[0].is_some()).collect();
    let mut templates = minijinja::Environment::new();
    templates.add_template("chart.xml", include_str!("chart.svg.jinja"))?;
    Ok(templates
        .get_template("chart.xml")?
        .render(minijinja::context! { rows })?)
}
