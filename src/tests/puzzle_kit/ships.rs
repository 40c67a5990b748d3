//! The Nonary Game's rules, written again with none of the crate's code.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use fastrand::Rng;

/// A map of `[number, from, to]`, and its rules.
#[derive(Clone, Debug)]
pub struct Ship {
    pub doors: Vec<[i64; 3]>,
    pub players: u32,
    pub group: RangeInclusive<u32>,
}

impl Ship {
    /// Nine players in groups of 3 to 5.
    pub fn from_json(doors: &str) -> Ship {
        Ship {
            doors: serde_json::from_str(doors).unwrap(),
            players: 9,
            group: 3..=5,
        }
    }

    pub fn with_players(self, players: u32) -> Ship {
        Ship { players, ..self }
    }

    /// Doors between any rooms, so with cycles, loops and repeats. One in `exit_every` is an exit.
    pub fn random(rng: &mut Rng, doors: usize, rooms: i64, exit_every: usize) -> Ship {
        let door = |index| match index % exit_every {
            0 => [9, rng.i64(rooms / 2..rooms), -1],
            _ => [rng.i64(1..9), rng.i64(0..rooms), rng.i64(0..rooms)],
        };
        Ship {
            doors: (0..doors).map(door).collect(),
            ..Ship::from_json("[]")
        }
    }

    /// A map that no search proves within a test's patience.
    pub fn hard() -> Ship {
        Ship::random(&mut Rng::with_seed(1), 100, 20, 20).with_players(16)
    }

    pub fn text(&self) -> String {
        format!("{:?}", self.doors)
    }

    fn may_pass(&self, door: usize, group: &[u32], rooms: &[i64]) -> bool {
        let [number, from, _] = self.doors[door];
        self.group.contains(&(group.len() as u32))
            && group.is_sorted_by(|a, b| a < b)
            && group
                .iter()
                .all(|&player| rooms[player as usize - 1] == from)
            && i64::from(group.iter().sum::<u32>()) % 9 == number % 9
    }

    /// How many escape by `plan`. Panics if it breaks a rule.
    pub fn replay(&self, plan: impl IntoIterator<Item = (usize, Vec<u32>)>) -> u64 {
        let mut rooms = vec![0; self.players as usize];
        let mut used = Vec::new();
        for (door, group) in plan {
            assert!(
                !used.contains(&door),
                "door {door} is used twice in {self:?}"
            );
            assert!(
                self.may_pass(door, &group, &rooms),
                "{group:?} cannot pass {door} in {self:?}"
            );
            used.push(door);
            for player in group {
                rooms[player as usize - 1] = self.doors[door][2];
            }
        }
        rooms.iter().filter(|&&room| room == -1).count() as u64
    }

    /// The most who escape, by trying every group at every door.
    pub fn brute_force(&self) -> u64 {
        self.best_from(vec![0; self.players as usize], 0, &mut HashMap::new())
    }

    fn best_from(
        &self,
        rooms: Vec<i64>,
        used: u64,
        memo: &mut HashMap<(Vec<i64>, u64), u64>,
    ) -> u64 {
        let key = (rooms, used);
        if let Some(&best) = memo.get(&key) {
            return best;
        }
        let rooms = &key.0;
        let mut best = rooms.iter().filter(|&&room| room == -1).count() as u64;
        for door in (0..self.doors.len()).filter(|door| used >> door & 1 == 0) {
            let [_, from, to] = self.doors[door];
            let here = (1..=self.players).filter(|&player| rooms[player as usize - 1] == from);
            let here: Vec<_> = here.collect();
            for choice in 1..1_u32 << here.len() {
                let chosen = (0..here.len()).filter(|index| choice >> index & 1 == 1);
                let group: Vec<_> = chosen.map(|index| here[index]).collect();
                if self.may_pass(door, &group, rooms) {
                    let mut next = rooms.clone();
                    group
                        .iter()
                        .for_each(|&player| next[player as usize - 1] = to);
                    best = best.max(self.best_from(next, used | 1 << door, memo));
                }
            }
        }
        memo.insert(key, best);
        best
    }
}
