//! Input longer than a chunk, and runs that are cut short.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use crate::support::{Folder, assert_close, assert_mentions};

/// More rows than two chunks hold.
const ROWS: usize = 140_000;

fn long_table() -> String {
    (0..ROWS)
        .map(|row| format!("{},{}\n", row % 1000, row % 7))
        .collect()
}

#[test]
fn every_row_is_predicted_once_and_in_order() {
    let folder = Folder::new();
    folder.write("train.csv", "1,0,1\n0,1,1000\n0,0,0\n");
    folder.ok("fit train.csv --label-column 2 --learner least-squares -o model.rp");
    let run = folder.pipe("predict model.rp - -o out.npy", &long_table());
    assert_mentions(&run.err, &["140000 rows"]);
    let expected: Vec<_> = (0..ROWS)
        .map(|row| (row % 1000 + row % 7 * 1000) as f64)
        .collect();
    assert_close(folder.matrix("out.npy").as_slice(), &expected, 1e-6);
}

#[test]
fn a_libsvm_file_may_widen_after_its_first_chunk() {
    let folder = Folder::new();
    folder.write("x.svm", "1 2:1\n".repeat(70_000) + "1 50:1\n1 2:1\n");
    assert_eq!(folder.json("project x.svm -o y.npy --k 3")["features"], 50);
    let y = folder.matrix("y.npy");
    assert_eq!(y.row(0), y.row(70_001));
}

#[test]
fn a_late_fault_leaves_the_earlier_output() {
    let folder = Folder::new();
    folder.write("x.csv", long_table() + "1,oops\n");
    folder.write("y.npy", "earlier");
    folder.fails("project x.csv -o y.npy --k 1", 1, &["line 140001", "oops"]);
    assert_eq!(folder.text("y.npy"), "earlier");
}

#[test]
fn a_killed_run_leaves_the_earlier_output_and_no_litter() {
    let folder = Folder::new();
    folder.write("y.npy", "earlier");
    let mut child = folder
        .command("project - -o y.npy --k 1 --threads 1")
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    // Far more than the program buffers, so by the time this returns it has written rows.
    let line = format!("1,2{:200}\n", "");
    input
        .write_all(line.repeat(3 * ROWS / 2 + 30_000).as_bytes())
        .unwrap();
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(folder.text("y.npy"), "earlier");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.write("x.csv", long_table());
    let mut child = folder.command("project x.csv -o - --k 1").spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert!(first.unwrap().unwrap().parse::<f64>().is_ok());
    let ended = child.wait_with_output().unwrap();
    assert_eq!(
        (ended.status.code(), &ended.stderr[..]),
        (Some(0), &b""[..])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::with_genes();
    for command in ["project --k 2", "fit"] {
        let arguments = format!("{command} genes.csv --label-column tissue -o /dev/full");
        folder.fails(&arguments, 1, &["/dev/full", "No space left"]);
    }
}
