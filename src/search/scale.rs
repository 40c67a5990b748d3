//! Searches that keep their layers outside this process's memory.

use std::fmt::Display;
use std::path::PathBuf;

use super::Search;
use crate::engine::Task;
use crate::engine::breadth_first::{BreadthFirst, Layers};
use crate::problem::{Arithmetic, Problem};
use crate::runtime::{Direction, Error, Limits};
#[cfg(feature = "cluster")]
use crate::scale::cluster::{AllToAll, Cluster};
use crate::scale::{Alone, Peers, SharedLayers};

type Store<'a, P> = Box<dyn Layers<'a, P> + 'a>;

/// Where the layers live: in a work folder, in a cluster, or both. Each has the name that it was given.
pub(crate) struct Placement<P: Problem> {
    folder: Option<(PathBuf, String)>,
    #[cfg(feature = "cluster")]
    cluster: Option<(Cluster, String)>,
    /// A pointer, so that only a program that makes the choice compiles the store.
    open: for<'a> fn(&Self, &Task<'a, P>, &Limits, bool) -> Result<Store<'a, P>, Error>,
}

impl<P: Problem> Placement<P> {
    /// A method that made the choice.
    pub(super) fn option(&self) -> &'static str {
        if self.folder.is_some() {
            "work_dir"
        } else {
            "cluster"
        }
    }

    pub(super) fn refusal(&self, pairing: impl Display) -> String {
        format!(
            "the option `{}` does not apply to {pairing}, only to `explore`, and to `solve` with \
             Bfs under FewestMoves",
            self.option()
        )
    }

    /// A search for a goal (`SOLVE`), or a census.
    pub(super) fn search<'a, const SOLVE: bool>(
        &self,
        task: &Task<'a, P>,
        limits: &Limits,
    ) -> Result<BreadthFirst<'a, P>, Error> {
        let layers = (self.open)(self, task, limits, SOLVE)?;
        Ok(BreadthFirst::on::<SOLVE>(
            task.problem,
            Direction::Forward,
            layers,
        ))
    }

    fn open<'a>(
        &self,
        task: &Task<'a, P>,
        limits: &Limits,
        seeks_goal: bool,
    ) -> Result<Store<'a, P>, Error> {
        let (problem, bounds) = (task.problem, &task.bounds);
        if problem.encoding().is_none() {
            return Err(Error::Unsupported(format!(
                "`{}` needs the problem's `encoding`, such as `LittleEndian`",
                self.option()
            )));
        }
        // When moves weigh 1 `Bounds` has merged the two, and a census takes no cost bound.
        let depth = bounds
            .depth_limit
            .or(bounds.bound.map(|bound| bound.to_f64() as u32))
            .unwrap_or(u32::MAX);
        let folder = self.folder.as_ref().map(|(path, name)| (&**path, &**name));
        let peers = self.peers(limits)?;
        let layers = SharedLayers::open(problem, seeks_goal, folder, peers, depth)?;
        Ok(Box::new(layers))
    }

    #[cfg_attr(not(feature = "cluster"), expect(unused_variables))]
    fn peers(&self, limits: &Limits) -> Result<Box<dyn Peers>, Error> {
        #[cfg(feature = "cluster")]
        if let Some((cluster, name)) = self.cluster.clone() {
            return Ok(Box::new(AllToAll::listen(cluster, &name, limits.states)?));
        }
        Ok(Box::new(Alone))
    }
}

impl<'a, P: Problem> Search<'a, P> {
    /// Keeps the states in the folder `path`, so that the search ends within its
    /// [memory limit](Self::memory_limit), and a later one goes on from its last finished layer.
    ///
    /// A folder is refused if it was saved under another `name`, from other starts, or by rules that
    /// differ on a sample of about a thousand states. A sample can miss a rare change, so `name`
    /// should cover the problem's rules and parameters.
    ///
    /// The problem needs an [`encoding`](Problem::encoding). This applies to [`explore`](Self::explore), and to
    /// [`solve`](Self::solve) with `Bfs` or `Auto` under [`FewestMoves`](crate::FewestMoves).
    ///
    /// ```
    /// use statesearch::{FewestMoves, LittleEndian, Search};
    ///
    /// let cube = FewestMoves::problem(0u8, |&s, out| (0..3).for_each(|i| out.push(i, s ^ 1 << i)), |_| false)
    ///     .with_encoding(LittleEndian);
    /// let folder = tempfile::tempdir()?;
    /// let search = || Search::new(&cube).work_dir(folder.path(), "cube 3");
    ///
    /// assert_eq!(search().state_limit(4).explore()?.per_depth, [1, 3, 3]);
    /// let rest = search().explore()?;
    /// assert_eq!(rest.per_depth, [1, 3, 3, 1]);
    /// assert_eq!(rest.stats.expanded, 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("checkpoint", "resume", "external memory"))]
    pub fn work_dir(mut self, path: impl Into<PathBuf>, name: impl Into<String>) -> Self {
        self.placement().folder = Some((path.into(), name.into()));
        self
    }

    /// Shares the search among the processes of `cluster`, each of which keeps a share of the
    /// states: in its memory, or with [`work_dir`](Self::work_dir) in a folder of its own, from which
    /// the cluster can resume. All must run the same search, and all get the same answer.
    ///
    /// `name`, the encoding and the methods that this applies to are as for
    /// [`work_dir`](Self::work_dir). Limits and statistics are each process's own, and a limit in
    /// one stops them all. There is no [partial path](crate::Outcome::partial).
    ///
    /// ```no_run
    /// use statesearch::{Cluster, FewestMoves, LittleEndian, Search};
    ///
    /// let cube = FewestMoves::problem(0u32, |&s, out| (0..30).for_each(|i| out.push(i, s ^ 1 << i)), |_| false)
    ///     .with_encoding(LittleEndian);
    /// let process = std::env::var("PROCESS")?.parse()?;
    /// let cluster = Cluster::new(["127.0.0.1:2101", "127.0.0.1:2102"], process);
    /// assert_eq!(Search::new(&cube).cluster(cluster, "cube 30").explore()?.total(), 1 << 30);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "cluster")]
    pub fn cluster(mut self, cluster: Cluster, name: impl Into<String>) -> Self {
        self.placement().cluster = Some((cluster, name.into()));
        self
    }

    fn placement(&mut self) -> &mut Placement<P> {
        self.placement.get_or_insert_with(|| {
            Box::new(Placement {
                folder: None,
                #[cfg(feature = "cluster")]
                cluster: None,
                open: Placement::open,
            })
        })
    }
}
