//! A cart on a weighted grid, which must turn after one to three cells. A move is a straight run.

use statesearch::Ranking;

use super::Weighted;
use super::grid::Grid;

pub struct Turning(pub Grid);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cart {
    x: u16,
    y: u16,
    /// The direction of the next run.
    vertical: bool,
}

impl Weighted for Turning {
    type State = Cart;

    fn start(&self) -> Cart {
        Cart {
            x: 0,
            y: 0,
            vertical: false,
        }
    }

    #[inline]
    fn moves<'a>(&'a self, &cart: &Cart) -> impl Iterator<Item = (Cart, u32)> + use<'a> {
        let mut cost = 0;
        [1, 2, 3, -1, -2, -3]
            .into_iter()
            .filter_map(move |run: i32| {
                let (x, y) = (i32::from(cart.x), i32::from(cart.y));
                let (x, y) = if cart.vertical {
                    (x, y + run)
                } else {
                    (x + run, y)
                };
                cost = self.0.cost((x, y))? + if run.abs() == 1 { 0 } else { cost };
                Some((
                    Cart {
                        x: x as u16,
                        y: y as u16,
                        vertical: !cart.vertical,
                    },
                    cost,
                ))
            })
    }

    #[inline]
    fn is_goal(&self, cart: &Cart) -> bool {
        self.0.is_goal(&(cart.x.into(), cart.y.into()))
    }
}

impl Ranking<Cart> for Turning {
    fn size(&self) -> u64 {
        2 * (self.0.width * self.0.height) as u64
    }

    #[inline]
    fn rank(&self, cart: &Cart) -> u64 {
        2 * (u64::from(cart.y) * self.0.width as u64 + u64::from(cart.x)) + u64::from(cart.vertical)
    }

    #[inline]
    fn unrank(&self, rank: u64) -> Cart {
        let (cell, width) = (rank / 2, self.0.width as u64);
        Cart {
            x: (cell % width) as u16,
            y: (cell / width) as u16,
            vertical: rank % 2 == 1,
        }
    }
}
