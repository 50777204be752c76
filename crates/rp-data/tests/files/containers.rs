//! Workbooks, Parquet, Zstandard, 10x folders and files of feature names. `fixtures/make.py` wrote
//! the binary ones with other people's programs.

use crate::common::*;

const MATRIX: &str =
    "%%MatrixMarket matrix coordinate real general\n3 2 4\n1 1 1.5\n3 1 -2\n2 2 4\n3 2 0.25\n";

#[test]
fn a_10x_folder_has_cells_in_rows() {
    let folder = Folder::new();
    fails(options().read(folder.path("")), &["10x", "matrix.mtx"]);
    folder.file("GSM1_matrix.mtx", MATRIX);
    folder.file(
        "GSM1_features.tsv",
        "E1\tTP53\tGene Expression\nE2\tMYC\tGene Expression\nE3\tMYC\tGene Expression\n",
    );
    folder.file("GSM1_barcodes.tsv", "AAC-1\nAAG-1\n");
    let labelled = options().label_file(folder.file("types.csv", "AAG-1,B\nAAC-1,T\n"));
    let data = labelled.read(folder.path("")).unwrap();
    assert_eq!(
        (rows(&data), labels(&data)),
        (X.map(Vec::from).into(), vec!["T".into(), "B".into()])
    );
    assert_eq!(data.feature_names().unwrap(), ["TP53", "MYC", "MYC.1"]);
    let less = options().drop_column("MYC").read(folder.path("")).unwrap();
    assert_eq!(less.feature_names().unwrap(), ["TP53", "MYC.1"]);
    folder.file("GSM1_barcodes.tsv", "AAC-1\n");
    fails(options().read(folder.path("")), &["3 × 2", "1 barcodes"]);
}

#[test]
fn a_file_of_names_for_the_features() {
    let folder = Folder::new();
    let named = options().feature_names(folder.file("words", "the\n#\n\"\n"));
    let narrow = read(&named, "1 1:2\n-1 2:1\n");
    assert_eq!(narrow.feature_names().unwrap(), ["the", "#", "\""]);
    assert_eq!(narrow.features(), 3);
    let less = named
        .clone()
        .label_column("#")
        .read(fixture("csr.npz"))
        .unwrap();
    assert_eq!(
        (less.feature_names().unwrap(), labels(&less)),
        (
            &["the".to_owned(), "\"".into()][..],
            vec!["0".into(), "4".into()]
        )
    );
    refused(&named, "1,2\n3,4\n", &["3 names", "2 features"]);
    refused(&named, "1 4:1\n", &["index 4"]);
    refused(&named, "a,b,c\n1,2,3\n", &["names its features"]);
}

#[test]
fn archives_as_numpy_and_scipy_read_them() {
    assert_eq!(
        rows(&read(
            &options(),
            npy("<f8", false, "(2L, 3L)", &le_bytes(X.concat()))
        )),
        X
    );
    assert_eq!(rows(&options().read(fixture("coords.npz")).unwrap()), X);
    let splits = fixture("splits.npz");
    let of = |array| options().array(array).read(&splits).unwrap();
    assert_eq!(
        labels(&of("X")),
        ["7300000000000000101", "7300000000000000102"]
    );
    assert_eq!(labels(&of("X_valid")), ["tumour", "normal"]);
    assert!(of("X_test").labels().is_none());
    fails(
        options().training(true).read(fixture("pickled-y.npz")),
        &["pickled"],
    );
}

#[cfg(feature = "zstd")]
#[test]
fn zstandard_in_several_frames() {
    let bytes = std::fs::read(fixture("members.zst")).unwrap();
    assert_eq!(rows(&read(&options(), &bytes)), X);
    refused(
        &options(),
        &bytes[..bytes.len() - 2],
        &["Zstandard", "cut short"],
    );
}

#[cfg(feature = "excel")]
mod excel {
    use std::io::{Cursor, Read, Write};

    use super::*;

    #[test]
    fn a_sheet_is_a_table() {
        for file in ["table.xlsx", "table.xls"] {
            let data = options()
                .label_column("tissue")
                .read(fixture(file))
                .unwrap();
            assert_eq!(
                (rows(&data), labels(&data)),
                (
                    X.map(Vec::from).into(),
                    vec!["tumour".into(), "normal".into()]
                )
            );
            assert_eq!(data.row_names().unwrap(), ["007", "s \"2\""]);
            assert_eq!(data.feature_names().unwrap(), ["a", "b", "é"]);
            reports(&data, &["Excel workbook", "header on line 3"]);
        }
        let sheet = options()
            .label_file(fixture("table.xlsx"))
            .label_column("tissue");
        assert_eq!(
            labels(&read(&sheet, "id,x\n\"s \"\"2\"\"\",1\n007,2\n")),
            ["normal", "tumour"]
        );
    }

    #[test]
    fn one_of_several_sheets_must_be_named() {
        let bytes = std::fs::read(fixture("sheets.xlsx")).unwrap();
        assert_eq!(rows(&after_hint(&options(), &bytes, 0)), X);
        refused(
            &options().sheet("none"),
            &bytes,
            &["no sheet \"none\"", "\"first\""],
        );
        let faults = options().sheet("faults");
        refused(&faults, &bytes, &["\"2024-03-01\"", "DropColumn(\"day\")"]);
        refused(&faults.drop_column("day"), &bytes, &["line 3", "missing"]);
        refused(&options(), &bytes[..bytes.len() / 2], &["cut short"]);
    }

    /// The workbook with one piece of its first sheet replaced.
    fn edited(from: &str, to: &str) -> Vec<u8> {
        let mut old =
            zip::ZipArchive::new(std::fs::File::open(fixture("table.xlsx")).unwrap()).unwrap();
        let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for at in 0..old.len() {
            let (mut member, mut text) = (old.by_index(at).unwrap(), String::new());
            member.read_to_string(&mut text).unwrap();
            new.start_file(
                member.name().unwrap(),
                zip::write::SimpleFileOptions::default(),
            )
            .unwrap();
            new.write_all(text.replace(from, to).as_bytes()).unwrap();
        }
        new.finish().unwrap().into_inner()
    }

    #[test]
    fn a_workbook_that_expands_beyond_reason_is_refused() {
        refused(
            &options(),
            edited("r=\"F5\"", "r=\"XFD1048576\""),
            &["cells in the sheet", "limit"],
        );
        let mut bytes = edited("", "");
        let entry = bytes
            .windows(4)
            .position(|mark| mark == b"PK\x01\x02")
            .unwrap();
        bytes[entry + 24..entry + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
        refused(&options(), &bytes, &["unpacks to", "limit"]);
    }
}

#[cfg(feature = "parquet")]
mod parquet {
    use rp_data::{Dataset, Values};

    use super::*;

    #[test]
    fn as_pandas_and_polars_write_it() {
        for file in ["pandas.parquet", "polars.parquet", "lists.parquet"] {
            let bytes = std::fs::read(fixture(file)).unwrap();
            let labelled = options().label_column("tissue");
            for data in [
                labelled.read(fixture(file)).unwrap(),
                read(&labelled, &bytes),
            ] {
                assert_eq!(
                    (rows(&data), labels(&data)),
                    (
                        X.map(Vec::from).into(),
                        vec!["tumour".into(), "normal".into()]
                    )
                );
                assert_eq!(data.row_names().unwrap(), ["s1", "s2"], "{file}");
                assert_eq!(
                    matches!(data.values(), Values::DenseF32(_)),
                    file == "lists.parquet"
                );
            }
            refused(&labelled, &bytes[..bytes.len() - 9], &["cut short"]);
        }
        let bytes = std::fs::read(fixture("pandas.parquet")).unwrap();
        assert_eq!(
            after_hint(&options(), &bytes, 0).feature_names().unwrap(),
            ["a", "b", "é"]
        );
        let turned = read(
            &options()
                .transpose(true)
                .drop_column("tissue")
                .drop_column("s1"),
            &bytes,
        );
        assert_eq!(rows(&turned), X[1].map(|value| [value]));
    }

    #[test]
    fn it_streams_across_row_groups() {
        let path = fixture("groups.parquet");
        fails(options().read(&path), &["row 4", "missing"]);
        let chunks = options()
            .allow_missing(true)
            .chunk_rows(2)
            .chunks(&path)
            .unwrap();
        assert_eq!(chunks.rows(), Some(7));
        let chunks: Vec<Dataset> = chunks.map(Result::unwrap).collect();
        assert_eq!(
            Vec::from_iter(chunks.iter().map(Dataset::rows)),
            [2, 2, 2, 1]
        );
        let expected = (0..7).map(|row| {
            if row == 4 {
                [f64::NAN; 2]
            } else {
                [row, -row].map(f64::from)
            }
        });
        assert_eq!(
            format!("{:?}", Vec::from_iter(chunks.iter().flat_map(rows))),
            format!("{:?}", Vec::from_iter(expected))
        );
    }

    #[test]
    fn every_type_of_number() {
        let data = options().read(fixture("types.parquet")).unwrap();
        assert_eq!(rows(&data), [[1.0, -3.0, 4e9, 1e19, 0.5, -12.34]]);
    }

    #[test]
    fn what_is_no_matrix_is_refused() {
        fails(
            options().read(fixture("ragged.parquet")),
            &["row 1", "1 values", "has 2"],
        );
        fails(
            options().read(fixture("constant.parquet")),
            &["unpacks to", "limit"],
        );
    }
}
