//! Paths that name an open file descriptor, such as `/dev/fd/3`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub(crate) struct Descriptor {
    path: PathBuf,
    /// Its number, unless it belongs to another process.
    own: Option<i32>,
}

impl Descriptor {
    /// The descriptor that the last part of `path` names, if it is not a link to one.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        let number = path.file_name()?.to_str()?.parse().ok()?;
        let folder = path.parent()?.canonicalize().ok()?;
        let is_own = match folder.to_str()?.split('/').collect::<Vec<_>>()[..] {
            ["", "dev", "fd"] => true,
            ["", "proc", _, "fd"] | ["", "proc", _, "task", _, "fd"] => {
                fs::canonicalize("/proc/self").is_ok_and(|own| folder.starts_with(own))
            }
            _ => return None,
        };
        Some(Self {
            path: path.to_owned(),
            own: is_own.then_some(number),
        })
    }

    pub(crate) fn is_standard_output(&self) -> bool {
        self.own == Some(1)
    }

    /// As after `3>&1`. A terminal or `/dev/null` does not count: no program reads what mixes there.
    #[cfg(unix)]
    pub(crate) fn shares_standard_output(&self) -> bool {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};

        let identity = |path: &Path| {
            let found = fs::metadata(path).ok()?;
            (!found.file_type().is_char_device()).then(|| (found.dev(), found.ino()))
        };
        identity(&self.path).is_some_and(|own| Some(own) == identity(Path::new("/dev/stdout")))
    }

    #[cfg(not(unix))]
    pub(crate) fn shares_standard_output(&self) -> bool {
        false
    }

    pub(crate) fn open(&self) -> io::Result<File> {
        // The entry's own mode tells how the descriptor was opened.
        if fs::symlink_metadata(&self.path)?.permissions().readonly() {
            let reason = "the descriptor is not open for writing";
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, reason));
        }
        match self.own.and_then(duplicate) {
            Some(file) => Ok(file),
            None => File::options().append(true).open(&self.path),
        }
    }
}

/// Linux opens the path afresh, which loses the position that later writers share, and fails on a
/// socket. Some containers forbid `pidfd_getfd`, the only `dup` of a bare number without `unsafe`.
#[cfg(target_os = "linux")]
fn duplicate(number: i32) -> Option<File> {
    use std::os::fd::AsFd;

    use rustix::process::{PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};

    let copy = match number {
        2 => io::stderr().as_fd().try_clone_to_owned().ok()?,
        _ => {
            let process = pidfd_open(getpid(), PidfdFlags::empty()).ok()?;
            pidfd_getfd(process, number, PidfdGetfdFlags::empty()).ok()?
        }
    };
    Some(copy.into())
}

/// Elsewhere, to open the path is to duplicate the descriptor.
#[cfg(not(target_os = "linux"))]
fn duplicate(_: i32) -> Option<File> {
    None
}
