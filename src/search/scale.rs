//! Searches that keep their layers outside this process's memory.

use std::fmt::Display;
use std::mem::discriminant;
use std::path::PathBuf;

use super::Search;
use crate::engine::OldTask;
#[cfg(feature = "cluster")]
use crate::engine::bfs::cluster::{Cluster, ClusterLayers, Terms};
use crate::engine::bfs::{BreadthFirst, Layers};
use crate::engine::bfs::{disk::DiskLayers, records::codec};
use crate::problem::Problem;
use crate::runtime::{Error, Limits};

type Store<'a, P> = Box<dyn Layers<P> + 'a>;

/// Where the layers live.
enum Place {
    Folder(PathBuf),
    #[cfg(feature = "cluster")]
    Cluster(Cluster),
}

/// A choice of [`Place`].
pub(crate) struct Placement<P: Problem> {
    place: Place,
    name: String,
    /// Whether a place of the other kind was chosen too.
    contested: bool,
    /// A pointer, so that only a program that makes the choice compiles the stores.
    open: for<'a> fn(&Self, &OldTask<'a, P>, &Limits, bool) -> Result<Store<'a, P>, Error>,
}

impl<P: Problem> Placement<P> {
    /// The method that made the choice.
    pub(super) fn option(&self) -> &'static str {
        match self.place {
            Place::Folder(_) => "work_dir",
            #[cfg(feature = "cluster")]
            Place::Cluster(_) => "cluster",
        }
    }

    pub(super) fn refusal(&self, pairing: impl Display) -> String {
        format!(
            "the option `{}` does not apply to {pairing}, only to `explore`, and to `solve` with \
             Bfs under FewestMoves",
            self.option()
        )
    }

    fn open<'a>(
        &self,
        task: &OldTask<'a, P>,
        limits: &Limits,
        solve: bool,
    ) -> Result<Store<'a, P>, Error> {
        if self.contested {
            return Err(Error::Unsupported(
                "the options `work_dir` and `cluster` do not go together; leave one out".into(),
            ));
        }
        if task.problem.encoding().is_none() {
            return Err(Error::Unsupported(format!(
                "`{}` needs the problem's `encoding`, such as `LittleEndian`",
                self.option()
            )));
        }
        if solve {
            self.store::<true>(task, limits)
        } else {
            self.store::<false>(task, limits)
        }
    }

    fn store<'a, const SOLVE: bool>(
        &self,
        task: &OldTask<'a, P>,
        #[cfg_attr(not(feature = "cluster"), expect(unused_variables))] limits: &Limits,
    ) -> Result<Store<'a, P>, Error> {
        let identity =
            codec::<P, SOLVE>(task.problem)?.identify(&self.name, task.problem, &task.starts)?;
        Ok(match &self.place {
            Place::Folder(path) => Box::new(DiskLayers::<SOLVE>::open(path, identity)?),
            #[cfg(feature = "cluster")]
            Place::Cluster(cluster) => {
                let terms = Terms::new(&task.bounds, limits);
                Box::new(ClusterLayers::<SOLVE>::new(
                    cluster.clone(),
                    terms,
                    identity,
                    limits.states,
                ))
            }
        })
    }
}

impl<'a, P: Problem> Search<'a, P> {
    /// Keeps the states in the folder `path`, so that the search ends within its
    /// [memory limit](Self::memory_limit), and a later one goes on from its last finished layer.
    ///
    /// `name` must cover the problem's rules and parameters, since the engine cannot see them: a
    /// folder that was saved under another name, or from other starts, is refused. The problem
    /// needs an [`encoding`](Problem::encoding). This applies to [`explore`](Self::explore), and to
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
    pub fn work_dir(self, path: impl Into<PathBuf>, name: impl Into<String>) -> Self {
        self.place(Place::Folder(path.into()), name.into())
    }

    /// Shares the search among the processes of `cluster`, each of which keeps a part of the
    /// states in its memory. All must run the same search, and all get the same answer.
    ///
    /// `name`, the encoding and the methods that this applies to are as for
    /// [`work_dir`](Self::work_dir). Limits and statistics are each process's own, and a limit in
    /// one stops them all. A stopped search has no [partial path](crate::Outcome::partial).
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
    pub fn cluster(self, cluster: Cluster, name: impl Into<String>) -> Self {
        self.place(Place::Cluster(cluster), name.into())
    }

    fn place(mut self, place: Place, name: String) -> Self {
        let contests = |old: Box<Placement<P>>| {
            old.contested || discriminant(&old.place) != discriminant(&place)
        };
        let contested = self.placement.is_some_and(contests);
        self.placement = Some(Box::new(Placement {
            place,
            name,
            contested,
            open: Placement::open,
        }));
        self
    }
}

impl<P: Problem> Placement<P> {
    pub(super) fn search<'a, const SOLVE: bool>(
        &self,
        task: OldTask<'a, P>,
        limits: &Limits,
    ) -> Result<BreadthFirst<'a, P>, Error> {
        let layers = (self.open)(self, &task, limits, SOLVE)?;
        Ok(BreadthFirst::on::<SOLVE>(task, layers))
    }
}
