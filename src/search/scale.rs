//! The options that keep a search's layers outside this process's memory.

use std::path::PathBuf;

use super::builder::Search;
use super::placement::Placement;
use crate::problem::Problem;
#[cfg(feature = "cluster")]
use crate::scale::cluster::Cluster;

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
        self.placement.get_or_insert_with(Placement::new).folder = Some((path.into(), name.into()));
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
        self.placement.get_or_insert_with(Placement::new).cluster = Some((cluster, name.into()));
        self
    }
}
