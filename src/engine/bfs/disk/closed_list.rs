//! The closed list: the finished layers, and their checkpoints.
//!
//! The last two layers are a segment each. Older ones, if they are needed, merge like the digits
//! of a binary counter, so a search of any depth has few files open and few to look in.

use std::path::Path;
use std::time::{Duration, Instant};

use super::error::damaged;
use super::folder::{Folder, Name};
use super::manifest::{Manifest, Span};
use super::segment::{Layout, Segment};
use super::writer::Writer;
use crate::engine::bfs::records::Identity;
use crate::runtime::{Error, Halt, Watch};

/// Each layer before this depth gets a checkpoint. Deeper ones wait for [`ClosedList::due`].
const ALWAYS_CHECKPOINTED: usize = 64;
const SHORTEST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub(super) struct ClosedList {
    pub(super) identity: Identity,
    pub(super) layout: Layout,
    /// The size of each finished layer.
    pub(super) widths: Vec<u64>,
    /// Oldest first. The last is the current layer.
    segments: Vec<Segment>,
    /// The segments and the number of layers that the manifest lists.
    saved: Vec<Span>,
    saved_layers: usize,
    /// A checkpoint before this would take much of a thin search's time.
    due: Instant,
    /// Last, so that its lock outlives the files.
    pub(super) folder: Folder,
}

impl ClosedList {
    /// Locks the folder, and refuses it if it belongs to another search.
    pub(super) fn open(path: &Path, identity: Identity) -> Result<Self, Error> {
        let folder = Folder::open(path)?;
        let manifest = Manifest::read(&folder, &identity)?;
        if manifest.is_none() {
            // Claiming the folder first means that data without a manifest is never a leftover.
            Manifest::write(&folder, &identity, &[], &[])?;
        }
        let Manifest { widths, spans } = manifest.unwrap_or_default();
        Ok(Self {
            layout: Layout {
                shape: identity.shape(),
                owner: identity.digest(),
            },
            identity,
            saved_layers: widths.len(),
            widths,
            segments: Vec::new(),
            saved: spans,
            due: Instant::now(),
            folder,
        })
    }

    /// Checks the saved layers, or makes the first one. Returns the size of the first.
    pub(super) fn begin(&mut self, room: u64, watch: &Watch) -> Result<u64, Halt> {
        for &span in &self.saved[self.segments.len()..] {
            self.segments
                .push(Segment::open(&self.folder, self.layout, span, watch)?);
        }
        // Nothing is deleted until all that is saved has proved sound.
        for name in self.folder.data_files()?.into_iter().chain([Name::Draft]) {
            if !self.saved.iter().any(|span| span.name() == name) {
                self.folder.remove(name)?;
            }
        }
        if self.widths.is_empty() {
            let mut writer = self.next_layer(room);
            writer.push(&self.identity.first_layer(), &self.folder)?;
            self.push(writer.finish()?, room)?;
        }
        Ok(self.widths[0])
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

    pub(super) fn resident_bytes(&self) -> u64 {
        self.segments
            .iter()
            .map(|segment| segment.resident.capacity() as u64)
            .sum()
    }

    pub(super) fn next_layer(&self, room: u64) -> Writer {
        let depth = self.widths.len() as u64;
        Writer::new(self.layout, depth, depth, room)
    }

    /// Makes `layer` the current one, and keeps at most `room` bytes of segments in memory.
    pub(super) fn push(&mut self, layer: Segment, room: u64) -> Result<(), Error> {
        let width = layer.span.records;
        self.widths.push(width);
        self.segments.push(layer);
        if width == 0 {
            self.segments.clear();
        } else if self.identity.forgets() && self.segments.len() > 2 {
            self.segments.remove(0);
        }
        self.evict(room)?;
        if width == 0 || self.widths.len() <= ALWAYS_CHECKPOINTED || Instant::now() >= self.due {
            self.checkpoint(room)?;
        }
        Ok(())
    }

    /// Merges old segments of equally many layers. Returns the most bytes that a merge took.
    pub(super) fn compact(&mut self, room: u64, watch: &Watch) -> Result<u64, Halt> {
        let layers = |segment: &Segment| segment.span.last - segment.span.first;
        let mut peak = 0;
        while let [.., older, newer, _, _] = &self.segments[..]
            && layers(older) <= layers(newer)
        {
            let mut writer = Writer::new(self.layout, older.span.first, newer.span.last, room);
            writer.merge([older, newer], &self.folder, watch)?;
            peak = peak.max(writer.peak_bytes());
            let at = self.segments.len() - 4;
            self.segments.splice(at..at + 2, [writer.finish()?]);
            self.evict(room)?;
        }
        Ok(peak)
    }

    pub(super) fn evict(&mut self, room: u64) -> Result<(), Error> {
        let bytes = |segment: &&mut Segment| segment.resident.capacity();
        while self.resident_bytes() > room
            && let Some(largest) = self.segments.iter_mut().max_by_key(bytes)
        {
            Writer::store(largest, room, &self.folder)?;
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
