//! The arithmetic of the game, tabulated for every set of players.
//!
//! A set of players is a `u16` in which bit 0 is player 1, so {1, 3, 5} is
//! `0b10101`. There are at most 65,536 sets, few enough to answer each
//! question about them once, before the search.

use std::ops::RangeInclusive;

use super::map::Rules;
use crate::bits::{ones, subsets};

/// A set of players.
pub(super) type Players = u16;

/// Which groups can pass which doors under one set of [`Rules`].
#[derive(Clone, Debug)]
pub(super) struct Groups {
    everyone: Players,
    sizes: RangeInclusive<u32>,
    /// By set: the door number that its sum fits, from 1 to 9.
    fits: Vec<u8>,
    /// By set, then door number less one: its members who are in some group for that door.
    passers: Vec<[Players; 9]>,
    /// By set: bit `n` says whether `n` of its members can form groups for doors 9.
    escapes: Vec<u32>,
}

impl Groups {
    pub(super) fn new(rules: &Rules) -> Groups {
        let everyone = Players::MAX >> (Players::BITS - rules.players());
        let sets = usize::from(everyone) + 1;
        let sum = |set: Players| ones(set).map(|bit| bit + 1).sum::<usize>();
        let fits: Vec<_> = (0..=everyone)
            .map(|set| ((sum(set) + 8) % 9 + 1) as u8)
            .collect();
        let sizes = *rules.group().start()..=rules.players().min(*rules.group().end());

        let mut passers = vec![[0; 9]; sets];
        let mut exit_groups = Vec::new();
        for group in sizes.clone().flat_map(|size| subsets(everyone, size)) {
            let number = fits[usize::from(group)];
            passers[usize::from(group)][usize::from(number) - 1] = group;
            exit_groups.extend((number == 9).then_some(usize::from(group)));
        }

        // First mark the sets that split into exit groups with nobody left over.
        let mut escapes = vec![0; sets];
        escapes[0] = 1;
        for set in 0..sets {
            if escapes[set] != 0 {
                for group in exit_groups.iter().filter(|&group| group & set == 0) {
                    escapes[set | group] = 1 << (set | group).count_ones();
                }
            }
        }

        // Then let each set inherit from those with one member less, and so from all its subsets.
        for set in 0..sets {
            for smaller in ones(set).map(|bit| set ^ 1 << bit) {
                escapes[set] |= escapes[smaller];
                passers[set] = std::array::from_fn(|n| passers[set][n] | passers[smaller][n]);
            }
        }
        Groups {
            everyone,
            sizes,
            fits,
            passers,
            escapes,
        }
    }

    pub(super) fn everyone(&self) -> Players {
        self.everyone
    }

    /// The most players who pass a door together.
    pub(super) fn largest(&self) -> u32 {
        *self.sizes.end()
    }

    /// The groups within `crowd` that can pass a door `number`, largest first.
    pub(super) fn passing(&self, number: u8, crowd: Players) -> impl Iterator<Item = Players> {
        let candidates = self.passers(number, crowd);
        (self.sizes.clone().rev())
            .flat_map(move |size| subsets(candidates, size))
            .filter(move |&group| self.fits[usize::from(group)] == number)
    }

    /// Everyone who is in one of the groups of [`Groups::passing`].
    pub(super) fn passers(&self, number: u8, crowd: Players) -> Players {
        self.passers[usize::from(crowd)][usize::from(number) - 1]
    }

    /// The most members of `crowd`, up to `limit`, who can form groups for doors 9.
    pub(super) fn most_escaping(&self, crowd: Players, limit: u32) -> u32 {
        (self.escapes[usize::from(crowd)] & ((2 << limit) - 1)).ilog2()
    }
}
