//! Files of boards, each on one line or drawn row by row.

use anyhow::{Context, Result, bail, ensure};

use super::model::Tiles;

/// What may stand for the blank, besides 0.
const BLANKS: [&str; 6] = ["_", ".", "-", "*", "x", "X"];

/// The number of a line, and its words.
type Line<'a> = (usize, Vec<&'a str>);

/// The size that the first board shows, or else 4x4. A line of 12 tiles shows none.
pub fn guess_size(text: &str) -> Tiles {
    let lines = lines(text);
    let size = match lines.first().map_or(0, |(_, words)| words.len()) {
        columns @ 2..=8 => {
            let tiles = lines
                .iter()
                .flat_map(|(_, words)| words)
                .filter_map(|word| tile(word));
            let cells = tiles.filter(|&tile| tile < 16).max().unwrap_or(0) + 1;
            format!("{}x{columns}", cells / columns)
        }
        9..=11 => "3x3".into(),
        _ => "4x4".into(),
    };
    size.parse().or("4x4".parse()).expect("4x4 is a size")
}

/// Reads every board. One that is on a line may have one more number at either end or at both, as
/// in the lists of Korf's 100. Those are skipped.
pub fn parse_boards(tiles: &Tiles, text: &str) -> Result<Vec<u64>> {
    let (lines, cells) = (lines(text), tiles.cells());
    ensure!(
        !lines.is_empty(),
        "found no board, expected its tiles in row order"
    );

    let skipping = |words: &[&str], skipped: usize| place(tiles, &words[skipped..][..cells]);
    // A line whose ends are equal is a board without either. Then the other lines decide.
    let suits_all = [0, 1].map(|skipped| {
        let mut longer = lines.iter().filter(|(_, words)| words.len() == cells + 1);
        longer.all(|(_, words)| skipping(words, skipped).is_ok())
    });
    let board = |words: &[&str]| match words.len().checked_sub(cells) {
        Some(1) => match (skipping(words, 0), skipping(words, 1), suits_all) {
            (Ok(board), Err(_), _) | (Ok(board), _, [true, false]) => Ok(board),
            (Err(_), last, _) | (_, last, [false, true]) => last,
            _ => bail!(
                "found {0} at both ends, and either may be the tile; remove the other {0}",
                words[0]
            ),
        },
        Some(2) => skipping(words, 1),
        _ => place(tiles, words),
    };
    let numbered = |(number, words): &Line| board(words).with_context(|| format!("line {number}"));
    join_rows(tiles, &lines)?.iter().map(numbered).collect()
}

/// Reads the tiles of one board, and nothing else.
pub fn parse_board(tiles: &Tiles, text: &str) -> Result<u64> {
    let words: Vec<_> = lines(text).into_iter().flat_map(|line| line.1).collect();
    place(tiles, &words)
}

/// `lines`, with the rows of each picture made one line.
fn join_rows<'a>(tiles: &Tiles, lines: &[Line<'a>]) -> Result<Vec<Line<'a>>> {
    let (mut lines, mut boards) = (lines.iter().cloned(), Vec::new());
    while let Some((first, mut words)) = lines.next() {
        if words.len() == tiles.columns {
            for (number, row) in lines.by_ref().take(tiles.rows - 1) {
                let (found, columns) = (row.len(), tiles.columns);
                ensure!(
                    found == columns,
                    "line {number}: found {found} tiles, expected a row of {columns}, with 0 for the blank"
                );
                words.extend(row);
            }
        }
        boards.push((first, words));
    }
    Ok(boards)
}

fn place(tiles: &Tiles, words: &[&str]) -> Result<u64> {
    let (found, cells, rows, columns) = (words.len(), tiles.cells(), tiles.rows, tiles.columns);
    ensure!(
        found == cells,
        "found {found} tiles, expected {cells} for the size {rows}x{columns}"
    );
    let (mut board, mut placed) = (0, [false; 16]);
    for (cell, word) in (0..).zip(words) {
        let tile = (tile(word).filter(|&tile| tile < cells))
            .with_context(|| format!("found the tile {word:.20}, expected 0 to {}", cells - 1))?;
        ensure!(
            !placed[tile],
            "found the tile {tile} twice, expected each once"
        );
        placed[tile] = true;
        board |= cell << (4 * tile);
    }
    Ok(board)
}

fn tile(word: &str) -> Option<usize> {
    let number = word
        .parse::<f64>()
        .ok()
        .or(BLANKS.contains(&word).then_some(0.0))?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}

/// The lines that hold tiles. In `[[1, 2], [3, 0]]` and `1 2 / 3 0`, each row counts as a line.
fn lines(text: &str) -> Vec<Line<'_>> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let rows = lines.flat_map(|(number, line)| {
        let end = [line.find('#'), line.find("//")]
            .into_iter()
            .flatten()
            .min();
        let line = &line[..end.unwrap_or(line.len())];
        let rows = line.split(['/', ']']).filter(move |_| !is_title(line));
        rows.map(move |row| (number, words(row)))
    });
    rows.filter(|(_, words)| !words.is_empty()).collect()
}

fn words(line: &str) -> Vec<&str> {
    let words = line.split(|c: char| c.is_whitespace() || ",;\"|[](){}".contains(c));
    let is_frame = |word: &str| word.len() > 2 && word.chars().all(|c| "+-=".contains(c));
    words
        .filter(|word| !word.is_empty() && !is_frame(word))
        .collect()
}

/// Such as `Board 1`. A line that is mostly tiles is a mistyped board, which must not be skipped.
fn is_title(line: &str) -> bool {
    let words = words(line);
    let tiles = words.iter().filter(|word| tile(word).is_some()).count();
    words.first().is_some_and(|word| tile(word).is_none()) && 2 * tiles <= words.len()
}
