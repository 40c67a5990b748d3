//! FreeCell, one card a move, with a guide and no estimate.
//!
//! A card is `4 * rank + suit`, from the ace of clubs, 0, to the king of spades, 51. A state says
//! what each card lies on, so columns and free cells have no order that could tell equal layouts apart.

use statesearch::{FewestMoves, Problem, Successors};

const TABLE: u8 = 52;
const CELL: u8 = 53;
const HOME: u8 = 54;

/// For each card, the card or the place under it.
type Layout = [u8; 52];

pub struct FreeCell(Layout);

impl FreeCell {
    /// The deal with this number in Microsoft's FreeCell.
    pub fn deal(number: u32) -> Self {
        let (mut seed, mut deck) = (number, Vec::from_iter(0..52));
        let (mut layout, mut tops) = ([TABLE; 52], [TABLE; 8]);
        for dealt in 0..52 {
            seed = seed.wrapping_mul(214_013).wrapping_add(2_531_011) & 0x7fff_ffff;
            let card = deck.swap_remove((seed >> 16) as usize % deck.len());
            layout[usize::from(card)] = std::mem::replace(&mut tops[dealt % 8], card);
        }
        Self(layout)
    }
}

impl Problem for FreeCell {
    type State = Layout;
    /// A card, and what it is put on.
    type Move = (u8, u8);
    type Objective = FewestMoves;

    fn start(&self) -> Layout {
        self.0
    }

    fn successors(&self, layout: &Layout, out: &mut Successors<Self>) {
        let under = |card: u8| layout[usize::from(card)];
        let mut put = |card: u8, onto: u8| {
            let mut next = *layout;
            next[usize::from(card)] = onto;
            out.push((card, onto), next);
        };
        let fits_home = |card: u8| card < 4 || under(card - 4) == HOME;
        let is_needless =
            |card: u8| (0..card / 4 * 4).all(|lower| !stacks(lower, card) || under(lower) == HOME);
        let uncovered = uncovered(layout);
        if let Some(card) = (uncovered.clone()).find(|&card| fits_home(card) && is_needless(card)) {
            return put(card, HOME);
        }

        let count = |place| layout.iter().filter(|&&below| below == place).count();
        let (has_column, has_cell) = (count(TABLE) < 8, count(CELL) < 4);
        for card in uncovered.clone() {
            let places = [
                (HOME, fits_home(card)),
                (TABLE, has_column),
                (CELL, has_cell),
            ];
            for (place, is_open) in places {
                if is_open && under(card) != place {
                    put(card, place);
                }
            }
            for top in uncovered.clone() {
                if stacks(card, top) && under(top) != CELL {
                    put(card, top);
                }
            }
        }
    }

    fn is_goal(&self, layout: &Layout) -> bool {
        *layout == [HOME; 52]
    }

    /// Two for each card that is not home, and one more if it fills a cell or buries a lower card.
    fn guide(&self, layout: &Layout) -> Option<f64> {
        let cost = |card: u8| {
            let under = |card: &u8| layout.get(usize::from(*card)).copied();
            let mut pile = std::iter::successors(under(&card), under);
            match layout[usize::from(card)] {
                HOME => 0,
                CELL => 3,
                _ => 2 + u32::from(pile.any(|below| below / 4 < card / 4)),
            }
        };
        Some((0..52).map(cost).sum::<u32>().into())
    }
}

/// The cards that can move.
fn uncovered(layout: &Layout) -> impl Iterator<Item = u8> + Clone {
    let covered = layout.iter().fold(0u64, |set, below| set | 1 << below);
    (0..52).filter(move |&card| covered >> card & 1 == 0 && layout[usize::from(card)] != HOME)
}

/// Whether `card` may lie on `top` in a column: one rank lower, and of the other colour.
fn stacks(card: u8, top: u8) -> bool {
    let is_red = |card: u8| matches!(card % 4, 1 | 2);
    card / 4 + 1 == top / 4 && is_red(card) != is_red(top)
}
