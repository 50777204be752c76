//! Absurd arguments and values, and too little memory.

use serde_json::json;

use crate::support::{Folder, assert_mentions, noise};

const TRILLION: &str = "1000000000000";

/// 40 sparse rows of two classes, which the first two features tell apart.
fn sparse(scale: f64) -> String {
    let x = noise(40, 3, 1);
    let line = |row: usize| {
        let values = x.row(row).unwrap().iter().zip([3 + row % 5, 20, 30 + row]);
        let entries = values.map(|(value, index)| format!(" {index}:{:e}", value * scale));
        let (class, entries) = (row % 2, String::from_iter(entries));
        format!(
            "{class} {}:{:e}{entries}\n",
            class + 1,
            (9.0 + row as f64 / 64.0) * scale
        )
    };
    (0..40).map(line).collect()
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("x.svm", sparse(1.0));
    folder
}

#[test]
fn absurd_arguments_are_refused_with_their_limit() {
    let folder = folder();
    for (arguments, limit) in [
        ("project x.svm -o y.npy --k HUGE", "16777216"),
        ("project x.svm -o y.npy --k 2 --features HUGE", "4294967296"),
        ("project x.svm -o y.npy --eps 1e-12", "9007199254740991"),
        (
            "project x.svm -o y.npy --k 2000 --family sparse-sign --nonzeros 2000",
            "1024",
        ),
        (
            "project x.svm -o y.npy --k 2 --family very-sparse --one-in 1000000000",
            "1048576",
        ),
        ("plan --points 100 --eps 1e-12", "9007199254740991"),
        ("diagnose x.svm --eps 1e-12", "9007199254740991"),
        ("neighbors x.svm x.svm --top HUGE", "40 rows"),
        ("neighbors x.svm x.svm --top 1 --k HUGE", "65536"),
        ("evaluate x.svm --splits 1000000000", "6710886"),
        ("evaluate x.svm --folds 1000000000", "and 40"),
        ("evaluate x.svm --test-size HUGE", "and 39"),
        ("fit x.svm -o m.rp --k HUGE", "65536"),
        ("fit x.svm -o m.rp --learner svm --k HUGE", "65536"),
        ("fit x.svm -o m.rp --learner flip --k HUGE", "1048576"),
        ("fit x.svm -o m.rp --learner knn --neighbors HUGE", "and 40"),
        (
            "fit x.svm -o m.rp --learner ensemble --members HUGE",
            "10000000",
        ),
        (
            "fit x.svm -o m.rp --learner least-squares --k 2 --members HUGE",
            "10000000",
        ),
    ] {
        folder.fails(&arguments.replace("HUGE", TRILLION), 1, &[limit]);
    }
    folder.fails("demo --threads 1000000", 2, &["1024"]);
    folder.fails(
        "neighbors x.svm x.svm --top 3 --k 2 --rerank 2",
        2,
        &["--rerank", "--top"],
    );
}

#[test]
fn asking_for_more_than_there_is_gives_all_of_it() {
    let folder = folder();
    let exact = folder.json("neighbors x.svm x.svm --top 3");
    let found = folder.json(&format!(
        "neighbors x.svm x.svm --top 3 --k 1 --rerank {TRILLION}"
    ));
    assert_eq!(
        (&found["indices"], &found["rerank"]),
        (&exact["indices"], &json!(40))
    );
    folder.ok("fit x.svm -o m.rp");
    let all = folder.json(&format!("inspect m.rp --top {TRILLION}"));
    let all = all["weights"].as_array().unwrap();
    assert_eq!(all.len(), 69);
    assert_eq!(
        folder.json("inspect m.rp --top 7")["weights"],
        json!(all[..7])
    );
}

#[test]
fn standardising_makes_any_scale_alike() {
    let folder = folder();
    for learner in [
        "auto",
        "ensemble",
        "fld",
        "svm",
        "perceptron",
        "erm",
        "flip",
        "knn",
    ] {
        let predictions = [1.0, 1e300, 1e-300].map(|scale| {
            folder.write("x.svm", sparse(scale));
            folder.ok(&format!("fit x.svm -o m.rp --learner {learner}"));
            folder.ok("predict m.rp x.svm").out
        });
        assert!(
            predictions.iter().all(|each| *each == predictions[0]),
            "{learner}"
        );
    }
    folder.fails(
        "fit x.svm -o m.rp --scale none --transform none",
        1,
        &["rescale"],
    );
}

#[test]
fn a_huge_error_is_reported_or_refused() {
    let folder = Folder::new();
    folder.write("train.csv", "0,0\n1,1\n2,2\n");
    folder.write("new.csv", "0,3e300\n0,3e300\n");
    folder.write("wild.csv", "0,3e300\n1,-1e300\n2,2e300\n3,0\n");
    folder.ok("fit train.csv --label-column 1 --learner least-squares -o m.rp");
    let rmse = folder.json("predict m.rp new.csv --label-column 1")["rmse"].as_f64();
    assert!((rmse.unwrap() / 3e300 - 1.0).abs() < 1e-12);
    let evaluate = "evaluate wild.csv --label-column 1 --learner least-squares";
    folder.fails(evaluate, 1, &["rescale the targets"]);
}

#[test]
fn equal_rows_are_fitted_with_a_warning_and_not_diagnosed() {
    let folder = Folder::new();
    for entry in ["2:0", "2:7"] {
        folder.write("x.svm", format!("0 {entry}\n1 {entry}\n").repeat(10));
        assert_mentions(
            &folder.ok("fit x.svm -o m.rp").err,
            &["nothing can be learnt"],
        );
        folder.fails("diagnose x.svm", 1, &["no pair of different rows"]);
    }
}

#[test]
fn a_diagnosis_costs_nothing_for_empty_features() {
    let found = folder().json("diagnose x.svm --features 4000000000 --learner knn --scale none");
    assert_eq!(found["learning"]["data_space"]["loss"], 0.0);
}

#[test]
fn placeholder_labels_do_not_stop_a_diagnosis() {
    let folder = Folder::new();
    folder.write("x.svm", sparse(1.0).replace("\n1 ", "\n0 "));
    assert!(folder.json("diagnose x.svm")["learning"].is_null());
    folder.fails("diagnose x.svm --learner svm", 1, &["more than one class"]);
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_a_failure_with_a_size() {
    let folder = folder();
    folder.write("y.csv", crate::support::csv(&noise(2, 20, 2)));
    for arguments in [
        "fit x.svm -o out --learner svm --k 1000000 --features 1000000000",
        "recover y.csv -o out --features 1000000000",
        // The names of the columns are not allocated by a library that returns errors.
        "project x.svm -o out --k 16000000 --label-column 0",
    ] {
        let script = format!("ulimit -v 300000 && exec \"$0\" {arguments} --threads 1");
        let ended = std::process::Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_rp")])
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&ended.stderr);
        assert_eq!(ended.status.code(), Some(1), "{arguments}: {message}");
        assert_mentions(&message, &["alloc", " bytes"]);
        assert!(!folder.path("out").exists());
    }
}
