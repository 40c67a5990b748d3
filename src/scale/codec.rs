//! Between a problem's states and their bytes.

use super::record::digest;
use crate::problem::{Encoding, Problem};
use crate::runtime::{Error, Halt};

/// An encoding need not be `Send`, so the search asks for it at each step and does not keep it.
pub(super) fn encoding<P: Problem>(problem: &P) -> Result<impl Encoding<P::State>, Error> {
    let vanished =
        || Error::Model("the problem's `encoding` was there at first, and then was not".into());
    problem.encoding().ok_or_else(vanished)
}

/// Writes `state` to `bytes`, and returns their hash.
///
/// An encoding that loses information would merge states in silence, so each is read back. For
/// integers the check compiles away.
#[inline(always)]
pub(super) fn encode<S: Eq>(
    encoding: &impl Encoding<S>,
    state: &S,
    bytes: &mut [u8],
) -> Result<u64, Halt> {
    // Bytes that an encoding leaves alone must not depend on the state before.
    bytes.fill(0);
    encoding.encode(state, bytes);
    if encoding.decode(bytes) == *state {
        Ok(digest(bytes))
    } else {
        Err(lossy(bytes))
    }
}

#[cold]
fn lossy(bytes: &[u8]) -> Halt {
    let shown = &bytes[..bytes.len().min(64)];
    Error::Model(format!(
        "the `encoding` wrote a state as {shown:?}, but decodes those bytes as another state"
    ))
    .into()
}
