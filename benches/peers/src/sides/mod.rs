//! The searches that are compared, each in its best form. A peer returns only the value it found.

pub mod by_hand;
pub mod on_pathfinding;
#[cfg(feature = "classic")]
pub mod on_rpid;
#[cfg(feature = "classic")]
pub mod on_stateright;
pub mod ours;
