//! The frame of a pattern database's file: a magic, a version and checksummed sections.
//!
//! `docs/format.md` defines the bytes. A section is handed on only once its checksum holds, so
//! no damaged byte reaches a user's `decode` or `unrank`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crc32fast::Hasher;

use crate::runtime::{Account, Error, Halt, Watch};

const MAGIC: [u8; 8] = *b"SSEARCHP";
const VERSION: u64 = 1;
/// Small enough to be summed while it is still in the cache.
const CHUNK: u64 = 256 << 10;

/// Writes the file that is to be `path`.
pub(super) fn write(
    mut out: &File,
    path: &Path,
    sections: [&[u8]; 3],
    watch: &Watch,
) -> Result<(), Halt> {
    let mut sum = Hasher::new();
    let mut put = |bytes: &[u8]| out.write_all(bytes).map_err(|error| failure(path, error));
    let mut part = |head: &[u8], body: &[u8]| -> Result<(), Halt> {
        for bytes in [head].into_iter().chain(body.chunks(CHUNK as usize)) {
            watch.poll()?;
            sum.update(bytes);
            put(bytes)?;
        }
        Ok(put(&sum.clone().finalize().to_le_bytes())?)
    };
    part(&MAGIC, &VERSION.to_le_bytes())?;
    (sections.iter()).try_for_each(|bytes| part(&(bytes.len() as u64).to_le_bytes(), bytes))
}

/// A file of this version, to be read section by section.
pub(super) struct Reader<'a> {
    path: &'a Path,
    file: File,
    unread: u64,
    sum: Hasher,
}

impl<'a> Reader<'a> {
    /// `None` if there is no file.
    pub(super) fn open(path: &'a Path) -> Result<Option<Self>, Error> {
        let fail = |error| failure(path, error);
        match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(fail(error)),
            // Opening a pipe would wait for ever.
            Ok(found) if !found.is_file() => {
                let complaint = "found a folder or a device, expected a file";
                return Err(refusal(path, ErrorKind::InvalidInput, complaint));
            }
            Ok(_) => {}
        }
        let file = File::open(path).map_err(fail)?;
        let mut reader = Reader {
            path,
            unread: file.metadata().map_err(fail)?.len(),
            file,
            sum: Hasher::new(),
        };
        if reader.unread < 8 || reader.number()?.to_le_bytes() != MAGIC {
            let complaint = "found another kind of file, expected one that begins with SSEARCHP";
            return Err(refusal(path, ErrorKind::InvalidData, complaint));
        }
        let version = reader.number()?;
        reader.verify()?;
        if version != VERSION {
            let complaint =
                format!("found format {version} of a later release, expected {VERSION}");
            return Err(refusal(path, ErrorKind::Unsupported, &complaint));
        }
        Ok(Some(reader))
    }

    /// The next section, which `account` pays for.
    pub(super) fn section(
        &mut self,
        account: &mut Account,
        watch: &Watch,
    ) -> Result<Vec<u8>, Halt> {
        let length = self.number()?;
        self.claim(length)?;
        let (mut bytes, size) = (Vec::new(), usize::try_from(length).unwrap_or(usize::MAX));
        account.reserve(&mut bytes, size)?;
        while bytes.len() < size {
            watch.poll()?;
            let done = bytes.len();
            let mut chunk = (&self.file).take(CHUNK.min(length - done as u64));
            match chunk.read_to_end(&mut bytes) {
                Ok(0) => return Err(self.damaged(CUT).into()),
                Ok(_) => self.sum.update(&bytes[done..]),
                Err(error) => return Err(failure(self.path, error).into()),
            }
        }
        self.verify()?;
        Ok(bytes)
    }

    pub(super) fn expect_end(&self) -> Result<(), Error> {
        match self.unread {
            0 => Ok(()),
            _ => Err(self.damaged("it goes on past its last section")),
        }
    }

    pub(super) fn damaged(&self, how: &str) -> Error {
        let complaint = format!("it is damaged, since {how}; delete it to build it again");
        refusal(self.path, ErrorKind::InvalidData, &complaint)
    }

    fn claim(&mut self, bytes: u64) -> Result<(), Error> {
        self.unread = (self.unread.checked_sub(bytes)).ok_or_else(|| self.damaged(CUT))?;
        Ok(())
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        self.claim(N as u64)?;
        (self.file.read_exact(&mut bytes)).map_err(|error| failure(self.path, error))?;
        Ok(bytes)
    }

    fn number(&mut self) -> Result<u64, Error> {
        let bytes = self.array()?;
        self.sum.update(&bytes);
        Ok(u64::from_le_bytes(bytes))
    }

    fn verify(&mut self) -> Result<(), Error> {
        match u32::from_le_bytes(self.array()?) == self.sum.clone().finalize() {
            true => Ok(()),
            false => Err(self.damaged("a checksum does not match")),
        }
    }
}

const CUT: &str = "it ends too soon";

/// The system's `error`, with the file that it is about.
pub(super) fn failure(path: &Path, error: io::Error) -> Error {
    refusal(path, error.kind(), &error.to_string())
}

pub(super) fn refusal(path: &Path, kind: ErrorKind, complaint: &str) -> Error {
    let path = path.display();
    let message = format!("cannot use {path} for a pattern database: {complaint}");
    Error::Disk(io::Error::new(kind, message))
}
