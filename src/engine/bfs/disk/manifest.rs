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
        if matches!(path.try_exists(), Ok(false)) {
            return match folder.data_files()?[..] {
                [] => Ok(None),
                _ => Err(damaged(
                    &folder.path,
                    "it has layers but no statesearch.manifest",
                )),
            };
        }
        let file = DataFile::open(path)?;
        // The identity may be large, so it is compared in pieces and not read again.
        let head = [&MAGIC[..], &VERSION.to_le_bytes(), identity.bytes()];
        let is_ours = file.begins_with(&head)?;
        let known = if is_ours { &head[..] } else { &[] };
        let offset = known.iter().map(|part| part.len() as u64).sum();
        let mut rest = vec![0; file.len()?.saturating_sub(offset) as usize];
        file.read(offset, &mut rest)?;

        let body = checked(known, &rest);
        let body = body.ok_or_else(|| damaged(&file.path, "its checksum does not match"))?;
        let malformed = || damaged(&file.path, "its contents do not fit together");
        if !is_ours {
            return Err(Self::foreign(body, folder, identity).unwrap_or_else(malformed));
        }
        let manifest = Self::parse(body).filter(|manifest| manifest.is_whole(identity));
        manifest.map(Some).ok_or_else(malformed)
    }

    /// Why a sound manifest does not begin as this search's would.
    fn foreign(body: &[u8], folder: &Folder, identity: &Identity) -> Option<Error> {
        let mut body = body.strip_prefix(MAGIC)?;
        let version = take_number(&mut body)?;
        if version != VERSION {
            let complaint = format!(
                "has format version {version}, expected {VERSION}; use the release that wrote it"
            );
            return Some(refusal(
                ErrorKind::Unsupported,
                &folder.path_of(Name::Manifest),
                complaint,
            ));
        }
        let difference = identity.difference(body)?;
        let complaint = format!("holds another search: {difference}; use another folder");
        Some(refusal(ErrorKind::InvalidInput, &folder.path, complaint))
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
        let head = [&MAGIC[..], &VERSION.to_le_bytes(), identity.bytes()];
        let mut bytes = Vec::new();
        let mut put = |numbers: &[u64]| bytes.extend(numbers.iter().flat_map(|n| n.to_le_bytes()));
        put(&[widths.len() as u64]);
        put(widths);
        put(&[spans.len() as u64]);
        spans
            .iter()
            .for_each(|span| put(&[span.first, span.last, span.records]));
        bytes.extend(checksum(&head, &bytes));

        folder.remove(Name::Draft)?;
        let mut draft = DataFile::create(folder.path_of(Name::Draft))?;
        let mut offset = 0;
        for part in head.into_iter().chain([&bytes[..]]) {
            draft.write(offset, part)?;
            offset += part.len() as u64;
        }
        draft.sync()?;
        folder.sync()?;
        let path = folder.path_of(Name::Manifest);
        fs::rename(&draft.path, &path).map_err(failed("replace", &path))?;
        draft.keep = true;
        folder.sync()
    }
}
