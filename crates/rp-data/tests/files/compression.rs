//! gzip, bzip2 and xz.

use std::io::Write;

use crate::common::*;

const FILES: [(&str, &str, &[u8]); 3] = [
    ("members.gz", "gzip", b"\x1F\x8B"),
    ("members.bz2", "bzip2", b"BZh"),
    ("members.xz", "xz", b"\xFD7zXZ"),
];

#[test]
fn every_member_is_read_whatever_the_name() {
    for (file, compression, _) in FILES {
        let data = read(&options(), std::fs::read(fixture(file)).unwrap());
        assert_eq!(rows(&data), X);
        reports(&data, &[compression]);
    }
}

#[test]
fn a_cut_file_is_an_error_not_fewer_rows() {
    for (file, _, magic) in FILES {
        let bytes = std::fs::read(fixture(file)).unwrap();
        // A cut between members leaves a whole file.
        for len in (6..bytes.len()).filter(|&len| !bytes[len..].starts_with(magic)) {
            let outcome = try_read(&options(), &bytes[..len]);
            assert!(outcome.is_err(), "{file} cut at {len} of {}", bytes.len());
            fails(outcome, &["cut short"]);
        }
    }
}

#[test]
fn any_format_may_be_inside() {
    for file in ["sparse.mtx", "big-endian-fortran.npy"] {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder
            .write_all(&std::fs::read(fixture(file)).unwrap())
            .unwrap();
        assert_eq!(rows(&read(&options(), encoder.finish().unwrap())), X);
    }
}
