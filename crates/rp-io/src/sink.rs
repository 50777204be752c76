//! An open output.

use std::fs::File;
use std::io::{self, Seek, Write};

use crate::draft::Draft;

/// An open [`Destination`](crate::Destination), without a buffer.
///
/// An ordinary file is replaced only on [`finish`](Self::finish). Until then the data has no name
/// on disk, so an error, a full disk or a killed process leaves any earlier file as it was.
/// Everything else is written directly.
#[derive(Debug)]
pub struct Sink(pub(crate) Inner);

#[derive(Debug)]
pub(crate) enum Inner {
    StandardOutput(io::Stdout),
    Direct(File),
    Draft(Draft),
}

impl Sink {
    /// Whether the bytes go to a terminal.
    pub fn is_terminal(&self) -> bool {
        match &self.0 {
            Inner::StandardOutput(out) => io::IsTerminal::is_terminal(out),
            Inner::Direct(file) => io::IsTerminal::is_terminal(file),
            Inner::Draft(_) => false,
        }
    }

    /// Whether [`rewind`](Self::rewind) works. A descriptor's start may hold another's data.
    pub fn can_rewind(&self) -> bool {
        matches!(self.0, Inner::Draft(_))
    }

    /// Goes back to the start.
    ///
    /// # Errors
    /// Unless [`can_rewind`](Self::can_rewind).
    pub fn rewind(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Inner::Draft(draft) => draft.file.rewind(),
            Inner::StandardOutput(_) | Inner::Direct(_) => Err(io::ErrorKind::NotSeekable.into()),
        }
    }

    /// Puts the finished file in its place, with an earlier one's owner, group and mode as far as
    /// this process may set them.
    ///
    /// # Errors
    /// If that fails, in which case any earlier file is as it was.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        match self.0 {
            Inner::Draft(draft) => draft.publish(),
            Inner::StandardOutput(_) | Inner::Direct(_) => Ok(()),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            Inner::StandardOutput(stdout) => stdout,
            Inner::Direct(file) | Inner::Draft(Draft { file, .. }) => file,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
