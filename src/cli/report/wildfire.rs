//! The field, with the fire spreading and the player running.
//!
//! A square of the picture is one cell, and a step of the animation is one second. Only where that
//! would make the page too large to open does either stand for more.

use std::collections::{BTreeMap, HashSet};

use statesearch::Status;
use statesearch::petgraph::visit::{IntoNeighbors, VisitMap, Visitable};
use statesearch::puzzles::Answer;
use statesearch::puzzles::wildfire::{Cell, Field, Step};

use super::pen::{Pen, Place};
use super::picture::{Picture, Pictured};
use crate::puzzle::Wildfire;

/// A field with more cells is summarised in `SQUARES` by `SQUARES`.
const MAX_CELLS: usize = 1 << 20;
const SQUARES: usize = 128;
/// A run of more seconds is summarised in `STEPS` steps.
const MAX_SECONDS: usize = 20_000;
const STEPS: usize = 1000;
/// The shades of a square that is partly wall.
const SHADES: usize = 4;

impl Pictured for Wildfire {
    const NAME: &str = "Wildfire";
    const VALUE: &str = "seconds to leave";

    fn picture(&self, answer: &Answer<Vec<Step>>) -> Picture {
        let (field, route) = (&self.field, &answer.plan);
        let squares = Squares::new(field);
        // With no route and no proof, a fire that ran on would show a death that may be false.
        let is_doomed = answer.status == Status::Unsolvable;
        let fire = squares.burn(if is_doomed { usize::MAX } else { route.len() });
        let seconds = fire.seconds.max(route.len());
        let pace = match seconds {
            ..=MAX_SECONDS => 1,
            _ => seconds.div_ceil(STEPS),
        };
        let (rows, columns) = (squares.rows, squares.columns);

        let mut cells = String::new();
        for (step, path) in squares.paths(|square| Some(fire.arrivals[square]?.div_ceil(pace))) {
            cells += &format!(r#"<path class="fire" data-from="{step}" d="{path}"/>"#);
        }
        let walls = squares.walls();
        // A browser repaints the whole of any path that a change touches, so walls come in bands.
        let band = |square| (walls[square] > 0).then(|| (square / columns / 8, walls[square]));
        for ((_, shade), path) in squares.paths(band) {
            let opacity = shade as f64 / SHADES as f64;
            cells += &format!(r#"<path class="wall" stroke-opacity="{opacity}" d="{path}"/>"#);
        }
        let mut shapes = format!(
            r#"<rect class="wheat" width="{columns}" height="{rows}"/><g transform="translate(0 .5)">{cells}</g>"#
        );
        if rows.max(columns) <= 48 {
            let across = (1..rows).map(|row| format!("M0 {row}H{columns}"));
            let lines: String = across
                .chain((1..columns).map(|column| format!("M{column} 0V{rows}")))
                .collect();
            shapes += &format!(r#"<path class="furrows" d="{lines}"/>"#);
        }
        // In a large field the player is a speck, so a ring shows where.
        let halo = (rows.max(columns) > 48).then(|| (rows.max(columns) as f64 / 60.0).min(5.0));
        shapes += &squares.run(route, pace, halo);

        let caption = |step: usize| {
            let second = (step * pace).min(seconds);
            let event = match route.get(second.wrapping_sub(1)) {
                _ if step == 0 => ": start".into(),
                Some(_) if second == route.len() => ": out, and safe".into(),
                Some(step) if pace == 1 => format!(": {step:?}").to_lowercase(),
                None if fire.at_start.is_some_and(|at| at.div_ceil(pace) == step) => {
                    ": the fire reaches the start".into()
                }
                _ => String::new(),
            };
            format!("{second} s{event}")
        };
        let notes = [
            ((squares.wide, squares.tall) != (1, 1)).then(|| {
                let Squares { wide, tall, .. } = squares;
                let (width, height) = (field.width(), field.height());
                format!("The field is {width}x{height}, so a square stands for {wide}x{tall} cells. It burns once any of them does, and is the darker the more of them are walls.")
            }),
            (!is_doomed && route.is_empty()).then(|| "The search stopped before it found a way out or ruled one out, so only the start is drawn.".into()),
            (pace > 1).then(|| format!("A step of the animation is {pace} seconds.")),
        ];
        let margin = 1.5 + halo.unwrap_or(0.0);
        Picture {
            frame: [
                -margin,
                -margin,
                columns as f64 + 2.0 * margin,
                rows as f64 + 2.0 * margin,
            ],
            // An open field only has to be seen, but a maze's corridors have to be followed.
            min_scale: match field.walls().next() {
                Some(_) => 2.0,
                None => 20.0 / rows.min(columns).max(10) as f64,
            },
            shapes,
            legend: legend(field),
            captions: (0..=seconds.div_ceil(pace)).map(caption).collect(),
            notes: notes.into_iter().flatten().collect(),
        }
    }
}

fn legend(field: &Field) -> Vec<(&'static str, String)> {
    const FIRE: &str = "linear-gradient(to right, var(--flame), var(--blaze), var(--ember))";
    let entries = [
        Some(("var(--wheat)", "wheat")),
        field.walls().next().map(|_| ("var(--wall)", "wall")),
        field.fires().next().map(|_| (FIRE, "fire, new to old")),
        Some(("var(--runner)", "player and route")),
    ];
    let entries = entries.into_iter().flatten();
    entries
        .map(|(colour, name)| (colour, name.into()))
        .collect()
}

/// A field cut into squares of `tall` by `wide` cells, which are numbered row by row.
struct Squares<'a> {
    field: &'a Field,
    tall: usize,
    wide: usize,
    rows: usize,
    columns: usize,
}

struct Fire {
    /// The second at which each square begins to burn.
    arrivals: Vec<Option<usize>>,
    at_start: Option<usize>,
    /// The last second in which it spreads.
    seconds: usize,
}

impl<'a> Squares<'a> {
    fn new(field: &'a Field) -> Self {
        let [tall, wide] = match [field.height(), field.width()] {
            [height, width] if height * width <= MAX_CELLS => [1, 1],
            sides => sides.map(|cells| cells.div_ceil(SQUARES)),
        };
        let (rows, columns) = (field.height().div_ceil(tall), field.width().div_ceil(wide));
        Squares {
            field,
            tall,
            wide,
            rows,
            columns,
        }
    }

    fn of(&self, cell: Cell) -> Option<usize> {
        let (row, column) = self.field.position(cell)?;
        Some(row / self.tall * self.columns + column / self.wide)
    }

    /// The solver's own flood stops where the player's begins, so it cannot show the whole fire.
    fn burn(&self, until: usize) -> Fire {
        let field = self.field;
        let mut fire = Fire {
            arrivals: vec![None; self.rows * self.columns],
            at_start: None,
            seconds: 0,
        };
        let mut seen = field.visit_map();
        let mut ignite = |cell, second| {
            let Some(square) = seen.visit(cell).then(|| self.of(cell)).flatten() else {
                return false;
            };
            fire.arrivals[square].get_or_insert(second);
            fire.at_start = fire.at_start.or((cell == field.player()).then_some(second));
            fire.seconds = second;
            true
        };
        field.fires().for_each(|cell| _ = ignite(cell, 0));
        if until == 0 {
            return fire;
        }
        let mut front: Vec<_> = field
            .fires()
            .flat_map(|cell| field.neighbors(cell))
            .filter(|&cell| ignite(cell, 1))
            .collect();
        for second in 2..=until {
            if front.is_empty() {
                break;
            }
            front = front
                .iter()
                .flat_map(|&cell| field.neighbors(cell))
                .filter(|&cell| ignite(cell, second))
                .collect();
        }
        fire
    }

    /// Each square's share of walls, from 0 to `SHADES`.
    fn walls(&self) -> Vec<usize> {
        let mut walls = vec![0; self.rows * self.columns];
        self.field
            .walls()
            .filter_map(|cell| self.of(cell))
            .for_each(|square| walls[square] += 1);
        let share = |(square, walls): (usize, usize)| {
            // The last row and column of squares may overhang the field.
            let tall = self
                .tall
                .min(self.field.height() - square / self.columns * self.tall);
            let wide = self
                .wide
                .min(self.field.width() - square % self.columns * self.wide);
            (SHADES * walls + tall * wide / 2) / (tall * wide)
        };
        walls.into_iter().enumerate().map(share).collect()
    }

    /// For each kind, one path along the top edges of its squares.
    fn paths<K: Copy + Ord>(&self, kind: impl Fn(usize) -> Option<K>) -> BTreeMap<K, String> {
        let kinds: Vec<_> = (0..self.rows * self.columns).map(kind).collect();
        let mut paths = BTreeMap::<_, Pen>::new();
        for (row, kinds) in kinds.chunks(self.columns).enumerate() {
            let mut column = 0;
            for run in kinds.chunk_by(|a, b| a == b) {
                let length = run.len();
                if let Some(kind) = run[0] {
                    let place = |column: usize| (row as isize, column as isize);
                    let pen = paths.entry(kind).or_default();
                    pen.line(place(column), place(column + length));
                }
                column += length;
            }
        }
        paths
            .into_iter()
            .map(|(kind, pen)| (kind, pen.finish()))
            .collect()
    }

    /// The player, and the trail left in each step of `pace` seconds.
    fn run(&self, route: &[Step], pace: usize, halo: Option<f64>) -> String {
        let (row, column) = self.field.position(self.field.player()).unwrap_or_default();
        let mut cell = (row as isize, column as isize);
        let scaled = |at: isize, cells: usize, each: usize| match at {
            _ if at == cells as isize => cells.div_ceil(each) as isize,
            _ => at.div_euclid(each as isize),
        };
        let square = |(row, column): Place| {
            (
                scaled(row, self.field.height(), self.tall),
                scaled(column, self.field.width(), self.wide),
            )
        };
        let point = |(row, column): Place| format!("{column},{row} ");
        // A winding route enters a square many times, and only the first is drawn.
        let mut entered = HashSet::from([square(cell)]);
        let (mut places, mut trail) = (point(square(cell)), String::new());
        for (step, moves) in (1..).zip(route.chunks(pace)) {
            let mut pen = Pen::default();
            for mv in moves {
                let before = square(cell);
                match mv.letter() {
                    'U' => cell.0 -= 1,
                    'D' => cell.0 += 1,
                    'L' => cell.1 -= 1,
                    _ => cell.1 += 1,
                }
                if square(cell) != before && entered.insert(square(cell)) {
                    pen.line(before, square(cell));
                }
            }
            places += &point(square(cell));
            trail += &format!(r#"<path data-from="{step}" d="{}"/>"#, pen.finish());
        }
        let (line, radius) = if halo.is_some() {
            (0.5, 0.5)
        } else {
            (0.16, 0.32)
        };
        let halo = halo.map_or(String::new(), |r| {
            format!(r#"<circle class="halo" r="{r:.1}"/>"#)
        });
        format!(
            r#"<g class="runner" transform="translate(.5 .5)" stroke-width="{line}">{trail}<g data-places="{places}">{halo}<circle r="{radius}" stroke-width=".16"/></g></g>"#
        )
    }
}
