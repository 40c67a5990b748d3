//! The programs on `statesearch`.

use std::time::{Duration, Instant};

use statesearch::{
    CancelToken, Estimate, Model, Objective, Problem, Search, Status, Strategy, Successors,
    dominance_by,
};

use super::instances::Class;
use super::job::{Found, Job, Solver, Until};
use super::programs::Program;

pub struct Ours<'a, Z>(&'a Z);

impl<Z: Program> Problem for Ours<'_, Z> {
    type State = Z::State;
    type Move = u16;
    type Objective = Z::Objective;

    fn start(&self) -> Z::State {
        self.0.start()
    }

    #[inline]
    fn successors(&self, state: &Z::State, out: &mut Successors<Self>) {
        out.extend(self.0.moves(state));
    }

    #[inline]
    fn is_goal(&self, state: &Z::State) -> bool {
        self.0.is_goal(state)
    }

    #[inline]
    fn estimate(&self, state: &Z::State) -> Estimate<u64> {
        self.0
            .bound(state)
            .map_or(Estimate::DeadEnd, Estimate::Bound)
    }
}

pub fn plain<Z: Program>(program: &Z) -> Model<Ours<'_, Z>> {
    Model::new(Ours(program))
}

pub fn dominated<Z: Program>(program: &Z) -> impl Problem<Move = u16, Objective = Z::Objective> {
    let rule = dominance_by(Z::key, |a, b| Z::resource(a) <= Z::resource(b));
    plain(program).with_dominance(rule)
}

pub fn solve<P>(problem: &P, job: &Job) -> Option<Found>
where
    P: Problem<Move = u16, Objective: Objective<Value = u64>>,
{
    let (began, token) = (Instant::now(), CancelToken::new());
    let mut seconds = 0.0;
    let mut search = Search::new(problem)
        .threads(job.threads)
        .time_limit(Duration::from_secs_f64(job.seconds))
        .cancel_token(token.clone())
        .on_solution(|solution, _| {
            seconds = began.elapsed().as_secs_f64();
            if job
                .until
                .is_met(solution.value, job.instance.class == Class::Knapsack)
            {
                token.cancel();
            }
        });
    if job.solver != Solver::Auto {
        search = search.strategy(Strategy::Beam);
    }
    if job.solver == Solver::Lns {
        search = search.lns();
    }
    if let Until::Pass(width) = job.until {
        search = search.beam_width(width);
    }
    let outcome = search.solve().expect("the model is sound");
    assert_ne!(outcome.status, Status::Unsolvable);
    outcome.solution.map(|solution| Found {
        value: solution.value,
        moves: solution.moves,
        seconds,
        proved: outcome.status == Status::Optimal,
    })
}
