//! Connect Four on bitboards.
//!
//! A column takes one bit more than its height, from the bottom up, and the spare bit keeps a line
//! from wrapping into the next column. On the standard board the bottom row is bits 0, 7, 14 and so on.
//!
//! Max moves first. A win scores more the sooner it comes: 1 with the winner's last stone, 2 with the
//! one before, and so on.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use smallvec::SmallVec;
use statesearch::games::{Game, Moves, Turn};

/// The stones on the board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The stones of the player to move.
    mine: u64,
    all: u64,
}

impl Position {
    /// 1 if Max is to move, and -1 if Min is.
    pub fn side(self) -> i32 {
        1 - 2 * (self.stones() % 2)
    }

    fn stones(self) -> i32 {
        self.all.count_ones() as i32
    }

    fn theirs(self) -> u64 {
        self.mine ^ self.all
    }

    fn after(self, cell: u64) -> Self {
        Self {
            mine: self.theirs(),
            all: self.all | cell,
        }
    }
}

/// The rules for one size of board.
pub struct ConnectFour {
    width: u8,
    height: u8,
    bottom: u64,
    cells: u64,
}

impl ConnectFour {
    /// Fails if the board does not fit a `u64`.
    pub fn new(width: u8, height: u8) -> Result<Self> {
        ensure!(
            (1..=9).contains(&width) && (1..=9).contains(&height) && width * (height + 1) <= 64,
            "found a board of {width}x{height}, expected sides from 1 to 9, \
             with width * (height + 1) at most 64"
        );
        let bottom = (0..width).map(|column| 1 << (column * (height + 1))).sum();
        Ok(Self {
            width,
            height,
            bottom,
            cells: bottom * ((1 << height) - 1),
        })
    }

    /// The position after `moves`: a digit for each column played, counted from 1.
    pub fn parse(&self, moves: &str) -> Result<Position> {
        let mut position = Position::default();
        for (number, digit) in (1..).zip(moves.chars().filter(|c| !c.is_whitespace())) {
            let played = self.play(position, digit.encode_utf8(&mut [0; 4]));
            position = played.with_context(|| format!("cannot play move {number}"))?;
        }
        Ok(position)
    }

    /// The position after a move in the column that `text` names.
    pub fn play(&self, position: Position, text: &str) -> Result<Position> {
        ensure!(self.score(position).is_none(), "the game is over");
        let width = self.width;
        let column = text.parse().ok().filter(|n| (1..=width).contains(n));
        let column = column
            .with_context(|| format!("found {text:?}, expected a column from 1 to {width}"))?;
        let cell = self.open(position) & self.column(column);
        ensure!(cell != 0, "column {column} is full");
        Ok(position.after(cell))
    }

    /// Max's score, if the game is over.
    pub fn score(&self, position: Position) -> Option<i32> {
        let has_four = self.directions().into_iter().any(|step| {
            let pairs = position.theirs() & position.theirs() >> step;
            pairs & pairs >> (2 * step) != 0
        });
        if has_four {
            return Some(-position.side() * self.win(position.stones()));
        }
        (position.all == self.cells).then_some(0)
    }

    /// The board as text, with X for Max.
    pub fn draw(&self, position: Position) -> String {
        let mut text = String::new();
        for row in (0..self.height).rev() {
            for column in 1..=self.width {
                let cell = self.column(column) & self.bottom << row;
                let is_max = (position.mine & cell != 0) == (position.side() == 1);
                text += match (position.all & cell, is_max) {
                    (0, _) => " .",
                    (_, true) => " X",
                    (_, false) => " O",
                };
            }
            text += "\n";
        }
        text.extend((1..=self.width).map(|column| format!(" {column}")));
        text
    }

    /// What the stone with this number scores, if it wins.
    fn win(&self, stone: i32) -> i32 {
        (i32::from(self.width * self.height) + 2 - stone) / 2
    }

    fn directions(&self) -> [u8; 4] {
        [1, self.height, self.height + 1, self.height + 2]
    }

    fn column(&self, column: u8) -> u64 {
        ((1 << self.height) - 1) << ((column - 1) * (self.height + 1))
    }

    /// The lowest empty cell of each column.
    fn open(&self, position: Position) -> u64 {
        (position.all + self.bottom) & self.cells
    }

    /// The empty cells that would complete a line of `stones`.
    fn threats(&self, stones: u64, position: Position) -> u64 {
        let along = |step: u8| {
            let (up, down) = (|n| stones << (n * step), |n| stones >> (n * step));
            up(1) & up(2) & (up(3) | down(1)) | down(1) & down(2) & (down(3) | up(1))
        };
        let lines = self.directions().into_iter().map(along);
        lines.fold(0, |cells, line| cells | line) & self.cells & !position.all
    }

    /// The open cells that are worth a look: a win, or else those that do not lose at once.
    fn candidates(&self, position: Position) -> u64 {
        let open = self.open(position);
        let dangers = self.threats(position.theirs(), position);
        let wins = open & self.threats(position.mine, position);
        let choices = [wins, open & dangers, open & !(dangers >> 1)];
        let first = choices.into_iter().find(|&cells| cells != 0);
        first.unwrap_or(open)
    }

    fn mirror(&self, stones: u64) -> u64 {
        let shift = |column: u8| column * (self.height + 1);
        let moved = |from| (stones >> shift(from) & self.column(1)) << shift(self.width - 1 - from);
        (0..self.width).map(moved).sum()
    }
}

impl Game for ConnectFour {
    type State = Position;
    /// The column, counted from 1.
    type Move = u8;
    type Score = i32;

    fn start(&self) -> Position {
        Position::default()
    }

    fn turn(&self, &position: &Position, moves: &mut Moves<Self>) -> Turn<i32> {
        if let Some(score) = self.score(position) {
            return Turn::Over(score);
        }
        // The moves that make the most threats come first, and of those the most central.
        let (candidates, mut ranked) = (self.candidates(position), SmallVec::<[_; 9]>::new());
        for column in 1..=self.width {
            let cell = candidates & self.column(column);
            if cell != 0 {
                let threats = self.threats(position.mine | cell, position).count_ones();
                let off_centre = (2 * column).abs_diff(self.width + 1);
                ranked.push(((Reverse(threats), off_centre), column, cell));
            }
        }
        ranked.sort_by_key(|&(rank, ..)| rank);
        for (_, column, cell) in ranked {
            moves.push(column, position.after(cell));
        }
        match position.side() {
            1 => Turn::Max,
            _ => Turn::Min,
        }
    }

    fn range(&self, position: &Position) -> Option<RangeInclusive<i32>> {
        // At worst the last stone has won, and at best the next will.
        let (last, next) = (self.win(position.stones()), self.win(position.stones() + 1));
        Some(match position.side() {
            1 => -last..=next,
            _ => -next..=last,
        })
    }

    /// Counts threats and central stones, and stays below the least win.
    fn guide(&self, &position: &Position) -> Option<f64> {
        let centre = self.column(self.width.div_ceil(2));
        let merit = |stones: u64| {
            3 * self.threats(stones, position).count_ones() + (stones & centre).count_ones()
        };
        let lead = f64::from(merit(position.mine)) - f64::from(merit(position.theirs()));
        Some(f64::from(position.side()) * lead / (lead.abs() + 10.0))
    }

    fn canonical(&self, position: Position) -> Position {
        position.min(Position {
            mine: self.mirror(position.mine),
            all: self.mirror(position.all),
        })
    }
}
