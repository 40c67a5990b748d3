//! The travelling salesman as a weighted space, and a ranking of its states.

use statesearch::Ranking;

use super::Weighted;
use crate::puzzles::{Tour, Tsp};

impl Weighted for Tsp {
    type State = Tour;

    fn start(&self) -> Tour {
        Tsp::start(self)
    }

    #[inline]
    fn moves<'a>(&'a self, tour: &Tour) -> impl Iterator<Item = (Tour, u32)> + use<'a> {
        Tsp::moves(self, tour)
    }

    #[inline]
    fn is_goal(&self, &(left, _): &Tour) -> bool {
        left == 0
    }

    #[inline]
    fn estimate(&self, tour: &Tour) -> u32 {
        Tsp::estimate(self, tour)
    }
}

/// The index of the usual table, by set and then by city. A quarter of the ranks are used.
pub struct TourRanks<const CITIES: u32>;

impl<const CITIES: u32> Ranking<Tour> for TourRanks<CITIES> {
    fn size(&self) -> u64 {
        u64::from(CITIES) << CITIES
    }

    #[inline]
    fn rank(&self, &(left, here): &Tour) -> u64 {
        u64::from(left * CITIES + here)
    }

    #[inline]
    fn unrank(&self, rank: u64) -> Tour {
        (rank as u32 / CITIES, rank as u32 % CITIES)
    }
}
