//! The requests to stop that the system can deliver.

pub use system::{die, listen};

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum Signal {
    Interrupt,
    Terminate,
    HangUp,
}

impl Signal {
    pub fn name(self) -> &'static str {
        match self {
            Signal::Interrupt => "Ctrl-C",
            Signal::Terminate => "SIGTERM",
            Signal::HangUp => "SIGHUP",
        }
    }
}

#[cfg(unix)]
mod system {
    use std::ffi::c_int;
    use std::{io, mem, process, ptr, thread};

    use signal_hook::iterator::Signals;

    use super::Signal;

    const ALL: [Signal; 3] = [Signal::Interrupt, Signal::Terminate, Signal::HangUp];

    fn number(signal: Signal) -> c_int {
        match signal {
            Signal::Interrupt => libc::SIGINT,
            Signal::Terminate => libc::SIGTERM,
            Signal::HangUp => libc::SIGHUP,
        }
    }

    /// Calls `handler` on a thread of its own. A signal that the parent ignores, as `nohup` does,
    /// stays ignored.
    pub fn listen(handler: fn(Signal)) -> io::Result<()> {
        let wanted = ALL.map(number).into_iter().filter(|&n| !is_ignored(n));
        let mut signals = Signals::new(wanted)?;
        thread::Builder::new().spawn(move || {
            let named = |arrived| ALL.into_iter().find(|&signal| number(signal) == arrived);
            signals.forever().filter_map(named).for_each(handler);
        })?;
        Ok(())
    }

    fn is_ignored(number: c_int) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(number, ptr::null(), &mut action);
            action.sa_sigaction == libc::SIG_IGN
        }
    }

    /// Ends the process as `signal` would have, had nobody listened.
    pub fn die(signal: Signal) -> ! {
        // SAFETY: neither call takes a pointer, and the default action runs none of our code.
        unsafe {
            libc::signal(number(signal), libc::SIG_DFL);
            libc::raise(number(signal));
        }
        // The first process of a container survives that, so it gives the code that a shell would.
        process::exit(128 + number(signal))
    }
}

#[cfg(not(unix))]
mod system {
    use std::io;

    use super::Signal;

    pub fn listen(handler: fn(Signal)) -> io::Result<()> {
        ctrlc::set_handler(move || handler(Signal::Interrupt)).map_err(io::Error::other)
    }

    pub fn die(_: Signal) -> ! {
        /// What Windows reports for a process that Ctrl-C ended.
        const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
        std::process::exit(STATUS_CONTROL_C_EXIT as i32)
    }
}
