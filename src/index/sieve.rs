//! Dropping the known states among many candidates at once.

use std::hash::Hash;
use std::hint::select_unpredictable;
use std::mem::needs_drop;

use super::prefetch::prefetch_owned;
use super::slots::Key;
use super::table::Table;
use crate::runtime::threshold;

/// The candidates that are sifted together.
const BLOCK: usize = threshold(256, 4);

impl<S: Eq + Hash, T> Table<S, T> {
    /// Drops the `candidates` from `first` on whose state is plainly known, with a payload that `covers`
    /// theirs. It may miss some.
    ///
    /// Most look-ups find a repeat. Dropping those without a branch spares a wrong prediction for each, and
    /// short passes let the processor fetch many at once.
    #[inline]
    pub(crate) fn sift<R, X: Copy>(
        &self,
        ranking: &Option<R>,
        candidates: &mut Vec<(S, Key, X)>,
        first: usize,
        covers: impl Fn(&T, X) -> bool,
    ) {
        let (mut guesses, mut fresh, mut kept) = ([0; BLOCK], [0; BLOCK], first);
        for start in (first..candidates.len()).step_by(BLOCK) {
            let (block, mut count) = (&candidates[start..], 0);
            for (guess, (_, key, _)) in guesses.iter_mut().zip(block) {
                *guess = self.prefetch_entry(ranking, *key) as u32;
            }
            if needs_drop::<S>() && !self.is_empty() {
                for &guess in guesses.iter().take(block.len()) {
                    prefetch_owned(&self[guess as usize].0);
                }
            }
            for (at, (&guess, (state, _, extra))) in guesses.iter().zip(block).enumerate() {
                let is_covered = self.get(guess as usize).is_some_and(|(known, payload)| {
                    is_same(known, state, guess > 0) & covers(payload, *extra)
                });
                fresh[count % BLOCK] = at as u8;
                count += usize::from(!is_covered);
            }
            for &at in &fresh[..count] {
                candidates.swap(kept, start + usize::from(at));
                kept += 1;
            }
        }
        candidates.truncate(kept);
    }
}

/// An `==` of several fields branches. So unless the two are `likely` to be equal, it compares `state` with
/// itself, and says no.
#[inline(always)]
fn is_same<S: Eq>(known: &S, state: &S, likely: bool) -> bool {
    if const { size_of::<S>() == align_of::<S>() } {
        return known == state;
    }
    (select_unpredictable(likely, known, state) == state) & likely
}
