//! Output that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::Error;

/// A file that replaces its target only on [`finish`](Self::finish).
///
/// Until then the data has no name on disk, so an error, a full disk or a killed process leaves
/// any earlier file as it was. Standard output (`-`), pipes and devices are written directly.
#[derive(Debug)]
pub struct Output {
    pub(super) name: String,
    sink: BufWriter<Sink>,
}

#[derive(Debug)]
enum Sink {
    Standard(io::Stdout),
    Device(File),
    Draft { file: File, target: PathBuf },
}

impl Output {
    /// Starts a file at `path`, or standard output for `-`.
    ///
    /// # Errors
    /// [`Error::Io`] if nothing can be written there.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let (name, sink) = match path == Path::new("-") {
            true => ("standard output".into(), Ok(Sink::Standard(io::stdout()))),
            false => (path.display().to_string(), Sink::open(path)),
        };
        let sink = sink.map_err(|cause| Error::io(cause).in_file(&name))?;
        Ok(Self {
            name,
            sink: BufWriter::with_capacity(1 << 16, sink),
        })
    }

    /// Puts the finished file in its place.
    ///
    /// # Errors
    /// [`Error::Io`] if that fails, in which case any earlier file is as it was.
    pub fn finish(mut self) -> Result<(), Error> {
        let done = self.sink.flush().and_then(|()| match self.sink.get_mut() {
            Sink::Draft { file, target } => publish(file, target),
            Sink::Standard(_) | Sink::Device(_) => Ok(()),
        });
        done.map_err(|cause| Error::io(cause).in_file(&self.name))
    }

    pub(super) fn can_rewind(&self) -> bool {
        matches!(self.sink.get_ref(), Sink::Draft { .. })
    }

    /// Goes back to the start, if [`can_rewind`](Self::can_rewind).
    pub(super) fn rewind(&mut self) -> io::Result<()> {
        self.sink.flush()?;
        match self.sink.get_mut() {
            Sink::Draft { file, .. } => file.rewind(),
            _ => Err(io::ErrorKind::NotSeekable.into()),
        }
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

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if let Ok(metadata) = fs::metadata(path) {
            // Opening checks that an existing file may be written, and changes nothing.
            let file = File::options().write(true).open(path)?;
            if !metadata.is_file() {
                return Ok(Self::Device(file));
            }
        }
        // Resolving a symbolic link replaces the file that it points to, not the link.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        Ok(Self::Draft {
            file: tempfile::tempfile_in(folder(&target))?,
            target,
        })
    }

    fn inner(&mut self) -> &mut dyn Write {
        match self {
            Self::Standard(stdout) => stdout,
            Self::Device(file) | Self::Draft { file, .. } => file,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner().flush()
    }
}

fn folder(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Gives `draft` a temporary name beside `target`, and then renames it.
fn publish(draft: &mut File, target: &Path) -> io::Result<()> {
    draft.sync_data()?;
    let name = |path: &Path| link(draft, path).or_else(|_| copy(draft, path));
    let named = tempfile::Builder::new()
        .prefix(".rp-")
        .make_in(folder(target), name)?;
    if let Ok(earlier) = fs::metadata(target) {
        fs::set_permissions(named.path(), earlier.permissions())?;
    }
    named.persist(target).map_err(|failure| failure.error)
}

#[cfg(target_os = "linux")]
fn link(draft: &File, path: &Path) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};

    let handle = format!("/proc/self/fd/{}", draft.as_raw_fd());
    Ok(linkat(CWD, handle, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn copy(mut draft: &File, path: &Path) -> io::Result<()> {
    let mut named = File::create_new(path)?;
    draft.rewind()?;
    let copied = io::copy(&mut draft, &mut named).and_then(|_| named.sync_data());
    copied.inspect_err(|_| _ = fs::remove_file(path))
}
