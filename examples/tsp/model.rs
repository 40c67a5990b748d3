//! The travelling salesman, as the dynamic program of Bellman, Held and Karp.
//!
//! How a tour can end depends only on where the salesman is and which cities are left, not on the
//! order of those behind him. So that pair is the state, and n! tours fold into n * 2^n states.
//!
//! The bound removes nearly all of those. The rest of a tour is a step into the cities left, a
//! path through them and a step home, and a path is no shorter than a minimum spanning tree. Now
//! charge a toll for entering or leaving each city. Every path pays each toll exactly twice, so
//! with that refunded, the bound holds for any tolls. Good ones, chosen once, push the tree toward
//! being a path, and the bound toward the optimum.

use statesearch::bits::ones;
use statesearch::{Estimate, MinCost, Problem, Successors};

/// The set of cities is a `u64`.
pub const MOST_CITIES: usize = 64;
const HOME: usize = 0;
/// Tolls are in fractions of a distance unit. Whole numbers keep the bound exact.
const SCALE: i64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    at: u8,
    /// The cities still to enter, as bits. Home is the last of them.
    left: u64,
}

pub struct Tsp {
    distance: Vec<Vec<u32>>,
    tolls: Vec<i64>,
}

impl Problem for Tsp {
    type State = Place;
    /// The next city.
    type Move = usize;
    type Objective = MinCost<u64>;

    fn start(&self) -> Place {
        Place {
            at: HOME as u8,
            left: u64::MAX >> (64 - self.cities()),
        }
    }

    fn successors(&self, place: &Place, out: &mut Successors<Self>) {
        let away = place.left & !(1 << HOME);
        for city in ones(if away == 0 { place.left } else { away }) {
            let next = Place {
                at: city as u8,
                left: place.left ^ 1 << city,
            };
            out.push(
                city,
                next,
                self.distance[usize::from(place.at)][city].into(),
            );
        }
    }

    fn is_goal(&self, place: &Place) -> bool {
        place.left == 0
    }

    fn estimate(&self, place: &Place) -> Estimate<u64> {
        let scaled = self.relax(place, |_| {}).max(0) as u64;
        Estimate::Bound(scaled.div_ceil(SCALE as u64))
    }
}

impl Tsp {
    /// The problem for a square table of distances, which need not be symmetric.
    pub fn new(distance: Vec<Vec<u32>>) -> Self {
        assert!((1..=MOST_CITIES).contains(&distance.len()));
        let mut tsp = Self {
            tolls: vec![0; distance.len()],
            distance,
        };
        tsp.choose_tolls();
        tsp
    }

    pub fn cities(&self) -> usize {
        self.distance.len()
    }

    /// Raises the tolls where the tree branches and lowers them at its leaves, in shrinking steps.
    fn choose_tolls(&mut self) {
        let start = self.start();
        let mut best = (self.relax(&start, |_| {}), self.tolls.clone());
        let mut step = best.0 / (4 * self.cities() as i64);
        while step > 0 {
            let mut degree = vec![0; self.cities()];
            let bound = self.relax(&start, |city| degree[city] += 1);
            if bound > best.0 {
                best = (bound, self.tolls.clone());
            }
            for (toll, degree) in self.tolls.iter_mut().zip(degree).skip(1) {
                *toll += step * (degree - 2);
            }
            step -= step / 64 + 1;
        }
        self.tolls = best.1;
    }

    /// The bound, times `SCALE`. It calls `touch` with each end of an edge that is a city left.
    fn relax(&self, place: &Place, mut touch: impl FnMut(usize)) -> i64 {
        let away = place.left & !(1 << HOME);
        let road = |from: usize, to: usize| SCALE * i64::from(self.distance[from][to]);
        let toll = |city: usize| self.tolls[city];

        let enter = two_least(away, |city| road(place.at.into(), city) + toll(city));
        let leave = two_least(away, |city| road(city, HOME) + toll(city));
        // A path through several cities cannot end where it began.
        let ends = match (enter, leave) {
            ([Some(a), Some(b)], [Some(x), Some(y)]) if a.1 == x.1 => {
                if a.0 + y.0 < b.0 + x.0 {
                    [a, y]
                } else {
                    [b, x]
                }
            }
            ([Some(a), _], [Some(x), _]) => [a, x],
            _ => return 0,
        };
        let mut total = ends[0].0 + ends[1].0 - 2 * ones(away).map(toll).sum::<i64>();
        ends.iter().for_each(|&(_, city)| touch(city));

        // Prim's algorithm. Each city outside the tree keeps its cheapest link into it.
        let mut links = [(i64::MAX, HOME); MOST_CITIES];
        let mut newest = ends[0].1;
        let mut outside = away ^ 1 << newest;
        while outside != 0 {
            let mut nearest = (i64::MAX, HOME);
            for city in ones(outside) {
                let cost = road(newest, city).min(road(city, newest)) + toll(newest) + toll(city);
                links[city] = links[city].min((cost, newest));
                nearest = nearest.min((links[city].0, city));
            }
            newest = nearest.1;
            outside ^= 1 << newest;
            total += nearest.0;
            touch(newest);
            touch(links[newest].1);
        }
        total
    }
}

/// The two of `cities` that cost least, each after its cost.
fn two_least(cities: u64, cost: impl Fn(usize) -> i64) -> [Option<(i64, usize)>; 2] {
    let least = |cities: u64| ones(cities).map(|city| (cost(city), city)).min();
    let first = least(cities);
    [first, first.and_then(|(_, city)| least(cities ^ 1 << city))]
}
