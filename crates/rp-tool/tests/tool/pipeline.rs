//! Imputation, transforms and scaling, as steps of a model.

use rp_learners::{Classify, ModelFile, Preprocessing, Svm, Transform};
use serde_json::{Value, json};

use crate::support::{
    CACHE, Folder, assert_close, assert_mentions, labelled, number, parity, shaped,
};

#[test]
fn columns_that_are_constant_but_for_gaps_do_not_depend_on_their_coding() {
    let folder = Folder::new();
    let genotypes = shaped(60, 200, 1, |i, j, z| match j {
        ..10 => f64::from(z + 2.0 * (i % 2) as f64 > 1.0),
        _ if z > 1.5 => f64::NAN,
        _ => 2.0,
    });
    let recoded = shaped(60, 200, 1, |i, j, _| 2.0 - genotypes.row(i).unwrap()[j]);
    let [ours, theirs] =
        [genotypes, recoded].map(|x| {
            folder.write("x.csv", labelled(&x, parity));
            number(
                &folder.json("evaluate x.csv --label-column y --impute mean --folds 5")["results"]
                    [0]["error"],
            )
        });
    assert!(ours == theirs && ours < 0.05, "{ours}, {theirs}");
}

#[test]
fn a_total_that_is_constant_up_to_rounding_gets_no_weight() {
    let folder = Folder::new();
    let x = shaped(40, 30, 2, |i, j, z| match j {
        0 => 1.0 + f64::EPSILON * f64::from(i == 3),
        _ => z + (i % 2) as f64,
    });
    folder.write("x.csv", labelled(&x, parity));
    folder.ok("fit x.csv --label-column y -o model.rp");
    let last = &folder.json("inspect model.rp")["weights"][29];
    assert_eq!(
        (&last["feature"], &last["weight"]),
        (&json!("f0"), &json!(0.0))
    );
}

#[test]
fn imputation_costs_the_certificate_only_if_something_was_filled() {
    let folder = Folder::new();
    let table = |gap: bool| {
        let x = shaped(200, 3, 3, |i, _, z| {
            if gap && i % 20 == 7 {
                f64::NAN
            } else {
                z + 4.0 * (i % 2) as f64
            }
        });
        labelled(&x, parity)
    };
    let (fit, diagnose) = (
        "fit x.csv --label-column y --learner svm -o m",
        "diagnose x.csv --label-column y --impute mean",
    );
    let vc = |found: Value| {
        let claims = found["bounds"]["certificates"].as_array().unwrap().clone();
        claims
            .into_iter()
            .find(|claim| claim["theorem"] == "VC" && claim["k"].is_null())
            .unwrap()
    };
    folder.write("x.csv", table(false));
    let certificate = folder.json(&format!("{fit} --impute mean"))["certificate"].clone();
    assert_eq!(
        (&certificate["status"], &certificate),
        (&json!("proved"), &folder.json(fit)["certificate"])
    );
    assert_eq!(vc(folder.json(diagnose))["status"], "proved");

    folder.write("x.csv", table(true));
    let (fitted, claim) = (
        folder.json(&format!("{fit} --impute mean")),
        vc(folder.json(diagnose)),
    );
    assert_eq!(
        (&fitted["certificate"], &claim["status"]),
        (&Value::Null, &json!("indicative"))
    );
    assert_eq!(fitted["uncertified"], claim["reason"]);
}

#[test]
fn a_model_follows_the_occupied_columns_and_not_the_features() {
    let folder = Folder::new();
    let line = |row: usize| format!("{} {}:2 {}:1\n", row % 4, 1 + row % 4, 5 + row % 7);
    folder.write("x.svm", String::from_iter((0..60).map(line)));
    let [narrow, wide] = [11, 1 << 30].map(|features| {
        folder.ok(&format!("fit x.svm --features {features} -o model.rp"));
        assert!(folder.path("model.rp").metadata().unwrap().len() < 4000);
        assert_eq!(
            folder.json("inspect model.rp --top 15")["weights"]
                .as_array()
                .unwrap()
                .len(),
            features.min(15)
        );
        folder.json("predict model.rp x.svm --scores")["scores"].clone()
    });
    assert_eq!(narrow, wide);
}

#[test]
fn transforms_run_in_order_and_the_model_is_the_librarys() {
    let folder = Folder::new();
    let x = shaped(30, 20, 4, |i, j, z| {
        (z + f64::from(i % 2 == j % 2)).exp().floor() * (1 + i) as f64
    });
    folder.write("x.csv", labelled(&x, parity));
    let labels = Vec::from_iter((0..30).map(parity));
    for (flags, transforms, standardized) in [
        (
            "--transform log-cpm --transform snv",
            vec![Transform::LogCpm, Transform::Snv],
            true,
        ),
        ("--transform tf-idf", vec![Transform::TfIdf], false),
        (
            "--transform tf-idf --scale standard",
            vec![Transform::TfIdf],
            true,
        ),
        ("--transform none", vec![], true),
    ] {
        let said = folder.json(&format!(
            "fit x.csv --label-column y --learner svm -o model.rp {flags}"
        ));
        assert_eq!(
            (&said["transforms"], &said["standardized"]),
            (&json!(transforms), &json!(standardized))
        );
        let heaviest = &folder.json("inspect model.rp")["weights"][0];
        assert!(heaviest["standardized_weight"].is_f64());
        assert_eq!(heaviest["weight"].is_f64(), transforms.is_empty());

        let steps = Preprocessing::new()
            .transforms(transforms)
            .standardize(standardized);
        let expected = steps
            .before(Svm::new())
            .fit(&x, &labels)
            .unwrap()
            .scores(&x)
            .unwrap();
        let saved = ModelFile::load(folder.path("model.rp")).unwrap().model;
        assert_close(
            saved.scores(&x).unwrap().as_slice(),
            expected.as_slice(),
            0.0,
        );
    }
    folder.fails(
        "fit x.csv -o m --transform none --transform log",
        2,
        &["none cannot go"],
    );
    folder.write("x.svm", "0 1:1\n1 2:1\n");
    folder.fails("fit x.svm -o m --transform snv", 1, &["sparse"]);
    assert_mentions(&folder.ok("inspect model.rp").out, &["standardised"]);
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_counts_are_learnt_after_log_cpm() {
    let folder = Folder::new();
    let counts = std::fs::read_to_string(format!("{CACHE}/cervical/cervical.txt")).unwrap();
    let samples = counts.lines().next().unwrap().split_whitespace();
    folder.write(
        "sheet.csv",
        samples.fold("sample,class\n".to_owned(), |sheet, name| {
            format!("{sheet}{name},{}\n", &name[..1])
        }),
    );
    folder.write("x.txt", counts);
    let said = folder.json("evaluate x.txt --transpose --label-file sheet.csv --transform log-cpm");
    assert!(number(&said["results"][0]["error"]) < 0.06, "{said}");
}
