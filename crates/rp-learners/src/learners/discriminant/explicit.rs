//! Members that multiply by their matrices, as any family can.

use rp_core::{Family, Matrix, Projection};

use super::draw::Draw;
use super::subspace::Subspace;
use crate::Error;
use crate::data::{Classes, Data};

/// Dense input up to this many entries (64 MiB) is centred once, not for every member.
const CACHE: usize = 1 << 23;

/// The rows Rᵀ(RΣ̂Rᵀ)⁺RΔ, averaged or stacked.
pub(super) fn weights(
    x: &Data<'_>,
    y: &Classes,
    family: Family,
    draw: &Draw<'_>,
) -> Result<Matrix<f64>, Error> {
    let first = Projection::new(family, draw.k, x.cols(), draw.seed)?;
    let centered = x.centered()?.0;
    let small = !x.is_sparse() && x.rows().saturating_mul(x.cols()) <= CACHE;
    let cache = small.then(|| centered.to_dense()).transpose()?;
    let x = cache.as_ref().map_or(centered, Data::of);
    let solve = |member: usize| {
        let projection = first.with_member(member as u64);
        let projected = x.project(&projection)?;
        let subspace = Subspace::new(&Data::of(&projected), y)?;
        let scores = subspace.scores(&subspace.axes.pseudo_inverse())?;
        Ok(projection.apply_transpose(scores.weights())?.into_vec())
    };
    draw.gather(
        [y.outputs(), x.cols()],
        1,
        || (),
        |(), members| solve(members.start),
    )
}
