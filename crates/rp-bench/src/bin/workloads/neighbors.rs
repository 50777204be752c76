//! Nearest-neighbour search beside FAISS's flat index. The peer's time is for searching alone.

use anyhow::Result;
use rp_bench::{curved_sheet, normal_matrix};
use rp_core::{Family, Matrix};
use rp_learners::{NeighborSearch, Neighbors};

use crate::Workload;
use crate::case::{Case, Peer};
use crate::measure::measure;
use crate::peer::Exchange;

const QUERIES: usize = 1000;
const TOP: usize = 10;

pub(crate) const W9: Workload = Workload {
    name: "W9",
    targets: Some((1.2, 3.0)),
    data: &[],
    run: |exchange| {
        let (base, queries) = (
            normal_matrix(100_000, 768, 0)?,
            normal_matrix(QUERIES, 768, 1)?,
        );
        let (ours, found) = measure(|| NeighborSearch::new().index(&base)?.search(&queries, TOP))?;
        let peer = faiss("neighbors.exact", &base, &queries, &found, exchange)?;
        let case = Case::new("exact 10-NN, 1,000 in 100,000 × 768", ours, peer);
        Ok(vec![case.note("our time includes indexing")])
    },
};

pub(crate) const W10: Workload = Workload {
    name: "W10",
    targets: Some((10.0, 30.0)),
    data: &[],
    run: |exchange| {
        let (k, candidates) = (256, 40);
        let (base, queries) = (
            curved_sheet(50_000, 4096, 1)?,
            curved_sheet(QUERIES, 4096, 2)?,
        );
        let search = NeighborSearch::new()
            .compressive(k)
            .family(Family::Srht)
            .rerank(candidates);
        let (building, index) = measure(|| search.index(&base))?;
        let (ours, found) = measure(|| index.search(&queries, TOP))?;
        let peer = faiss("neighbors.approximate", &base, &queries, &found, exchange)?;
        Ok(vec![
            Case::new("re-ranked 10-NN, 1,000 in 50,000 × 4,096", ours, peer)
                .note(format!("SRHT, k = {k}, {candidates} re-ranked")),
            Case::alone("building that index", building),
        ])
    },
};

fn faiss(
    check: &str,
    base: &Matrix<f32>,
    queries: &Matrix<f32>,
    found: &Neighbors,
    exchange: &Exchange,
) -> Result<Peer> {
    exchange.matrix("base", base.view())?;
    exchange.matrix("queries", queries.view())?;
    exchange.integers("found", found.indices().iter().copied())?;
    exchange.call(check)
}
