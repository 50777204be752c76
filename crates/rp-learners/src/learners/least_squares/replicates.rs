//! Rows that repeat others, as replicate scans do.
//!
//! A row that is left out is predicted from its twin, so the best ridge would seem to be none.

use crate::Error;
use crate::data::Data;
use crate::learners::far_outnumber;
use crate::numeric::Rows;

/// The distances of more rows than this cost too much to look at.
const MOST_ROWS: usize = 4000;
/// A twin is within this share of the usual squared distance to a row's tenth neighbour, or to the
/// furthest of a small sample's nearer half.
const TWIN: f64 = 0.05;
const NEIGHBOR: usize = 10;
/// Tuning needs at least this many rows.
const LEAST_ROWS: usize = 3;

/// One of each set of twins among these centred rows, or `None` if all are to be used. A row that is
/// wrongly taken for a twin only goes unused in tuning.
pub(crate) fn distinct_rows(x: &Data<'_>) -> Result<Option<Vec<usize>>, Error> {
    let rows = x.rows();
    if rows > MOST_ROWS || far_outnumber(rows / NEIGHBOR, x.cols()) {
        return Ok(None);
    }
    let gram = x.at_unit_length()?.0.gram()?;
    let distance = |a: usize, b: usize| gram.at(a)[a] + gram.at(b)[b] - 2.0 * gram.at(a)[b];
    let nth =
        |mut values: Vec<f64>, at: usize| *values.select_nth_unstable_by(at, f64::total_cmp).1;
    let reach = |row| {
        nth(
            (0..rows).map(|other| distance(row, other)).collect(),
            NEIGHBOR.min(rows / 2),
        )
    };
    let near = TWIN * nth((0..rows).map(reach).collect(), rows / 2);
    let mut kept: Vec<usize> = Vec::new();
    for row in 0..rows {
        if kept.iter().all(|&other| distance(row, other) >= near) {
            kept.push(row);
        }
    }
    // In a dimension or two, a few close pairs are chance.
    Ok((kept.len() >= LEAST_ROWS && 10 * kept.len() < 9 * rows && x.cols() > 2).then_some(kept))
}
