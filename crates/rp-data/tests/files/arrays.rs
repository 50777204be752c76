//! `.npy` and `.npz`.

use rp_data::Values;

use crate::common::*;

#[test]
fn files_written_by_numpy_and_scipy() {
    let storage = |name| {
        let data = options().read(fixture(name)).unwrap();
        assert_eq!(rows(&data), X, "{name}");
        assert_eq!(
            rows(&read(&options(), std::fs::read(fixture(name)).unwrap())),
            X,
            "{name} piped"
        );
        data.into_values()
    };
    assert!(matches!(storage("f16.npy"), Values::DenseF32(_)));
    assert!(matches!(storage("x-and-y.npz"), Values::DenseF32(_)));
    assert!(matches!(
        storage("big-endian-fortran.npy"),
        Values::DenseF64(_)
    ));
    for name in ["csr.npz", "csc.npz", "coo.npz"] {
        assert!(matches!(storage(name), Values::SparseF64(_)));
    }
    fails(options().read(fixture("dia.npz")), &["tocsr"]);
}

#[test]
fn integers_and_booleans_in_either_byte_order() {
    for bytes in [1, 2, 4, 8] {
        let little = [
            &(-2_i64).to_le_bytes()[..bytes],
            &5_i64.to_le_bytes()[..bytes],
        ]
        .concat();
        let big: Vec<u8> = little
            .chunks(bytes)
            .flat_map(|item| item.iter().rev())
            .copied()
            .collect();
        for (order, data) in [('<', little), ('>', big)] {
            let values = |kind| {
                rows(&read(
                    &options(),
                    npy(&format!("{order}{kind}{bytes}"), false, "(1, 2)", &data),
                ))
            };
            assert_eq!(values('i'), [[-2.0, 5.0]]);
            assert_eq!(values('u'), [[256_f64.powi(bytes as i32) - 2.0, 5.0]]);
        }
    }
    assert_eq!(
        rows(&read(&options(), npy("|b1", false, "(2,)", &[1, 0]))),
        [[1.0, 0.0]]
    );
}

#[test]
fn an_archive_with_several_arrays() {
    assert_eq!(
        labels(&options().read(fixture("x-and-y.npz")).unwrap()),
        ["tumour", "normal"]
    );
    let two = fixture("two-matrices.npz");
    fails(options().read(&two), &["\"train\"", "Array("]);
    fails(options().array("other").read(&two), &["no array \"other\""]);
    assert_eq!(
        rows(&options().array("test").transpose(true).read(&two).unwrap()),
        X
    );
}

#[test]
fn columns_are_chosen_by_number() {
    for name in ["f16.npy", "csr.npz", "sparse.mtx"] {
        let data = options()
            .label_column("0")
            .drop_column("1")
            .read(fixture(name))
            .unwrap();
        assert_eq!(rows(&data), [[-2.0], [0.25]]);
        assert_eq!(labels(&data), ["1.5", "0"]);
        let values = options().read(fixture(name)).unwrap().into_values();
        let picked = values
            .select_rows(&[1])
            .unwrap()
            .select_cols(&[2, 1, 2])
            .unwrap();
        let mut data = data;
        *data.values_mut() = picked;
        assert_eq!(rows(&data), [[0.25, 4.0, 0.25]]);
        fails(values.select_rows(&[2]).map_err(Into::into), &["rows"]);
    }
}

#[test]
fn values_that_are_not_finite() {
    let with = |value| npy("<f8", false, "(2, 2)", &le_bytes([1.0, 2.0, 3.0, value]));
    refused(
        &options(),
        with(f64::NAN),
        &["row 1, column 1", "AllowMissing"],
    );
    refused(
        &options().allow_missing(true),
        with(f64::INFINITY),
        &["row 1, column 1", "finite"],
    );
    refused(
        &options().allow_missing(true).label_column("1"),
        with(f64::NAN),
        &["label"],
    );
    assert_eq!(
        rows(&read(&options().drop_column("1"), with(f64::NAN))),
        [[1.0], [3.0]]
    );
}

#[test]
fn a_header_that_claims_too_much_is_refused_before_allocating() {
    let folder = Folder::new();
    for fortran in [false, true] {
        let bytes = npy("<f8", fortran, "(1000000000, 1000000)", &[0; 16]);
        fails(
            options().read(folder.file("x.npy", &bytes)),
            &["claims", "holds 16"],
        );
        refused(&options(), &bytes, &["cut short"]);
    }
    refused(
        &options(),
        npy("<f8", false, "(99999999999, 99999999999)", &[]),
        &["limit"],
    );
    refused(
        &options(),
        npy("<f8", false, "(1, 99999999999)", &[]),
        &["features", "limit"],
    );
    refused(&options(), b"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF", &["limit"]);
}

#[test]
fn arrays_that_are_no_matrix_of_numbers() {
    refused(
        &options(),
        npy("<f8", false, "(1, 1, 1)", &[0; 8]),
        &["reshape"],
    );
    refused(
        &options(),
        npy("<c16", false, "(1, 1)", &[0; 16]),
        &["Complex"],
    );
    refused(&options(), npy("|O", false, "(1, 1)", &[]), &["pickled"]);
    refused(&options(), npy("<f8", false, "(0, 3)", &[]), &["no rows"]);
    refused(
        &options(),
        npy("<f8", false, "(3, 0)", &[]),
        &["no features"],
    );
    refused(
        &options(),
        npy("<f8", false, "(1, 1)", &[0; 16]),
        &["more follows"],
    );
}
