//! Who is busy for how long, and the graph that they form.
//!
//! Elves are interchangeable, so it does not matter who is busy, only how many
//! and for how long. No delivery lasts more than 5 seconds, so whatever began
//! before now ends within the next 4. A *profile* holds the number of busy
//! elves in each of those seconds, 16 bits each, the nearest lowest. One second
//! after a coal and two presents begin, it is `0x0003_0007_0007_0007`.
//!
//! Profiles are the nodes of a graph whose edges are seconds, each labelled
//! with the batch of deliveries that begins in it. `E` elves have on the
//! order of `E⁴` profiles, so the graph is never stored: [`Profiles`] implements
//! petgraph's traits and works out a node's edges when they are asked for.
//!
//! # Which batches are edges
//!
//! "Start as many as fit" would lose optimal schedules: `4*8` with 10 elves
//! takes 13 seconds only if two elves wait when they could take a present. But
//! *three* never need to wait. If they did, the next delivery to begin,
//! whichever kind it is, could begin now instead, and nothing would end later.
//! So an edge leaves at most two elves idle: it picks a number of presents and
//! fills the rest with coal. Only the last batch of a house may leave more
//! idle, and those who walk the graph add that one themselves.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::{array, iter};

use petgraph::visit::{
    Bfs, Data, EdgeRef, GraphBase, GraphRef, IntoEdgeReferences, IntoEdges, IntoNeighbors,
    Visitable, Walker,
};

use super::house::Batch;
use crate::bits::Field;

const BUSY: [Field; 4] = [
    Field::new(0, 16),
    Field::new(16, 16),
    Field::new(32, 16),
    Field::new(48, 16),
];

/// How many elves are busy in each of the next four seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Profile(u64);

impl Profile {
    /// Every elf is back.
    pub const IDLE: Profile = Profile(0);

    pub fn busy(self) -> [u32; 4] {
        BUSY.map(|field| field.get(self.0) as u32)
    }

    /// The profile one second later, if `batch` begins now.
    pub fn after(self, batch: Batch) -> Profile {
        let [_, second, third, fourth] = self.busy();
        let on_coal = 3 * batch.coal;
        let on_either = on_coal + 2 * batch.presents;
        let busy = [
            second + on_either,
            third + on_either,
            fourth + on_either,
            on_coal,
        ];
        let fields = iter::zip(BUSY, busy);
        Profile(fields.fold(0, |word, (field, busy)| field.set(word, busy.into())))
    }
}

/// A number of elves, seen as the graph of their profiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Profiles {
    elves: u32,
}

impl Profiles {
    /// The most elves that a profile can describe.
    pub const MAX: u32 = BUSY[0].max() as u32;

    pub fn new(elves: u32) -> Option<Profiles> {
        (elves <= Profiles::MAX).then_some(Profiles { elves })
    }

    pub fn elves(self) -> u32 {
        self.elves
    }

    /// How many elves are free in each of the next four seconds.
    pub fn free(self, profile: Profile) -> [u32; 4] {
        let busy = profile.busy();
        array::from_fn(|second| self.elves - busy[second])
    }
}

/// An edge: one second, in which `batch` begins and `idle` elves wait.
#[derive(Clone, Copy)]
pub(super) struct Second {
    from: Profile,
    batch: Batch,
    pub idle: u32,
}

/// The edges out of one profile: one for each number of presents.
pub(super) struct Seconds {
    from: Profile,
    free: u32,
    presents: RangeInclusive<u32>,
}

impl Iterator for Seconds {
    type Item = Second;

    fn next(&mut self) -> Option<Second> {
        let presents = self.presents.next()?;
        let others = self.free - 2 * presents;
        let coal = others / 3;
        Some(Second {
            from: self.from,
            batch: Batch { coal, presents },
            idle: others % 3,
        })
    }
}

impl IntoEdges for Profiles {
    type Edges = Seconds;

    fn edges(self, from: Profile) -> Seconds {
        let free = self.free(from)[0];
        Seconds {
            from,
            free,
            presents: 0..=free / 2,
        }
    }
}

// The rest is what petgraph needs in order to treat `edges` as a graph.

impl EdgeRef for Second {
    type NodeId = Profile;
    type EdgeId = (Profile, Batch);
    type Weight = Batch;

    fn source(&self) -> Profile {
        self.from
    }

    fn target(&self) -> Profile {
        self.from.after(self.batch)
    }

    fn weight(&self) -> &Batch {
        &self.batch
    }

    fn id(&self) -> Self::EdgeId {
        (self.from, self.batch)
    }
}

impl GraphBase for Profiles {
    type NodeId = Profile;
    type EdgeId = (Profile, Batch);
}

impl GraphRef for Profiles {}

impl Data for Profiles {
    type NodeWeight = ();
    type EdgeWeight = Batch;
}

impl IntoNeighbors for Profiles {
    type Neighbors = iter::Map<Seconds, fn(Second) -> Profile>;

    fn neighbors(self, from: Profile) -> Self::Neighbors {
        self.edges(from).map(|second| second.target())
    }
}

impl IntoEdgeReferences for Profiles {
    type EdgeRef = Second;
    type EdgeReferences = Box<dyn Iterator<Item = Second>>;

    fn edge_references(self) -> Self::EdgeReferences {
        let profiles = Bfs::new(self, Profile::IDLE).iter(self);
        Box::new(profiles.flat_map(move |profile| self.edges(profile)))
    }
}

impl Visitable for Profiles {
    type Map = HashSet<Profile>;

    fn visit_map(&self) -> Self::Map {
        HashSet::new()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_packed_as_the_header_says() {
        let batch = Batch {
            coal: 1,
            presents: 2,
        };
        assert_eq!(Profile::IDLE.after(batch), Profile(0x0003_0007_0007_0007));
    }

    #[test]
    fn every_edge_accounts_for_all_elves_and_idles_at_most_two() {
        for elves in 0..=16 {
            let profiles = Profiles::new(elves).unwrap();
            for second in profiles.edge_references() {
                let Batch { coal, presents } = *second.weight();
                let busy = second.source().busy()[0] + 3 * coal + 2 * presents;
                assert_eq!(busy + second.idle, elves);
                assert!(second.idle <= 2);
            }
        }
    }

    #[test]
    fn three_elves_have_eight_profiles() {
        // Idle, four seconds into a coal, or three into a present.
        let profiles = Profiles::new(3).unwrap();
        assert_eq!(Bfs::new(profiles, Profile::IDLE).iter(profiles).count(), 8);
    }
}
