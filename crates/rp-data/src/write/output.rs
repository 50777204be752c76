//! Output that appears whole or not at all.

use std::io::{self, BufWriter, IntoInnerError, Write};
use std::path::Path;

use rp_io::{Destination, Sink};

use crate::Error;

/// A file that replaces its target only on [`finish`](Self::finish).
///
/// Until then the data has no name on disk, so an error, a full disk or a killed process leaves
/// any earlier file as it was. A symbolic link is written through, and an earlier file's owner,
/// group and mode are kept as far as this process may set them.
///
/// Standard output (`-`), open descriptors (`/dev/stdout`, `/dev/fd/3`), pipes and devices are
/// written directly, after whatever they already hold.
#[derive(Debug)]
pub struct Output {
    pub(super) name: String,
    sink: BufWriter<Sink>,
}

impl Output {
    /// Starts a file at `path`, or standard output for `-`.
    ///
    /// # Errors
    /// [`Error::Io`] if nothing can be written there.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = match Self::is_standard_output(path) {
            true => "standard output".into(),
            false => path.display().to_string(),
        };
        let sink = destination(path).and_then(Destination::open);
        let sink = sink.map_err(|cause| Error::io(cause).in_file(&name))?;
        Ok(Self {
            name,
            sink: BufWriter::with_capacity(1 << 16, sink),
        })
    }

    /// Whether output to `path` makes or replaces an ordinary file, rather than going to standard
    /// output, a descriptor, a pipe or a device.
    pub fn is_file(path: impl AsRef<Path>) -> bool {
        destination(path.as_ref()).is_ok_and(|found| found.is_file())
    }

    /// Whether output to `path` goes to standard output: `-`, `/dev/stdout`, another descriptor of
    /// the same file or pipe, or a link to one of these.
    pub fn is_standard_output(path: impl AsRef<Path>) -> bool {
        destination(path.as_ref()).is_ok_and(|found| found.is_standard_output())
    }

    /// Puts the finished file in its place.
    ///
    /// # Errors
    /// [`Error::Io`] if that fails, in which case any earlier file is as it was.
    pub fn finish(self) -> Result<(), Error> {
        let sink = self.sink.into_inner().map_err(IntoInnerError::into_error);
        sink.and_then(Sink::finish)
            .map_err(|cause| Error::io(cause).in_file(&self.name))
    }

    pub(super) fn is_terminal(&self) -> bool {
        self.sink.get_ref().is_terminal()
    }

    pub(super) fn can_rewind(&self) -> bool {
        self.sink.get_ref().can_rewind()
    }

    /// Goes back to the start, if [`can_rewind`](Self::can_rewind).
    pub(super) fn rewind(&mut self) -> io::Result<()> {
        self.sink.flush()?;
        self.sink.get_mut().rewind()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

fn destination(path: &Path) -> io::Result<Destination> {
    match path == Path::new("-") {
        true => Ok(Destination::STANDARD_OUTPUT),
        false => Destination::of(path),
    }
}
