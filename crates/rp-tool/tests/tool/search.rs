//! `rp neighbors` and `rp recover`.

use rp_core::Matrix;
use serde_json::json;

use crate::support::{Folder, assert_close, assert_mentions, csv, noise};

#[test]
fn neighbours_are_those_of_a_brute_force() {
    let (folder, base, queries) = (Folder::new(), noise(50, 30, 0), noise(3, 30, 1));
    folder.write("base.csv", csv(&base));
    folder.write("queries.csv", csv(&queries));
    // Re-ranking every row makes the compressive search exact too.
    for flags in ["", "--k 4 --rerank 50"] {
        let said = folder.json(&format!("neighbors base.csv queries.csv --top 5 {flags}"));
        for (at, query) in queries.as_slice().chunks(30).enumerate() {
            let distance = |row: &[f64]| {
                row.iter()
                    .zip(query)
                    .map(|(a, b)| (a - b).powi(2))
                    .sum::<f64>()
                    .sqrt()
            };
            let mut all: Vec<_> = base.as_slice().chunks(30).map(distance).zip(0..).collect();
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (distances, rows): (Vec<_>, Vec<usize>) = all[..5].iter().copied().unzip();
            assert_eq!(said["indices"][at], json!(rows));
            let found: Vec<f64> = serde_json::from_value(said["distances"][at].clone()).unwrap();
            assert_close(&found, &distances, 1e-12);
        }
    }
    folder.fails(
        "neighbors base.csv queries.csv --top 51",
        1,
        &["--top", "50 rows"],
    );
    folder.fails(
        "neighbors base.csv queries.csv --top 1 --rerank 5",
        2,
        &["--k"],
    );
}

#[test]
fn neighbours_go_by_name_and_features_are_matched() {
    let folder = Folder::new();
    folder.write("base.csv", "id,x,y,kind\norigin,0,0,a\nfar,6,4,b\n");
    folder.write("queries.csv", "id,y,x\nq,4,3\n");
    let table = folder
        .ok("neighbors base.csv queries.csv --top 2 --drop kind")
        .out;
    assert_eq!(
        table,
        "query,rank,neighbor,distance\nq,1,far,3.0\nq,2,origin,5.0\n"
    );
}

#[test]
fn libsvm_queries_share_the_base_and_may_be_wider() {
    let folder = Folder::new();
    folder.write("base.svm", "1 0:1\n1 1:3\n");
    folder.write("queries.svm", "1 1:3 9:4\n");
    let said = folder.json("neighbors base.svm queries.svm --top 1");
    assert_eq!(
        (&said["indices"], &said["distances"]),
        (&json!([[1]]), &json!([[4.0]]))
    );
}

#[test]
fn sparse_rows_come_back_from_their_projections() {
    let folder = Folder::new();
    let entry = |i, j| {
        if j % 100 == 7 * i {
            j as f64 / 100.0 - 4.5
        } else {
            0.0
        }
    };
    let signals = Matrix::from_fn(3, 1000, entry).unwrap();
    folder.write("signals.csv", csv(&signals));
    folder.ok("project signals.csv -o measured.csv --k 120 --seed 7");
    let said = folder.json("recover measured.csv -o back.npy --features 1000 --seed 7");
    assert_eq!(
        (&said["converged"], &said["row_nonzeros"]),
        (&json!(true), &json!([10, 10, 10]))
    );
    assert_close(
        folder.matrix("back.npy").as_slice(),
        signals.as_slice(),
        1e-8,
    );

    // The record has the width and the seed, and no flag may contradict it.
    let said = folder.json("recover measured.csv -o again.npy");
    assert_eq!(
        (&said["seed"], &said["unrecovered_rows"]),
        (&json!(7), &json!([]))
    );
    assert_eq!(folder.matrix("again.npy"), folder.matrix("back.npy"));
    folder.fails(
        "recover measured.csv -o back.npy --seed 0",
        1,
        &["--seed is 0", "has 7"],
    );
    folder.fails(
        "recover measured.csv -o back.npy --features 999",
        1,
        &["has 1000"],
    );

    folder.write("bare.csv", folder.text("measured.csv"));
    folder.fails(
        "recover bare.csv -o back.npy",
        2,
        &["no record", "--features"],
    );
    let wrong_seed = folder.pipe("recover bare.csv -o wrong.npy --features 1000 --json", "");
    assert_eq!(wrong_seed.status, Some(1));
    assert_mentions(
        &wrong_seed.err,
        &["3 rows were not recovered", "0, 1, 2", "seed"],
    );
    assert_mentions(&wrong_seed.out, &[r#""unrecovered_rows":[0,1,2]"#]);
    assert_eq!(folder.matrix("wrong.npy").rows(), 3);
}

#[test]
fn labels_kept_by_a_projection_are_no_measurement() {
    let folder = Folder::new();
    folder.write("x.svm", "1 3:2.5 40:-1\n");
    folder.ok("project x.svm -o y.csv --features 50 --k 30 --label-column 0");
    for flags in ["", "--label-column label"] {
        let said = folder.json(&format!("recover y.csv -o back.csv --features 50 {flags}"));
        assert_eq!(
            (&said["k"], &said["row_nonzeros"]),
            (&json!(30), &json!([2]))
        );
    }
}
