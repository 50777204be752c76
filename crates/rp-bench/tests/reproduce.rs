//! The `reproduce` program, on experiments that need no data.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::tempdir;

/// Runs in `folder`, where there are no data sets.
fn reproduce(folder: &Path, threads: &str, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_reproduce"))
        .current_dir(folder)
        .env("RAYON_NUM_THREADS", threads)
        .args(["--out", "out"])
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

fn read(folder: &Path, file: &str) -> String {
    fs::read_to_string(folder.join(file)).unwrap()
}

#[test]
fn results_depend_on_the_seed_alone() {
    let figure = |threads, arguments| {
        let folder = tempdir().unwrap();
        assert!(
            reproduce(folder.path(), threads, arguments)
                .status
                .success()
        );
        let svg = read(folder.path(), "out/recovery-success.svg");
        assert!(read(folder.path(), "out/selection.html").contains(&svg));
        read(folder.path(), "out/recovery-success.csv")
    };
    let first = figure("1", "recovery --quick --check");
    assert_eq!(first, figure("3", "nn-dimension recovery --quick"));
    assert_ne!(first, figure("3", "recovery --quick --seed 1"));
}

#[test]
fn missing_data_is_reported_and_fails_only_the_check() {
    let folder = tempdir().unwrap();
    let advice = "cargo xtask fetch dorothea";
    let output = reproduce(folder.path(), "2", "dorothea recovery --quick");
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains(advice));
    let report = read(folder.path(), "out/selection.html");
    assert!(report.contains(advice) && report.contains("Sparse recovery"));
    let checked = reproduce(folder.path(), "2", "dorothea --check");
    assert_eq!(checked.status.code(), Some(1));
}

#[test]
fn an_unknown_name_is_refused_with_the_known_ones() {
    let folder = tempdir().unwrap();
    let output = reproduce(folder.path(), "1", "jl flips");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("\"flips\"; there are jl, recovery"));
    assert!(!folder.path().join("out").exists());
}

#[test]
fn docs_change_only_between_the_marks_of_what_ran() {
    let folder = tempdir().unwrap();
    let head = "![](figures/flip-angle.svg)\n<!-- flip -->";
    let tail = "<!-- end -->\n<!-- jl -->\nkept\n<!-- end -->\n";
    fs::write(folder.path().join("page.md"), format!("{head}stale{tail}")).unwrap();
    assert!(
        reproduce(folder.path(), "2", "flip --docs page.md")
            .status
            .success()
    );
    let page = read(folder.path(), "page.md");
    assert!(page.starts_with(head) && page.ends_with(tail));
    assert!(page.contains("| agrees |") && !page.contains("stale"));
    let figures = fs::read_dir(folder.path().join("figures")).unwrap();
    let figures = Vec::from_iter(figures.map(|entry| entry.unwrap().file_name()));
    assert_eq!(figures, ["flip-angle.svg"]);
}

#[test]
fn the_docs_have_a_place_for_every_experiment() {
    let page = include_str!("../../../docs/reproduction.md");
    let listed = reproduce(tempdir().unwrap().path(), "1", "--list").stdout;
    let listed = String::from_utf8(listed).unwrap();
    assert_eq!(listed.lines().count(), page.matches("<!-- end -->").count());
    for name in listed.lines().filter_map(|line| line.split(' ').next()) {
        assert!(page.contains(&format!("<!-- {name} -->")), "{name}");
    }
}
