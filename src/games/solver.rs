//! The builder, and the choice between the solvers.

use std::time::Duration;

use super::alpha_beta;
use super::deepening::{self, Choice};
use super::expander::Expander;
use super::game::Game;
use super::meter::Meter;
use super::table::Table;
use crate::runtime::{CancelToken, Error, Halt, Limits, Progress, Reporter, Stats};

/// A game and the options to solve it with. It runs on the calling thread.
#[must_use = "a solver does nothing until `solve`, `table` or `choose` is called"]
pub struct Solver<'a, G: Game> {
    game: &'a G,
    start: Option<G::State>,
    limits: Limits,
    depth_limit: Option<u32>,
    reporter: Option<Reporter<'a>>,
}

/// The result of [`Solver::solve`], over moves `M` and scores `V`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict<M, V> {
    /// Max's value of the start, whoever is to move.
    pub value: V,
    /// A move that keeps the value. There is none for chance, or when the game is over. It need not
    /// make progress, so play a game with loops from its [`Table`].
    pub best: Option<M>,
    /// What the proof cost.
    pub stats: Stats,
}

impl<'a, G: Game> Solver<'a, G> {
    /// A solver of `game`, without limits.
    pub fn new(game: &'a G) -> Self {
        Self {
            game,
            start: None,
            limits: Limits::default(),
            depth_limit: None,
            reporter: None,
        }
    }

    /// Begins from `state`, in place of [`Game::start`].
    pub fn start(mut self, state: G::State) -> Self {
        self.start = Some(state);
        self
    }

    /// Stops after this long.
    pub fn time_limit(mut self, time: Duration) -> Self {
        self.limits.time = Some(time);
        self
    }

    /// Keeps to this many bytes. Alpha-beta then forgets what it has stored; a table stops.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.limits.memory = bytes;
        self
    }

    /// Stops after expanding this many states.
    pub fn state_limit(mut self, states: u64) -> Self {
        self.limits.states = states;
        self
    }

    /// Lets [`choose`](Self::choose) look at most this many moves ahead, those of chance included.
    pub fn depth_limit(mut self, moves: u32) -> Self {
        self.depth_limit = Some(moves);
        self
    }

    /// Stops when `token`, or a clone of it, is cancelled.
    pub fn cancel_token(mut self, token: CancelToken) -> Self {
        self.limits.cancel = Some(token);
        self
    }

    /// Calls `callback` with the statistics, about once per `interval`.
    pub fn on_progress(
        mut self,
        interval: Duration,
        callback: impl FnMut(&Progress) + Send + 'a,
    ) -> Self {
        let callback = Box::new(callback);
        self.reporter = Some(Reporter { interval, callback });
        self
    }

    /// The exact value of the start: by alpha-beta, or from the table if it meets chance or a loop.
    ///
    /// # Errors
    /// As for [`table`](Self::table), but only for the states that it has to look at.
    pub fn solve(self) -> Result<Verdict<G::Move, G::Score>, Error> {
        let mut expander = self.exact("solve")?;
        let (value, best) = match alpha_beta::solve(&mut expander) {
            Err(Halt::Unsuited) => {
                let start = expander.stack[0].state.clone();
                let table = Table::new(&mut expander, false)?;
                let (_, value) = table.iter().next().expect("a table holds its start");
                (value, table.best(&start).into_iter().next())
            }
            solved => solved?,
        };
        let stats = expander.meter.stats();
        Ok(Verdict { value, best, stats })
    }

    /// The value and the best moves of every state that can be reached. Floats are proved to 10^-9,
    /// relative or absolute.
    ///
    /// # Errors
    /// [`Error::Stopped`] at a limit, and [`Error::Overflow`] for a sum that does not fit.
    /// [`Error::Model`] names a state that breaks a rule of [`Game`], or whose value is infinite,
    /// undefined or not proved.
    pub fn table(self) -> Result<Table<'a, G>, Error> {
        Ok(Table::new(&mut self.exact("table")?, true)?)
    }

    /// A move for a game that is too large to solve. It looks ever further ahead, with the
    /// [guide](Game::guide) or 0 at its horizon, until it has a proof or reaches a limit. Before the
    /// first search has finished, the move is the first listed.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if nothing would stop it, and otherwise as for [`solve`](Self::solve).
    /// A limit is no error.
    pub fn choose(self) -> Result<Choice<G::Move>, Error> {
        let Limits {
            time,
            states,
            cancel,
            ..
        } = &self.limits;
        if time.is_none() && cancel.is_none() && *states == u64::MAX && self.depth_limit.is_none() {
            return Err(Error::Unsupported(
                "`choose` needs a `time_limit`, `depth_limit`, `state_limit` or `cancel_token`; \
                 for the exact value, call `solve`"
                    .into(),
            ));
        }
        let limit = self.depth_limit.unwrap_or(u32::MAX);
        Ok(deepening::choose(&mut self.expander(), limit)?)
    }

    fn exact(self, method: &str) -> Result<Expander<'a, G>, Error> {
        if self.depth_limit.is_some() {
            return Err(Error::Unsupported(format!(
                "the option `depth_limit` does not apply to `{method}`; leave it out, or call `choose`"
            )));
        }
        Ok(self.expander())
    }

    fn expander(self) -> Expander<'a, G> {
        let start = self.start.unwrap_or_else(|| self.game.start());
        Expander::new(self.game, start, Meter::new(self.limits, self.reporter))
    }
}
