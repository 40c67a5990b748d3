//! Opens the store of a search on disk or in a cluster.

use std::fmt::Display;
use std::path::PathBuf;

use crate::engine::Task;
use crate::engine::breadth_first::{BreadthFirst, Store};
use crate::problem::{Arithmetic, Problem};
use crate::runtime::{Direction, Error, Limits};
#[cfg(feature = "cluster")]
use crate::scale::cluster::{AllToAll, Cluster};
use crate::scale::{Alone, Peers, SharedLayers};

/// Where the layers live: in a work folder, in a cluster, or both. Each has the name that it was given.
pub(crate) struct Placement<P: Problem> {
    pub(super) folder: Option<(PathBuf, String)>,
    #[cfg(feature = "cluster")]
    pub(super) cluster: Option<(Cluster, String)>,
    /// A pointer, so that only a program that makes the choice compiles the store.
    open: for<'a> fn(&Self, &Task<'a, P>, &Limits, bool) -> Result<Store<'a, P>, Error>,
}

impl<P: Problem> Placement<P> {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            folder: None,
            #[cfg(feature = "cluster")]
            cluster: None,
            open: Self::open,
        })
    }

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
