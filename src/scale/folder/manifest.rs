//! The one file that says what a folder holds.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::checksum::{checked, checksum};
use super::error::{damaged, failed, refusal};
use super::lock::segment_name;
use crate::runtime::{Error, Watch};
use crate::scale::identity::{Identity, digest_of_set};
use crate::scale::record::{Share, digest, put_numbers, take_numbers};

const MAGIC: u64 = u64::from_le_bytes(*b"SSEARCHM");
/// The version that this release writes. It reads every earlier one too.
const VERSION: u64 = 2;

/// A segment, as the manifest lists it.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    /// The depths of its layers, inclusive.
    pub(crate) first: u64,
    pub(crate) last: u64,
    pub(crate) records: u64,
}

impl Span {
    pub(crate) fn name(self) -> String {
        segment_name(self.first, self.last)
    }
}

pub(crate) struct Manifest {
    pub(crate) identity: Identity,
    /// The number that marks the segments as this folder's.
    pub(crate) owner: u64,
    /// How many layers are finished.
    pub(crate) layers: u64,
    /// The sizes of the deepest, in all processes together: all in a census, and otherwise at least the last.
    pub(crate) sizes: Vec<u64>,
    pub(crate) spans: Vec<Span>,
}

impl Manifest {
    /// That of a search which has finished no layer.
    pub(crate) fn new(identity: Identity) -> Self {
        let mut manifest = Self {
            identity,
            owner: 0,
            layers: 0,
            sizes: Vec::new(),
            spans: Vec::new(),
        };
        manifest.owner = digest(&manifest.bytes());
        manifest
    }

    /// A layer whose size was not kept counts as 1, since only the last can be empty.
    pub(crate) fn size_at(&self, depth: u64) -> u64 {
        let at = (depth + self.sizes.len() as u64).checked_sub(self.layers);
        at.map_or(1, |at| self.sizes[at as usize])
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let identity @ Identity { name, share, .. } = &self.identity;
        let (kind, length) = (identity.kind(), name.len() as u64);
        let mut bytes = put_numbers([
            MAGIC,
            VERSION,
            kind,
            identity.width,
            length,
            identity.starts,
        ]);
        bytes.extend(name.bytes());
        bytes.extend(put_numbers([
            share.process,
            share.processes,
            self.owner,
            self.layers,
        ]));
        put_list(&mut bytes, &identity.fingerprint, |&step| [step]);
        put_list(&mut bytes, &self.sizes, |&size| [size]);
        put_list(&mut bytes, &self.spans, |span| {
            [span.first, span.last, span.records]
        });
        bytes.extend(checksum(&[], &bytes));
        bytes
    }

    /// The manifest at `path`, if there is one.
    pub(super) fn read(path: &Path) -> Result<Option<Self>, Error> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(failed("read", path))?,
        };
        let mut body =
            checked(&[], &bytes).ok_or_else(|| damaged(path, "its checksum does not match"))?;
        let manifest = match take_numbers(&mut body) {
            Some([MAGIC, version @ 1..=VERSION]) => {
                Self::parse(body, version).filter(Self::is_whole)
            }
            Some([MAGIC, version]) => {
                let complaint = format!(
                    "has format version {version}, expected at most {VERSION}; use the release that wrote it"
                );
                return Err(refusal(ErrorKind::Unsupported, path, complaint));
            }
            _ => None,
        };
        manifest
            .map(Some)
            .ok_or_else(|| damaged(path, "its contents do not fit together"))
    }

    fn parse(whole: &[u8], version: u64) -> Option<Self> {
        let body = &mut &whole[..];
        let [kind, width, name, mut starts] = take_numbers(body)?;
        let name = str::from_utf8(body.split_off(..name.try_into().ok()?)?)
            .ok()?
            .into();
        let (mut share, mut fingerprint) = (Share::WHOLE, Vec::new());
        let (owner, layers);
        if version == 1 {
            let states = body.split_off(..starts.try_into().ok()?)?;
            let states = states.chunks(width.max(1).try_into().ok()?);
            starts = digest_of_set(&mut states.map(digest).collect(), &Watch::default()).ok()?;
            owner = digest(&whole[..whole.len() - body.len()]);
            [layers] = take_numbers(&mut &body[..])?;
        } else {
            [share.process, share.processes, owner, layers] = take_numbers(body)?;
            fingerprint = take_list(body, |[step]| step)?;
        }
        let manifest = Self {
            identity: Identity {
                seeks_goal: kind & 1 != 0,
                is_reversible: kind & 2 != 0,
                width,
                name,
                starts,
                share,
                fingerprint,
            },
            owner,
            layers,
            sizes: take_list(body, |[size]| size)?,
            spans: take_list(body, |[first, last, records]| Span {
                first,
                last,
                records,
            })?,
        };
        (body.is_empty() && kind == manifest.identity.kind()).then_some(manifest)
    }

    /// Whether the sizes and the segments are the ones needed to go on.
    fn is_whole(&self) -> bool {
        let (layers, kept) = (self.layers, self.sizes.len() as u64);
        if kept != layers && !(self.identity.seeks_goal && (1..layers).contains(&kept)) {
            return false;
        }
        let Some(width @ 1..) = self.sizes.last().copied() else {
            return self.spans.is_empty();
        };
        let depth = layers - 1;
        let is_current = |span: &Span| {
            span.first == depth && (span.records == width || self.identity.share != Share::WHOLE)
        };
        let oldest = if self.identity.forgets() {
            depth.saturating_sub(1)
        } else {
            0
        };
        let follows = |next: u64, span: &Span| {
            (span.first == next && (next..=depth).contains(&span.last)).then(|| span.last + 1)
        };
        self.spans.last().is_some_and(is_current)
            && self.spans.iter().try_fold(oldest, follows).is_some()
    }
}

/// Writes a count, and then that many items of `N` numbers.
fn put_list<T, const N: usize>(bytes: &mut Vec<u8>, list: &[T], numbers: fn(&T) -> [u64; N]) {
    bytes.extend((list.len() as u64).to_le_bytes());
    bytes.extend(list.iter().flat_map(numbers).flat_map(u64::to_le_bytes));
}

/// Reads a count, and then that many items of `N` numbers.
fn take_list<T, const N: usize>(body: &mut &[u8], item: fn([u64; N]) -> T) -> Option<Vec<T>> {
    let [count] = take_numbers(body)?;
    (0..count).map(|_| take_numbers(body).map(item)).collect()
}
