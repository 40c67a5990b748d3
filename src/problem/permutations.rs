//! Ready rankings for states that are permutations.

use std::fmt;
use std::sync::OnceLock;

use super::knowledge::Ranking;
use crate::bits::permutation::{self, NO_RANK, Tables};

/// The ranking of the permutations of `0..n`.
///
/// The state may be a `[u8; N]`, a `Vec<u8>`, or, for up to 16 items, a `u64` that holds item `i`
/// in bits `4i..4i + 4`. The `u64` is the fastest by far. It uses tables that all searches share,
/// built on first use: about 1 MB for 10 items, 3 MB for 12 and 36 MB for 16.
///
/// A state that is not such a permutation gets a rank out of range, which a search reports as an
/// error. The order of the ranks is not promised.
///
/// ```
/// use statesearch::{FewestMoves, Permutations, Search, SuccessorList};
///
/// let swap_neighbours = |row: &[u8; 4], out: &mut SuccessorList<_, _, FewestMoves>| {
///     for i in 0..3 {
///         let mut next = *row;
///         next.swap(i, i + 1);
///         out.push(i, next);
///     }
/// };
/// let shuffling = FewestMoves::problem([0, 1, 2, 3], swap_neighbours, |_| false)
///     .with_ranking(Permutations::new(4));
/// assert_eq!(Search::new(&shuffling).explore()?.per_depth, [1, 3, 5, 6, 5, 3, 1]);
/// # Ok::<(), statesearch::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Permutations {
    plain: PartialPermutations,
    tables: &'static OnceLock<Tables>,
}

impl Permutations {
    /// The ranking of the permutations of `0..n`.
    ///
    /// # Panics
    ///
    /// If `n` is more than 20, since 21! does not fit a `u64`.
    #[inline]
    #[must_use]
    pub fn new(n: usize) -> Self {
        static TABLES: [OnceLock<Tables>; 21] = [const { OnceLock::new() }; 21];
        Self {
            plain: PartialPermutations::new(n, n),
            tables: &TABLES[n],
        }
    }

    /// The tables, built now, unless there are too few items to need them or too many to pack.
    #[cold]
    fn first_use(&self) -> Option<&Tables> {
        let n = self.plain.values;
        (5..=16)
            .contains(&n)
            .then(|| self.tables.get_or_init(|| Tables::new(n)))
    }
}

impl fmt::Debug for Permutations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let n = &self.plain.values;
        f.debug_tuple("Permutations").field(n).finish()
    }
}

impl Ranking<u64> for Permutations {
    fn size(&self) -> u64 {
        self.plain.size
    }
    #[inline(always)]
    fn rank(&self, state: &u64) -> u64 {
        match self.tables.get().or_else(|| self.first_use()) {
            Some(tables) => tables.rank(*state),
            None => self.plain.rank(state),
        }
    }
    #[inline(always)]
    fn unrank(&self, rank: u64) -> u64 {
        match self.tables.get().or_else(|| self.first_use()) {
            Some(tables) => tables.unrank(rank),
            None => self.plain.unrank(rank),
        }
    }
}

impl<const N: usize> Ranking<[u8; N]> for Permutations {
    fn size(&self) -> u64 {
        self.plain.size
    }
    #[inline]
    fn rank(&self, state: &[u8; N]) -> u64 {
        self.plain.rank(state)
    }
    #[inline]
    fn unrank(&self, rank: u64) -> [u8; N] {
        self.plain.unrank(rank)
    }
}

impl Ranking<Vec<u8>> for Permutations {
    fn size(&self) -> u64 {
        self.plain.size
    }
    #[inline]
    fn rank(&self, state: &Vec<u8>) -> u64 {
        self.plain.rank(state)
    }
    #[inline]
    fn unrank(&self, rank: u64) -> Vec<u8> {
        self.plain.unrank(rank)
    }
}

/// The ranking of the lists of `k` distinct values from `0..n`, such as the cells of the tiles
/// in a pattern database.
///
/// It takes the same states as [`Permutations`]. A `u64` needs `n` to be at most 16.
///
/// ```
/// use statesearch::{PartialPermutations, Ranking};
///
/// let two_of_five = PartialPermutations::new(2, 5);
/// let rank = two_of_five.rank(&[4, 1]);
/// assert!(rank < 5 * 4);
/// assert_eq!(Ranking::<u64>::unrank(&two_of_five, rank), 0x14);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PartialPermutations {
    chosen: usize,
    values: usize,
    size: u64,
}

impl PartialPermutations {
    /// The ranking of the lists of `k` distinct values from `0..n`.
    ///
    /// # Panics
    ///
    /// If `k` is more than `n`, `n` is more than 256, or there are 2^64 lists or more.
    #[inline]
    #[must_use]
    pub fn new(k: usize, n: usize) -> Self {
        let Some(size) = permutation::arrangements(k, n).filter(|_| n <= 256) else {
            panic!("cannot rank {k} of {n} values: expected k <= n <= 256, and under 2^64 ranks");
        };
        Self {
            chosen: k,
            values: n,
            size,
        }
    }

    #[inline(always)]
    fn rank_items(&self, items: &[u8]) -> u64 {
        if items.len() == self.chosen {
            permutation::rank(items, self.values)
        } else {
            NO_RANK
        }
    }
}

impl Ranking<u64> for PartialPermutations {
    fn size(&self) -> u64 {
        self.size
    }
    #[inline]
    fn rank(&self, state: &u64) -> u64 {
        if self.values <= 16 {
            permutation::rank_packed(*state, self.chosen, self.values)
        } else {
            NO_RANK
        }
    }
    #[inline]
    fn unrank(&self, rank: u64) -> u64 {
        permutation::unrank_packed(rank, self.chosen, self.values)
    }
}

impl<const N: usize> Ranking<[u8; N]> for PartialPermutations {
    fn size(&self) -> u64 {
        self.size
    }
    #[inline]
    fn rank(&self, state: &[u8; N]) -> u64 {
        self.rank_items(state)
    }
    #[inline]
    fn unrank(&self, rank: u64) -> [u8; N] {
        let mut items = [0; N];
        permutation::unrank(rank, &mut items, self.values);
        items
    }
}

impl Ranking<Vec<u8>> for PartialPermutations {
    fn size(&self) -> u64 {
        self.size
    }
    #[inline]
    fn rank(&self, state: &Vec<u8>) -> u64 {
        self.rank_items(state)
    }
    #[inline]
    fn unrank(&self, rank: u64) -> Vec<u8> {
        let mut items = vec![0; self.chosen];
        permutation::unrank(rank, &mut items, self.values);
        items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pack(items: &[u8]) -> u64 {
        (0..)
            .zip(items)
            .map(|(i, &item)| u64::from(item) << (4 * i))
            .sum()
    }

    /// All ranks of a small ranking; of a large one, both ends and a sample.
    fn ranks(size: u64) -> Vec<u64> {
        if size <= 5040 {
            return (0..size).collect();
        }
        let mut rng = fastrand::Rng::with_seed(size);
        let sample = (0..2000).map(|_| rng.u64(..size));
        sample.chain(0..50).chain(size - 50..size).collect()
    }

    fn is_arrangement(items: &[u8], n: usize) -> bool {
        (0..items.len()).all(|i| usize::from(items[i]) < n && !items[..i].contains(&items[i]))
    }

    #[test]
    fn every_rank_is_a_list_of_distinct_values_that_ranks_back() {
        let small = (0..=20).flat_map(|n| (0..=n).map(move |k| (k, n)));
        for (k, n) in small.chain([(1, 256), (3, 100), (8, 256)]) {
            let ranking = PartialPermutations::new(k, n);
            for rank in ranks(ranking.size) {
                let items: Vec<u8> = ranking.unrank(rank);
                assert!(items.len() == k && is_arrangement(&items, n), "{items:?}");
                assert_eq!(ranking.rank(&items), rank);
                if n <= 16 {
                    assert_eq!(ranking.rank(&pack(&items)), rank);
                    assert_eq!(Ranking::<u64>::unrank(&ranking, rank), pack(&items));
                }
            }
        }
    }

    #[test]
    fn packed_permutations_rank_as_their_lists_do() {
        for n in 0..=16 {
            let ranking = Permutations::new(n);
            assert_eq!(ranking.plain.size, (1..=n as u64).product::<u64>());
            for rank in ranks(ranking.plain.size) {
                let items: Vec<u8> = ranking.unrank(rank);
                assert_eq!(ranking.rank(&pack(&items)), rank, "{items:?}");
                assert_eq!(Ranking::<u64>::unrank(&ranking, rank), pack(&items));
            }
        }
    }

    #[test]
    fn arrays_rank_as_vectors_do() {
        let ranking = Permutations::new(5);
        for rank in 0..120 {
            let items: [u8; 5] = ranking.unrank(rank);
            assert_eq!(ranking.rank(&items), rank);
            assert_eq!(ranking.rank(&items.to_vec()), rank);
        }
    }

    #[test]
    fn only_permutations_get_a_rank_in_range() {
        let mut rng = fastrand::Rng::with_seed(1);
        for n in 1..=16 {
            let ranking = Permutations::new(n);
            for _ in 0..3000 {
                let mut items: Vec<u8> = ranking.unrank(rng.u64(..ranking.plain.size));
                for _ in 0..rng.u8(1..4) {
                    items[rng.usize(..n)] = rng.u8(..16);
                }
                let packed = pack(&items);
                for rank in [
                    ranking.rank(&items),
                    ranking.rank(&packed),
                    ranking.plain.rank(&packed),
                ] {
                    let in_range = rank < ranking.plain.size;
                    assert_eq!(in_range, is_arrangement(&items, n), "{items:?}");
                }
            }
        }
    }

    #[test]
    fn a_state_of_the_wrong_length_gets_no_rank() {
        assert_eq!(Permutations::new(4).rank(&[0, 1, 2]), NO_RANK);
        assert_eq!(Permutations::new(3).rank(&0x3210), NO_RANK);
        assert_eq!(Permutations::new(9).rank(&0x98_7654_3210), NO_RANK);
        assert_eq!(Permutations::new(17).rank(&0xfedc_ba98_7654_3210), NO_RANK);
    }

    #[test]
    #[should_panic(expected = "cannot rank 21 of 21 values")]
    fn too_many_permutations_are_refused() {
        let _ = Permutations::new(21);
    }
}
