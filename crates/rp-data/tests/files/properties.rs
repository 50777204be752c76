//! Round trips, and damaged bytes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rp_core::DenseView;
use rp_data::{IndexBase, OutputFormat, Writer};

use crate::common::*;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

fn matrix() -> impl Strategy<Value = Vec<Vec<f64>>> {
    let value = || {
        prop_oneof![
            Just(0.0),
            -1e3..1e3,
            proptest::num::f64::NORMAL,
            proptest::num::f64::SUBNORMAL
        ]
    };
    (1..7_usize).prop_flat_map(move |cols| vec(vec(value(), cols), 1..7))
}

/// Good files of every format.
fn specimens() -> Vec<Vec<u8>> {
    let texts = [
        "Title\n# note\nid,a,\"b,c\",y\ns1,1.5,NA,T\ns2,2,3e2,N\ns3,4,5,N\n",
        "a;b\n1,5;2\n1.234,5;4\n",
        "\"a\" \"b\"\n\"1\" 1 2\n\"2\" 3 4\n",
        "1 1:0.5 7:2\n-1 qid:3 2:1 # note\n",
        "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n",
    ];
    let mut paths: Vec<_> = std::fs::read_dir(fixture(""))
        .unwrap()
        .map(|e| e.unwrap().path())
        .collect();
    paths.sort();
    paths
        .iter()
        .map(|path| std::fs::read(path).unwrap())
        .chain(texts.map(Vec::from))
        .collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn written_files_read_back_to_the_bit(
        x in matrix(),
        names in vec("[-=#!%'\"a,;é]?[a-c,;\"\n\t =]{0,4}[xyz]", 12),
        format in select(vec![OutputFormat::Csv, OutputFormat::Tsv, OutputFormat::Npy]),
    ) {
        let (n, d) = (x.len(), x[0].len());
        let names: Vec<_> = names.iter().enumerate().map(|(at, name)| format!("{}{at}", name.trim())).collect();
        let header = [&[String::new()], &names[6..6 + d]].concat();
        let folder = Folder::new();
        let mut writer = Writer::create(folder.path("x"), format, Some(&header))?;
        writer.write(&[&names[..n]], DenseView::row_major(&x.concat(), n, d)?)?;
        writer.finish()?;
        let data = options().read(folder.path("x"))?;
        prop_assert_eq!(rows(&data), x);
        if format != OutputFormat::Npy {
            prop_assert_eq!(data.row_names(), Some(&names[..n]));
            prop_assert_eq!(data.feature_names(), Some(&header[1..]));
        }
    }

    #[test]
    fn bare_tables_read_back(x in matrix(), delimiter in select(vec![",", ";", "\t", " "])) {
        let line = |row: &Vec<f64>| row.iter().map(|x| format!("{x:e}")).collect::<Vec<_>>().join(delimiter);
        let text = x.iter().map(line).collect::<Vec<_>>().join("\n");
        prop_assert_eq!(rows(&try_read(&options(), text)?), x);
    }

    #[test]
    fn sparse_text_reads_back(x in matrix()) {
        let (n, d) = (x.len(), x[0].len());
        let (mut libsvm, mut entries) = (String::new(), Vec::new());
        for (i, row) in (1..).zip(&x) {
            libsvm += "1";
            for (j, value) in (1..).zip(row).filter(|&(j, &value)| value != 0.0 || j == 1) {
                libsvm += &format!(" {j}:{value:e}");
                entries.insert(0, format!("{i} {j} {value:e}\n"));
            }
            libsvm += "\n";
        }
        let size = format!("{n} {d} {}\n", entries.len());
        let market = format!("%%MatrixMarket matrix coordinate real general\n{size}{}", entries.concat());
        prop_assert_eq!(&rows(&try_read(&options().features(d).index_base(IndexBase::One), libsvm)?), &x);
        prop_assert_eq!(&rows(&try_read(&options(), market)?), &x);
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn damaged_bytes_give_an_error_or_consistent_data(
        mut bytes in select(specimens()),
        edits in vec((any::<Index>(), 0..4, prop_oneof![any::<u8>(), select(&b"\n\",;: #0919-"[..])]), 1..5),
        [transpose, has_label, is_label_file] in any::<[bool; 3]>(),
    ) {
        for (at, kind, byte) in edits {
            let at = at.index(bytes.len() + 1);
            match kind {
                0 => bytes.insert(at, byte),
                1 if at < bytes.len() => bytes[at] = byte,
                2 if at < bytes.len() => _ = bytes.remove(at),
                _ => bytes.truncate(at),
            }
        }
        let options = options().transpose(transpose);
        let options = if has_label { options.label_column("1") } else { options };
        let outcome = if is_label_file {
            let folder = Folder::new();
            try_read(&options.label_file(folder.file("labels", bytes)), "s1,1,2\ns2,3,4\n")
        } else {
            try_read(&options, bytes)
        };
        if let Ok(data) = outcome {
            prop_assert!(data.rows() > 0 && data.features() > 0);
            prop_assert!(data.row_names().is_none_or(|names| names.len() == data.rows()));
            prop_assert!(data.labels().is_none_or(|labels| labels.texts().len() == data.rows()));
            prop_assert!(data.feature_names().is_none_or(|names| names.len() == data.features()));
        }
    }
}
