//! Nathan Sturtevant's Moving AI maps, with float costs: a diagonal costs √2 and cuts no corner.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::data;

type Cell = (u16, u16);

pub struct Query {
    /// With a border of walls, so that no move needs a test for the edge.
    open: Arc<[bool]>,
    width: usize,
    pub start: Cell,
    pub goal: Cell,
    published: f64,
}

/// Every `stride`th query of a map's scenario file.
pub fn read(file: &str, stride: usize) -> Result<Vec<Query>> {
    let map = data::read(file)?;
    let rows: Vec<&str> = map.lines().skip(4).collect();
    let width = rows.first().context("the map has no rows")?.len() + 2;
    let mut open = vec![false; width * (rows.len() + 2)];
    for (row, cells) in rows.iter().zip(open.chunks_mut(width).skip(1)) {
        for (tile, cell) in row.bytes().zip(&mut cells[1..width - 1]) {
            *cell = tile == b'.';
        }
    }
    let open: Arc<[bool]> = open.into();
    let query = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [_, _, _, _, x, y, to_x, to_y, length] = fields[..] else {
            bail!("found the query {line:?}, expected nine fields");
        };
        let inside = |text: &str| text.parse::<u16>().map(|coordinate| coordinate + 1);
        Ok(Query {
            open: Arc::clone(&open),
            width,
            start: (inside(x)?, inside(y)?),
            goal: (inside(to_x)?, inside(to_y)?),
            published: length.parse()?,
        })
    };
    let queries = data::read(&format!("{file}.scen"))?;
    queries.lines().skip(1).step_by(stride).map(query).collect()
}

impl Query {
    #[inline]
    pub fn moves(&self, &(x, y): &Cell) -> impl Iterator<Item = (Cell, f64)> + use<> {
        let open = |x: u16, y: u16| self.open[usize::from(y) * self.width + usize::from(x)];
        let straight = |x, y| open(x, y).then_some(((x, y), 1.0));
        let diagonal = |to_x, to_y| {
            (open(to_x, y) && open(x, to_y) && open(to_x, to_y)).then_some(((to_x, to_y), SQRT_2))
        };
        [
            straight(x + 1, y),
            straight(x, y + 1),
            straight(x - 1, y),
            straight(x, y - 1),
            diagonal(x + 1, y + 1),
            diagonal(x - 1, y + 1),
            diagonal(x - 1, y - 1),
            diagonal(x + 1, y - 1),
        ]
        .into_iter()
        .flatten()
    }

    #[inline]
    pub fn estimate(&self, &(x, y): &Cell) -> f64 {
        let (across, down) = (x.abs_diff(self.goal.0), y.abs_diff(self.goal.1));
        f64::from(across.abs_diff(down)) + SQRT_2 * f64::from(across.min(down))
    }

    /// The length in thousandths, once it has been checked against the published one.
    pub fn checked(&self, length: Option<f64>) -> u64 {
        let (length, published) = (length.expect("every query has a path"), self.published);
        assert!(
            (length - published).abs() < 1e-4,
            "found {length}, expected {published}"
        );
        (length * 1e3).round() as u64
    }
}
