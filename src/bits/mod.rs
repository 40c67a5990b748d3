//! Helpers for states packed into integers.
