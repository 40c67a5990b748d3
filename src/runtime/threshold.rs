//! Sizes that shrink under test.

/// A size at which a loop changes its method. The crate's own tests take the `tiny` one, so that
/// problems small enough for brute force reach every method.
pub(crate) const fn threshold(normal: usize, tiny: usize) -> usize {
    if cfg!(test) { tiny } else { normal }
}
