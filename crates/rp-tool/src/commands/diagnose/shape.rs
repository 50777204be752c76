//! What projection does to the rows themselves: their distances and their neighbours.

use anyhow::Result;
use rp_core::{Distortion, Family, Pairs, Projection};
use rp_data::Values;
use rp_learners::NeighborSearch;
use rp_theory::{Dim, SampleSize, jl};
use serde::Serialize;

use super::{Study, take};

const PAIR_ROWS: usize = 2000;
const PAIRS: usize = 20_000;
/// The largest k at which distances are measured.
const CEILING: usize = 16_384;

const QUERIES: usize = 200;
const TOP: usize = 10;
/// The candidates that are re-ranked, for each neighbour wanted.
const SHORTLIST: usize = 5;
pub(super) const RECALL_TARGET: f64 = 0.9;

#[derive(Serialize)]
pub(super) struct Distances {
    /// From here to `largest_k`, all but a share δ of the pairs stay within ε.
    pub(super) k: Option<usize>,
    pub(super) largest_k: usize,
    /// The k at which a Gaussian matrix keeps every pair of any rows as many as the input's.
    pub(super) proved_k: usize,
    pub(super) rows: usize,
    pub(super) pairs: usize,
    pub(super) by_k: Vec<DistortionAt>,
}

#[derive(Serialize)]
pub(super) struct DistortionAt {
    pub(super) k: usize,
    pub(super) median: f64,
    /// Exceeded by a share δ of the pairs.
    pub(super) quantile: f64,
    pub(super) worst: f64,
    pub(super) proved_eps: f64,
    #[serde(skip)]
    pairs: usize,
}

impl Distances {
    pub(super) fn measure(study: &Study<'_>, x: &Values, all_rows: usize) -> Result<Self> {
        let x = take(x, 0..x.rows().min(PAIR_ROWS))?;
        let (eps, delta, seed) = (study.eps, study.delta, study.console.seed);
        let pairs = Pairs::Sample { count: PAIRS, seed };
        let (points, share) = (SampleSize::new(all_rows)?, 1.0 - delta.get());
        let projection = |k| Projection::new(study.family, k, x.cols(), seed);
        let by_k = study.at_each_k("distances", |k| {
            let measured = Distortion::measure(x.samples(), &projection(k)?, pairs)?;
            Ok(DistortionAt {
                k,
                median: measured.quantile(0.5)?,
                quantile: measured.quantile(share)?,
                worst: measured.worst(),
                proved_eps: jl::distortion(Family::Gaussian, points, None, Dim::new(k)?, delta)?
                    .value(),
                pairs: measured.ratios().len(),
            })
        })?;
        let proved_k = jl::min_dim_exact(points, eps, delta)?.value().get();
        let largest_k = proved_k.min(x.cols() / 2).min(CEILING);
        Ok(Self {
            k: Distortion::min_dim(
                x.samples(),
                &projection(largest_k)?,
                pairs,
                eps.get(),
                share,
            )?,
            largest_k,
            proved_k,
            rows: x.rows(),
            pairs: by_k[0].pairs,
            by_k,
        })
    }
}

#[derive(Serialize)]
pub(super) struct Recall {
    /// From here on, re-ranking finds [`RECALL_TARGET`] of the neighbours.
    pub(super) k: Option<usize>,
    pub(super) top: usize,
    pub(super) rerank: usize,
    pub(super) queries: usize,
    /// The rows searched, which are not among the queries.
    pub(super) rows: usize,
    pub(super) by_k: Vec<RecallAt>,
}

#[derive(Serialize)]
pub(super) struct RecallAt {
    pub(super) k: usize,
    pub(super) recall: f64,
    pub(super) reranked_recall: f64,
}

impl Recall {
    pub(super) fn measure(study: &Study<'_>, x: &Values) -> Result<Self> {
        let cut = (x.rows() / 3).min(QUERIES);
        let (queries, base) = (take(x, 0..cut)?, take(x, cut..x.rows())?);
        // A list that held much of a small sample would find the neighbours by luck.
        let longest = base.rows() / 4;
        let top = (longest / SHORTLIST).clamp(1, TOP);
        let rerank = longest.min(SHORTLIST * top);
        let find =
            |search: NeighborSearch| search.index(base.samples())?.search(queries.samples(), top);
        let truth = find(NeighborSearch::new())?;
        let by_k = study.at_each_k("neighbours", |k| {
            let search = NeighborSearch::new().compressive(k);
            let search = search.family(study.family).seed(study.console.seed);
            Ok(RecallAt {
                k,
                recall: find(search)?.recall(&truth)?,
                reranked_recall: find(search.rerank(rerank))?.recall(&truth)?,
            })
        })?;
        let passing = (by_k.iter().rev()).take_while(|at| at.reranked_recall >= RECALL_TARGET);
        Ok(Self {
            k: passing.last().map(|at| at.k),
            top,
            rerank,
            queries: cut,
            rows: base.rows(),
            by_k,
        })
    }
}
