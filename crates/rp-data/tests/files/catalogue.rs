//! The public data sets.

use std::path::Path;

use rp_core::{AnySamples, Samples};
use rp_data::catalogue;

use crate::common::*;

#[test]
fn a_set_that_is_not_there_says_how_to_get_it() {
    assert_eq!(catalogue::entries().len(), 20);
    fails(
        catalogue::entry("colon")
            .unwrap()
            .load(Folder::new().path("")),
        &["cargo xtask fetch colon"],
    );
    fails(catalogue::entry("kolon"), &["colon, leukemia"]);
}

/// Loading checks each shape and class size. The sums are NumPy's, from its own readers.
#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_loads_with_the_values_that_numpy_reads() {
    let cache = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(".cache/data");
    let sums: [(&str, f64); 20] = [
        ("colon", 390982.0309991),
        ("leukemia", 800943.3915751),
        ("leukemia_large", 1549606759.0),
        ("prostate", 2004534.462597),
        ("duke", 881904.184472),
        ("lymphoma", 722587.7979568),
        ("srbct", 385398.0608212),
        ("australian", 3385436.105),
        ("german", 478464.0),
        ("haberman", 146328.0),
        ("parkinsons", 394585.419585),
        ("planning_relax", 2831.68807393),
        ("sonar", 14040.1281),
        ("dorothea", 4180583.0),
        ("dexter", 22607125.0),
        ("usps", 8357415.693),
        ("gasoline", 15064.542467),
        ("peach", 59788.30310674),
        ("incombustible", 73928.71171522),
        ("cervical", 55315828.0),
    ];
    for (name, expected) in sums {
        let data = catalogue::entry(name).unwrap().load(&cache).unwrap();
        let AnySamples::F64(x) = data.samples() else {
            panic!("{name} is not f64")
        };
        // Weighted by position, so that a value in the wrong place shows.
        let term = |i: usize, (j, value): (usize, f64)| value.abs() * ((i + 2 * j) % 7 + 1) as f64;
        let row_sum = |i: usize| -> f64 {
            match x {
                Samples::Dense(x) => (0..x.cols())
                    .map(|j| term(i, (j, x.get(i, j).unwrap())))
                    .sum(),
                Samples::Sparse(x) => x.row(i).unwrap().iter().map(|entry| term(i, entry)).sum(),
            }
        };
        let sum: f64 = (0..x.rows()).map(row_sum).sum();
        assert!((sum / expected - 1.0).abs() < 1e-11, "{name}: {sum}");
        assert_eq!(data.labels().unwrap().texts().len(), data.rows());
    }
}
