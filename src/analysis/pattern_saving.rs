//! Pattern databases that last from one run to the next.

use std::io::ErrorKind;
use std::path::Path;

use web_time::Instant;

use super::pattern_codec::{Codec, stored_as};
use super::pattern_database::{PatternDatabase, check_options, tabulate, way_back};
use super::pattern_draft::Draft;
use super::pattern_file::{self, Allowance, Reader, failure, refusal};
use super::pattern_identity::Identity;
use super::pattern_table::{ELSEWHERE, Table, TableBuilder};
use crate::problem::{Encoding, Problem, Ranking, Rules, Value};
use crate::runtime::Error;
use crate::search::Search;

type TableOf<A> = Table<<A as Problem>::State, Value<A>>;

impl<A: Problem> PatternDatabase<A> {
    /// Loads the database from the file at `path`. If there is none, it [builds](Self::build) the
    /// database and saves it there in one step. Several processes may do so at once.
    ///
    /// The abstraction needs a [`ranking`](Problem::ranking) or an
    /// [`encoding`](Problem::encoding). `name` stands for its rules, which no file can record, so
    /// change it whenever the moves, weights, ranks or bytes change. The file itself records the
    /// objective, the goals, and the starts if the database is built from them.
    ///
    /// ```
    /// use statesearch::{Bits, Estimate, FewestMoves, PatternDatabase};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// let path = folder.path().join("dial.patterns");
    /// for _run in 0..2 {
    ///     let dial = FewestMoves::problem(1u8, |&at, out| out.push((), (at + 7) % 100), |&at| at == 0)
    ///         .with_ranking(Bits(7));
    ///     let database = PatternDatabase::load_or_build(dial, &path, "100 places, on by 7")?;
    ///     assert_eq!(database.estimate(86), Estimate::Bound(2));
    /// }
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `build`, and [`Error::Disk`] if the file cannot be read or saved. A file that is
    /// refused is left as it is. The [kind](std::io::Error::kind) is then `InvalidInput` if it was
    /// made for another database, `InvalidData` if it is damaged or is no database, and
    /// `Unsupported` if a later release wrote it.
    pub fn load_or_build(
        abstraction: A,
        path: impl AsRef<Path>,
        name: &str,
    ) -> Result<Self, Error> {
        Self::load_or_build_with(abstraction, path, name, |search| search)
    }

    /// As [`load_or_build`](Self::load_or_build), with `options` as for
    /// [`build_with`](Self::build_with). Loading too keeps the time limit, the memory limit and
    /// the cancel token.
    ///
    /// # Errors
    ///
    /// Those of both methods. A build that fails or is stopped saves nothing.
    pub fn load_or_build_with(
        abstraction: A,
        path: impl AsRef<Path>,
        name: &str,
        options: impl FnOnce(Search<'_, A>) -> Search<'_, A>,
    ) -> Result<Self, Error> {
        let (table, backwards) =
            load_or_tabulate(options(Search::new(&abstraction)), path.as_ref(), name)?;
        Ok(Self::new(abstraction, table, backwards))
    }
}

/// The table, and whether it is built backwards.
fn load_or_tabulate<A: Problem>(
    search: Search<A>,
    path: &Path,
    name: &str,
) -> Result<(TableOf<A>, bool), Error> {
    check_options(&search)?;
    let problem = search.problem;
    let codec = Codec::new(problem.ranking(), problem.encoding())?;
    let (identity, lists_goals) = identity(&search, &codec, name);
    let backwards = identity.backwards;
    let mut request = Request {
        problem,
        path,
        codec,
        identity,
        lists_goals,
    };
    let limits = search.options.limits.clone();
    let allowance = || Allowance {
        bytes: limits.memory,
        deadline: limits
            .time
            .and_then(|time| Instant::now().checked_add(time)),
        cancel: limits.cancel.clone(),
    };
    if let Some(table) = request.load(allowance())? {
        return Ok((table, backwards));
    }

    // A folder that takes no file should not first show after a long build.
    Draft::new(path).map_err(|error| failure(path, error))?;
    let (table, _) = tabulate(search)?;
    if request.save(&table)? {
        return Ok((table, backwards));
    }
    // Another process was first, and it may have saved something else.
    drop(table);
    let table = request.load(allowance())?.ok_or_else(|| {
        refusal(
            path,
            ErrorKind::NotFound,
            "found a link to nothing, expected a file",
        )
    })?;
    Ok((table, backwards))
}

/// The identity of what `search` would build, and whether its goals are known before it is built.
fn identity<A: Problem>(
    search: &Search<A>,
    codec: &Codec<A::State, impl Ranking<A::State>, impl Encoding<A::State>>,
    name: &str,
) -> (Identity, bool) {
    let problem = search.problem;
    let labels =
        |states: Vec<_>| codec.labels(states.into_iter().map(|state| problem.canonical(state)));
    let (backwards, goals) = match way_back(problem) {
        Some((_, goals)) => (true, Some(goals)),
        None => (false, problem.goal_states()),
    };
    let starts = match &search.options.starts {
        _ if backwards => Vec::new(),
        Some(starts) => starts.to_vec(),
        None => vec![problem.start()],
    };
    let (lists_goals, number) = (goals.is_some(), stored_as::<Value<A>>().0);
    let identity = Identity {
        name: name.into(),
        objective: match (A::Objective::UNIT, A::Objective::MAXIMISE) {
            (true, _) => "FewestMoves".into(),
            (_, true) => format!("MaxGain<{number}>"),
            (_, false) => format!("MinCost<{number}>"),
        },
        backwards,
        ranks: codec.ranking.as_ref().map(Ranking::size),
        width: (codec.encoding.as_ref()).map(|encoding| encoding.width() as u64),
        goals: labels(goals.unwrap_or_default()),
        starts: labels(starts),
    };
    (identity, lists_goals)
}

/// A database that is wanted, and where it is kept.
struct Request<'a, A: Problem, R, E> {
    problem: &'a A,
    path: &'a Path,
    codec: Codec<A::State, R, E>,
    identity: Identity,
    /// Without `goal_states`, the goals are known only by asking about each state of the table.
    lists_goals: bool,
}

impl<A: Problem, R: Ranking<A::State>, E: Encoding<A::State>> Request<'_, A, R, E> {
    /// `None` if there is no file.
    fn load(&mut self, mut allowance: Allowance) -> Result<Option<TableOf<A>>, Error> {
        let Some(mut file) = Reader::open(self.path)? else {
            return Ok(None);
        };
        let found = Identity::from_bytes(&file.section(&mut allowance)?);
        let found = found.ok_or_else(|| file.damaged("its identity cannot be read"))?;
        // The rest must match before the file's states mean anything to `is_goal`.
        if !self.lists_goals {
            self.identity.goals.clone_from(&found.goals);
        }
        self.compare(&found)?;

        let by_rank = file.section(&mut allowance)?;
        let records = file.section(&mut allowance)?;
        file.expect_end()?;
        if !by_rank.is_empty() && Some(by_rank.len() as u64) != found.ranks {
            return Err(file.damaged("its table does not fit its ranking"));
        }
        let hashed = TableBuilder::new(None::<R>, allowance.bytes);
        for (count, record) in records
            .chunks(self.codec.record_width::<Value<A>>())
            .enumerate()
        {
            if count % 1024 == 0 {
                allowance.check()?;
            }
            let entry = self.codec.entry(record);
            let (state, estimate) = entry.ok_or_else(|| file.damaged("an entry cannot be read"))?;
            if !hashed.enter(&state, estimate) {
                break;
            }
        }
        let table = hashed.finish().map_err(Error::Stopped)?.with_ranks(by_rank);
        self.find_goals(&table);
        self.compare(&found)?;
        Ok(Some(table))
    }

    /// Returns whether the file is this table, and not one that another process saved meanwhile.
    fn save(&mut self, table: &TableOf<A>) -> Result<bool, Error> {
        self.find_goals(table);
        let (by_rank, hashed) = table.parts();
        let (identity, records) = (self.identity.to_bytes(), self.codec.records(hashed)?);
        let saved = Draft::new(self.path).and_then(|mut draft| {
            pattern_file::write(&mut draft.file, [&identity, by_rank, &records])?;
            draft.publish()
        });
        saved.map_err(|error| failure(self.path, error))
    }

    fn compare(&self, found: &Identity) -> Result<(), Error> {
        self.identity
            .difference(found)
            .map_or(Ok(()), |difference| {
                let complaint = format!(
                    "it was made for another one: {difference}; delete it, or use another path"
                );
                Err(refusal(self.path, ErrorKind::InvalidInput, &complaint))
            })
    }

    fn find_goals(&mut self, table: &TableOf<A>) {
        if self.lists_goals {
            return;
        }
        let (by_rank, hashed) = table.parts();
        let ranks = (0..).zip(by_rank).filter(|&(_, &byte)| byte != ELSEWHERE);
        let ranked = ranks.filter_map(|(rank, _)| Some(self.codec.ranking.as_ref()?.unrank(rank)));
        let is_goal = |state: &A::State| self.problem.is_goal(state);
        let hashed = hashed
            .iter()
            .map(|(state, _)| state)
            .filter(|state| is_goal(state));
        self.identity.goals = self
            .codec
            .labels(ranked.filter(is_goal).chain(hashed.cloned()));
    }
}
