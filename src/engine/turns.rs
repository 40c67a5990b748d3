//! How an exact search shares its work with the loops that run beside it.
//!
//! Turns are counted in expansions, so the clock never changes the moves.

use crate::runtime::threshold;

/// Why a loop is in the plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Exact,
    /// For an early answer. They get most of the work while they find better solutions or the exact
    /// search seems hopeless, and ever less as it nears its end.
    Beams,
    /// For gains, which a best-first search may reopen again and again where dynamic programming would
    /// solve each state once. It gets work only as far as that happens.
    Memo,
}

/// What one loop has done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    pub(crate) expanded: u64,
    pub(crate) generated: u64,
    pub(crate) reopened: u64,
    /// Its expansions when it last improved the incumbent.
    pub(crate) fruitful: u64,
}

/// How the search stands between two turns.
pub(crate) struct Standing {
    pub(crate) exact: Work,
    /// The incumbent's value, and the exact search's bound.
    pub(crate) best: Option<f64>,
    pub(crate) bound: Option<f64>,
    /// Whether a beam can tell the states of a layer apart: by an estimate, a guide or weights.
    pub(crate) is_informed: bool,
    /// Whether the exact search is greedy, and any solution will do.
    pub(crate) is_greedy: bool,
}

/// The exact search runs alone for this many expansions or successors, which ends most small searches.
const QUICK: u64 = threshold(4096, 2) as u64;
const QUICK_SUCCESSORS: u64 = threshold(1 << 15, 4) as u64;
/// The length of its first turn.
pub(crate) const FIRST_TURN: u64 = threshold(256, 1) as u64;

/// The beams' expansions for each of the exact search's.
const LEAST_SHARE: f64 = 1.0 / 32.0;
const MOST_SHARE: f64 = 128.0;
/// Where states recur, as on a map, a beam has to keep them all, and is slower than the exact search.
const MOST_ON_CYCLES: f64 = 0.2;
/// With fewer doublings of its work to go than this, the exact search gets more than the beams.
const EVEN: f64 = 10.0;
/// With more successors to go than this, it would fill gigabytes. The beams, which hold one layer, are
/// then the likelier to end the search, and get more even if they find nothing.
const AFFORDABLE: f64 = (1 << 26) as f64;

#[derive(Default)]
pub(crate) struct Turns {
    /// The exact search's expansions and bound at two earlier times, the older first.
    milestones: [Option<(u64, f64)>; 2],
}

impl Turns {
    /// The expansions of the next turn of a loop that has done `own`.
    pub(crate) fn length(&mut self, role: Role, own: Work, standing: &Standing) -> u64 {
        let exact = standing.exact;
        let length = (exact.expanded / 8).max(FIRST_TURN);
        match role {
            Role::Exact => length,
            Role::Memo => (4 * exact.reopened).saturating_sub(exact.expanded + own.expanded),
            Role::Beams if standing.is_greedy && standing.best.is_none() => {
                exact.expanded.saturating_sub(own.expanded)
            }
            Role::Beams if exact.expanded < QUICK && exact.generated < QUICK_SUCCESSORS => 0,
            Role::Beams => 1 + (length as f64 * self.share_of_beams(own, standing)) as u64,
        }
    }

    fn share_of_beams(&mut self, beams: Work, standing: &Standing) -> f64 {
        let earned = 12.0 * beams.fruitful.max(QUICK) as f64 / beams.expanded as f64;
        let left = self.doublings_left(standing).unwrap_or(EVEN);
        let to_go = standing.exact.generated as f64 * (left.exp2() - 1.0);
        let share = match standing.best {
            Some(_) if standing.bound.is_none() => earned.min(1.0),
            Some(_) => earned
                .min((left / EVEN).powi(2))
                .max((to_go / AFFORDABLE).powi(2)),
            None if standing.is_informed => earned.clamp(1.0, 8.0),
            // A beam that cannot tell the states of a layer apart finds a goal only by luck.
            None if beams.expanded > 0 => 0.0,
            None => 8.0,
        };
        let most = if beams.reopened > 0 {
            MOST_ON_CYCLES
        } else {
            MOST_SHARE
        };
        share.clamp(LEAST_SHARE, most)
    }

    /// How often the exact search's work must yet double for its bound to meet the incumbent, at the
    /// pace that the bound has moved of late. `None` until it has moved.
    fn doublings_left(&mut self, standing: &Standing) -> Option<f64> {
        let (work, bound) = (standing.exact.expanded, standing.bound?);
        let [older, newer] = self.milestones;
        // A bound of whole numbers stands still between steps, so the span always includes one.
        if newer.is_none_or(|(then, earlier)| work >= 4 * then && bound != earlier) {
            self.milestones = [newer, Some((work, bound))];
        }
        let (then, earlier) = older.or(newer)?;
        let pace = (bound - earlier).abs() / (work as f64 / then as f64).log2();
        Some((standing.best? - bound).abs() / pace).filter(|left| left.is_finite())
    }
}
