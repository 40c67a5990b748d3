//! The closed list: the finished layers, and their checkpoints.
//!
//! The last two layers are a segment each. Older ones, if they are needed, merge like the digits
//! of a binary counter, so a search of any depth has few files open and few to look in.

use std::path::Path;
use std::time::Duration;

use web_time::Instant;

use super::error::damaged;
use super::filter::Filter;
use super::folder::{Folder, Name};
use super::manifest::{Manifest, Span};
use super::plan::Plan;
use super::segment::{Layout, Segment};
use super::writer::Writer;
use crate::engine::bfs::records::Identity;
use crate::runtime::{Context, Error, Halt, Limit, Watch};

/// Each layer before this depth gets a checkpoint. Deeper ones wait for [`ClosedList::due`].
const ALWAYS_CHECKPOINTED: usize = 64;
const SHORTEST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub(super) struct ClosedList {
    pub(super) identity: Identity,
    /// Whether the manifest has been read, or written for the first time.
    claimed: bool,
    layout: Layout,
    /// The size of each finished layer.
    pub(super) widths: Vec<u64>,
    /// Oldest first. The last is the current layer.
    segments: Vec<Segment>,
    /// Of all the segments, while the layers are thin.
    pub(super) filter: Option<Filter>,
    /// The segments and the number of layers that the manifest lists.
    saved: Vec<Span>,
    saved_layers: usize,
    /// A checkpoint before this would take much of a thin search's time.
    due: Instant,
    /// Last, so that its lock outlives the files.
    pub(super) folder: Folder,
}

impl ClosedList {
    /// Locks the folder. With a complete identity, it also refuses that of another search.
    pub(super) fn open(path: &Path, identity: Identity) -> Result<Self, Error> {
        let mut closed = Self {
            layout: Layout {
                shape: identity.shape,
                owner: 0,
            },
            identity,
            claimed: false,
            widths: Vec::new(),
            segments: Vec::new(),
            filter: None,
            saved: Vec::new(),
            saved_layers: 0,
            due: Instant::now(),
            folder: Folder::open(path)?,
        };
        closed.claim()?;
        Ok(closed)
    }

    fn claim(&mut self) -> Result<(), Error> {
        if self.claimed || !self.identity.is_complete() {
            return Ok(());
        }
        match Manifest::read(&self.folder, &self.identity)? {
            Some(Manifest { widths, spans }) => {
                (self.saved_layers, self.widths, self.saved) = (widths.len(), widths, spans);
            }
            // Claiming the folder first means that data without a manifest is never a leftover.
            None => Manifest::write(&self.folder, &self.identity, &[], &[])?,
        }
        (self.layout.owner, self.claimed) = (self.identity.digest(), true);
        Ok(())
    }

    /// Checks the saved layers, or makes the first one. Returns the size of the first.
    pub(super) fn begin(&mut self, cx: &Context) -> Result<u64, Halt> {
        self.claim()?;
        let plan = Plan::new(self.layout.shape, 0, 0, cx)?;
        for &span in &self.saved[self.segments.len()..] {
            self.segments
                .push(Segment::open(&self.folder, self.layout, span, &cx.watch)?);
        }
        // Nothing is deleted until all that is saved has proved sound.
        for name in self.folder.data_files()?.into_iter().chain([Name::Draft]) {
            if !self.saved.iter().any(|span| span.name() == name) {
                self.folder.remove(name)?;
            }
        }
        if self.widths.is_empty() {
            let mut writer = self.next_layer(plan.room());
            let write = |record: &[u8]| Ok(writer.push(record, &self.folder)?);
            self.identity.first_layer(&cx.watch, write)?;
            self.push(writer.finish()?, plan)?;
        }
        Ok(self.widths[0])
    }

    /// How to divide the memory while the current layer is expanded.
    pub(super) fn plan(&self, cx: &Context) -> Result<Plan, Limit> {
        let closed = if self.identity.reversible {
            0
        } else {
            self.records()
        };
        Plan::new(self.layout.shape, self.current().span.records, closed, cx)
    }

    /// Fits the segments and the filter to `plan`. Returns the most bytes held while merging.
    pub(super) fn prepare(&mut self, plan: Plan, watch: &Watch) -> Result<u64, Halt> {
        let filter_bytes = plan.filter(self.records());
        self.filter
            .take_if(|filter| Some(filter.bytes()) != filter_bytes);
        self.evict(plan)?;
        let peak = self.bytes() + self.compact(plan, watch)?;
        if let Some(bytes) = filter_bytes {
            let mut free = plan.resident() - self.resident_bytes();
            for segment in self.segments.iter_mut().rev() {
                if segment.resident.is_empty() && segment.bytes() <= free {
                    segment.make_resident(watch)?;
                    free -= segment.bytes();
                }
            }
            let filter = self.filter.get_or_insert_with(|| Filter::new(bytes));
            filter.update(&self.segments, watch)?;
        }
        Ok(peak)
    }

    pub(super) fn current(&self) -> &Segment {
        &self.segments[self.segments.len() - 1]
    }

    /// The segments that a successor of the current layer may already be in.
    pub(super) fn reachable(&self) -> &[Segment] {
        // A reversible move changes the depth by at most one.
        let behind = if self.identity.reversible {
            2
        } else {
            usize::MAX
        };
        &self.segments[self.segments.len().saturating_sub(behind)..]
    }

    pub(super) fn records(&self) -> u64 {
        self.segments
            .iter()
            .map(|segment| segment.span.records)
            .sum()
    }

    /// The memory that it holds.
    pub(super) fn bytes(&self) -> u64 {
        self.resident_bytes() + self.filter.as_ref().map_or(0, Filter::bytes)
    }

    fn resident_bytes(&self) -> u64 {
        self.segments
            .iter()
            .map(|segment| segment.resident.capacity() as u64)
            .sum()
    }

    pub(super) fn next_layer(&self, room: u64) -> Writer {
        let depth = self.widths.len() as u64;
        Writer::new(self.layout, depth, depth, room)
    }

    /// Makes `layer` the current one.
    pub(super) fn push(&mut self, layer: Segment, plan: Plan) -> Result<(), Error> {
        let width = layer.span.records;
        self.widths.push(width);
        self.segments.push(layer);
        if width == 0 {
            self.segments.clear();
        } else if self.identity.forgets() && self.segments.len() > 2 {
            self.segments.remove(0);
        }
        self.evict(plan)?;
        if width == 0 || self.widths.len() <= ALWAYS_CHECKPOINTED || Instant::now() >= self.due {
            self.checkpoint(plan.room())?;
        }
        Ok(())
    }

    /// Merges old segments of equally many layers. Returns the most bytes that a merge took.
    fn compact(&mut self, plan: Plan, watch: &Watch) -> Result<u64, Halt> {
        let layers = |segment: &Segment| segment.span.last - segment.span.first;
        let mut peak = 0;
        while let [.., older, newer, _, _] = &self.segments[..]
            && layers(older) <= layers(newer)
        {
            let mut writer =
                Writer::new(self.layout, older.span.first, newer.span.last, plan.room());
            writer.merge([older, newer], &self.folder, watch)?;
            peak = peak.max(writer.peak_bytes());
            let at = self.segments.len() - 4;
            self.segments.splice(at..at + 2, [writer.finish()?]);
            self.evict(plan)?;
        }
        Ok(peak)
    }

    fn evict(&mut self, plan: Plan) -> Result<(), Error> {
        let bytes = |segment: &&mut Segment| segment.resident.capacity();
        while self.resident_bytes() > plan.resident()
            && let Some(largest) = self.segments.iter_mut().max_by_key(bytes)
        {
            Writer::store(largest, plan.room(), &self.folder)?;
            largest.resident = Vec::new();
        }
        Ok(())
    }

    /// Whenever this is cut short, the folder holds either the old layers or the new ones.
    fn checkpoint(&mut self, room: u64) -> Result<(), Error> {
        let began = Instant::now();
        for segment in &mut self.segments {
            Writer::store(segment, room, &self.folder)?;
            if let Some(file) = segment.file.as_mut().filter(|file| !file.keep) {
                file.sync()?;
                file.keep = true;
            }
        }
        let spans: Vec<_> = self.segments.iter().map(|segment| segment.span).collect();
        Manifest::write(&self.folder, &self.identity, &self.widths, &spans)?;
        self.saved_layers = self.widths.len();
        for span in std::mem::replace(&mut self.saved, spans) {
            if !self.saved.contains(&span) {
                self.folder.remove(span.name())?;
            }
        }
        self.due = Instant::now() + (began.elapsed() * 10).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        Ok(())
    }

    /// The encoded states from a start to `state`, which is at `depth`.
    pub(super) fn trace(&self, state: &[u8], depth: usize) -> Result<Vec<u8>, Error> {
        let width = state.len();
        let mut path = state.repeat(depth + 1);
        for segment in self.segments.iter().rev() {
            let mut reader = segment.reader();
            let Span { first, last, .. } = segment.span;
            for at in (first.max(1) as usize..=depth.min(last as usize)).rev() {
                let Some(place) = reader.find(&path[at * width..][..width])? else {
                    let evidence = format!("layer {at} lacks a state of the path");
                    return Err(damaged(&self.folder.path, evidence));
                };
                path[(at - 1) * width..][..width].copy_from_slice(&reader.record(place)?[width..]);
            }
        }
        Ok(path)
    }
}

impl Drop for ClosedList {
    fn drop(&mut self) {
        if self.widths.len() > self.saved_layers {
            // A failure loses only the thin layers of the last moments, and nobody is left to tell.
            let _ = self.checkpoint(0);
        }
    }
}
