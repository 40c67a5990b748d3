//! Dropping the known and the repeated states among many candidates at once.

use std::hash::Hash;
use std::hint::select_unpredictable;
use std::mem::needs_drop;

use super::prefetch::prefetch_owned;
use super::slots::Key;
use super::table::Table;
use crate::runtime::threshold;

/// The candidates that are sifted together.
const BLOCK: usize = threshold(256, 4);
const RECENT: usize = threshold(1 << 12, 16);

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

/// The last candidates of a list, by key.
pub(crate) struct Recent {
    positions: [u16; RECENT],
    /// How many more candidates of this list it will look at. Each repeat earns some.
    credit: usize,
}

impl Recent {
    pub(crate) fn new() -> Self {
        Self {
            positions: [0; RECENT],
            credit: 0,
        }
    }

    /// Drops the `candidates` from `first` on that repeat a recent one. It may miss some.
    ///
    /// A table learns nothing while threads read it. Without this, the one thread that then stores the
    /// candidates takes up to twice as long, since it cannot predict which are new.
    #[inline]
    pub(crate) fn drop_repeats<S: Eq, X>(
        &mut self,
        candidates: &mut Vec<(S, Key, X)>,
        first: usize,
    ) {
        if first == 0 {
            self.credit = RECENT / 8;
        } else if self.credit == 0 {
            return;
        }
        let (mut kept, len) = (first, candidates.len());
        for at in first..len {
            let (state, key, _) = &candidates[at];
            let slot = &mut self.positions[*key as usize % RECENT];
            let is_kept = usize::from(*slot) < kept;
            let (old, old_key, _) =
                &candidates[select_unpredictable(is_kept, usize::from(*slot), at)];
            let is_repeat = is_kept & is_same(old, state, old_key == key);
            *slot = select_unpredictable(is_repeat, *slot, kept as u16);
            candidates.swap(kept, at);
            kept += usize::from(!is_repeat);
        }
        self.credit = (self.credit + 8 * (len - kept)).saturating_sub(len - first);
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
