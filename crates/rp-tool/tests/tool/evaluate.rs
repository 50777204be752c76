use rp_data::ReadOptions;
use rp_learners::{Evaluation, Learner, Splits, Svm, TestSize};
use serde_json::Value;

use crate::support::{Folder, assert_mentions, genes, noise, tissue};

const EVALUATE: &str = "evaluate genes.csv --label-column tissue";

fn error(said: &Value, learner: usize) -> f64 {
    said["results"][learner]["error"].as_f64().unwrap()
}

#[test]
fn learners_come_in_order_and_then_the_baseline() {
    let folder = Folder::with_genes();
    let said = folder.json(&format!(
        "{EVALUATE} --learner svm --learner ensemble --folds 4"
    ));
    let results = said["results"].as_array().unwrap();
    let names: Vec<_> = results.iter().map(|result| &result["learner"]).collect();
    assert_eq!(names, ["svm", "ensemble", "majority"]);
    assert_eq!([0, 1, 2].map(|at| error(&said, at)), [0.0, 0.0, 0.5]);
    assert_eq!(results[2]["balanced_error"], 0.5);
    let table = folder.ok(EVALUATE).out;
    assert_mentions(
        &table,
        &[
            "25 stratified splits",
            "8 test rows",
            "seed 0",
            "auto",
            "50.0%",
        ],
    );
}

#[test]
fn the_flags_reach_the_library() {
    let folder = Folder::with_genes();
    let flags = "--learner svm --k 3 --cost 0.02 --splits 7 --test-size 12 --seed 5";
    let said = folder.json(&format!("{EVALUATE} {flags}"));

    let data = ReadOptions::new()
        .label_column("tissue")
        .read(folder.path("genes.csv"))
        .unwrap();
    let labels = data.labels().unwrap().texts();
    let splits = Splits::random(TestSize::Rows(12))
        .repeats(7)
        .seed(5)
        .stratified(labels)
        .unwrap();
    let learner = Svm::new().cost(0.02).compressive(3).seed(5).standardized();
    let expected = Evaluation::run(&learner, data.samples(), labels, &splits).unwrap();
    assert!(expected.error().mean() > 0.0);
    assert_eq!(error(&said, 0), expected.error().mean());
    assert_eq!(
        said["results"][0]["std_error"],
        expected.error().std_error().unwrap()
    );
    assert_eq!(
        folder.json(&format!("{EVALUATE} {flags} --impute mean")),
        said
    );
}

#[test]
fn genes_in_rows_with_a_shuffled_sample_sheet_give_the_same_result() {
    let (folder, table) = (Folder::with_genes(), genes(40, 0));
    let rows: Vec<Vec<_>> = table
        .lines()
        .map(|line| line.split(',').collect())
        .collect();
    let column = |at: usize| Vec::from_iter(rows.iter().map(|row| row[at])).join("\t") + "\n";
    folder.write(
        "matrix.tsv",
        (0..62)
            .filter(|&at| at != 1)
            .map(column)
            .collect::<String>(),
    );
    let sheet = (0..40).rev().map(|row| format!("s{row},{}\n", tissue(row)));
    folder.write("samples.csv", sheet.collect::<String>());

    let (flags, arguments) = (
        "--learner fld --k 3",
        "evaluate matrix.tsv --label-file samples.csv",
    );
    folder.fails(arguments, 1, &["--transpose"]);
    let clean = folder.json(&format!("{EVALUATE} {flags}"));
    assert!(error(&clean, 0) > 0.0);
    assert_eq!(
        folder.json(&format!("{arguments} --transpose {flags}")),
        clean
    );
}

#[test]
fn a_gap_is_filled_from_the_training_rows_alone() {
    let folder = Folder::new();
    // Each row is tested alone, by its nearest neighbour. The row at 8 finds the gap, and the gap
    // finds it. Without the row at 30 the gap lies at 4, so that row finds the "b" at 8 and makes a
    // third error; had it counted towards the mean, the gap at 10.5 would have put it right.
    folder.write("x.csv", "x,y\n0,b\n4,b\n8,b\n30,a\nNA,a\n");
    let flags = "--impute mean --folds 5 --learner knn --scale none";
    assert_eq!(
        error(
            &folder.json(&format!("evaluate x.csv --label-column y {flags}")),
            0
        ),
        0.6
    );
}

#[test]
fn measurements_get_a_regression() {
    let (folder, x) = (Folder::new(), noise(30, 2, 0));
    let line = |row: &[f64]| format!("{},{},{}\n", row[0], row[1], 3.0 * row[0] - row[1]);
    folder.write(
        "x.csv",
        x.as_slice().chunks(2).map(line).collect::<String>(),
    );
    let results = &folder.json("evaluate x.csv --label-column 2")["results"];
    assert_eq!(
        [&results[0]["learner"], &results[1]["learner"]],
        ["auto", "mean"]
    );
    assert!(results[0]["rmse"].as_f64().unwrap() < 1e-10);
    assert!(results[1]["rmse"].as_f64().unwrap() > 2.0);
    folder.fails(
        "evaluate x.csv --label-column 2 --learner least-squares --learner svm",
        2,
        &["classifiers"],
    );
}

#[test]
fn splits_that_cannot_be_made() {
    let folder = Folder::with_genes();
    folder.fails(&format!("{EVALUATE} --folds 3 --splits 2"), 2, &["--folds"]);
    folder.fails(&format!("{EVALUATE} --test-size 1.5"), 2, &["fraction"]);
    folder.fails(
        &format!("{EVALUATE} --test-size 40"),
        1,
        &["test size", "39"],
    );
    folder.fails(&format!("{EVALUATE} --folds 41"), 1, &["folds", "40"]);
}

#[test]
#[ignore = "needs the fetched data sets"]
fn real_data_leukemia_is_read_as_it_comes_and_learnt() {
    let folder = Folder::new();
    let source = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../.cache/data/leukemia_large/leukemia.csv"
    );
    std::fs::copy(source, folder.path("leukemia.csv")).unwrap();
    let said = folder.json("evaluate leukemia.csv --label-column 7129 --learner ensemble");
    assert_eq!([&said["rows"], &said["features"]], [72, 7129]);
    // An independent run in NumPy gives about 3%, and the baseline is 35%.
    assert!(error(&said, 0) < 0.08);
}

#[test]
fn leave_one_out_does_not_flatter_learners_against_the_baseline() {
    let said = Folder::with_genes().json(&format!("{EVALUATE} --learner fld --folds 40"));
    assert_eq!(error(&said, 1), 0.5);
}

#[test]
fn balanced_learners_are_ranked_by_balanced_error() {
    let (folder, x) = (Folder::new(), noise(200, 1, 0));
    let line = |(row, value): (usize, &f64)| {
        let rare = f64::from(row % 20 == 0);
        format!("{},{rare}\n", value + 1.5 * rare)
    };
    folder.write(
        "x.csv",
        x.as_slice()
            .iter()
            .enumerate()
            .map(line)
            .collect::<String>(),
    );
    let said = folder.json("evaluate x.csv --label-column 1 --learner svm --balanced");
    assert!(error(&said, 0) > error(&said, 1));
    assert!(said["results"][0]["p_value"].is_null());
}

#[test]
fn no_share_of_splits_is_shown_where_every_feature_is_among_the_top() {
    for (width, is_shown) in [(20, false), (21, true)] {
        let (folder, x) = (Folder::new(), noise(30, width + 1, 0));
        let line = |row: &[f64]| Vec::from_iter(row.iter().map(f64::to_string)).join(",") + "\n";
        folder.write(
            "x.csv",
            x.as_slice().chunks(width + 1).map(line).collect::<String>(),
        );
        folder.json("evaluate x.csv --label-column 0 --folds 3 -o r.html");
        let page = folder.text("r.html");
        assert!(page.contains("mean rank"));
        assert_eq!(page.contains("splits in the top 20"), is_shown);
    }
}

#[test]
fn a_code_among_numeric_labels_is_no_class_unless_asked() {
    let folder = Folder::new();
    let write = |code: &str, label: &dyn Fn(usize) -> f64| {
        let line = |row: usize| {
            let label = if row % 8 == 3 {
                code.to_owned()
            } else {
                label(row).to_string()
            };
            format!("{},{label}\n", (row as f64).sin())
        };
        folder.write(
            "x.csv",
            "g,y\n".to_owned() + &(0..40).map(line).collect::<String>(),
        );
    };
    let (classes, values) = (
        |row: usize| (row % 2) as f64,
        |row: usize| 4.55 + (row % 12) as f64,
    );
    let fit = "fit x.csv --label-column y -o m.rp";
    for (code, label) in [
        (".", classes as fn(usize) -> f64),
        ("NULL", classes),
        ("<4.5", values),
    ] {
        write(code, &label);
        folder.fails(fit, 1, &[code, "--skip-unlabelled", "--task classify"]);
        folder.json(&format!("{fit} --task classify"));
    }
    write("X", &classes);
    assert_eq!(folder.json(fit)["classes"].as_array().unwrap().len(), 3);
}
