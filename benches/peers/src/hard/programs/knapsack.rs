//! The 0-1 knapsack, with the most profitable items for their weight first.

use statesearch::MaxGain;

use super::{Aim, Program};

struct Item {
    /// Its place in the file.
    number: u16,
    profit: u64,
    weight: u64,
}

pub struct Knapsack {
    items: Vec<Item>,
    /// The profit and the weight of the first `i` items together.
    sums: Vec<(u64, u64)>,
    capacity: u32,
}

impl Program for Knapsack {
    /// The next item, and the room left.
    type State = (u32, u32);
    type Key = (u32, u32);
    type Objective = MaxGain<u64>;
    const AIM: Aim = Aim::GreatestSum;

    fn new(numbers: &[f64]) -> Self {
        let item = |(number, pair): (u16, &[f64])| Item {
            number,
            profit: pair[0] as u64,
            weight: pair[1] as u64,
        };
        let mut items: Vec<Item> = (0..numbers[0] as u16)
            .zip(numbers[2..].chunks(2))
            .map(item)
            .collect();
        items.sort_by(|a, b| (b.profit * a.weight).cmp(&(a.profit * b.weight)));
        let mut sums = vec![(0, 0)];
        for (i, item) in items.iter().enumerate() {
            sums.push((sums[i].0 + item.profit, sums[i].1 + item.weight));
        }
        Self {
            items,
            sums,
            capacity: numbers[1] as u32,
        }
    }

    fn start(&self) -> (u32, u32) {
        (0, self.capacity)
    }

    #[inline]
    fn moves(&self, &(next, room): &(u32, u32)) -> impl Iterator<Item = (u16, (u32, u32), u64)> {
        let item = self.items.get(next as usize);
        let take = item.and_then(|item| {
            let room = room.checked_sub(item.weight as u32)?;
            Some((2 * item.number + 1, (next + 1, room), item.profit))
        });
        take.into_iter()
            .chain(item.map(|item| (2 * item.number, (next + 1, room), 0)))
    }

    #[inline]
    fn is_goal(&self, &(next, _): &(u32, u32)) -> bool {
        next as usize == self.items.len()
    }

    /// Dantzig's bound: whole items while they fit, and then a part of one.
    #[inline]
    fn bound(&self, &(next, room): &(u32, u32)) -> Option<u64> {
        let sums = &self.sums[next as usize..];
        let limit = sums[0].1 + u64::from(room);
        let whole = sums.partition_point(|&(_, weight)| weight <= limit) - 1;
        let split = self.items.get(next as usize + whole);
        let part = split.map_or(0, |item| {
            item.profit * (limit - sums[whole].1) / item.weight
        });
        Some(sums[whole].0 - sums[0].0 + part)
    }

    #[inline]
    fn key(state: &(u32, u32)) -> (u32, u32) {
        *state
    }
}
