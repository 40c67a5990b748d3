//! Pattern databases that last from one run to the next.

use std::io::ErrorKind;
use std::path::Path;

use super::build::{EntriesOf, tabulate, way_back, within_limits};
use super::codec::{Codec, stored_as};
use super::database::PatternDatabase;
use super::draft::Draft;
use super::file::{self, Reader, failure, refusal};
use super::identity::Identity;
use super::sample::{self, Verdict};
use super::table::{ELSEWHERE, EntriesBuilder};
use crate::problem::{Encoding, Problem, Ranking, Rules, Value};
use crate::runtime::{Account, Context, Error, Halt, Limit, Watch};
use crate::search::Search;

impl<A: Problem> PatternDatabase<A> {
    /// Loads the database from the file at `path`. If there is none, it [builds](Self::build) the
    /// database and saves it there in one step. Several processes may do so at once.
    ///
    /// The abstraction needs a [`ranking`](Problem::ranking) or an
    /// [`encoding`](Problem::encoding). The file records the objective, the goals, and the starts
    /// if the database is built from them. A load also tests a sample of the entries against today's
    /// moves. That can miss a rare difference, so `name` stands for the rules: change it whenever the
    /// moves, weights, ranks or bytes change.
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
    /// made for another database or other rules, `InvalidData` if it is damaged or is no database, and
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
        let search = options(Search::new(&abstraction));
        let entries = within_limits(search, |search, cx| {
            load_or_tabulate(search, path.as_ref(), name, cx)
        })?;
        Ok(Self::new(abstraction, entries))
    }
}

fn load_or_tabulate<A: Problem>(
    search: Search<A>,
    path: &Path,
    name: &str,
    cx: &Context,
) -> Result<EntriesOf<A>, Halt> {
    let problem = search.problem;
    let codec = Codec::new(problem.ranking(), problem.encoding())?;
    let mut request = Request::new(&search, path, name, codec, cx)?;
    if let Some(entries) = request.load(cx)? {
        return match sample::test(problem, &entries, &request.roots, &cx.watch)? {
            Verdict::Holds => Ok(entries),
            Verdict::Stale(why) => Err(mismatch(path, &format!("other rules: {why}")).into()),
            Verdict::Doubtful => {
                drop(entries);
                tabulate(search, cx)
            }
        };
    }

    // A folder that takes no file should not first show after a long build.
    Draft::new(path).map_err(|error| failure(path, error))?;
    let entries = tabulate(search, cx)?;
    // If another process was first, its file must at least be for the same database.
    if !request.save(&entries, &cx.watch)? {
        let complaint = "found a link to nothing, expected a file";
        let mut file =
            Reader::open(path)?.ok_or_else(|| refusal(path, ErrorKind::NotFound, complaint))?;
        request.compare(&read_identity(&mut file, cx)?)?;
    }
    Ok(entries)
}

fn read_identity(file: &mut Reader, cx: &Context) -> Result<Identity, Halt> {
    let identity = Identity::from_bytes(&file.section(&mut cx.account.open(), &cx.watch)?);
    Ok(identity.ok_or_else(|| file.damaged("its identity cannot be read"))?)
}

fn mismatch(path: &Path, other: &str) -> Error {
    let complaint = format!("it was made for {other}; delete it, or use another path");
    refusal(path, ErrorKind::InvalidInput, &complaint)
}

/// A database that is wanted, and where it is kept.
struct Request<'a, A: Problem, R, E> {
    problem: &'a A,
    path: &'a Path,
    codec: Codec<A::State, R, E>,
    identity: Identity,
    /// The canonical states that a build begins with.
    roots: Vec<A::State>,
    /// Without `goal_states`, the goals are known only by asking about each entry.
    lists_goals: bool,
    /// Pays for the identity, and for the entries once they are whole.
    account: Account,
}

impl<'a, A: Problem, R: Ranking<A::State>, E: Encoding<A::State>> Request<'a, A, R, E> {
    fn new(
        search: &Search<'a, A>,
        path: &'a Path,
        name: &str,
        codec: Codec<A::State, R, E>,
        cx: &Context,
    ) -> Result<Self, Limit> {
        let (problem, watch, mut account) = (search.problem, &cx.watch, cx.account.open());
        let forms = |states: Vec<_>| -> Result<Vec<_>, Limit> {
            let form = |state| watch.poll().map(|()| problem.canonical(state));
            states.into_iter().map(form).collect()
        };
        let (backwards, goals) = match way_back(problem) {
            Some((_, goals)) => (true, Some(goals)),
            None => (false, problem.goal_states()),
        };
        let starts = forms(match &search.options.starts {
            _ if backwards => Vec::new(),
            Some(starts) => starts.to_vec(),
            None => vec![problem.start()],
        })?;
        let (lists_goals, goals) = (goals.is_some(), forms(goals.unwrap_or_default())?);
        let mut labels = |states: &[A::State]| {
            let states = states
                .iter()
                .map(|state| watch.poll().map(|()| state.clone()));
            codec.labels(states, &mut account)
        };
        let number = stored_as::<Value<A>>().0;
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
            goals: labels(&goals)?,
            starts: labels(&starts)?,
        };
        Ok(Self {
            problem,
            path,
            codec,
            identity,
            roots: if backwards { goals } else { starts },
            lists_goals,
            account,
        })
    }

    /// `None` if there is no file.
    fn load(&mut self, cx: &Context) -> Result<Option<EntriesOf<A>>, Halt> {
        let Some(mut file) = Reader::open(self.path)? else {
            return Ok(None);
        };
        let found = read_identity(&mut file, cx)?;
        // The rest must match before the file's states mean anything to `is_goal`.
        self.account.charge(2 * found.goals.len() as u64)?;
        if !self.lists_goals {
            self.identity.goals.clone_from(&found.goals);
        }
        self.compare(&found)?;

        let mut account = cx.account.open();
        let by_rank = file.section(&mut account, &cx.watch)?;
        let records = file.section(&mut account, &cx.watch)?;
        file.expect_end()?;
        if !by_rank.is_empty() && Some(by_rank.len() as u64) != found.ranks {
            return Err(file.damaged("its table does not fit its ranking").into());
        }
        let hashed = EntriesBuilder::new(None::<R>, account.limit() - account.used());
        for record in records.chunks(self.codec.record_width::<Value<A>>()) {
            cx.watch.poll()?;
            let entry = self.codec.entry(record);
            let (state, estimate) = entry.ok_or_else(|| file.damaged("an entry cannot be read"))?;
            hashed.enter(&state, estimate)?;
        }
        let mut entries = hashed.finish(found.backwards);
        entries.bytes += by_rank.len() as u64;
        entries.by_rank = by_rank;
        drop((records, account));
        self.account.charge(entries.bytes)?;
        self.find_goals(&entries, &cx.watch)?;
        self.compare(&found)?;
        Ok(Some(entries))
    }

    /// Returns whether the file holds these entries, and not those that another process saved meanwhile.
    fn save(&mut self, entries: &EntriesOf<A>, watch: &Watch) -> Result<bool, Halt> {
        self.account.charge(entries.bytes)?;
        self.find_goals(entries, watch)?;
        self.account.charge(self.identity.goals.len() as u64)?;
        let identity = self.identity.to_bytes();
        let records = (self.codec).records(&entries.hashed, &mut self.account, watch)?;
        let fail = |error| failure(self.path, error);
        let draft = Draft::new(self.path).map_err(fail)?;
        let sections = [&identity[..], &entries.by_rank, &records];
        file::write(&draft.file, self.path, sections, watch)?;
        Ok(draft.publish().map_err(fail)?)
    }

    fn compare(&self, found: &Identity) -> Result<(), Error> {
        match self.identity.difference(found) {
            Some(difference) => Err(mismatch(self.path, &format!("another one: {difference}"))),
            None => Ok(()),
        }
    }

    fn find_goals(&mut self, entries: &EntriesOf<A>, watch: &Watch) -> Result<(), Limit> {
        if self.lists_goals {
            return Ok(());
        }
        let ranks = (0..)
            .zip(&entries.by_rank)
            .filter(|&(_, &byte)| byte != ELSEWHERE);
        let ranked = ranks.filter_map(|(rank, _)| Some(self.codec.ranking.as_ref()?.unrank(rank)));
        let states = ranked.chain(entries.hashed.iter().map(|(state, _)| state.clone()));
        let test = |state| Ok(self.problem.is_goal(&state).then_some(state));
        let goals = states.filter_map(|state| watch.poll().and_then(|()| test(state)).transpose());
        self.identity.goals = self.codec.labels(goals, &mut self.account)?;
        Ok(())
    }
}
