//! Total weighted tardiness on one machine. A move runs one more job.

use statesearch::MinCost;

use super::set::Set;
use super::{Aim, Program};

struct Job {
    length: u32,
    weight: u32,
    due: u32,
}

impl Job {
    #[inline]
    fn cost(&self, start: u32) -> u64 {
        (self.weight * (start + self.length).saturating_sub(self.due)).into()
    }
}

pub struct Tardiness {
    jobs: Vec<Job>,
    /// All jobs, in the order of the weighted modified due date rule.
    greedy: Vec<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Schedule {
    left: Set<2>,
    /// It follows from `left`.
    time: u32,
}

impl Tardiness {
    /// The cost of running the rest in the greedy order.
    #[inline]
    pub fn guide(&self, schedule: &Schedule) -> f64 {
        let (mut time, mut total) = (schedule.time, 0);
        for &job in self
            .greedy
            .iter()
            .filter(|&&job| schedule.left.contains(job))
        {
            total += self.jobs[job].cost(time);
            time += self.jobs[job].length;
        }
        total as f64
    }
}

impl Program for Tardiness {
    type State = Schedule;
    type Key = Set<2>;
    type Objective = MinCost<u64>;
    const AIM: Aim = Aim::LeastSum;

    fn new(numbers: &[f64]) -> Self {
        let count = numbers.len() / 3;
        let job = |i: usize| Job {
            length: numbers[i] as u32,
            weight: numbers[count + i] as u32,
            due: numbers[2 * count + i] as u32,
        };
        let jobs: Vec<Job> = (0..count).map(job).collect();
        let (mut greedy, mut time): (Vec<usize>, u32) = ((0..count).collect(), 0);
        for place in 0..count {
            let slack = |job: &Job| {
                f64::from(job.length.max(job.due.saturating_sub(time))) / f64::from(job.weight)
            };
            greedy[place..]
                .sort_by(|&a, &b| slack(&jobs[a]).total_cmp(&slack(&jobs[b])).then(a.cmp(&b)));
            time += jobs[greedy[place]].length;
        }
        Self { jobs, greedy }
    }

    fn start(&self) -> Schedule {
        Schedule {
            left: Set::below(self.jobs.len()),
            time: 0,
        }
    }

    #[inline]
    fn moves(
        &self,
        &Schedule { left, time }: &Schedule,
    ) -> impl Iterator<Item = (u16, Schedule, u64)> {
        left.members().map(move |number| {
            let job = &self.jobs[number];
            let next = Schedule {
                left: left.toggled(number),
                time: time + job.length,
            };
            (number as u16, next, job.cost(time))
        })
    }

    #[inline]
    fn is_goal(&self, schedule: &Schedule) -> bool {
        schedule.left.is_empty()
    }

    /// No job that is left can start before now.
    #[inline]
    fn bound(&self, schedule: &Schedule) -> Option<u64> {
        Some(
            schedule
                .left
                .members()
                .map(|job| self.jobs[job].cost(schedule.time))
                .sum(),
        )
    }

    #[inline]
    fn key(schedule: &Schedule) -> Set<2> {
        schedule.left
    }
}
