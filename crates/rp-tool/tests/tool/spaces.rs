//! The record that `rp project` leaves, and the commands that heed it.

use rp_core::Matrix;
use rp_data::{OutputFormat, Writer};
use serde_json::json;

use crate::support::{
    Folder, assert_close, assert_mentions, csv, labelled, noise, number, parity, shaped,
};

/// `a.csv`, and the same table with its features in reverse as `b.csv`.
fn two_orders() -> Folder {
    let table = labelled(
        &shaped(40, 30, 1, |i, j, z| {
            z + 3.0 * f64::from(j < 10 && i % 2 == 1)
        }),
        parity,
    );
    let reverse = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    let folder = Folder::new();
    folder.write("b.csv", String::from_iter(table.lines().map(reverse)));
    folder.write("a.csv", table);
    folder
}

#[test]
fn another_space_is_refused_and_like_reaches_the_first() {
    let folder = two_orders();
    folder.ok("project a.csv --label-column y --k 12 -o first.csv");
    folder.ok("fit first.csv --label-column y -o model.rp");
    for (flags, cause) in [
        ("b.csv --k 12", "in order"),
        ("a.csv --k 13", "k = 13"),
        ("a.csv --k 12 --seed 1", "seed 1"),
        ("a.csv --k 12 --scale standard", "scaled"),
        ("a.csv --k 12 --transform log", "transforms"),
    ] {
        folder.ok(&format!("project {flags} --label-column y -o second.csv"));
        folder.fails("predict model.rp second.csv", 1, &[cause, "--like"]);
        folder.fails(
            "neighbors first.csv second.csv --top 1",
            1,
            &[cause, "--like"],
        );
    }
    // With or without the flags that made it, and whether or not the labels are pointed to.
    for flags in [
        "--label-column y",
        "--label-column y --k 12 --seed 0 --scale none",
    ] {
        folder.ok(&format!(
            "project b.csv --like first.csv -o second.csv {flags}"
        ));
        assert_eq!(folder.text("second.csv"), folder.text("first.csv"));
    }
    assert!(number(&folder.json("predict model.rp second.csv --label-column y")["error"]) < 0.05);
    folder.ok("project b.csv --like second.csv -o third.npy");
    folder.ok("predict model.rp third.npy");
    for flags in [
        "--k 11",
        "--seed 3",
        "--family srht",
        "--scale standard",
        "--transform log",
    ] {
        folder.fails(
            &format!("project b.csv --like first.csv -o x.csv {flags}"),
            1,
            &["the record has"],
        );
    }
}

#[test]
fn without_a_record_some_projected_columns_never_stand_for_all() {
    let folder = two_orders();
    for (k, name) in [(12, "first.csv"), (15, "second.csv")] {
        folder.write(
            name,
            folder
                .ok(&format!("project a.csv --label-column y --k {k} -o -"))
                .out,
        );
    }
    assert!(!folder.path("-.space").exists());
    folder.ok("fit first.csv --label-column y -o model.rp");
    folder.ok("predict model.rp first.csv");
    folder.fails("predict model.rp second.csv", 1, &["rp13", "--like"]);
    folder.fails(
        "neighbors first.csv second.csv --top 1",
        1,
        &["rp13", "--like"],
    );
    folder.fails(
        "neighbors second.csv first.csv --top 1",
        1,
        &["lacks", "--like"],
    );
    folder.fails("project a.csv --like first.csv -o x.csv", 1, &["no record"]);
}

#[test]
fn libsvm_files_agree_across_widths_but_not_across_index_bases() {
    let folder = Folder::new();
    folder.write("zero.svm", "1 0:1 3:2 7:1\n0 2:1 5:1\n");
    folder.write("short.svm", "0 2:1 5:1\n");
    folder.write("long.svm", "0 2:1 5:1\n1 90:4\n");
    for name in ["zero", "short", "long"] {
        folder.ok(&format!("project {name}.svm --k 3 -o {name}.npy"));
    }
    assert_eq!(
        folder.json("neighbors long.npy short.npy --top 1")["distances"],
        json!([[0.0]])
    );
    folder.fails(
        "neighbors zero.npy short.npy --top 1",
        1,
        &["count from 0", "--like"],
    );

    for steps in ["", "--scale standard", "--transform tf-idf --impute mean"] {
        folder.ok(&format!("project zero.svm --k 3 -o zero.npy {steps}"));
        for name in ["short", "long"] {
            folder.ok(&format!("project {name}.svm --like zero.npy -o {name}.npy"));
            assert_close(
                folder.matrix(&format!("{name}.npy")).row(0).unwrap(),
                folder.matrix("zero.npy").row(1).unwrap(),
                1e-14,
            );
            folder.ok(&format!("neighbors zero.npy {name}.npy --top 1"));
        }
    }
}

#[test]
fn like_fills_gaps_with_the_first_files_means_even_from_a_pipe() {
    let folder = Folder::new();
    let second = "sample,g1,g2,g3\ns1,1,NA,3\ns3,1,500,3\n";
    folder.write("a.csv", "sample,g1,g2,g3\ns1,1,NA,3\ns2,1,10,3\n");
    folder.write("b.csv", second);
    folder.ok("project a.csv --k 2 --impute mean -o first.npy");
    folder.ok("project b.csv --k 2 --impute mean -o second.npy");
    folder.fails(
        "neighbors first.npy second.npy --top 1",
        1,
        &["different means", "--like"],
    );
    assert_eq!(
        folder
            .pipe("project - --like first.npy -o second.npy", second)
            .status,
        Some(0)
    );
    assert_eq!(
        folder.matrix("second.npy").row(0),
        folder.matrix("first.npy").row(0)
    );
    folder.fails(
        "project - --k 2 --scale standard -o x.npy",
        2,
        &["not a pipe", "--like"],
    );
}

#[test]
fn a_stale_record_is_ignored_with_a_warning_but_refused_by_like() {
    let folder = two_orders();
    folder.ok("project a.csv --label-column y --k 12 -o first.csv");
    folder.ok("project a.csv --label-column y --k 12 --seed 1 -o second.csv");
    folder.write("second.csv", folder.text("first.csv"));
    let run = folder.ok("neighbors first.csv second.csv --top 1 -o out.csv");
    assert_mentions(&run.err, &["warning: second.csv has changed"]);
    folder.fails(
        "project a.csv --like second.csv -o x.csv",
        1,
        &["has changed"],
    );
    folder.fails(
        "project a.csv --like first.csv -o first.csv",
        2,
        &["replace the input"],
    );
}

#[test]
fn kept_numeric_labels_are_never_a_feature() {
    let folder = Folder::new();
    folder.write(
        "x.csv",
        labelled(&noise(20, 9, 2), |row| (1000 * (row % 3)).to_string()),
    );
    folder.ok("project x.csv --label-column y --k 4 -o kept.csv");
    folder.ok("project x.csv --drop y --k 4 -o bare.csv");
    let [kept, bare] = ["kept", "bare"]
        .map(|name| folder.json(&format!("neighbors {name}.csv {name}.csv --top 20")));
    assert_eq!(kept["distances"], bare["distances"]);
    assert_eq!(
        folder.json("project kept.csv --k 2 -o again.csv")["features"],
        4
    );
}

#[test]
fn the_promise_of_eps_holds_for_the_output_as_it_is_stored() {
    let folder = Folder::new();
    let save = |x: &Matrix<f32>| {
        let mut writer = Writer::create(folder.path("x.npy"), OutputFormat::Npy, None).unwrap();
        writer.write(&[], x).unwrap();
        writer.finish().unwrap();
    };
    let z = noise(12, 500, 3);
    for (offset, bytes_a_value) in [(0.0, 4), (1e7, 8)] {
        save(&Matrix::from_fn(12, 500, |i, j| (offset + z.row(i).unwrap()[j]) as f32).unwrap());
        let k = folder.json("project x.npy --eps 0.5 -o y.npy")["k"]
            .as_u64()
            .unwrap();
        assert_eq!(
            folder.path("y.npy").metadata().unwrap().len() / (12 * k),
            bytes_a_value
        );
        let (x, y) = (folder.matrix("x.npy"), folder.matrix("y.npy"));
        let square = |x: &Matrix<f64>, a, b| {
            x.row(a)
                .unwrap()
                .iter()
                .zip(x.row(b).unwrap())
                .map(|(a, b)| (a - b) * (a - b))
                .sum::<f64>()
        };
        for (a, b) in (0..12).flat_map(|a| (0..a).map(move |b| (a, b))) {
            assert!(
                (square(&y, a, b) / square(&x, a, b) - 1.0).abs() <= 0.5,
                "{offset}: rows {a} and {b}"
            );
        }
    }
    // Double precision has no other to turn to.
    folder.write("x.csv", csv(&shaped(12, 500, 3, |_, _, z| 4e15 + z)));
    folder.fails(
        "project x.csv --eps 0.5 -o refused.npy",
        1,
        &["rounding", "offset"],
    );
    assert!(!folder.path("refused.npy").exists());
}

#[cfg(unix)]
#[test]
fn the_record_lies_beside_the_file_that_a_link_leads_to() {
    let folder = Folder::with_genes();
    std::os::unix::fs::symlink("real.csv", folder.path("link.csv")).unwrap();
    folder.ok("project genes.csv --label-column tissue --k 8 -o link.csv");
    folder.ok("project genes.csv --label-column tissue --k 8 --seed 1 -o other.csv");
    for name in ["real.csv", "link.csv"] {
        folder.fails(
            &format!("neighbors other.csv {name} --top 1"),
            1,
            &["--like"],
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_on_standard_input_keeps_its_record() {
    let folder = Folder::with_genes();
    folder.ok("project genes.csv --label-column tissue --k 8 -o first.csv");
    folder.ok("project genes.csv --label-column tissue --k 8 --seed 1 -o other.csv");
    let mut command = folder.command("neighbors first.csv - --top 1");
    let output = command
        .stdin(std::fs::File::open(folder.path("other.csv")).unwrap())
        .output()
        .unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["--like"]);
}
