//! Ctrl-C: end a search with its best so far, and anything else at once.

use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use statesearch::CancelToken;

use crate::STOPPED;
use crate::failure::Failure;

/// How long a cancelled search is safe from a second Ctrl-C. Wrappers such as
/// `timeout` deliver one signal twice, and that must not lose the answer.
const GRACE: Duration = Duration::from_secs(1);

static SEARCHING: AtomicBool = AtomicBool::new(false);

pub struct Interrupt(CancelToken);

impl Interrupt {
    pub fn listen() -> Result<Self, Failure> {
        let token = CancelToken::default();
        let search = token.clone();
        let mut cancelled: Option<Instant> = None;
        let handler = move || match cancelled {
            None if SEARCHING.load(Ordering::SeqCst) => {
                cancelled = Some(Instant::now());
                search.cancel();
            }
            Some(when) if when.elapsed() < GRACE => {}
            _ => process::exit(STOPPED.into()),
        };
        ctrlc::set_handler(handler).map_err(Failure::other)?;
        Ok(Interrupt(token))
    }

    pub fn token(&self) -> CancelToken {
        self.0.clone()
    }

    /// Runs `search`, during which Ctrl-C cancels the token.
    pub fn during<T>(&self, search: impl FnOnce() -> T) -> T {
        SEARCHING.store(true, Ordering::SeqCst);
        let result = search();
        SEARCHING.store(false, Ordering::SeqCst);
        result
    }
}
