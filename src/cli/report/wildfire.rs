//! The field, with the fire spreading and the player running.
//!
//! A square of the picture is one cell, or a block of them in a large field, and a step of the
//! animation is one second, or several on a long run.

use std::collections::BTreeMap;

use statesearch::petgraph::visit::{IntoNeighbors, VisitMap, Visitable};
use statesearch::puzzles::Answer;
use statesearch::puzzles::wildfire::{Cell, Field, Step};

use super::{Picture, Pictured};
use crate::puzzle::Wildfire;

const MAX_SQUARES: usize = 128;
const MAX_STEPS: usize = 120;

/// A row and a column, which may be just outside the field.
type Place = (isize, isize);

impl Pictured for Wildfire {
    const NAME: &str = "Wildfire";

    fn picture(&self, answer: &Answer<Vec<Step>>) -> Picture {
        let (field, route) = (&self.field, &answer.plan);
        let squares = Squares::new(field);
        let fire = squares.burn(answer.answer.map_or(usize::MAX, |_| route.len()));
        let seconds = fire.seconds.max(route.len());
        let pace = seconds.div_ceil(MAX_STEPS).max(1);
        let (rows, columns) = (squares.rows, squares.columns);

        let mut shapes = format!(r#"<rect class="wheat" width="{columns}" height="{rows}"/>"#);
        for (step, path) in squares.paths(|square| Some(fire.arrivals[square]?.div_ceil(pace))) {
            shapes += &format!(r#"<path class="fire" data-from="{step}" d="{path}"/>"#);
        }
        let walls = squares.walls();
        for path in squares.paths(|square| walls[square].then_some(0)).values() {
            shapes += &format!(r#"<path class="wall" d="{path}"/>"#);
        }
        if rows.max(columns) <= 48 {
            let across = (1..rows).map(|row| format!("M0 {row}H{columns}"));
            let lines: String = across
                .chain((1..columns).map(|column| format!("M{column} 0V{rows}")))
                .collect();
            shapes += &format!(r#"<path class="furrows" d="{lines}"/>"#);
        }
        let size = (rows.max(columns) as f64 / 70.0).max(0.32);
        shapes += &squares.run(route, pace, size);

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
                format!("The field is {width}x{height}, so a square stands for {wide}x{tall} cells, and burns once any of them does.")
            }),
            (pace > 1).then(|| format!("A step of the animation is {pace} seconds.")),
        ];
        let margin = 1.0 + size;
        Picture {
            frame: [
                -margin,
                -margin,
                columns as f64 + 2.0 * margin,
                rows as f64 + 2.0 * margin,
            ],
            shapes,
            captions: (0..=seconds.div_ceil(pace)).map(caption).collect(),
            notes: notes.into_iter().flatten().collect(),
        }
    }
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
        let [tall, wide] = [field.height(), field.width()].map(|cells| cells.div_ceil(MAX_SQUARES));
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

    /// Whether most cells of each square are walls.
    fn walls(&self) -> Vec<bool> {
        let mut walls = vec![0; self.rows * self.columns];
        self.field
            .walls()
            .filter_map(|cell| self.of(cell))
            .for_each(|square| walls[square] += 1);
        walls
            .into_iter()
            .map(|walls: usize| 2 * walls > self.tall * self.wide)
            .collect()
    }

    /// For each kind, one path that covers the squares of that kind.
    fn paths(&self, kind: impl Fn(usize) -> Option<usize>) -> BTreeMap<usize, String> {
        let kinds: Vec<_> = (0..self.rows * self.columns).map(kind).collect();
        let mut paths = BTreeMap::<_, String>::new();
        for (row, kinds) in kinds.chunks(self.columns).enumerate() {
            let mut column = 0;
            for run in kinds.chunk_by(|a, b| a == b) {
                let length = run.len();
                if let Some(kind) = run[0] {
                    *paths.entry(kind).or_default() +=
                        &format!("M{column} {row}h{length}v1h-{length}z");
                }
                column += length;
            }
        }
        paths
    }

    /// The player, and the trail left in each step of `pace` seconds.
    fn run(&self, route: &[Step], pace: usize, size: f64) -> String {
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
        let mut entered = std::collections::HashSet::from([square(cell)]);
        let (mut places, mut trail) = (point(square(cell)), String::new());
        for (step, moves) in (1..).zip(route.chunks(pace)) {
            let mut path = String::new();
            for mv in moves {
                let before = square(cell);
                match mv.letter() {
                    'U' => cell.0 -= 1,
                    'D' => cell.0 += 1,
                    'L' => cell.1 -= 1,
                    _ => cell.1 += 1,
                }
                if square(cell) != before && entered.insert(square(cell)) {
                    path += &format!("M{}L{}", point(before), point(square(cell)));
                }
            }
            places += &point(square(cell));
            trail += &format!(r#"<path data-from="{step}" d="{path}"/>"#);
        }
        let line = size * 0.45;
        format!(
            r#"<g class="runner" transform="translate(.5 .5)" stroke-width="{line:.2}">{trail}<circle data-places="{places}" r="{size:.2}"/></g>"#
        )
    }
}
