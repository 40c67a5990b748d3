//! The travelling salesman on `rpid`.

use rpid::prelude::{Bound, Dominance, Dp, SearchParameters};

use crate::puzzles::{Tour, Tsp};

impl Dp for Tsp {
    type State = Tour;
    type CostType = i32;
    type Label = u32;

    fn get_target(&self) -> Tour {
        self.start()
    }

    fn get_successors(&self, tour: &Tour) -> impl IntoIterator<Item = (Tour, i32, u32)> {
        self.moves(tour)
            .map(|(next, cost)| (next, cost as i32, next.1))
    }

    fn get_base_cost(&self, tour: &Tour) -> Option<i32> {
        (tour.0 == 0).then_some(0)
    }
}

impl Dominance for Tsp {
    type State = Tour;
    type Key = Tour;

    fn get_key(&self, tour: &Tour) -> Tour {
        *tour
    }
}

impl Bound for Tsp {
    type State = Tour;
    type CostType = i32;

    fn get_dual_bound(&self, tour: &Tour) -> Option<i32> {
        Some(self.estimate(tour) as i32)
    }
}

pub fn astar(tsp: &Tsp) -> u64 {
    let parameters = SearchParameters {
        quiet: true,
        ..SearchParameters::default()
    };
    rpid::solvers::create_astar(tsp.clone(), parameters)
        .search()
        .cost
        .map_or(0, |cost| cost as u64)
}
