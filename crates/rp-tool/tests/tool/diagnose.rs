//! `rp diagnose`, on data whose answer is known by construction.

use rp_core::Matrix;
use serde_json::Value;

use crate::support::{
    CACHE, Folder, assert_close, assert_mentions, csv, genes, labelled, noise, number, parity,
    shaped,
};

/// Rows that are a linear image of `rank` normal coordinates, with the first of those.
fn low_rank(rows: usize, features: usize, rank: usize) -> (Matrix<f64>, Vec<f64>) {
    let (z, basis) = (noise(rows, rank, 1), noise(features, rank, 2));
    let entry = |i, j| {
        let terms = z.row(i).unwrap().iter().zip(basis.row(j).unwrap());
        terms.map(|(a, b)| a * b).sum()
    };
    let first = z.as_slice().iter().step_by(rank).copied().collect();
    (Matrix::from_fn(rows, features, entry).unwrap(), first)
}

/// A folder with `x.csv`, and the labels in `y.txt`.
fn folder(x: &Matrix<f64>, labels: impl IntoIterator<Item = impl ToString>) -> Folder {
    let folder = Folder::new();
    folder.write("x.csv", csv(x));
    let lines = labels.into_iter().map(|label| label.to_string() + "\n");
    folder.write("y.txt", lines.collect::<String>());
    folder
}

fn side(value: f64) -> &'static str {
    if value > 0.0 { "up" } else { "down" }
}

/// Runs the commands that end the summary, through a shell, and gives the diagnosis.
fn follow_advice(folder: &Folder, arguments: &str) -> Value {
    let summary = folder.ok(arguments).out;
    let script = &summary[summary.find("\n# ").expect("it ends with commands")..];
    let script = format!("set -e; rp() {{ \"$0\" \"$@\" --json; }}{script}");
    let mut shell = std::process::Command::new("sh");
    let ran = shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_rp")])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(ran.status.success(), "{script}\n{ran:?}");
    let printed = String::from_utf8(ran.stdout).unwrap();
    let evaluated: Value = serde_json::from_str(printed.lines().next().unwrap()).unwrap();

    let found = folder.json(arguments);
    let command = found["command"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str().unwrap());
    let again = folder.command("--json").args(command).output().unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&again.stdout).unwrap(),
        evaluated
    );
    let (learning, result) = (&found["learning"], &evaluated["results"][0]);
    let got = match learning["measure"].as_str().unwrap() {
        "squared_error" => number(&result["rmse"]).powi(2),
        measure => number(&result[measure]),
    };
    // The same splits and the same matrix leave nothing to chance.
    assert_close(
        &[got],
        &[number(&learning["expected"]["loss"])],
        1e-12 * got,
    );
    found
}

#[test]
#[cfg(unix)]
fn its_commands_give_the_error_that_it_quotes() {
    let folder = Folder::new();
    // Half the features are noise in large units, which swamps a projection that is not scaled.
    let units = shaped(70, 80, 7, |i, j, z| {
        if j < 40 {
            z + 1.5 * (i % 2) as f64
        } else {
            1000.0 * z
        }
    });
    folder.write("it's.csv", labelled(&units, parity));
    let found = follow_advice(
        &folder,
        "diagnose it's.csv --label-column y --drop f3 --seed 4",
    );
    let quoted = &found["learning"]["expected"];
    assert!(
        found["worthwhile"] == true
            && number(&quoted["loss"]) < 0.1
            && folder.path("model.rp").exists()
    );
    let projected = folder.json("evaluate projected.csv --label-column y --learner fld --covariance ridge --scale none --seed 4");
    assert_close(
        &[number(&projected["results"][0]["error"])],
        &[number(&quoted["loss"])],
        number(&quoted["std_error"]),
    );

    let (x, first) = low_rank(60, 64, 4);
    folder.write("x.csv", labelled(&x, |row| first[row].to_string()));
    follow_advice(
        &folder,
        "diagnose x.csv --label-column y --transform unit --family sparse-sign --nonzeros 2",
    );
    let words = |row: usize| {
        format!(
            "{} {}:{} {}:1\n",
            row % 5 / 4,
            1 + row % 5 / 4,
            5 + row % 2,
            10 + row % 90
        )
    };
    folder.write("x.svm", String::from_iter((0..600).map(words)));
    follow_advice(
        &folder,
        "diagnose x.svm --learner knn --transform tf-idf --family srht",
    );
}

#[test]
fn the_summary_leaves_what_cannot_be_acted_on_to_the_report() {
    let summary = Folder::with_genes()
        .ok("diagnose genes.csv --label-column tissue")
        .out;
    assert_mentions(&summary, &["Expect", "always guessing the commonest class"]);
    assert!(
        !["Gordon", "vacuous", "γ", "width"]
            .iter()
            .any(|word| summary.contains(word)),
        "{summary}"
    );
}

#[test]
fn labels_in_a_subspace_need_about_its_dimension() {
    let (x, first) = low_rank(200, 128, 4);
    let folder = folder(&x, first.iter().map(|&z| side(z)));
    let found = folder.json("diagnose x.csv --label-file y.txt");
    // Two dimensions cannot hold four, and four do so exactly.
    assert!((4.0..=8.0).contains(&number(&found["k"])), "{found}");
    assert_eq!(found["worthwhile"], true);
    assert_eq!(found["family"], "gaussian");
    // The width of a 4-dimensional subspace is E χ₄.
    let size = &found["geometry"];
    assert_close(
        &[number(&size["width"])],
        &[1.88],
        4.0 * number(&size["width_std_error"]),
    );
    let holdout = &found["bounds"]["certificates"][0];
    assert_eq!(
        (&holdout["k"], &holdout["status"]),
        (&found["k"], &"proved".into())
    );
    assert!(number(&holdout["bound"]) < 0.3);
}

#[test]
fn a_signal_in_one_of_many_noisy_features_is_a_poor_case() {
    let x = noise(600, 24, 3);
    let folder = folder(
        &x,
        x.as_slice().iter().step_by(24).map(|&value| side(value)),
    );
    let arguments = "diagnose x.csv --label-file y.txt";
    let found = folder.json(arguments);
    assert_eq!(
        (&found["worthwhile"], &found["k"]),
        (&false.into(), &24.into())
    );
    assert_eq!(found["learning"]["learnable"], true);
    assert_mentions(
        &folder.ok(arguments).out,
        &["poor choice", "keep all 24 features"],
    );
}

#[test]
fn labels_that_are_noise_choose_no_k() {
    let folder = folder(&noise(100, 40, 4), (0..100).map(|row| row % 2));
    let found = folder.json("diagnose x.csv --label-file y.txt");
    assert_eq!(found["learning"]["k"], Value::Null);
    assert_mentions(found["reason"].as_str().unwrap(), &["labels are no guide"]);
}

#[test]
fn the_recommended_k_keeps_the_distances_that_project_writes() {
    let (x, _) = low_rank(40, 400, 20);
    let folder = folder(&x, [0; 0]);
    let found = folder.json("diagnose x.csv --eps 0.4 --seed 5");
    assert_eq!(found["learning"], Value::Null);
    let share_kept = |k: u64| {
        folder.ok(&format!("project x.csv -o y.npy --k {k} --seed 5"));
        let y = folder.matrix("y.npy");
        let distance = |x: &Matrix<f64>, (i, j)| {
            let terms = x.row(i).unwrap().iter().zip(x.row(j).unwrap());
            terms.map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
        };
        let pairs = (0..40).flat_map(|i| (0..i).map(move |j| (i, j)));
        let kept =
            pairs.filter(|&pair| (distance(&y, pair) / distance(&x, pair) - 1.0).abs() <= 0.4);
        kept.count() as f64 / 780.0
    };
    let least = found["distortion"]["k"].as_u64().unwrap();
    assert!(share_kept(least) >= 0.95 && share_kept(least - 1) < 0.95);
    assert!(share_kept(found["k"].as_u64().unwrap()) >= 0.95);
}

#[test]
fn measurements_get_the_default_regressor() {
    let (x, first) = low_rank(60, 64, 4);
    let found = folder(&x, first).json("diagnose x.csv --label-file y.txt");
    assert_eq!(found["learning"]["measure"], "squared_error");
    assert_eq!((&found["k"], &found["bounds"]), (&4.into(), &Value::Null));
}

#[test]
fn sparse_unequal_classes_get_sparse_signs_and_the_balanced_error() {
    let line = |row: usize| {
        let class = [0, 0, 0, 1, 2][row % 5];
        format!("{class} {}:5 {}:1\n", 1 + class, 10 + row)
    };
    let folder = Folder::new();
    folder.write("x.svm", (0..60).map(line).collect::<String>());
    let found = folder.json("diagnose x.svm --learner svm --scale none");
    assert_eq!(found["family"], "sparse-sign");
    assert_eq!(found["learning"]["measure"], "balanced_error");
    assert_close(
        &[number(&found["learning"]["baseline"]["loss"])],
        &[2.0 / 3.0],
        1e-12,
    );
    assert_eq!(found["bounds"]["against_rest"], "0");
}

#[test]
fn says_when_it_samples() {
    let folder = folder(&noise(10_050, 4, 6), [0; 0]);
    let phrases = [
        "of 10,050 rows",
        "2,000 for distances",
        "10,000 for neighbours",
    ];
    assert_mentions(&folder.ok("diagnose x.csv").out, &phrases);
}

#[test]
fn the_report_marks_vacuous_bounds_and_keeps_names_as_text() {
    let folder = Folder::new();
    let table = genes(40, 0)
        .replace("tumour", "<i>")
        .replacen("normal", "other", 5);
    folder.write("a&b.csv", table);
    let arguments = "diagnose a&b.csv --label-column tissue";
    folder.ok(&format!("{arguments} -o report.html --threads 1"));
    let report = folder.text("report.html");
    assert_eq!(report.matches("role=\"img\"").count(), 5);
    assert_mentions(&report, &["a&amp;b.csv", "&lt;i&gt;", "vacuous; ", "γ(T)"]);
    assert!(!report.contains("<i>") && !report.contains("NaN"));
    assert_eq!(
        folder.ok(&format!("{arguments} -o - --threads 3")).out,
        report
    );
}

#[test]
fn filled_gaps_leave_only_the_hold_out_proved() {
    let folder = Folder::new();
    // Every third row has a gap, so that the training rows have some whichever they are.
    let with_gap = |(row, line): (usize, &str)| match row % 3 {
        1 => format!("{},NA\n", line.rsplit_once(',').unwrap().0),
        _ => format!("{line}\n"),
    };
    folder.write(
        "gap.csv",
        String::from_iter(genes(40, 0).lines().enumerate().map(with_gap)),
    );
    folder.fails("diagnose gap.csv --label-column tissue", 1, &["--impute"]);
    let found = folder.json("diagnose gap.csv --label-column tissue --impute mean");
    let claims = found["bounds"]["certificates"].as_array().unwrap();
    for claim in claims {
        assert_eq!(
            claim["status"] == "proved",
            claim["theorem"] == claims[0]["theorem"],
            "{claim}"
        );
    }
}

#[test]
fn refuses_what_cannot_be_diagnosed_and_leaves_no_report() {
    let folder = Folder::with_genes();
    let cases = [
        (csv(&noise(9, 5, 0)), "at least 10 rows"),
        (csv(&noise(20, 1, 0)), "only one feature"),
        ("1,2,3\n".repeat(20), "no pair of different rows"),
    ];
    for (table, phrase) in cases {
        folder.write("x.csv", table);
        folder.fails("diagnose x.csv -o report.html", 1, &[phrase]);
    }
    assert!(!folder.path("report.html").exists());
    folder.fails("diagnose x.csv --learner svm", 2, &["needs labels"]);
    folder.fails("diagnose x.csv --eps 1", 2, &["eps"]);
    folder.fails("diagnose genes.csv -o genes.csv", 2, &["replace the input"]);
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_leukemia_is_learnt_in_a_projection() {
    let folder = Folder::new();
    let table = std::fs::read(format!("{CACHE}/leukemia_large/leukemia.csv")).unwrap();
    folder.write("x.csv", table);
    let found = folder.json("diagnose x.csv --label-column 7129");
    assert!(found["learning"]["plausible_k"].is_u64());
    let learning = &found["learning"];
    // 25 of the 72 rows are in the smaller class, and published errors are about 3%.
    assert_close(
        &[number(&learning["baseline"]["loss"])],
        &[25.0 / 72.0],
        0.01,
    );
    assert!(number(&learning["data_space"]["loss"]) < 0.06);
}
