//! The CRC-32 that ends each manifest, block and chunk.

/// The length of a checksum.
pub(crate) const CHECKSUM: usize = 4;

pub(crate) fn checksum(context: &[u8], body: &[u8]) -> [u8; CHECKSUM] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(context);
    crc.update(body);
    crc.finalize().to_le_bytes()
}

/// Splits the checksum off the end of `bytes`, if it is that of `context` and the rest.
pub(crate) fn checked<'a>(context: &[u8], bytes: &'a [u8]) -> Option<&'a [u8]> {
    let (body, found) = bytes.split_last_chunk()?;
    (*found == checksum(context, body)).then_some(body)
}
