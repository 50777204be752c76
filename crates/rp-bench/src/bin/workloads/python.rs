//! W1 and W3 through the Python package. The peer is the same projection called from Rust.

use rp_bench::normal_matrix;
use rp_core::Family;

use crate::Workload;
use crate::case::{Case, Peer, in_rounds};
use crate::projection::{TALL, project};

pub(crate) const PYTHON: Workload = Workload {
    name: "python",
    targets: Some((0.91, 1.0)),
    data: &[],
    run: |exchange| {
        let (rows, features, k) = TALL;
        let x = normal_matrix::<f32>(rows, features, 0)?;
        exchange.matrix("x", x.view())?;
        exchange.integers("k", [k])?;
        let case = |(name, family, function)| {
            let python: Peer = exchange.call(function)?;
            let rust = Peer::new("from Rust", project(family, k, &x)?);
            Ok(Case::new(name, python.figure, rust))
        };
        let calls = [
            ("W1, Gaussian", Family::Gaussian, "bindings.gaussian"),
            ("W3, SRHT", Family::Srht, "bindings.srht"),
            (
                "W3, sparse-sign",
                Family::SPARSE_SIGN,
                "bindings.sparse_sign",
            ),
        ];
        in_rounds(3, || calls.into_iter().map(case).collect())
    },
};
