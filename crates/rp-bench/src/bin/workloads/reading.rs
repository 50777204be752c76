//! Reading a wide table. The file is in the system's cache for both sides.

use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use rp_bench::normal_matrix;
use rp_core::Matrix;
use rp_data::{ReadOptions, Values};

use crate::Workload;
use crate::case::Case;
use crate::measure::measure;
use crate::peer::Exchange;

const ROWS: usize = 200;
const FEATURES: usize = 20_000;

pub(crate) const W11: Workload = Workload {
    name: "W11",
    targets: Some((2.0, 8.0)),
    data: &[],
    run: |exchange| {
        let full = normal_matrix::<f64>(ROWS, FEATURES, 0)?;
        let rounded = full
            .as_slice()
            .iter()
            .map(|value| (value * 1e4).round() / 1e4);
        let rounded = Matrix::from_vec(rounded.collect(), ROWS, FEATURES)?;
        Ok(vec![
            read("4 decimals", rounded, exchange)?,
            read("17 digits", full, exchange)?,
        ])
    },
};

fn read(digits: &str, x: Matrix<f64>, exchange: &Exchange) -> Result<Case> {
    let path = exchange.path("table.csv");
    let mut file = BufWriter::new(std::fs::File::create(&path)?);
    write!(file, "sample")?;
    (0..FEATURES).try_for_each(|gene| write!(file, ",gene{gene}"))?;
    for (sample, row) in x.as_slice().chunks(FEATURES).enumerate() {
        write!(file, "\nsample{sample}")?;
        row.iter().try_for_each(|value| write!(file, ",{value}"))?;
    }
    file.flush()?;

    exchange.matrix("x", x.view())?;
    let (ours, data) = measure(|| ReadOptions::new().read(&path))?;
    ensure!(
        *data.values() == Values::from(x),
        "the values read are not those written"
    );
    let peer = exchange.call("reading.read_csv")?;
    Ok(Case::new(format!("200 × 20,000 CSV, {digits}"), ours, peer))
}
