//! The one detector of cycles of positive gain.

use std::hash::Hash;

use crate::index::{HASHED, Table};
use crate::problem::Number;
use crate::runtime::{Account, Halt, Sum};

/// A state that a path comes back to with a greater gain. `path` gives each state with the gain up to
/// it, from the last state backwards.
#[cold]
pub(crate) fn gainful_cycle<'s, S: Eq + Hash, V: Number>(
    path: impl Iterator<Item = (&'s S, Sum<V>)>,
    account: &Account,
) -> Result<Option<&'s S>, Halt> {
    let mut met = Table::new(account);
    for (state, gain) in path {
        let (at, _) = met.add(HASHED, state, gain)?;
        let later = std::mem::replace(&mut met[at as usize].1, gain);
        if later.value > gain.value && !later.ties(gain) {
            return Ok(Some(state));
        }
    }
    Ok(None)
}
