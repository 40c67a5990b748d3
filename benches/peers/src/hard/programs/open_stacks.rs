//! The fewest open stacks, by Chu and Stuckey's model: a move completes one customer's order.
//!
//! That opens the stack of every customer who shares a product with that one.

use statesearch::MinBottleneck;
use statesearch::bits::ones;

use super::{Aim, Program};

pub struct OpenStacks {
    /// For each customer, those who share a product.
    neighbours: Vec<u128>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Stacks {
    waiting: u128,
    /// The waiting customers who have a stack. It follows from `waiting`.
    open: u128,
}

impl Program for OpenStacks {
    type State = Stacks;
    type Key = u128;
    type Objective = MinBottleneck<u64>;
    const AIM: Aim = Aim::LeastPeak;

    fn new(numbers: &[f64]) -> Self {
        let mut neighbours = vec![0; numbers[1] as usize];
        for product in numbers[2..].chunks(neighbours.len()) {
            let buyers = product
                .iter()
                .rev()
                .fold(0, |set, &flag| set << 1 | flag as u128);
            ones(buyers).for_each(|customer| neighbours[customer] |= buyers);
        }
        Self { neighbours }
    }

    fn start(&self) -> Stacks {
        Stacks {
            waiting: u128::MAX >> (128 - self.neighbours.len()),
            open: 0,
        }
    }

    #[inline]
    fn moves(
        &self,
        &Stacks { waiting, open }: &Stacks,
    ) -> impl Iterator<Item = (u16, Stacks, u64)> {
        ones(waiting).map(move |customer| {
            let open = open | self.neighbours[customer] & waiting;
            let waiting = waiting ^ 1 << customer;
            let next = Stacks {
                waiting,
                open: open & waiting,
            };
            (customer as u16, next, open.count_ones().into())
        })
    }

    #[inline]
    fn is_goal(&self, stacks: &Stacks) -> bool {
        stacks.waiting == 0
    }

    /// The next move keeps open all that is open now.
    #[inline]
    fn bound(&self, stacks: &Stacks) -> Option<u64> {
        Some(stacks.open.count_ones().into())
    }

    #[inline]
    fn key(stacks: &Stacks) -> u128 {
        stacks.waiting
    }
}
