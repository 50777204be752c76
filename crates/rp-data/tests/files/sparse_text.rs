//! LIBSVM and Matrix Market.

use rp_data::{IndexBase, Values};

use crate::common::*;

#[test]
fn libsvm_from_either_base() {
    for (text, base) in [
        ("+1 1:1.5 3:-2 \r\n-1 3:0.25 2:4\r\n", IndexBase::One),
        (
            "# made today\n+1 qid:7 0:1.5 2:-2 # first\n\n-1\t1:4\t2:.25",
            IndexBase::Zero,
        ),
    ] {
        let data = read(&options(), text);
        assert_eq!(
            (rows(&data), data.index_base()),
            (X.map(Vec::from).into(), Some(base))
        );
        assert_eq!(labels(&data), ["+1", "-1"]);
        assert!(matches!(data.values(), Values::SparseF64(_)));
    }
    assert!(
        read(&options(), "1:1.5 3:-2\n2:4 3:0.25\n")
            .labels()
            .is_none()
    );
    assert_eq!(
        rows(&read(&options(), "a\nb 2:1\n")),
        [[0.0, 0.0], [0.0, 1.0]]
    );
}

#[test]
fn a_test_file_is_read_as_the_training_file_was() {
    let train = read(&options(), "1 0:1 3:1\n");
    let like_train = options()
        .features(train.features())
        .index_base(train.index_base().unwrap());
    assert_eq!(rows(&read(&like_train, "1 1:5\n")), [[0.0, 5.0, 0.0, 0.0]]);

    let wider = "1 1:5\n1 3:2 4:7\n";
    refused(
        &like_train,
        wider,
        &["line 2", "index 4", "IgnoreNewFeatures"],
    );
    let data = read(&like_train.ignore_new_features(true), wider);
    assert_eq!(rows(&data)[1], [0.0, 0.0, 0.0, 2.0]);
    reports(&data, &["skipped 1 new feature"]);
    refused(
        &options().index_base(IndexBase::One),
        "1 0:1\n",
        &["line 1", "IndexBase(Zero)"],
    );
}

#[test]
fn damaged_libsvm() {
    for (line, message) in [
        ("1 2:1 2:3", "twice"),
        ("1 2:", "index:value"),
        ("1 -2:1", "index:value"),
        ("1 2:x", "\"x\""),
        ("1 2:nan", "AllowMissing"),
        ("2:1", "label is missing"),
        ("1 99999999999999999999999:1", "limit"),
    ] {
        refused(
            &options().training(true),
            format!("1 1:1 2:2 3:3\n{line}\n"),
            &["line 2", message],
        );
    }
}

fn market(kind: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix {kind}\n% a comment\n{body}")
}

#[test]
fn matrix_market_written_by_scipy() {
    for name in ["sparse.mtx", "dense.mtx"] {
        assert_eq!(rows(&options().read(fixture(name)).unwrap()), X);
        let transposed = options().transpose(true).read(fixture(name)).unwrap();
        assert_eq!(rows(&transposed), [[1.5, 0.0], [0.0, 4.0], [-2.0, 0.25]]);
    }
}

#[test]
fn matrix_market_symmetries_patterns_and_repeats() {
    for (kind, body, expected) in [
        (
            "coordinate pattern symmetric",
            "2 2 2\n2 1\n2 2\n",
            [[0.0, 1.0], [1.0, 1.0]],
        ),
        (
            "coordinate integer skew-symmetric",
            "2 2 1\n2 1 3\n",
            [[0.0, -3.0], [3.0, 0.0]],
        ),
        (
            "coordinate real general",
            "2 2 2\n1 2 3\n1 2 4\n",
            [[0.0, 7.0], [0.0, 0.0]],
        ),
        (
            "array real symmetric",
            "2 2\n1\n2\n3\n",
            [[1.0, 2.0], [2.0, 3.0]],
        ),
        (
            "array real skew-symmetric",
            "2 2\n5\n",
            [[0.0, -5.0], [5.0, 0.0]],
        ),
    ] {
        assert_eq!(
            rows(&read(&options(), market(kind, body))),
            expected,
            "{kind}"
        );
    }
}

#[test]
fn damaged_matrix_market() {
    for (kind, body, message) in [
        (
            "coordinate real general",
            "2 2 999999999999\n1 1 1\n",
            "cut short",
        ),
        ("array real general", "100000000 1000000\n1\n", "cut short"),
        (
            "coordinate real general",
            "999999999999 2 1\n1 1 1\n",
            "limit",
        ),
        ("coordinate real general", "2 2 1\n1 1 1\n2 2 1\n", "line 5"),
        ("coordinate real general", "2 2 1\n0 1 1\n", "from 1 to 2"),
        ("coordinate real general", "2 2 1\n1 1\n", "fields"),
        ("coordinate complex general", "2 2 0\n", "complex"),
        ("array real symmetric", "2 3\n", "symmetric"),
    ] {
        refused(&options(), market(kind, body), &[message]);
    }
}

#[test]
fn a_banner_with_odd_spaces_is_still_no_table() {
    let text = "%%MatrixMarket\u{A0}matrix coordinate real general\n1 2 1\n1 2 5\n";
    assert_eq!(rows(&read(&options(), text)), [[0.0, 5.0]]);
}

#[test]
fn libsvm_cannot_be_read_with_no_features() {
    let none = options().features(0).ignore_new_features(true);
    refused(&none, "+1 1:0.5\n", &["features must be at least 1"]);
}
