//! Each kind of place that a path can lead to.

#![cfg(unix)]

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use rp_io::Destination;
use tempfile::tempdir;

fn write(path: impl AsRef<Path>, text: &str) -> io::Result<()> {
    let mut sink = Destination::of(path.as_ref())?.open()?;
    sink.write_all(text.as_bytes())?;
    sink.finish()
}

fn path_of(descriptor: &impl AsRawFd) -> PathBuf {
    format!("/dev/fd/{}", descriptor.as_raw_fd()).into()
}

#[test]
fn only_ordinary_files_and_free_names_are_files() {
    let folder = tempdir().unwrap();
    // A number alone does not name a descriptor.
    let [old, new] = ["1", "2"].map(|name| folder.path().join(name));
    let open = File::create(&old).unwrap();
    let kind = |path: &Path| {
        let found = Destination::of(path).unwrap();
        (found.is_file(), found.is_standard_output())
    };
    assert_eq!([kind(&old), kind(&new)], [(true, false); 2]);
    for path in [&path_of(&open), Path::new("/dev/null"), folder.path()] {
        assert_eq!(kind(path), (false, false), "{path:?}");
    }
    assert_eq!(kind(Path::new("/dev/stdout")), (false, true));
}

#[test]
fn a_descriptor_is_appended_to_under_every_name() {
    let folder = tempdir().unwrap();
    let [log, link, linked_folder] = ["log", "link", "fds"].map(|name| folder.path().join(name));
    fs::write(&log, "earlier").unwrap();
    let open = File::options().append(true).open(&log).unwrap();
    let number = open.as_raw_fd().to_string();
    symlink(path_of(&open), &link).unwrap();
    symlink("/dev/fd", &linked_folder).unwrap();
    let mut names = vec![path_of(&open), link, linked_folder.join(&number)];
    if cfg!(target_os = "linux") {
        names.extend(["self", "thread-self"].map(|own| format!("/proc/{own}/fd/{number}").into()));
    }
    let mut expected = "earlier".to_owned();
    for name in names {
        write(&name, " more").unwrap();
        expected += " more";
        assert_eq!(fs::read_to_string(&log).unwrap(), expected, "{name:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_descriptor_of_another_process_is_appended_to() {
    use std::process::{Command, Stdio};

    let folder = tempdir().unwrap();
    let log = folder.path().join("log");
    fs::write(&log, "earlier").unwrap();
    let open = File::options().append(true).open(&log).unwrap();
    let mut child = Command::new("cat")
        .stdin(Stdio::piped())
        .stdout(open)
        .spawn()
        .unwrap();
    let written = write(format!("/proc/{}/fd/1", child.id()), " more");
    child.wait().unwrap();
    written.unwrap();
    assert_eq!(fs::read_to_string(&log).unwrap(), "earlier more");
}

#[test]
fn a_descriptor_that_is_closed_or_only_for_reading_is_refused() {
    let folder = tempdir().unwrap();
    let input = folder.path().join("input");
    fs::write(&input, "data").unwrap();
    let open = File::open(&input).unwrap();
    write(path_of(&open), "more").unwrap_err();
    write("/dev/fd/999999", "more").unwrap_err();
    assert_eq!(fs::read_to_string(&input).unwrap(), "data");
}

#[test]
fn dangling_links_are_written_through() {
    let folder = tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("sub")).unwrap();
    // Each link is relative to its own folder.
    symlink("sub/second", path("first")).unwrap();
    symlink("target", path("sub/second")).unwrap();
    write(path("first"), "new").unwrap();
    assert!(path("first").is_symlink() && path("sub/second").is_symlink());
    assert_eq!(fs::read_to_string(path("sub/target")).unwrap(), "new");

    for (link, target) in [("loop", "loop"), ("lost", "no/such/folder")] {
        symlink(target, path(link)).unwrap();
        write(path(link), "new").unwrap_err();
        assert!(path(link).is_symlink());
    }
}

#[test]
fn owner_group_and_mode_are_kept() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("theirs");
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o660)).unwrap();
    // Only root can give the file away; for others this checks the mode.
    _ = chown(&path, Some(1234), Some(5678));
    let access = || {
        let found = fs::metadata(&path).unwrap();
        (found.uid(), found.gid(), found.mode())
    };
    let before = access();
    write(&path, "new").unwrap();
    assert_eq!(access(), before);
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
}
