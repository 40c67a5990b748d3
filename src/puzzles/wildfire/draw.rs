//! A field and a route, for a person to read.

use super::{Cell, Field, Step};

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
    let (rows, columns) = (height.div_ceil(tall), width.div_ceil(wide));
    let mut picture = vec![vec!['.'; columns]; rows];

    for (row, marks) in picture.iter_mut().enumerate() {
        for (column, mark) in marks.iter_mut().enumerate() {
            *mark = block_mark(field, (row * tall, column * wide), (tall, wide));
        }
    }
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

/// The character for a block of cells: fire if any burns, a wall if most are walls.
fn block_mark(field: &Field, (top, left): (usize, usize), (tall, wide): (usize, usize)) -> char {
    let wide = wide.min(field.width() - left);
    let rows = top..field.height().min(top + tall);
    let spans = rows.clone().map(|row| {
        let start = (row + 1) * field.stride() + left + 1;
        start..start + wide
    });
    if spans.clone().any(|span| field.fire.bits()[span].any()) {
        return 'F';
    }
    let walls: usize = spans
        .map(|span| field.walls.bits()[span].count_ones())
        .sum();
    if 2 * walls > rows.len() * wide {
        '#'
    } else {
        '.'
    }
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
