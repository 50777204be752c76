//! Outputs that are descriptors, links, inputs or other people's files.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::*;

const PROJECT: &str = "project genes.csv --label-column tissue --k 2";

/// Runs a line of shell, for its redirections. `rp` is the program under test.
fn shell(folder: &Folder, line: &str) -> Run {
    let output = Command::new("sh")
        .args(["-c", &format!("rp() {{ \"$0\" \"$@\"; }}; {line}")])
        .arg(env!("CARGO_BIN_EXE_rp"))
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    Run {
        status: output.status.code(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

#[test]
fn every_name_of_standard_output_acts_as_a_dash() {
    let folder = Folder::with_genes();
    symlink("/dev/stdout", folder.path("link.csv")).unwrap();
    let mut names = vec!["/dev/stdout", "/dev/fd/1", "link.csv", "/dev/fd/3"];
    if cfg!(target_os = "linux") {
        names.push("/proc/self/fd/1");
    }
    for format in ["csv", "npy"] {
        let append = |name: &str, flags: &str| {
            folder.write("log", "earlier\n");
            let line = format!("rp {PROJECT} --format {format} {flags} -o {name} >> log 3>&1");
            (shell(&folder, &line), fs::read(folder.path("log")).unwrap())
        };
        let (dash, clash) = (append("-", ""), append("-", "--json"));
        assert_eq!((dash.0.status, clash.0.status), (Some(0), Some(2)));
        assert!(dash.1.starts_with(b"earlier\n") && dash.1.len() > clash.1.len());
        for name in &names {
            assert_eq!(append(name, ""), dash, "{name}");
            assert_eq!(append(name, "--json"), clash, "{name}");
        }
    }
}

#[test]
fn other_descriptors_are_appended_to_and_leave_standard_output_free() {
    let folder = Folder::with_genes();
    let table = folder.ok(&format!("{PROJECT} -o -")).out;
    for output in ["/dev/stderr 2>> log", "/dev/fd/3 3>> log"] {
        folder.write("log", "earlier\n");
        let run = shell(&folder, &format!("rp {PROJECT} --json -q -o {output}"));
        assert!(run.out.starts_with('{'), "{run:?}");
        assert_eq!(folder.text("log"), format!("earlier\n{table}"));
    }
}

#[test]
fn later_writers_to_a_standard_stream_go_on_from_the_end() {
    let folder = Folder::with_genes();
    let table = folder.ok(&format!("{PROJECT} -o -")).out;
    for n in [1, 2] {
        let writers = format!("echo a >&{n}; rp {PROJECT} -q -o /dev/fd/{n}; echo b >&{n}");
        shell(&folder, &format!("({writers}) {n}> log"));
        assert_eq!(folder.text("log"), format!("a\n{table}b\n"));
    }
}

#[test]
fn an_input_is_never_written_under_any_name() {
    let folder = Folder::new();
    let input = csv(&noise(5, 4, 0));
    folder.write("in.csv", &input);
    fs::hard_link(folder.path("in.csv"), folder.path("hard.csv")).unwrap();
    symlink("in.csv", folder.path("soft.csv")).unwrap();
    for files in [
        "- -o in.csv < in.csv",
        "- -o soft.csv < hard.csv",
        "/dev/stdin -o in.csv < in.csv",
        "in.csv -o hard.csv",
        "in.csv -o - >> in.csv",
        "in.csv -o /dev/stdout >> hard.csv",
        "in.csv -o /dev/fd/3 3>> in.csv",
        "- -o - < in.csv >> in.csv",
        "in.csv -o out.csv >> in.csv",
    ] {
        let run = shell(&folder, &format!("rp project --k 2 {files}"));
        assert_eq!(run.status, Some(2), "{files}: {}", run.err);
        assert_mentions(&run.err, &["the output would replace the input"]);
        assert_eq!(folder.text("in.csv"), input, "{files}");
    }
    for files in ["- -o out.csv < in.csv", "- -o - < in.csv >> out.csv"] {
        let run = shell(&folder, &format!("rp project --k 2 {files}"));
        assert_eq!(run.status, Some(0), "{files}: {}", run.err);
    }
}

#[test]
fn a_dangling_link_is_kept() {
    let folder = Folder::with_genes();
    symlink("target.csv", folder.path("link.csv")).unwrap();
    folder.ok(&format!("{PROJECT} -o link.csv"));
    assert!(folder.path("link.csv").is_symlink());
    assert_eq!(folder.text("target.csv").lines().count(), 41);
}

#[test]
fn the_group_is_kept_when_the_owner_cannot_be() {
    let [owner, writer, team, other_team] = [2001, 2002, 3001, 3002];
    let folder = Folder::with_genes();
    let set_mode =
        |name, mode| fs::set_permissions(folder.path(name), Permissions::from_mode(mode));
    // Only root can play two users.
    if fs::metadata(folder.path("")).unwrap().uid() != 0 {
        return;
    }
    // New files here get the folder's group, so the team's is not kept by chance.
    chown(folder.path(""), None, Some(other_team)).unwrap();
    set_mode("", 0o2777).unwrap();
    // The build folder may be closed to the writer.
    assert_eq!(
        shell(&folder, "cp \"$0\" rp && chmod a+rx rp genes.csv").status,
        Some(0)
    );
    let replace = |uid, gid| {
        folder.write("out.csv", "old");
        chown(folder.path("out.csv"), Some(owner), Some(team)).unwrap();
        set_mode("out.csv", 0o664).unwrap();
        let mut command = Command::new(folder.path("rp"));
        command.args(PROJECT.split(' ')).args(["-o", "out.csv"]);
        let run = command
            .current_dir(folder.path(""))
            .uid(uid)
            .gid(gid)
            .output()
            .unwrap();
        assert!(run.status.success(), "{run:?}");
        let found = fs::metadata(folder.path("out.csv")).unwrap();
        (found.uid(), found.gid(), found.mode() & 0o777)
    };
    assert_eq!(replace(0, 0), (owner, team, 0o664));
    assert_eq!(replace(writer, team), (writer, team, 0o664));
    // An owner who has left the team cannot keep it, and another must not gain its rights.
    assert_eq!(replace(owner, other_team), (owner, other_team, 0o644));
}
