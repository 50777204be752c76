//! What a path to be written leads to.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::descriptor::Descriptor;
use crate::draft::Draft;
use crate::sink::{Inner, Sink};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Where output goes. Finding out opens nothing and changes nothing.
#[derive(Debug)]
pub struct Destination(Kind);

#[derive(Debug)]
enum Kind {
    StandardOutput,
    Descriptor(Descriptor),
    /// A pipe or a device, which must not be replaced.
    Device(PathBuf),
    /// An ordinary file or a free name, and never a link.
    File(PathBuf),
}

impl Destination {
    /// This process's standard output.
    pub const STANDARD_OUTPUT: Self = Self(Kind::StandardOutput);

    /// Follows `path` through any symbolic links, even to a file that does not exist yet.
    ///
    /// # Errors
    /// If the system refuses to follow it.
    pub fn of(path: &Path) -> io::Result<Self> {
        // The system goes first, so that its refusals hold for the links that are read below.
        let is_device = match fs::metadata(path) {
            Ok(found) => !found.is_file(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => false,
            Err(error) => return Err(error),
        };
        let mut path = std::path::absolute(path)?;
        // One link at a time: a descriptor looks like a link to the file that it has open.
        for _ in 0..=MAX_LINKS {
            match Descriptor::at(&path) {
                Some(found) if found.is_standard_output() => return Ok(Self::STANDARD_OUTPUT),
                Some(found) => return Ok(Self(Kind::Descriptor(found))),
                None => {}
            }
            match fs::read_link(&path) {
                Ok(next) => path = path.parent().unwrap_or(&path).join(next),
                Err(_) if is_device => return Ok(Self(Kind::Device(path))),
                Err(_) => return Ok(Self(Kind::File(path))),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// Whether this is an ordinary file, which is made or replaced.
    pub fn is_file(&self) -> bool {
        matches!(self.0, Kind::File(_))
    }

    /// Whether this is standard output, or another descriptor of the same file or pipe.
    pub fn is_standard_output(&self) -> bool {
        match &self.0 {
            Kind::StandardOutput => true,
            Kind::Descriptor(descriptor) => descriptor.shares_standard_output(),
            Kind::Device(_) | Kind::File(_) => false,
        }
    }

    /// Starts to write.
    ///
    /// # Errors
    /// If nothing can be written there.
    pub fn open(self) -> io::Result<Sink> {
        Ok(Sink(match self.0 {
            Kind::StandardOutput => Inner::StandardOutput(io::stdout()),
            Kind::Descriptor(descriptor) => Inner::Direct(descriptor.open()?),
            Kind::Device(path) => Inner::Direct(File::options().write(true).open(path)?),
            Kind::File(path) => Inner::Draft(Draft::new(path)?),
        }))
    }
}
