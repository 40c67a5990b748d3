//! Files of boards, each on one line or drawn as six rows.

use anyhow::{Context, Result, ensure};

use super::model::RushHour;

/// What may stand between cells: a spreadsheet's marks, and the sides of a frame with its exit.
const GAPS: &str = ",;\"|/=>";

/// Reads every board. Titles, comments and frames are skipped, and so are numbers before or after a
/// board, as in Michael Fogleman's database.
pub fn parse_boards(text: &str) -> Result<Vec<RushHour>> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let lines = lines.map(|(number, line)| (number, cells(line)));
    let mut lines = lines.filter(|(_, cells)| !is_frame(cells) && !is_title(cells));
    let mut boards = Vec::new();
    while let Some((first, mut cells)) = lines.next() {
        if cells.len() == 6 {
            for (number, row) in lines.by_ref().take(5) {
                let found = row.chars().count();
                ensure!(
                    found == 6,
                    "line {number}: found {found} cells, expected a row of 6"
                );
                cells += &row;
            }
        }
        boards.push(cells.parse().with_context(|| format!("line {first}"))?);
    }
    ensure!(
        !boards.is_empty(),
        "found no board, expected 36 cells, on one line or on six"
    );
    Ok(boards)
}

fn cells(line: &str) -> String {
    let begins_comment = |word: &str| word.starts_with('#') || word.starts_with("//");
    let words = line
        .split_whitespace()
        .take_while(|word| !begins_comment(word));
    let cells: String = words
        .flat_map(str::chars)
        .filter(|&c| !GAPS.contains(c))
        .collect();
    cells.trim_matches(|c: char| c.is_ascii_digit()).into()
}

/// Also true of a line with nothing on it.
fn is_frame(cells: &str) -> bool {
    cells.chars().all(|c| "+-".contains(c))
}

/// Words are mostly letters that no cell has. A whole board in lower case is not skipped as one.
fn is_title(cells: &str) -> bool {
    let is_foreign = |c: &char| c.is_lowercase() && !"ox".contains(*c);
    let is_board = cells.len() == 36 && cells.contains("aa");
    let letters = cells.chars().filter(|c| c.is_alphabetic() || *c == '.');
    2 * cells.chars().filter(is_foreign).count() > letters.count() && !is_board
}
