//! Which rows of the timeline each delivery takes. A plan only says how many deliveries begin.

use std::ops::Range;

use statesearch::puzzles::santa::Dispatch;

/// With more elves, a row is no longer an elf, and the deliveries that begin together share a bar.
pub const MAX_ELVES: u64 = 64;

/// A kind of delivery.
#[derive(Clone, Copy)]
pub struct Gift {
    pub name: &'static str,
    plural: &'static str,
    pub letter: char,
    pub elves: u64,
    pub seconds: u64,
}

pub const COAL: Gift = Gift {
    name: "coal",
    plural: "coal",
    letter: 'C',
    elves: 3,
    seconds: 5,
};

pub const PRESENT: Gift = Gift {
    name: "present",
    plural: "presents",
    letter: 'P',
    elves: 2,
    seconds: 4,
};

impl Gift {
    /// `3 presents`.
    pub fn counted(self, count: u32) -> String {
        let name = if count == 1 { self.name } else { self.plural };
        format!("{count} {name}")
    }
}

/// The kinds of delivery that `dispatch` begins, and how many of each.
pub fn gifts(dispatch: &Dispatch) -> impl Iterator<Item = (Gift, u32)> {
    let gifts = [(COAL, dispatch.coal), (PRESENT, dispatch.presents)];
    gifts.into_iter().filter(|&(_, count)| count > 0)
}

/// A team whose elves are not neighbours has several bars with one label.
pub struct Bar {
    pub gift: Gift,
    pub start: u64,
    pub rows: Range<usize>,
    pub label: String,
}

#[derive(Default)]
pub struct Roster {
    pub is_merged: bool,
    pub bars: Vec<Bar>,
    /// For each row, the second from which it is free.
    free: Vec<u64>,
    /// The house being served, and its deliveries so far of coal and of presents.
    house: usize,
    delivered: [u32; 2],
}

impl Roster {
    pub fn new(elves: u64) -> Self {
        let is_merged = elves > MAX_ELVES;
        Roster {
            is_merged,
            free: vec![0; if is_merged { 0 } else { elves as usize }],
            ..Roster::default()
        }
    }

    pub fn rows(&self) -> usize {
        self.free.len()
    }

    pub fn assign(&mut self, dispatch: &Dispatch) {
        if self.house != dispatch.house {
            (self.house, self.delivered) = (dispatch.house, [0; 2]);
        }
        for (gift, count) in gifts(dispatch) {
            if self.is_merged {
                self.place(gift, dispatch.start, 1, &gift.counted(count));
                continue;
            }
            for _ in 0..count {
                let number = &mut self.delivered[usize::from(gift.letter != COAL.letter)];
                *number += 1;
                let label = format!("{}{number}", gift.letter);
                self.place(gift, dispatch.start, gift.elves as usize, &label);
            }
        }
    }

    /// Takes the first `wanted` rows that are free, which may be new ones.
    fn place(&mut self, gift: Gift, start: u64, wanted: usize, label: &str) {
        let is_free = |&row: &usize| self.free.get(row).is_none_or(|&free| free <= start);
        let rows: Vec<_> = (0..).filter(is_free).take(wanted).collect();
        for run in rows.chunk_by(|a, b| a + 1 == *b) {
            let rows = run[0]..run[0] + run.len();
            self.free.resize(self.rows().max(rows.end), 0);
            self.free[rows.clone()].fill(start + gift.seconds);
            let label = label.into();
            self.bars.push(Bar {
                gift,
                start,
                rows,
                label,
            });
        }
    }
}
