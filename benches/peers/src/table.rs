//! The results as a Markdown table and as a chart.

use std::fmt;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::Measurement;
use crate::cases::{Case, ONE_THREAD, PATHFINDING, PEERS, TWO_THREADS};

pub const HEADER: &str = "\
| Search | Workload | `pathfinding` | 1 thread | 2 threads | Hand-written | `stateright` | `rpid` |
| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |";

/// One side, relative to `pathfinding`.
#[derive(Serialize)]
struct Cell {
    speed: f64,
    bytes_per_state: Option<f64>,
}

#[derive(Serialize)]
pub struct Row {
    search: &'static str,
    workload: &'static str,
    seconds: f64,
    /// In the order of the header.
    cells: Vec<Option<Cell>>,
}

impl Row {
    pub fn new(case: &Case, fastest: impl Fn(&str) -> Option<Measurement>) -> Result<Self> {
        let base = fastest(PATHFINDING).context("every case runs on pathfinding")?;
        // With few states, a process's memory says nothing about them.
        let states = fastest(ONE_THREAD)
            .map(|run| run.answer.states)
            .filter(|&states| states > 10_000);
        let cell = |side: &str| {
            fastest(side).map(|run| Cell {
                speed: base.seconds / run.seconds,
                bytes_per_state: states.map(|states| run.bytes as f64 / states as f64),
            })
        };
        let sides = [PATHFINDING, ONE_THREAD, TWO_THREADS]
            .into_iter()
            .chain(PEERS.into_iter().skip(1));
        Ok(Self {
            search: case.search,
            workload: case.workload,
            seconds: base.seconds,
            cells: sides.map(cell).collect(),
        })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "| {} | {} |", self.search, self.workload)?;
        for (column, cell) in self.cells.iter().enumerate() {
            match cell {
                Some(_) if column == 0 => write!(f, " {:.1} s", self.seconds)?,
                Some(cell) => write!(f, " {:.1}×", cell.speed)?,
                None => write!(f, " –")?,
            }
            if let Some(bytes) = cell.as_ref().and_then(|cell| cell.bytes_per_state) {
                write!(f, ", {bytes:.*} B", usize::from(bytes < 10.0))?;
            }
            write!(f, " |")?;
        }
        Ok(())
    }
}

pub fn chart(rows: &[Row]) -> Result<String> {
    let mut templates = minijinja::Environment::new();
    templates.add_template("chart.xml", include_str!("chart.svg.jinja"))?;
    Ok(templates
        .get_template("chart.xml")?
        .render(minijinja::context! { rows })?)
}
