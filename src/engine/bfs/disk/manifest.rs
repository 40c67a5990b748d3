//! The one file that says what a folder holds. Replacing it commits a checkpoint.

use std::fs;
use std::io::ErrorKind;

use super::checksum::{checked, checksum};
use super::error::{damaged, failed, refusal};
use super::file::DataFile;
use super::folder::{Folder, Name, VERSION};
use crate::engine::bfs::records::{Identity, take_number};
use crate::runtime::Error;

const MAGIC: &[u8; 8] = b"SSEARCHM";

/// A segment, as the manifest lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    /// The depths of its layers, inclusive.
    pub(super) first: u64,
    pub(super) last: u64,
    pub(super) records: u64,
}

impl Span {
    pub(super) fn name(self) -> Name {
        Name::Segment(self.first, self.last)
    }
}

#[derive(Default)]
pub(super) struct Manifest {
    /// The size of each finished layer. The last is 0 if the search has seen every state.
    pub(super) widths: Vec<u64>,
    pub(super) spans: Vec<Span>,
}

impl Manifest {
    /// What `folder` holds of this search, or `None` if no search has used it.
    pub(super) fn read(folder: &Folder, identity: &Identity) -> Result<Option<Self>, Error> {
        let path = folder.path_of(Name::Manifest);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return match folder.data_files()?[..] {
                    [] => Ok(None),
                    _ => Err(damaged(
                        &folder.path,
                        "it has layers but no statesearch.manifest",
                    )),
                };
            }
            read => read.map_err(failed("read", &path))?,
        };
        let mut body = checked(&[], &bytes)
            .and_then(|body| body.strip_prefix(MAGIC))
            .ok_or_else(|| damaged(&path, "its checksum does not match"))?;
        if let Some(version) = take_number(&mut body).filter(|&version| version != VERSION) {
            let complaint = format!(
                "has format version {version}, expected {VERSION}; use the release that wrote it"
            );
            return Err(refusal(ErrorKind::Unsupported, &path, complaint));
        }
        let malformed = || damaged(&path, "its contents do not fit together");
        let found = Identity::take(&mut body).ok_or_else(malformed)?;
        if let Some(difference) = identity.difference(&found) {
            let complaint = format!("holds another search: {difference}; use another folder");
            return Err(refusal(ErrorKind::InvalidInput, &folder.path, complaint));
        }
        let manifest = Self::parse(body).filter(|manifest| manifest.is_whole(identity));
        manifest.map(Some).ok_or_else(malformed)
    }

    fn parse(mut body: &[u8]) -> Option<Self> {
        let mut number = || take_number(&mut body);
        let widths = (0..number()?).map(|_| number()).collect::<Option<_>>()?;
        let spans = (0..number()?).map(|_| {
            Some(Span {
                first: number()?,
                last: number()?,
                records: number()?,
            })
        });
        let spans = spans.collect::<Option<_>>()?;
        body.is_empty().then_some(Self { widths, spans })
    }

    /// Whether the segments are the ones needed to go on.
    fn is_whole(&self, identity: &Identity) -> bool {
        let Some(&width) = self.widths.last().filter(|&&width| width > 0) else {
            return self.spans.is_empty();
        };
        let depth = self.widths.len() as u64 - 1;
        let current = Span {
            first: depth,
            last: depth,
            records: width,
        };
        let oldest = if identity.forgets() {
            depth.saturating_sub(1)
        } else {
            0
        };
        let follows = |next: u64, span: &Span| {
            (span.first == next && (next..=depth).contains(&span.last)).then(|| span.last + 1)
        };
        self.spans.last() == Some(&current) && self.spans.iter().try_fold(oldest, follows).is_some()
    }

    /// Replaces the folder's manifest in one step. The segments must be on disk already.
    pub(super) fn write(
        folder: &Folder,
        identity: &Identity,
        widths: &[u64],
        spans: &[Span],
    ) -> Result<(), Error> {
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &identity.to_bytes()].concat();
        let mut put = |numbers: &[u64]| bytes.extend(numbers.iter().flat_map(|n| n.to_le_bytes()));
        put(&[widths.len() as u64]);
        put(widths);
        put(&[spans.len() as u64]);
        spans
            .iter()
            .for_each(|span| put(&[span.first, span.last, span.records]));
        bytes.extend(checksum(&[], &bytes));

        folder.remove(Name::Draft)?;
        let mut draft = DataFile::create(folder.path_of(Name::Draft))?;
        draft.write(0, &bytes)?;
        draft.sync()?;
        folder.sync()?;
        let path = folder.path_of(Name::Manifest);
        fs::rename(&draft.path, &path).map_err(failed("replace", &path))?;
        draft.keep = true;
        folder.sync()
    }
}
