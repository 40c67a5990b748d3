//! What makes two searches the same one, so that they may share a folder or a cluster.

use super::record::{SEED, Shape, Share, mix};
use crate::runtime::{Limit, Watch};

#[derive(Clone)]
pub(crate) struct Identity {
    pub(super) seeks_goal: bool,
    pub(super) is_reversible: bool,
    /// The bytes of one encoded state.
    pub(super) width: u64,
    pub(super) name: String,
    /// From [`digest_of_set`].
    pub(super) starts: u64,
    pub(super) share: Share,
    /// A hash of what the rules gave at each step of a [walk](super::fingerprint). A depth limit or
    /// a failure may cut the walk short, which says nothing of the rules.
    pub(super) fingerprint: Vec<u64>,
}

impl Identity {
    pub(super) fn shape(&self) -> Shape {
        Shape::new(self.width as usize, self.seeks_goal)
    }

    /// The two flags as one number.
    pub(super) fn kind(&self) -> u64 {
        u64::from(self.seeks_goal) + 2 * u64::from(self.is_reversible)
    }

    /// Whether the search needs only its last two layers.
    pub(super) fn forgets(&self) -> bool {
        self.is_reversible && !self.seeks_goal
    }

    /// What sets the search that was `found` apart from this one, if anything.
    pub(super) fn difference(&self, found: &Self) -> Option<String> {
        let mut pairs = found.describe().into_iter().zip(self.describe());
        if let Some((found, expected)) = pairs.find(|(found, expected)| found != expected) {
            Some(format!("found {found}, expected {expected}"))
        } else if found.starts != self.starts {
            Some("it begins from other states".into())
        } else {
            let mut steps = self.fingerprint.iter().zip(&found.fingerprint);
            let other_rules = "its rules differ, since some states had other successors or goals";
            steps
                .any(|(ours, theirs)| ours != theirs)
                .then(|| other_rules.into())
        }
    }

    fn describe(&self) -> [String; 5] {
        let call = if self.seeks_goal { "solve" } else { "explore" };
        let Share { process, processes } = self.share;
        [
            format!("the name {:?}", self.name),
            format!("a search by `{call}`"),
            format!("`reversible` to be {}", self.is_reversible),
            format!("states of {} bytes", self.width),
            format!("the share of process {process} of {processes}"),
        ]
    }
}

/// A hash of the distinct `hashes`, whatever their order.
pub(super) fn digest_of_set(hashes: &mut Vec<u64>, watch: &Watch) -> Result<u64, Limit> {
    sort(hashes, watch)?;
    hashes.dedup();
    Ok(hashes.iter().copied().fold(SEED, mix))
}

/// Starts may be millions, so this looks at the limits on the way.
fn sort(numbers: &mut [u64], watch: &Watch) -> Result<(), Limit> {
    watch.poll()?;
    if numbers.len() <= 1 << 20 {
        numbers.sort_unstable();
        return Ok(());
    }
    let (low, _, high) = numbers.select_nth_unstable(numbers.len() / 2);
    sort(low, watch).and_then(|()| sort(high, watch))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_of_any_size_has_one_digest_whatever_its_order_and_repeats() {
        let digest = |mut hashes| digest_of_set(&mut hashes, &Watch::default()).unwrap();
        for count in [3, 1_100_000] {
            let expected = (0..count).fold(SEED, mix);
            assert_eq!(
                digest(Vec::from_iter((0..count).rev().chain(0..2))),
                expected
            );
        }
    }
}
