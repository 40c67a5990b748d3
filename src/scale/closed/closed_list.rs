//! The list of segments.
//!
//! The last two layers are a segment each. Older ones, if they are needed, merge like the digits
//! of a binary counter, so a search of any depth has few files open and few to look in.

use std::path::PathBuf;

use super::segment::Segment;
use super::writer::Writer;
use crate::index::Bloom;
use crate::runtime::{Context, Error, Halt};
use crate::scale::buffer::Buffer;
use crate::scale::folder::{Manifest, Span, damaged};
use crate::scale::identity::Identity;
use crate::scale::plan::Plan;
use crate::scale::record::HashRange;

pub(crate) struct ClosedList {
    /// Its spans are those of the last [`Self::save`].
    pub(crate) manifest: Manifest,
    /// Oldest first. The last is the current layer.
    segments: Vec<Segment>,
    /// While the layers are thin, this spares a deep search most of its look-ups.
    pub(crate) filter: Option<Bloom>,
    filter_bytes: u64,
    /// How many layers the filter holds.
    filtered: u64,
    pub(crate) folder: Option<PathBuf>,
}

impl ClosedList {
    pub(crate) fn new(identity: Identity, folder: Option<PathBuf>) -> Self {
        Self {
            manifest: Manifest::new(identity),
            segments: Vec::new(),
            filter: None,
            filter_bytes: 0,
            filtered: 0,
            folder,
        }
    }

    /// Goes on from `saved`, with the longer of the two fingerprints.
    pub(crate) fn adopt(&mut self, mut saved: Manifest) {
        let steps = &mut saved.identity.fingerprint;
        steps.extend(self.manifest.identity.fingerprint.iter().skip(steps.len()));
        self.manifest = saved;
    }

    /// Opens and checks the saved segments. After a limit it goes on where it was.
    pub(crate) fn restore(&mut self, cx: &Context) -> Result<(), Halt> {
        for &span in &self.manifest.spans[self.segments.len()..] {
            self.segments.push(self.segment(span).open(cx)?);
        }
        Ok(())
    }

    /// Gives each segment a synced file, and lists them.
    pub(crate) fn save(&mut self) -> Result<&Manifest, Error> {
        self.manifest.spans.clear();
        // A search that has seen every state needs none again, but this run may for its partial path.
        if self.manifest.sizes.last() != Some(&0) {
            for segment in &mut self.segments {
                segment.store()?;
                segment.file.iter_mut().try_for_each(|file| file.keep())?;
                self.manifest.spans.push(segment.span);
            }
        }
        Ok(&self.manifest)
    }

    fn segment(&self, span: Span) -> Segment {
        Segment {
            shape: self.manifest.identity.shape(),
            owner: self.manifest.owner,
            span,
            path: self.folder.clone().unwrap_or_default().join(span.name()),
            file: None,
            resident: Buffer::default(),
        }
    }

    /// A writer of the layers `first..=last`.
    pub(crate) fn writer(&self, first: u64, last: u64, plan: Plan) -> Writer {
        let span = Span {
            first,
            last,
            records: 0,
        };
        Writer::new(self.segment(span), plan.writing())
    }

    /// Divides the memory for the expansion of `width` states, and fits itself to that plan.
    pub(crate) fn plan(&mut self, width: u64, cx: &Context) -> Result<Plan, Halt> {
        let held = self.resident_bytes() + self.filter_bytes;
        let plan = Plan::new(
            &self.manifest.identity,
            self.folder.is_some(),
            width,
            self.records(),
            held,
            cx,
        )?;
        let filter_bytes = plan.filter(self.records());
        // The free memory drifts from layer to layer, and each new size costs a scan.
        if filter_bytes.abs_diff(self.filter_bytes) > filter_bytes / 8 {
            (self.filter, self.filter_bytes, self.filtered) = (None, 0, 0);
        }
        self.evict(plan)?;
        self.compact(plan, cx)?;
        if filter_bytes > 0 {
            let mut free = plan.resident().saturating_sub(self.resident_bytes());
            for segment in self.segments.iter_mut().rev() {
                if segment.resident.is_empty() && segment.bytes() <= free {
                    segment.load(cx)?;
                    free -= segment.bytes();
                }
            }
            self.fill_filter(filter_bytes, cx)?;
        }
        Ok(plan)
    }

    /// Adds the layers that the filter lacks. If there is none, it makes one of `bytes`.
    fn fill_filter(&mut self, bytes: u64, cx: &Context) -> Result<(), Halt> {
        let filter = match &mut self.filter {
            Some(filter) => filter,
            none => {
                let filter = Bloom::with_capacity((bytes / 8) as usize, &cx.account)?;
                self.filter_bytes = bytes;
                none.insert(filter)
            }
        };
        while filter.zero_some() {
            cx.watch.poll()?;
        }
        for segment in &self.segments {
            if segment.span.last >= self.filtered {
                segment.scan(HashRange::ALL, cx, |records| {
                    for record in records.chunks_exact(segment.shape.size) {
                        filter.insert(segment.shape.hash(record));
                    }
                    Ok(())
                })?;
                self.filtered = segment.span.last + 1;
            }
        }
        Ok(())
    }

    /// The current layer, once there is one.
    pub(crate) fn current(&self) -> &Segment {
        &self.segments[self.segments.len() - 1]
    }

    /// The segments that a successor of the current layer may already be in.
    pub(crate) fn reachable(&self) -> &[Segment] {
        match self.segments.last_chunk::<2>() {
            // A reversible move changes the depth by at most one.
            Some(last) if self.manifest.identity.is_reversible => last,
            _ => &self.segments,
        }
    }

    pub(crate) fn records(&self) -> u64 {
        self.segments
            .iter()
            .map(|segment| segment.span.records)
            .sum()
    }

    fn resident_bytes(&self) -> u64 {
        self.segments
            .iter()
            .map(|segment| segment.resident.capacity() as u64)
            .sum()
    }

    /// Makes `layer` the current one. All processes' shares of it have `width` states.
    pub(crate) fn push(&mut self, layer: Writer, width: u64) -> Result<(), Error> {
        self.segments.push(layer.finish()?);
        let Manifest {
            identity,
            layers,
            sizes,
            ..
        } = &mut self.manifest;
        if identity.seeks_goal {
            sizes.clear();
        }
        sizes.push(width);
        *layers += 1;
        if identity.forgets() && self.segments.len() > 2 {
            self.segments.remove(0);
        }
        Ok(())
    }

    /// Merges old segments of equally many layers.
    fn compact(&mut self, plan: Plan, cx: &Context) -> Result<(), Halt> {
        while let [.., older, newer, _, _] = &self.segments[..]
            && older.span.last - older.span.first <= newer.span.last - newer.span.first
        {
            let writer = self.writer(older.span.first, newer.span.last, plan);
            let (merged, at) = (writer.merge(older, newer, cx)?, self.segments.len() - 4);
            self.segments.splice(at..at + 2, [merged]);
            self.evict(plan)?;
        }
        Ok(())
    }

    fn evict(&mut self, plan: Plan) -> Result<(), Error> {
        while self.resident_bytes() > plan.resident()
            && let Some(largest) = self
                .segments
                .iter_mut()
                .max_by_key(|segment| segment.resident.capacity())
        {
            largest.store()?;
            largest.resident = Buffer::default();
        }
        Ok(())
    }

    /// The parent of `state`, which is at `depth`. It is empty if another process owns the state.
    pub(crate) fn parent(&self, state: &[u8], depth: u64) -> Result<Vec<u8>, Error> {
        let share = self.manifest.identity.share;
        let segment = &self.segments[self
            .segments
            .partition_point(|segment| segment.span.last < depth)];
        let mut reader = segment.reader();
        match reader.find(state)? {
            (at, true) => Ok(reader.record(at)?[state.len()..].into()),
            _ if share.owner(segment.shape.hash(state)) != share.process => Ok(Vec::new()),
            _ => Err(damaged(
                &segment.path,
                format!("layer {depth} lacks a state of the path"),
            )),
        }
    }
}
