//! Mean imputation.

use rp_data::MeanImputer;

use crate::common::*;

#[test]
fn means_come_from_the_training_rows_alone() {
    for text in [
        "1,NA,NA\n0,6,NA\nNA,100,7\n",
        "y 1:1 2:NA 3:NA\ny 2:6 3:NA\ny 1:NA 2:100 3:7\n",
    ] {
        let mut data = read(&options().allow_missing(true), text);
        let imputer = MeanImputer::fit(data.samples(), &[0, 1]).unwrap();
        assert_eq!(imputer.means(), [0.5, 6.0, 0.0]);
        assert_eq!(imputer.fill(data.values_mut()).unwrap(), 4);
        assert_eq!(
            rows(&data),
            [[1.0, 6.0, 0.0], [0.0, 6.0, 0.0], [0.5, 100.0, 7.0]]
        );

        fails(MeanImputer::fit(data.samples(), &[]), &["no rows"]);
        fails(MeanImputer::fit(data.samples(), &[3]), &["rows"]);
        fails(
            MeanImputer::from_means(vec![0.0]).fill(data.values_mut()),
            &["expected 1"],
        );
    }
}

#[test]
fn huge_values_do_not_overflow() {
    let data = read(&options(), "1e308\n1e308\n");
    assert_eq!(
        MeanImputer::fit(data.samples(), &[0, 1]).unwrap().means(),
        [1e308]
    );
}

#[test]
fn means_gathered_chunk_by_chunk_count_unseen_features_as_zero() {
    let folder = Folder::new();
    let path = folder.file("gaps.svm", "1 1:2\n1 1:NA\n1 1:7 2:8\n1 1:3\n");
    let chunks = options()
        .allow_missing(true)
        .chunk_rows(2)
        .chunks(path)
        .unwrap();
    assert_eq!(MeanImputer::fit_chunks(chunks).unwrap().means(), [4.0, 2.0]);
}
