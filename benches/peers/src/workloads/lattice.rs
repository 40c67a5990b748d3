//! From corner to corner of a cubic lattice, whose frontier is far wider than a flat grid's.
//!
//! A state holds three coordinates at 16 bits each. Entering it costs 1 to 8, by a hash of it.

use super::Weighted;

/// The number of points along an edge.
pub struct Lattice(pub u16);

impl Weighted for Lattice {
    type State = u64;

    fn start(&self) -> u64 {
        0
    }

    #[inline]
    fn moves<'a>(&'a self, &point: &u64) -> impl Iterator<Item = (u64, u32)> + use<'a> {
        let steps = [(0, 1), (16, 1), (32, 1), (0, -1), (16, -1), (32, -1)];
        steps
            .into_iter()
            .filter_map(move |(axis, step): (u32, i16)| {
                let inside = ((point >> axis) as u16).wrapping_add_signed(step) < self.0;
                let next = point.wrapping_add_signed(i64::from(step) << axis);
                inside.then(|| (next, cost(next)))
            })
    }

    #[inline]
    fn is_goal(&self, &point: &u64) -> bool {
        point == u64::from(self.0 - 1) * 0x1_0001_0001
    }
}

#[inline]
fn cost(point: u64) -> u32 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = point.wrapping_mul(ODD);
    1 + ((mixed ^ mixed >> 32).wrapping_mul(ODD) >> 61) as u32
}
