//! A cube from its 54 stickers, as Herbert Kociemba's solver and most others take them.
//!
//! The faces come in the order U, R, F, D, L, B, each row by row as in this net. A sticker is the
//! letter of the face whose centre has its colour.
//!
//! ```text
//!   U
//! L F R B
//!   D
//! ```

use anyhow::{Context, Result, ensure};

use super::model::Cube;

const CENTRES: &str = "URFDLB";

/// The stickers of each of the model's places: clockwise, from the one that its turns count from.
const CORNERS: [[usize; 3]; 8] = [
    [8, 9, 20],
    [6, 18, 38],
    [0, 36, 47],
    [2, 45, 11],
    [29, 26, 15],
    [27, 44, 24],
    [33, 53, 42],
    [35, 17, 51],
];
const EDGES: [[usize; 2]; 12] = [
    [5, 10],
    [7, 19],
    [3, 37],
    [1, 46],
    [32, 16],
    [28, 25],
    [30, 43],
    [34, 52],
    [23, 12],
    [21, 41],
    [50, 39],
    [48, 14],
];

/// Whether `text` is meant as stickers, even if a few are missing or wrong. Letters such as `UUUR`
/// are also turns, but nobody writes that many with no `'` or `2` and with a face twice in a row.
pub fn resemble(text: &str) -> bool {
    let cells = cells(text);
    let has_repeats = cells.windows(2).any(|pair| pair[0] == pair[1]);
    let has_centres = (cells.iter().skip(4).step_by(9).copied()).eq(CENTRES.chars());
    let is_plain = cells.iter().all(char::is_ascii_alphabetic);
    (45..=63).contains(&cells.len()) && is_plain && (has_repeats || has_centres)
}

/// Reads a cube that can be solved.
pub fn parse(text: &str) -> Result<Cube> {
    let cells: Vec<char> = cells(&text.to_ascii_uppercase());
    let found = cells.len();
    ensure!(
        found == 54,
        "found {found} stickers, expected 54; if they are turns, write R R as R2"
    );
    let centres: String = cells.iter().skip(4).step_by(9).collect();
    ensure!(
        centres == CENTRES,
        "found the centres {centres}, expected the stickers of the faces {CENTRES} in that order, \
         named by face and not by colour"
    );
    let (corners, edges) = (pieces(&cells, CORNERS)?, pieces(&cells, EDGES)?);

    // No turn changes any of these three, and a search would never end without them.
    let turned = |pieces: &[(usize, usize)]| pieces.iter().map(|piece| piece.1).sum::<usize>();
    let swaps = |pieces: &[(usize, usize)]| {
        let pairs = (0..pieces.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs.filter(|&(a, b)| pieces[a] > pieces[b]).count()
    };
    for (is_right, fault) in [
        (turned(&corners) % 3 == 0, "a twisted corner"),
        (turned(&edges) % 2 == 0, "a flipped edge"),
        (
            swaps(&corners) % 2 == swaps(&edges) % 2,
            "two swapped pieces",
        ),
    ] {
        ensure!(
            is_right,
            "found {fault}, expected a cube that turns can solve"
        );
    }
    Ok(Cube::from_pieces(&corners, &edges))
}

fn cells(text: &str) -> Vec<char> {
    let is_gap = |c: char| c.is_whitespace() || "\u{feff},;/|\"".contains(c);
    text.chars().filter(|&c| !is_gap(c)).collect()
}

/// The piece in each of `places`, and how far it is turned there.
fn pieces<const SIDES: usize, const PLACES: usize>(
    cells: &[char],
    places: [[usize; SIDES]; PLACES],
) -> Result<Vec<(usize, usize)>> {
    let solved = places.map(|place| place.map(|i| char::from(CENTRES.as_bytes()[i / 9])));
    let mut pieces: Vec<(usize, usize)> = Vec::new();
    for place in places {
        let read_from =
            |turn: usize| (0..SIDES).map(move |side| cells[place[(side + turn) % SIDES]]);
        let piece = (0..SIDES).find_map(|turn| {
            let piece = solved.iter().position(|&piece| read_from(turn).eq(piece))?;
            (pieces.iter().all(|other| other.0 != piece)).then_some((piece, turn))
        });
        pieces.push(piece.with_context(|| {
            let (letters, numbers) = (String::from_iter(read_from(0)), place.map(|i| i + 1));
            format!(
                "found {letters} on the stickers {numbers:?}, expected each piece of a cube once"
            )
        })?);
    }
    Ok(pieces)
}
