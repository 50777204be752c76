//! A nearest-neighbour rule: its training rows and their classes. The index is rebuilt on loading.

use rp_core::{AnySamples, CsrMatrix, Projection, Real, Samples};
use serde::{Deserialize, Serialize};

use super::container::{Element, Reader, Writer, damaged};
use super::steps::Fingerprinted;
use crate::data::Data;
use crate::neighbors::{Ballot, Electorate};
use crate::{Error, Metric, NeighborSearch};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedNeighbors {
    metric: String,
    neighbors: usize,
    classes: usize,
    features: usize,
    uncentered: bool,
    shortlist: Option<Shortlist>,
}

/// The compressive search whose candidates are re-ranked.
#[derive(Serialize, Deserialize)]
struct Shortlist {
    #[serde(flatten)]
    sketch: Fingerprinted,
    candidates: usize,
}

impl SavedNeighbors {
    pub(super) fn write(rule: &Electorate, at: usize, writer: &mut Writer) -> Result<Self, Error> {
        let (search, ballot, features) = (rule.search, &rule.ballot, rule.features());
        writer.indices(&format!("{at}.labels"), &ballot.ids);
        if let Some(sparse) = Data::new(rule.rows())?.to_sparse()? {
            writer.indices(&format!("{at}.offsets"), &sparse.stored.offsets);
            writer.indices(&format!("{at}.indices"), &sparse.stored.indices);
            writer.vector(&format!("{at}.values"), &sparse.stored.values);
        }
        match rule.rows() {
            AnySamples::F32(rows) => write_if_dense(rows, at, writer),
            AnySamples::F64(rows) => write_if_dense(rows, at, writer),
        }
        let shortlist = match search.k.zip(search.rerank) {
            Some((k, candidates)) => Some(Shortlist {
                sketch: Fingerprinted::new(Projection::new(
                    search.family,
                    k,
                    features,
                    search.seed,
                )?),
                candidates,
            }),
            None => None,
        };
        Ok(Self {
            metric: search.metric.to_string(),
            neighbors: ballot.neighbors,
            classes: ballot.classes,
            features,
            uncentered: ballot.uncentered,
            shortlist,
        })
    }

    pub(super) fn read(&self, at: usize, reader: &Reader<'_>) -> Result<Electorate, Error> {
        let ballot = Ballot {
            ids: reader.indices(&format!("{at}.labels"))?,
            classes: self.classes,
            neighbors: self.neighbors,
            uncentered: self.uncentered,
        };
        if self.classes < 2 || ballot.ids.iter().any(|&id| id >= self.classes) {
            return Err(damaged("a training row has a class that does not exist"));
        }
        let (search, dense) = (self.search()?, format!("{at}.rows"));
        let rule = if reader.has::<f32>(&dense) {
            Electorate::new((&reader.matrix::<f32>(&dense)?).into(), search, ballot)
        } else if reader.has::<f64>(&dense) {
            Electorate::new((&reader.matrix::<f64>(&dense)?).into(), search, ballot)
        } else {
            let rows = CsrMatrix::new(
                reader.indices(&format!("{at}.offsets"))?,
                reader.indices(&format!("{at}.indices"))?,
                reader.vector::<f64>(&format!("{at}.values"))?,
                self.features,
            );
            Electorate::new((&rows.map_err(damaged)?).into(), search, ballot)
        };
        match rule.map_err(damaged)? {
            rule if rule.features() == self.features => Ok(rule),
            _ => Err(damaged("its training rows have the wrong width")),
        }
    }

    fn search(&self) -> Result<NeighborSearch, Error> {
        let metric = [Metric::Euclidean, Metric::Cosine]
            .into_iter()
            .find(|metric| metric.to_string() == self.metric)
            .ok_or_else(|| damaged(format_args!("there is no metric {:?}", self.metric)))?;
        let search = NeighborSearch::new().metric(metric);
        let Some(shortlist) = &self.shortlist else {
            return Ok(search);
        };
        let sketch = shortlist.sketch.checked()?;
        Ok(search
            .compressive(sketch.k())
            .family(sketch.family())
            .seed(sketch.seed())
            .rerank(shortlist.candidates))
    }
}

fn write_if_dense<T: Element + Real>(rows: Samples<'_, T>, at: usize, writer: &mut Writer) {
    if let Samples::Dense(rows) = rows {
        let row = |i| (0..rows.cols()).filter_map(move |j| rows.get(i, j));
        let values: Vec<T> = (0..rows.rows()).flat_map(row).collect();
        writer.matrix(&format!("{at}.rows"), &values, rows.cols());
    }
}
