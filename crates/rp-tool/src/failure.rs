//! How a run ends when something is wrong.

use std::fmt;
use std::io::{self, Write};
use std::panic;
use std::process::ExitCode;

use crate::hints;
use crate::text::printable;

/// Arguments that cannot go together, whatever the files hold.
#[derive(Debug)]
pub(crate) struct Usage(pub(crate) String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Like `bail!`, for exit status 2.
macro_rules! bad_usage {
    ($($message:tt)*) => {
        return Err($crate::failure::Usage(format!($($message)*)).into())
    };
}
pub(crate) use bad_usage;

/// Prints the error, with the flags of `command` that would get past it, and gives the exit status.
/// A reader that has stopped reading is no failure.
pub(crate) fn report(error: &anyhow::Error, command: &clap::Command) -> ExitCode {
    if is_broken_pipe(error) {
        return ExitCode::SUCCESS;
    }
    let hints = error.downcast_ref().map_or(&[][..], rp_data::Error::hints);
    let message = format!("{error:#}{}", hints::advice(hints, command));
    _ = writeln!(io::stderr(), "error: {}", printable(&message));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// Where an allocation cannot return an error, as in a dependency, Rust prints its size and aborts.
/// This makes that a failed operation like any other, with no core dump. The price is that any
/// other abort, such as a stack overflow, also ends with status 1, after its own message.
pub(crate) fn exit_when_memory_runs_out() {
    #[cfg(unix)]
    {
        use signal_hook::{consts::SIGABRT, flag};
        let always = std::sync::Arc::new(true.into());
        _ = flag::register_conditional_shutdown(SIGABRT, 1, always);
    }
}

/// The libraries that parse Parquet and workbooks may panic on a damaged file. rp-data turns that
/// into an error, so the panic's own message would only mislead.
pub(crate) fn hide_caught_panics() {
    const PARSERS: [&str; 5] = ["parquet-", "calamine-", "cfb-", "quick-xml-", "bytes-"];
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let mut folders = info
            .location()
            .map_or("", panic::Location::file)
            .split(['/', '\\']);
        if !folders.any(|folder| PARSERS.iter().any(|name| folder.starts_with(name))) {
            report(info);
        }
    }));
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let plain = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    let in_writer = rp_data::Error::is_broken_pipe;
    error.downcast_ref().is_some_and(plain) || error.downcast_ref().is_some_and(in_writer)
}
