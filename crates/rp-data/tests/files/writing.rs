//! Writers, and what they leave behind.

use std::fs;
use std::io::Write;

use rp_core::{AnySamples, CsrMatrix, DenseView, Family, Matrix, Projection};
use rp_data::{Output, OutputFormat, ReadOptions, Values, Writer};

use crate::common::*;

#[test]
fn npy_is_byte_for_byte_what_numpy_writes() {
    let folder = Folder::new();
    let mut writer = Writer::create(folder.path("x.npy"), OutputFormat::Npy, None).unwrap();
    for row in X {
        writer
            .write(
                &[],
                DenseView::row_major(&row.map(|x| x as f32), 1, 3).unwrap(),
            )
            .unwrap();
    }
    fails(
        writer.write(&[], DenseView::row_major(&X[0], 1, 3).unwrap()),
        &["f32", "f64"],
    );
    writer.finish().unwrap();
    // The archive is not compressed, so holds NumPy's own X.npy as it is.
    let (ours, archive) = (
        fs::read(folder.path("x.npy")).unwrap(),
        fs::read(fixture("x-and-y.npz")).unwrap(),
    );
    assert_eq!(ours.len(), 128 + 6 * 4);
    assert!(archive.windows(ours.len()).any(|window| window == ours));
}

#[test]
fn values_of_every_kind_are_projected_and_written() {
    let folder = Folder::new();
    let projection = Projection::new(Family::Gaussian, 2, 3, 7).unwrap();
    let dense32 = Matrix::from_fn(2, 3, |i, j| X[i][j] as f32).unwrap();
    let dense64 = Matrix::from_fn(2, 3, |i, j| X[i][j]).unwrap();
    let sparse32 = CsrMatrix::from_rows([[(2, 1.5_f32)], [(0, -2.0)]], 3).unwrap();
    let sparse64 = CsrMatrix::from_rows([[(2, 1.5_f64)], [(0, -2.0)]], 3).unwrap();
    let cases: [(Values, Values, bool); 4] = [
        (
            projection.apply(&dense32).unwrap().into(),
            dense32.into(),
            false,
        ),
        (
            projection.apply(&dense64).unwrap().into(),
            dense64.into(),
            false,
        ),
        (
            projection.apply(&sparse32).unwrap().into(),
            sparse32.into(),
            true,
        ),
        (
            projection.apply(&sparse64).unwrap().into(),
            sparse64.into(),
            true,
        ),
    ];
    for (expected, x, is_sparse) in cases {
        assert_eq!(x.samples().is_sparse(), is_sparse);
        let projected = projection.apply_any(&x).unwrap();
        let mut writer = Writer::create(folder.path("y.npy"), OutputFormat::Npy, None).unwrap();
        if is_sparse {
            fails(writer.write(&[], &x), &["dense", "sparse"]);
        }
        for rows in [0..1, 1..2] {
            let chunk = projected.samples().slice_rows(rows).unwrap();
            writer.write(&[], chunk).unwrap();
        }
        writer.finish().unwrap();
        let written = ReadOptions::new().read(folder.path("y.npy")).unwrap();
        assert_eq!(written.values(), &expected);
        assert!(AnySamples::from(&written).slice_rows(1..3).is_err());
    }
}

#[test]
fn only_formulas_are_guarded() {
    let cases = [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("+cmd|x", "'+cmd|x"),
        ("=F(\"a\",1)", "\"'=F(\"\"a\"\",1)\""),
        ("+", "+"),
        ("-", "-"),
        ("+/-", "+/-"),
        ("-1", "-1"),
        ("+1e-3", "+1e-3"),
        ("a=b", "a=b"),
    ];
    let folder = Folder::new();
    let mut writer = Writer::create(folder.path("x"), OutputFormat::Csv, None).unwrap();
    writer
        .write_text(&[&cases.map(|case| case.0.to_owned())])
        .unwrap();
    writer.finish().unwrap();
    let written = fs::read_to_string(folder.path("x")).unwrap();
    assert_eq!(
        written.lines().collect::<Vec<_>>(),
        cases.map(|case| case.1)
    );
}

#[test]
fn an_unfinished_run_leaves_the_earlier_file_and_no_litter() {
    let folder = Folder::new();
    let path = folder.file("out", "earlier");
    let mut output = Output::create(&path).unwrap();
    output.write_all(&[b'x'; 100_000]).unwrap();
    // As after a kill, no destructor runs.
    std::mem::forget(output);
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert!(folder.len() == 1 || cfg!(windows));

    let mut output = Output::create(&path).unwrap();
    output.write_all(b"later").unwrap();
    output.finish().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "later");
    fails(Output::create(folder.path("no/such/folder")), &["folder"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let mode = |name| {
        fs::metadata(folder.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    fs::set_permissions(
        folder.file("real", "old"),
        fs::Permissions::from_mode(0o640),
    )
    .unwrap();
    symlink("real", folder.path("link")).unwrap();
    folder.file("usual", "");
    for name in ["link", "new"] {
        Output::create(folder.path(name)).unwrap().finish().unwrap();
    }
    assert!(folder.path("link").is_symlink());
    assert_eq!(
        (fs::read(folder.path("real")).unwrap().len(), mode("real")),
        (0, 0o640)
    );
    assert_eq!((mode("new"), folder.len()), (mode("usual"), 4));
}

#[cfg(target_os = "linux")]
#[test]
fn pipes_and_a_full_disk() {
    use std::os::fd::AsRawFd;

    let start = |path: &str| {
        let mut writer = Writer::create(path, OutputFormat::Npy, None).unwrap();
        writer
            .write(&[], DenseView::row_major(X.as_flattened(), 2, 3).unwrap())
            .unwrap();
        writer
    };
    let start_on_pipe = || {
        let (reader, end) = std::io::pipe().unwrap();
        (start(&format!("/proc/self/fd/{}", end.as_raw_fd())), reader)
    };
    let (writer, reader) = start_on_pipe();
    writer.finish().unwrap();
    assert_eq!(rows(&options().read_from("pipe", reader).unwrap()), X);

    let (writer, reader) = start_on_pipe();
    drop(reader);
    assert!(writer.finish().unwrap_err().is_broken_pipe());
    fails(start("/dev/full").finish(), &["/dev/full", "space"]);
}

#[test]
fn the_extension_names_the_format() {
    let formats =
        ["-", "a.CSV", "a.tsv", "a.npy"].map(|path| OutputFormat::from_path(path).unwrap());
    assert_eq!(
        formats,
        [
            OutputFormat::Csv,
            OutputFormat::Csv,
            OutputFormat::Tsv,
            OutputFormat::Npy
        ]
    );
    fails(OutputFormat::from_path("a.csv.gz"), &["a.csv.gz", ".npy"]);
}
