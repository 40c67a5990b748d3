//! Queens placed row by row. No two paths meet before the last rows, so a memo is no help.

use statesearch::bits::ones;

use crate::puzzles::Puzzle;

/// The size of the board.
#[derive(Clone)]
pub struct Queens(pub u32);

/// The squares of the next row that are attacked, by direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attacks {
    columns: u32,
    left: u32,
    right: u32,
}

impl Puzzle for Queens {
    type State = Attacks;

    fn start(&self) -> Attacks {
        Attacks::default()
    }

    #[inline]
    fn moves<'a>(&'a self, &attacks: &Attacks) -> impl Iterator<Item = Attacks> + use<'a> {
        let Attacks {
            columns,
            left,
            right,
        } = attacks;
        ones(!(columns | left | right) & ((1 << self.0) - 1)).map(move |column| Attacks {
            columns: columns | 1 << column,
            left: (left | 1 << column) << 1,
            right: (right | 1 << column) >> 1,
        })
    }

    #[inline]
    fn is_goal(&self, attacks: &Attacks) -> bool {
        attacks.columns == (1 << self.0) - 1
    }
}
