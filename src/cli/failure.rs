//! Ending without an answer.

use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

/// What went wrong, and the exit code that says whose fault it was.
pub struct Failure {
    message: String,
    code: u8,
}

impl Failure {
    /// Bad input, or options that cannot work.
    pub fn usage(message: impl ToString) -> Self {
        let message = message.to_string();
        Failure { message, code: 2 }
    }

    /// Anything else.
    pub fn other(message: impl ToString) -> Self {
        let message = message.to_string();
        Failure { message, code: 1 }
    }

    /// Tells the user, and gives the exit code.
    pub fn report(self) -> ExitCode {
        const RED: Style = AnsiColor::Red.on_default().bold();
        // If standard error is broken too, only the exit code is left to speak.
        let _ = writeln!(anstream::stderr(), "{RED}error:{RED:#} {}", self.message);
        ExitCode::from(self.code)
    }
}

impl From<statesearch::Error> for Failure {
    fn from(error: statesearch::Error) -> Self {
        match error {
            // A* suits every puzzle, and the library's own advice names no option.
            statesearch::Error::Unsupported(why) => Failure::usage(format!(
                "this strategy cannot solve this puzzle; try `--strategy astar`\n  ({why})"
            )),
            _ => Failure::other(error),
        }
    }
}
