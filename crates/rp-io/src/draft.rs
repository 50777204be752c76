//! A file with no name, which takes its target's once it is complete.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub(crate) struct Draft {
    pub(crate) file: File,
    target: PathBuf,
}

impl Draft {
    /// `target` is absolute, and not a link.
    pub(crate) fn new(target: PathBuf) -> io::Result<Self> {
        if target.exists() {
            // Opening checks that the file may be written, and changes nothing.
            File::options().write(true).open(&target)?;
        }
        Ok(Self {
            file: tempfile::tempfile_in(folder(&target))?,
            target,
        })
    }

    /// Gives the file a temporary name beside its target, and then renames it.
    pub(crate) fn publish(self) -> io::Result<()> {
        // Before it has a name, so that a private file is never open to others.
        self.inherit(&self.file)?;
        self.file.sync_all()?;
        let name = |path: &Path| link(&self.file, path).or_else(|_| self.copy(path));
        let named = tempfile::Builder::new()
            .prefix(".rp-")
            .make_in(folder(&self.target), name)?;
        named.persist(&self.target).map_err(|failure| failure.error)
    }

    fn inherit(&self, file: &File) -> io::Result<()> {
        fs::metadata(&self.target).map_or(Ok(()), |earlier| set_access(file, &earlier))
    }

    fn copy(&self, path: &Path) -> io::Result<()> {
        let (mut draft, mut named) = (&self.file, File::create_new(path)?);
        self.inherit(&named)
            .and_then(|()| draft.rewind())
            .and_then(|()| io::copy(&mut draft, &mut named))
            .and_then(|_| named.sync_all())
            .inspect_err(|_| _ = fs::remove_file(path))
    }
}

fn folder(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Sets group and owner apart: any member may set the group, but only root the owner.
#[cfg(unix)]
fn set_access(file: &File, earlier: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let mut mode = earlier.mode() & 0o777;
    _ = fchown(file, None, Some(earlier.gid()));
    if file.metadata()?.gid() != earlier.gid() {
        // The new group gets no more than its members had as others.
        mode &= 0o707 | (mode << 3);
    }
    file.set_permissions(fs::Permissions::from_mode(mode))?;
    _ = fchown(file, Some(earlier.uid()), None);
    Ok(())
}

#[cfg(not(unix))]
fn set_access(file: &File, earlier: &Metadata) -> io::Result<()> {
    file.set_permissions(earlier.permissions())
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
