//! The trapezoid rule in ln s that the exact ensemble is built on.

/// The integrand is dropped where its logarithm is this far below its value at s = 1.
const DEPTH: f64 = 38.0;

/// A point s of the rule, with weight b(s) ∝ sᵖ·∏(1 + ℓs)^−½ and b(1) = 1.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) s: f64,
    pub(super) weight: f64,
}

/// Nodes in increasing order, for integrands that grow no faster than b(s)·s^`growth`/(1 + ℓs).
pub(super) fn nodes(scaled: &[f64], step: f64, power: f64, growth: f64) -> Vec<Node> {
    let shares: Vec<_> = scaled
        .iter()
        .map(|l| (1.0 / (1.0 + l), l / (1.0 + l)))
        .collect();
    let least = scaled.iter().copied().fold(f64::INFINITY, f64::min);
    let at = |index: i32| {
        let ln_s = f64::from(index) * step;
        (ln_s, power * ln_s - 0.5 * ln_product(&shares, ln_s))
    };
    let left = (1..).map(|i| at(-i));
    let mut points: Vec<_> = left.take_while(|&(_, ln_b)| ln_b > -DEPTH).collect();
    points.reverse();
    points.extend((0..).map(at).take_while(|&(ln_s, ln_b)| {
        let damping = (least * ln_s.exp()).ln_1p() - least.ln_1p();
        ln_b + growth * ln_s - damping > -DEPTH
    }));
    let node = |(ln_s, ln_b): (f64, f64)| Node {
        s: ln_s.exp(),
        weight: ln_b.exp(),
    };
    points.into_iter().map(node).collect()
}

/// ln ∏(q + ps). Each factor lies between 1 and s, so many can share one logarithm.
fn ln_product(shares: &[(f64, f64)], ln_s: f64) -> f64 {
    let s = ln_s.exp();
    let run = (600.0 / ln_s.abs()).clamp(1.0, 1024.0) as usize;
    let product = |run: &[(f64, f64)]| run.iter().map(|(q, p)| q + p * s).product::<f64>();
    shares.chunks(run).map(|run| product(run).ln()).sum()
}

/// The entries γeᵢ at k = 1, where they are single integrals, scaled so that ∑ λᵢeᵢ = 1.
pub(super) fn single_row(scaled: &[f64]) -> Vec<f64> {
    let nodes = nodes(scaled, 0.25, 1.0, 0.0);
    let integral = |l: &f64| nodes.iter().map(|n| n.weight / (1.0 + l * n.s)).sum();
    let entries: Vec<f64> = scaled.iter().map(integral).collect();
    let trace: f64 = entries.iter().zip(scaled).map(|(e, l)| e * l).sum();
    entries.iter().map(|entry| entry / trace).collect()
}
