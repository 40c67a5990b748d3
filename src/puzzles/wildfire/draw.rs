//! A field and a route, for a person to read.

use std::ops::Range;

use super::field::{Cell, Field};
use super::layer::Layer;
use super::step::Step;

/// The longest side of a field that is drawn cell for cell.
const MAX_SIDE: usize = 200;

/// The rows and columns that a larger field is scaled down to.
const SUMMARY: (usize, usize) = (40, 80);

/// The most straight runs that the directions list.
const MAX_RUNS: usize = 12;

/// Draws `field` as it is at the start, with `route` as arrows, then gives the
/// route in words. A huge field or route is summarised.
///
/// ```
/// use statesearch::puzzles::wildfire::{Field, Step, draw};
///
/// let field = Field::parse("F..\n#O.\n...")?;
/// let picture = draw(&field, &[Step::Right, Step::Right]);
/// assert_eq!(picture, "F..\n#O>\n...\n\nRoute: 2 right.\n");
/// # Ok::<(), statesearch::puzzles::ParseError>(())
/// ```
pub fn draw(field: &Field, route: &[Step]) -> String {
    let (width, height) = (field.width(), field.height());
    let (tall, wide) = if width.max(height) <= MAX_SIDE {
        (1, 1)
    } else {
        (height.div_ceil(SUMMARY.0), width.div_ceil(SUMMARY.1))
    };
    let band = |row| band_marks(field, row * tall..height.min((row + 1) * tall), wide);
    let mut picture: Vec<_> = (0..height.div_ceil(tall)).map(band).collect();

    let mut mark = |cell: Cell, mark| {
        if let Some((row, column)) = field.position(cell) {
            picture[row / tall][column / wide] = mark;
        }
    };
    let mut here = field.player();
    for &step in route {
        if field.position(here).is_none() {
            break;
        }
        mark(here, ['^', 'v', '<', '>'][step as usize]);
        here = field.step(here, step);
    }
    mark(field.player(), 'O');

    let lines = picture.into_iter();
    let mut text: String = lines
        .flat_map(|row| row.into_iter().chain(['\n']))
        .collect();
    if (tall, wide) != (1, 1) {
        text += &format!(
            "\nThe field is {width}x{height}; a character stands for {wide}x{tall} cells."
        );
        text += if route.is_empty() { "\n" } else { "" };
    }
    if !route.is_empty() {
        text += &format!("\nRoute: {}.\n", directions(route));
    }
    text
}

/// A character for each block of `wide` columns in `rows`: fire if any cell burns, and a wall if
/// most are walls.
fn band_marks(field: &Field, rows: Range<usize>, wide: usize) -> Vec<char> {
    let (width, stride) = (field.width(), field.stride());
    let blocks = || {
        (0..width)
            .step_by(wide)
            .map(|left| left..width.min(left + wide))
    };
    let counts = |layer: &Layer| -> Vec<usize> {
        // The ring is clear, so a whole band can be counted without regard to its rows.
        let total = layer.count((rows.start + 1) * stride..(rows.end + 1) * stride);
        let in_block = |columns: Range<usize>| {
            if total == 0 || columns.len() == width {
                return total;
            }
            let starts = rows.clone().map(|row| (row + 1) * stride + 1);
            let spans = starts.map(|start| start + columns.start..start + columns.end);
            spans.map(|span| layer.count(span)).sum()
        };
        blocks().map(in_block).collect()
    };
    let mark = |((columns, fires), walls): ((Range<usize>, usize), usize)| match fires {
        1.. => 'F',
        0 if 2 * walls > rows.len() * columns.len() => '#',
        0 => '.',
    };
    let counted = blocks().zip(counts(&field.fire)).zip(counts(&field.walls));
    counted.map(mark).collect()
}

/// Such as `3 up, 1 left`.
fn directions(route: &[Step]) -> String {
    let mut runs = route.chunk_by(|a, b| a == b);
    let in_words = |run: &[Step]| {
        let direction = ["up", "down", "left", "right"][run[0] as usize];
        format!("{} {direction}", run.len())
    };
    let mut words: Vec<_> = runs.by_ref().take(MAX_RUNS).map(in_words).collect();
    match runs.map(<[Step]>::len).sum() {
        0_usize => {}
        rest => words.push(format!("and {rest} more")),
    }
    words.join(", ")
}
