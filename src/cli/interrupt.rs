//! What a signal does: it ends a search with its best so far, and anything else at once.

use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use statesearch::CancelToken;

use crate::failure::Failure;
use crate::signals::{self, Signal};

/// How long a cancelled search is safe from a second signal. Wrappers such as `timeout` deliver
/// one signal twice, and systemd may follow SIGTERM with SIGHUP. That must not lose the answer.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
struct State {
    token: CancelToken,
    searching: bool,
    /// What cancelled the search, and when.
    first: Option<(Signal, Instant)>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().expect("no holder panics")
}

pub fn listen() -> Result<(), Failure> {
    signals::listen(receive).map_err(Failure::other)
}

fn receive(signal: Signal) {
    let mut state = state();
    match state.first {
        None if state.searching => {
            state.first = Some((signal, Instant::now()));
            state.token.cancel();
        }
        Some((_, when)) if when.elapsed() < GRACE => {}
        _ => signals::die(signal),
    }
}

pub fn token() -> CancelToken {
    state().token.clone()
}

/// Runs `search`, during which a signal cancels the [`token`].
pub fn during<T>(search: impl FnOnce() -> T) -> T {
    state().searching = true;
    let result = search();
    state().searching = false;
    result
}

/// The signal that cancelled the search.
pub fn cause() -> Option<Signal> {
    state().first.map(|(signal, _)| signal)
}

/// Dies by the signal that was put off until the answer was saved, if there is one. After an exit
/// code, a shell would take Ctrl-C as dealt with, and go on with its loop or script.
pub fn finish() {
    if let Some(signal) = cause() {
        signals::die(signal);
    }
}
