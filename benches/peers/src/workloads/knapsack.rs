//! The 0-1 knapsack, whose weights are gains. A state is the next item and the room left.

use fastrand::Rng;

use super::Weighted;

pub struct Knapsack {
    /// The profit and the size of each.
    items: Vec<(u32, u32)>,
    capacity: u32,
}

impl Knapsack {
    pub fn random(items: usize, capacity: u32, rng: &mut Rng) -> Self {
        let items = (0..items)
            .map(|_| (rng.u32(1..=1000), rng.u32(1..=200)))
            .collect();
        Self { items, capacity }
    }
}

impl Weighted for Knapsack {
    type State = (usize, u32);

    fn start(&self) -> (usize, u32) {
        (0, self.capacity)
    }

    #[inline]
    fn moves<'a>(
        &'a self,
        &(item, room): &(usize, u32),
    ) -> impl Iterator<Item = ((usize, u32), u32)> + use<'a> {
        let next = self.items.get(item);
        let take =
            next.and_then(|&(profit, size)| Some(((item + 1, room.checked_sub(size)?), profit)));
        take.into_iter().chain(next.map(|_| ((item + 1, room), 0)))
    }

    #[inline]
    fn is_goal(&self, &(item, _): &(usize, u32)) -> bool {
        item == self.items.len()
    }
}
