//! What makes the best-first loop one algorithm or another.

use super::open::Order;
use crate::runtime::Direction;

/// How much of the problem's estimate the loop uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Heuristic {
    Estimate,
    DeadEnds,
    Nothing,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) order: Order,
    pub(crate) heuristic: Heuristic,
    pub(crate) direction: Direction,
    /// Whether to look for the best goal. If not, goals are left to a `Watcher`, and dominance,
    /// which would drop states that it wants, is not used.
    pub(crate) seeks_goal: bool,
    /// Whether to give up on reopening states again and again, when no estimate can end that.
    pub(crate) impatient: bool,
    /// Whether a path of fewer moves counts beside a better one. If not, the loop gives up when the
    /// depth limit first ends a path.
    pub(crate) depth_matters: bool,
    /// Whether to note every other parent that reaches a node at the same value.
    pub(crate) keeps_ties: bool,
}

impl Settings {
    pub(crate) const fn solving(order: Order, heuristic: Heuristic) -> Self {
        Self {
            order,
            heuristic,
            direction: Direction::Forward,
            seeks_goal: true,
            impatient: false,
            depth_matters: false,
            keeps_ties: false,
        }
    }

    pub(crate) const fn watched(heuristic: Heuristic, direction: Direction) -> Self {
        Self {
            direction,
            seeks_goal: false,
            ..Self::solving(Order::Best, heuristic)
        }
    }
}
