//! Chunks and counting.

use std::fmt::Write;
use std::io::Read;

use rp_data::{Dataset, IndexBase};

use crate::common::*;

fn entry(i: usize, j: usize) -> f64 {
    (i * 7 + j) as f64 + 0.5
}

#[test]
fn chunks_add_up_to_the_whole_file_in_every_format() {
    let (n, d) = (23, 5);
    let line = |i, cell: fn(usize, f64) -> String| {
        (0..d).map(|j| cell(j, entry(i, j))).collect::<String>()
    };
    let csv: String = (0..n)
        .map(|i| format!("s{i}{}\n", line(i, |_, x| format!(",{x}"))))
        .collect();
    let svm: String = (0..n)
        .map(|i| format!("1{}\n", line(i, |j, x| format!(" {}:{x}", j + 1))))
        .collect();
    let by_rows = le_bytes((0..n * d).map(|at| entry(at / d, at % d)));
    let by_columns = le_bytes((0..n * d).map(|at| entry(at % n, at / n)));
    let market: String = (0..n * d)
        .map(|at| format!("{}\n", entry(at % n, at / n)))
        .collect();
    let expected: Vec<Vec<f64>> = (0..n)
        .map(|i| (0..d).map(|j| entry(i, j)).collect())
        .collect();

    let folder = Folder::new();
    for (bytes, transpose) in [
        (csv.into_bytes(), false),
        (svm.into_bytes(), false),
        (npy("<f8", false, "(23, 5)", &by_rows), false),
        (npy("<f8", true, "(23, 5)", &by_columns), false),
        (npy("<f8", false, "(5, 23)", &by_columns), true),
        (npy("<f8", true, "(5, 23)", &by_rows), true),
        (
            format!("%%MatrixMarket matrix array real general\n23 5\n{market}").into_bytes(),
            false,
        ),
    ] {
        let path = folder.file("data", &bytes);
        let options = options().transpose(transpose).chunk_rows(4);
        let chunks = options.chunks(&path).unwrap();
        let progress = chunks.progress();
        assert_eq!(chunks.features(), d);
        let chunks: Vec<Dataset> = std::thread::spawn(|| chunks.map(Result::unwrap).collect())
            .join()
            .unwrap();
        assert_eq!(
            chunks.iter().map(Dataset::rows).collect::<Vec<_>>(),
            [4, 4, 4, 4, 4, 3]
        );
        assert_eq!(chunks.iter().flat_map(rows).collect::<Vec<_>>(), expected);
        assert_eq!(
            [Some(progress.bytes_read()), progress.total_bytes()],
            [Some(bytes.len() as u64); 2]
        );
        let count = options.count(&path).unwrap();
        assert_eq!((count.rows(), count.features()), (n, d));
    }
}

#[test]
fn a_file_longer_than_the_buffer_keeps_its_rows_and_line_numbers() {
    let (padding, n) = ("x".repeat(1000), 20_000);
    let mut text = String::from("name,a\r\n");
    (0..n).for_each(|i| write!(text, "\"{i}\n{padding}\",{i}\r\n").unwrap());
    text.push_str("last,oops\r\n");
    let folder = Folder::new();
    let mut chunks = options()
        .chunk_bytes(8 * 1000)
        .chunks(folder.file("long.csv", &text))
        .unwrap();
    assert!(chunks.progress().bytes_read() < text.len() as u64);
    let values = chunks
        .by_ref()
        .take(n / 1000)
        .flat_map(|chunk| rows(&chunk.unwrap()).concat());
    assert!(values.eq((0..n).map(|i| i as f64)));
    fails(
        chunks.next().unwrap(),
        &["long.csv", &format!("line {}", 2 * n + 2)],
    );
    assert!(chunks.next().is_none());
}

#[test]
fn an_endless_line_is_refused() {
    fails(
        options().read_from("endless", std::io::repeat(b'1').take(1 << 40)),
        &["line 1", "limit"],
    );
}

#[test]
fn libsvm_chunks_widen_but_keep_their_columns() {
    let folder = Folder::new();
    let options = options().chunk_rows(1);
    let path = folder.file("a", "1 2:5\n1 4:6\n1 1:7\n");
    let chunks: Vec<_> = options
        .chunks(&path)
        .unwrap()
        .flat_map(|chunk| rows(&chunk.unwrap()))
        .collect();
    assert_eq!(
        chunks,
        [
            &[0.0, 5.0][..],
            &[0.0, 0.0, 0.0, 6.0],
            &[7.0, 0.0, 0.0, 0.0]
        ]
    );
    let count = options.count(&path).unwrap();
    assert_eq!(
        (count.features(), count.index_base()),
        (4, Some(IndexBase::One))
    );
    fails(
        options.count(folder.file("b", "1 2:5\n1 0:6\n")),
        &["line 2", "IndexBase(Zero)"],
    );
}
