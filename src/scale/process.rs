//! One process's way through the layers, in terms of bytes.
//!
//! A limit can come in any wait for the peers, so the stage says which round is under way.

use std::mem::replace;
use std::path::Path;

use super::closed::ClosedList;
use super::folder::{Checkpoints, Manifest};
use super::identity::Identity;
use super::open::{Deduplication, Expansion, Spool};
use super::peers::{Peers, garbled};
use super::record::Share;
use crate::runtime::{Context, Error, Halt, Watch};

pub(super) enum Stage {
    /// The identity lacks its starts and its fingerprint.
    Unidentified,
    /// The processes connect, and check that they would all go to this depth.
    Joining(u32),
    /// They tell each other which checkpoints they hold.
    Offering,
    /// They check the one that all hold. Nothing is deleted until all have found it sound.
    Restoring,
    /// Between two layers.
    Idle,
    Expanding(Expansion),
    /// This ends when the processes have added up their shares.
    Deduplicating(Deduplication),
    /// This process has written its draft, and waits for the others.
    Saving,
    /// The states from a goal back toward a start, as their owners supply them.
    Tracing(Vec<u8>),
}

pub(super) struct Process {
    pub(super) stage: Stage,
    pub(super) peers: Box<dyn Peers>,
    pub(super) closed: ClosedList,
    spool: Spool,
    /// Last, so that the folder stays locked until the scratch files are gone.
    saved: Option<Checkpoints>,
}

impl Process {
    pub(super) fn new(
        identity: Identity,
        folder: Option<&Path>,
        peers: Box<dyn Peers>,
    ) -> Result<Self, Error> {
        let saved = folder.map(Checkpoints::open).transpose()?;
        let folder = saved.as_ref().map(|saved| saved.folder.path.clone());
        Ok(Self {
            stage: Stage::Unidentified,
            peers,
            closed: ClosedList::new(identity, folder),
            spool: Spool::default(),
            saved,
        })
    }

    pub(super) fn is_alone(&self) -> bool {
        self.peers.share() == Share::WHOLE
    }

    /// Begins to expand `width` states.
    pub(super) fn begin_layer(&mut self, width: u64, cx: &Context) -> Result<(), Halt> {
        self.stage = Stage::Expanding(Expansion::new(width, &mut self.closed, &self.spool, cx)?);
        Ok(())
    }

    /// Drops a layer that was planned for a higher memory limit, unless peers have sent successors for it.
    pub(super) fn abandon_oversized_layer(&mut self, cx: &Context) {
        if let Stage::Expanding(Expansion { plan, .. })
        | Stage::Deduplicating(Deduplication { plan, .. }) = self.stage
            && plan.limit > cx.account.limit()
            && self.is_alone()
        {
            self.stage = Stage::Idle;
        }
    }

    /// Does all that needs no call of the problem. Returns whether it has come to the end of a
    /// layer, or of a path.
    pub(super) fn advance(&mut self, cx: &mut Context) -> Result<bool, Halt> {
        loop {
            let (closed, peers, watch) = (&mut self.closed, &mut *self.peers, &cx.watch);
            self.stage = match (&mut self.stage, &mut self.saved) {
                (Stage::Joining(depth), saved) => {
                    peers.join(&closed.manifest.identity, *depth, saved.is_some(), watch)?;
                    match saved {
                        Some(saved) => saved
                            .inspect(&closed.manifest.identity)
                            .map(|()| Stage::Offering)?,
                        None => Stage::Idle,
                    }
                }
                (Stage::Offering, Some(saved)) => {
                    let chosen = saved.choose(&peers.all_gather(saved.held, watch)?)?;
                    closed.adopt(
                        chosen.unwrap_or_else(|| Manifest::new(closed.manifest.identity.clone())),
                    );
                    Stage::Restoring
                }
                (Stage::Restoring, Some(saved)) => {
                    closed.restore(cx)?;
                    peers.all_gather([], watch)?;
                    saved.resume(&closed.manifest)?;
                    self.spool = Spool::create(&saved.folder.path, cx.workers.count())?;
                    cx.hold(closed.records());
                    Stage::Idle
                }
                (Stage::Expanding(expansion), _) => {
                    if !expansion.exchange(peers, closed, cx)? {
                        return Ok(false);
                    }
                    match &expansion.goal {
                        Some(goal) => {
                            let (parent, goal) = goal.split_at(goal.len() / 2);
                            Stage::Tracing([goal, parent].concat())
                        }
                        None => Stage::Deduplicating(expansion.finish(closed)?),
                    }
                }
                (Stage::Deduplicating(deduplication), saved) => {
                    deduplication.advance(closed, &self.spool, cx)?;
                    let own = deduplication.layer.records();
                    let is_due = saved.as_ref().is_some_and(Checkpoints::is_due);
                    let all = peers.all_gather([own, is_due.into()], watch)?;
                    cx.hold(closed.records() + own);
                    self.finish_layer(&all)?
                }
                (Stage::Saving, Some(saved)) => {
                    peers.all_gather([], watch)?;
                    saved.commit(&closed.manifest)?;
                    Stage::Idle
                }
                (Stage::Tracing(path), _) => {
                    return trace(path, closed.manifest.layers, closed, peers, watch)
                        .map(|()| true);
                }
                _ => return Ok(true),
            };
        }
    }

    /// Closes the new layer, given the size of each process's share and whether it asks for a checkpoint.
    fn finish_layer(&mut self, all: &[[u64; 2]]) -> Result<Stage, Error> {
        let width = all
            .iter()
            .map(|share| share[0])
            .fold(0, u64::saturating_add);
        if let Stage::Deduplicating(deduplication) = replace(&mut self.stage, Stage::Idle) {
            self.closed.push(deduplication.layer, width)?;
        }
        let is_due = width == 0 || all.iter().any(|share| share[1] != 0);
        Ok(if is_due && self.prepare()? {
            Stage::Saving
        } else {
            Stage::Idle
        })
    }

    /// Writes a draft, if there is a folder that lacks some layer. Returns whether it did.
    fn prepare(&mut self) -> Result<bool, Error> {
        match &mut self.saved {
            Some(saved) if saved.held[1] < self.closed.manifest.layers => {
                saved.prepare(self.closed.save()?).map(|()| true)
            }
            _ => Ok(false),
        }
    }
}

/// Extends `path`, whose first state is at `depth`, to a start. In each round, the owner of its last
/// state tells all the parent.
pub(super) fn trace(
    path: &mut Vec<u8>,
    depth: u64,
    closed: &ClosedList,
    peers: &mut dyn Peers,
    watch: &Watch,
) -> Result<(), Halt> {
    let width = closed.manifest.identity.shape().width;
    for depth in (1..=depth + 1 - (path.len() / width) as u64).rev() {
        watch.poll()?;
        let parent = closed.parent(&path[path.len() - width..], depth)?;
        let answers = peers.exchange(&mut |_| parent.clone(), watch)?;
        path.extend(
            answers
                .iter()
                .find(|state| state.len() == width)
                .ok_or_else(garbled)?,
        );
    }
    Ok(())
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stage = Stage::Idle;
        // A failure loses only the thin layers of the last moments, and nobody is left to tell. A
        // cluster's next run commits the drafts, if all have one of the same layer.
        if let Ok(true) = self.prepare()
            && self.is_alone()
            && let Some(saved) = &mut self.saved
        {
            let _ = saved.commit(&self.closed.manifest);
        }
    }
}
