//! Reading through the command: each flag that an error names is typed, and must do as it says.

use std::fmt::Write;
use std::time::Instant;

use crate::support::{Folder, assert_mentions, genes, tissue};

/// Expects a refusal that names `flags`, and gives what is said once they are added.
#[track_caller]
fn follow(folder: &Folder, arguments: &str, flags: &str) -> String {
    folder.fails(arguments, 1, &[flags]);
    folder.ok(&format!("{arguments} {flags}")).err
}

#[test]
fn a_hint_is_a_promise() {
    let folder = Folder::new();
    let counted = "0,0.5\n1,0.1\n2,0.7\n3,0.2\n";
    for (text, flags, told) in [
        ("a,b\n1,\n3,4\n", "--impute mean", "2 rows, 2 features"),
        ("a,b\n1,2\n# 3,4\n5,6\n", "--skip-line 3", "2 rows"),
        ("900,902,904\n.1,.2,.3\n.4,.6,.5\n", "--header", "2 rows"),
        ("900,902,904\n.1,.2,.3\n.4,.6,.5\n", "--no-header", "3 rows"),
        (counted, "--row-names", "1 feature"),
        (counted, "--no-row-names", "2 features"),
        ("1,234\t7\n2,500\t8\n", "--decimal comma", "decimal commas"),
        ("1,234\t7\n2,500\t8\n", "--decimal point", "(TSV)"),
        ("a,-x,b\n1,u,2\n3,v,4\n", "--drop=-x", "2 features"),
        (
            "a,y,b\n1,u,2\n3,v,4\n",
            "--label-column y",
            "labels from column 1",
        ),
    ] {
        folder.write("x", text);
        assert_mentions(&follow(&folder, "project x --k 1 -o y.csv", flags), &[told]);
    }
    folder.write("x", "a,it's big\n1,u\n3,v\n");
    folder.fails("project x --k 1 -o y.csv", 1, &[r"--drop 'it'\''s big'"]);
}

#[test]
fn a_flag_that_the_command_lacks_is_not_named() {
    let folder = Folder::new();
    folder.write("x", "a,y,b\n1,u,2\n3,v,4\n");
    let message = folder.pipe("neighbors x x --top 1", "").err;
    assert!(message.contains("--drop y") && !message.contains("--label-column"));
}

#[test]
fn encodings_are_named_for_each_file() {
    let folder = Folder::new();
    folder.write("x", b"\xE0,b\n1,2\n2,1\n1,1\n2,2\n");
    folder.write("y", b"caf\xE9\nth\xE9\ncaf\xE9\nth\xE9\n");
    let fit = "fit x --label-file y -o m";
    folder.fails(fit, 1, &["line 1", "--encoding"]);
    let fit = format!("{fit} --encoding windows-1251");
    folder.fails(&fit, 1, &["y, line 1", "--label-encoding"]);
    assert_mentions(
        &folder.ok(&format!("{fit} --label-encoding latin1")).err,
        &["café"],
    );
    assert_mentions(&folder.ok("inspect m").out, &["а"]);
}

#[test]
fn learning_refuses_bookkeeping_and_a_model_is_never_doubted() {
    let folder = Folder::new();
    let cells = |row: usize| format!("{},{}", 100 + row * 7 % 40, tissue(row).len() + row % 2);
    let mut lines = genes(40, 0).lines().map(String::from).collect::<Vec<_>>();
    lines[0] += ",eid,code";
    (0..40).for_each(|row| write!(lines[row + 1], ",{}", cells(row)).unwrap());
    folder.write("x.csv", lines.join("\n"));
    for command in ["fit -o m", "evaluate", "diagnose"] {
        folder.fails(
            &format!("{command} x.csv --label-column tissue"),
            1,
            &["--drop code", "--keep code"],
        );
    }
    let fit = "fit x.csv --label-column tissue -o m --drop code";
    assert_mentions(&follow(&folder, fit, "--drop eid"), &["60 features"]);
    assert_mentions(&follow(&folder, fit, "--keep eid"), &["61 features"]);
    assert_eq!(
        folder.json("predict m x.csv --label-column tissue")["rows"],
        40
    );
    folder.ok("project x.csv --label-column tissue --k 4 -o small.csv");
}

#[test]
fn labels_that_are_missing_doubtful_or_several() {
    let folder = Folder::new();
    let fit = "fit x --label-column tissue -o m";
    folder.write("x", genes(20, 0).replace("s3,normal", "s3,NA"));
    assert_mentions(&follow(&folder, fit, "--skip-unlabelled"), &["19 rows"]);
    folder.write(
        "x",
        genes(20, 0).replace("normal", "Aa").replace("tumour", "AA"),
    );
    assert_mentions(&follow(&folder, fit, "--keep-label-case"), &["2 classes"]);
    folder.write("x", "1,2 1:1 3:2\n 2:1\n3 4:1\n");
    folder.fails("fit x -o m", 1, &["line 1", "several labels"]);
    assert_eq!(folder.json("project x --k 2 -o y.csv")["rows"], 3);
}

#[test]
fn project_names_the_flag_that_keeps_a_formats_own_labels() {
    let folder = Folder::new();
    folder.write(
        "x",
        "@relation r\n@attribute a real\n@attribute kind {u,v}\n@data\n1,u\n2,v\n",
    );
    assert_mentions(
        &folder.ok("project x --k 1 -o -").err,
        &["--label-column kind"],
    );
    assert_mentions(
        &folder.ok("project x --k 1 -o - --label-column kind").out,
        &["kind,rp1\nu,"],
    );
}

#[test]
fn inspect_names_the_words_of_a_sparse_file() {
    let folder = Folder::new();
    let line = |row: usize| format!("{} 1:{} 3:{}\n", row % 2, row % 3, row % 2 * 9 + row % 5);
    folder.write("x.svm", String::from_iter((0..30).map(line)));
    folder.write("words", "the\nof\nprize\nunused\n");
    folder.ok("fit x.svm --feature-names words -o m");
    assert_mentions(&folder.ok("inspect m --top 1").out, &["prize"]);
    folder.ok("predict m x.svm");
    folder.fails(
        "fit x.svm --feature-names words -o words",
        2,
        &["replace the input"],
    );
}

#[test]
fn the_command_reads_every_container() {
    let folder = Folder::new();
    let fixtures = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../rp-data/tests/files/fixtures"
    );
    for file in ["sheets.xlsx", "polars.parquet", "members.zst"] {
        std::fs::copy(format!("{fixtures}/{file}"), folder.path(file)).unwrap();
    }
    follow(
        &folder,
        "project sheets.xlsx --k 2 -o a.csv",
        "--sheet first",
    );
    follow(
        &folder,
        "project polars.parquet --k 2 -o b.csv",
        "--drop tissue",
    );
    folder.ok("project members.zst --k 2 -o c.csv");
    assert_eq!(folder.matrix("a.csv"), folder.matrix("c.csv"));
    assert_eq!(folder.matrix("b.csv"), folder.matrix("c.csv"));
}

#[test]
fn features_are_matched_by_wavelength_and_invisible_characters_are_shown() {
    let folder = Folder::new();
    folder.write(
        "x.csv",
        "nm,a,b,c\n900.50,1,0,0\n902.25,0,1,0\n904.00,1,1,2\n",
    );
    folder.write("y.csv", "c,5.5\na,1.5\nb,2.5\n");
    folder.ok("fit x.csv --transpose --label-file y.csv --learner least-squares -o m");
    folder.write(
        "new.csv",
        "nm,a,b,c\n904,1,1,2\n902.25,0,1,0\n900.5,1,0,0\n",
    );
    assert_eq!(
        folder.ok("predict m new.csv --transpose").out,
        folder.ok("predict m x.csv --transpose").out
    );

    folder.write("genes.csv", genes(20, 0));
    folder.ok("fit genes.csv --label-column tissue -o m");
    folder.write("new.csv", genes(4, 1).replace(",g7,", ",g\u{AD}7,"));
    folder.fails("predict m new.csv", 1, &["\"g7\"", "\"g\\u{ad}7\""]);
}

#[test]
fn matching_takes_linear_time() {
    let seconds = |count: usize| {
        let folder = Folder::new();
        let table = |order: &[usize]| {
            let line = |cell: &dyn Fn(usize) -> String| {
                order.iter().map(|&at| cell(at) + ",").collect::<String>()
            };
            let names = line(&|at| format!("ENST{at}.1"));
            format!(
                "{names}y\n{}0.5\n{}1.5\n",
                line(&|at| (at % 7).to_string()),
                line(&|at| (at % 5).to_string())
            )
        };
        let mut order = Vec::from_iter(0..count);
        folder.write("x.csv", table(&order));
        order.reverse();
        folder.write("new.csv", table(&order));
        folder.ok("fit x.csv --label-column y --learner least-squares -o m");
        let start = Instant::now();
        folder.ok("predict m new.csv");
        start.elapsed().as_secs_f64()
    };
    // Sixteen times the names would take 256 times as long if each met every other.
    assert!(seconds(64_000) < 64.0 * seconds(4_000));
}

#[cfg(target_os = "linux")]
#[test]
fn escape_codes_in_names_do_not_reach_a_terminal() {
    let folder = Folder::new();
    folder.write("x.csv", "sample,a,b\n\x1B[31mred,1.5,2.5\ns2,2.5,1.5\n");
    assert_mentions(&folder.ok("project x.csv --k 1 -o -").out, &["\x1B[31mred"]);
    // `script` gives the command a terminal. Not every system has it.
    let command = format!("'{}' project x.csv --k 1 -o - -q", env!("CARGO_BIN_EXE_rp"));
    let mut script = std::process::Command::new("script");
    if let Ok(run) = script
        .args(["-qc", &command, "/dev/null"])
        .current_dir(folder.path(""))
        .output()
    {
        assert_mentions(&String::from_utf8(run.stdout).unwrap(), &["\\u{1b}[31mred"]);
    }
}
