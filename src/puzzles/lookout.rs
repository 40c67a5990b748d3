//! Keeping the limits in a puzzle's own loops, where no search does it.

use super::settings::Settings;
use crate::Limit;

/// Looks at the clock and the cancel token once in so many small steps of work. Work that takes
/// fewer is never cut short.
pub(crate) struct Lookout<'a> {
    settings: &'a Settings,
    steps: u32,
}

/// Enough steps to hide the cost of a look, and few enough to take milliseconds.
const STEPS: u32 = 4096;

impl<'a> Lookout<'a> {
    pub(crate) fn new(settings: &'a Settings) -> Self {
        Lookout { settings, steps: 0 }
    }

    #[inline]
    pub(crate) fn step(&mut self) -> Result<(), Limit> {
        self.steps = (self.steps + 1) % STEPS;
        match self.steps {
            0 => self.settings.limit_reached().map_or(Ok(()), Err),
            _ => Ok(()),
        }
    }
}
