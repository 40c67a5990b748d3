//! The steps of a plan.

/// One step of a plan: a group passes a door.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The door's position in [`Map::doors`](super::Map::doors), from 0.
    pub door: usize,
    /// The players' numbers, in rising order.
    pub players: Vec<u32>,
}

impl Passage {
    /// The passage of `players` through `door`, to [`draw`](super::draw()) a plan from a model of your own.
    pub fn new(door: usize, players: impl IntoIterator<Item = u32>) -> Passage {
        let mut players = Vec::from_iter(players);
        players.sort_unstable();
        Passage { door, players }
    }
}
