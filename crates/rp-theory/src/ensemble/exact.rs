//! The converged ensemble for 2 ≤ k < ρ. The chapter's page derives it and names the symbols.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul};

use super::nodes::{Node, nodes};
use super::spectrum::spread;
use crate::numeric::quadrature::panel;

/// Roots of unity handled together, so that the inner loop fills the vector registers.
const BLOCK: usize = 8;

/// One complex number for each root of a block.
type Lanes = [Complex; BLOCK];

/// The entries γeᵢ for the scaled eigenvalues ℓᵢ, of which the last may be 0.
pub(super) fn entries(scaled: &[f64], k: usize) -> Vec<f64> {
    let spread = spread(scaled);
    let coupling = Coupling::new(scaled, k, spread);
    let mut numerators = vec![0.0; scaled.len()];
    let mut denominator = 0.0;
    for roots in roots(scaled, k, spread).chunks(BLOCK) {
        let mut q = vec![Lanes::default(); scaled.len()];
        let mut r = q.clone();
        for ((q, r), &l) in q.iter_mut().zip(&mut r).zip(scaled) {
            for (lane, root) in roots.iter().enumerate() {
                q[lane] = (Complex(1.0, 0.0) + root.omega * l).recip();
                r[lane] = root.omega * l * q[lane];
            }
        }
        let t = coupling.apply(&r);
        for (lane, root) in roots.iter().enumerate() {
            let pairs = r.iter().zip(&t);
            let h = pairs.fold(Complex::default(), |h, (r, t)| h + r[lane] * t[lane]);
            denominator += (root.chi * h).0;
            let front = root.chi * root.omega;
            for ((sum, q), t) in numerators.iter_mut().zip(&q).zip(&t) {
                *sum += (front * q[lane] * (h + q[lane] * t[lane] * 2.0)).0;
            }
        }
    }
    numerators.iter().map(|sum| sum / denominator).collect()
}

/// A root of unity ω with its factor χ, doubled if it stands for its conjugate too.
struct Root {
    omega: Complex,
    chi: Complex,
}

/// The roots that matter, of which there are a few dozen at most.
fn roots(scaled: &[f64], k: usize, spread: f64) -> Vec<Root> {
    // The polynomial's coefficients are Poisson-binomial probabilities of variance V about k. By
    // Bernstein's inequality, those this far from k are below e⁻⁴², so they may alias onto k.
    let reach = 18.0 + (196.0 + 84.0 * spread).sqrt();
    // An odd count avoids ω = −1, where 1 + ℓω can vanish.
    let count = (reach as usize).min(scaled.len() + 1) | 1;
    let unit = |turns: usize| {
        let (sin, cos) = (TAU * (turns % count) as f64 / count as f64).sin_cos();
        Complex(cos, sin)
    };
    let root = |index: usize| {
        let omega = unit(index);
        let start = unit(index * (count - k % count)) * if index == 0 { 1.0 } else { 2.0 };
        let factor = |&l: &f64| (Complex(1.0, 0.0) + omega * l) * (1.0 + l).recip();
        let chi = scaled.iter().map(factor).fold(start, Mul::mul);
        Root { omega, chi }
    };
    // |χ| falls as ω moves round to −1, and each of the three factors q is below the count.
    let negligible = 1e-17 / (count as f64).powi(3);
    (0..=count / 2)
        .map(root)
        .take_while(|root| root.chi.0.hypot(root.chi.1) > negligible)
        .collect()
}

/// The matrix J, kept as its factors so that a product with it takes time linear in the rank.
struct Coupling<'a> {
    scaled: &'a [f64],
    nodes: Vec<Node>,
    /// Si(π(a − a′))·(s − s′)·b(s)·b(s′), row by row.
    kernel: Vec<f64>,
    /// The diagonal that the factors imply, and that J lacks.
    diagonal: Vec<f64>,
}

impl<'a> Coupling<'a> {
    fn new(scaled: &'a [f64], k: usize, spread: f64) -> Self {
        let step = 0.4 / spread.max(1.0).sqrt();
        let nodes = nodes(scaled, step, 0.5 * (k - 1) as f64, 1.0);
        let sine_integrals = sine_integrals(nodes.len());
        let mut kernel = Vec::with_capacity(nodes.len().pow(2));
        for (a, row) in nodes.iter().enumerate() {
            kernel.extend(nodes.iter().enumerate().map(|(b, column)| {
                sine_integrals[a.abs_diff(b)]
                    * (row.s - column.s).abs()
                    * row.weight
                    * column.weight
            }));
        }
        // (s − s′)/((1 + ℓs)(1 + ℓs′)) = s/(1 + ℓs) − s′/(1 + ℓs′), which leaves a single sum.
        let signed_sum = |a: usize| {
            let term = |(b, node): (usize, &Node)| {
                sine_integrals[a.abs_diff(b)] * if b < a { node.weight } else { -node.weight }
            };
            2.0 * nodes[a].weight * nodes.iter().enumerate().map(term).sum::<f64>()
        };
        let sums: Vec<f64> = (0..nodes.len()).map(signed_sum).collect();
        let entry = |&l: &f64| {
            // The sums add up to 0, so a constant may be taken off. This one leaves small terms.
            let (slope, offset) = if l > 1.0 { (0.0, -1.0 / l) } else { (1.0, 0.0) };
            let term =
                |(node, sum): (&Node, &f64)| sum * (slope * node.s + offset) / (1.0 + l * node.s);
            nodes.iter().zip(&sums).map(term).sum()
        };
        let diagonal = scaled.iter().map(entry).collect();
        Self {
            scaled,
            nodes,
            kernel,
            diagonal,
        }
    }

    /// t = Jr, for each root of a block.
    fn apply(&self, r: &[Lanes]) -> Vec<Lanes> {
        let damping = |l: f64, node: &Node| 1.0 / (1.0 + l * node.s);
        let gather = |node| combine(self.scaled.iter().map(|&l| damping(l, node)), r);
        let gathered: Vec<_> = self.nodes.iter().map(gather).collect();
        let rows = self.kernel.chunks_exact(self.nodes.len());
        let mixed: Vec<_> = rows
            .map(|row| combine(row.iter().copied(), &gathered))
            .collect();
        let scatter = |((&l, &diagonal), r): ((&f64, &f64), &Lanes)| {
            let full = combine(self.nodes.iter().map(|node| damping(l, node)), &mixed);
            std::array::from_fn(|lane| full[lane] + r[lane] * -diagonal)
        };
        self.scaled
            .iter()
            .zip(&self.diagonal)
            .zip(r)
            .map(scatter)
            .collect()
    }
}

/// ∑ weightᵢ·rowᵢ. Nearly all the time is spent here.
fn combine(weights: impl Iterator<Item = f64>, rows: &[Lanes]) -> Lanes {
    let mut sums = Lanes::default();
    for (weight, row) in weights.zip(rows) {
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum = *sum + value * weight;
        }
    }
    sums
}

/// Si(πn) for n = 0, 1, …, `count` − 1.
fn sine_integrals(count: usize) -> Vec<f64> {
    let arch = |n: usize| panel(0.0, PI, |x| x.sin() / (x + PI * n as f64));
    (0..count)
        .scan(0.0, |total, n| {
            let before = *total;
            *total += if n % 2 == 0 { arch(n) } else { -arch(n) };
            Some(before)
        })
        .collect()
}

/// Real and imaginary parts.
#[derive(Clone, Copy, Default)]
struct Complex(f64, f64);

impl Complex {
    fn recip(self) -> Self {
        Self(self.0, -self.1) * (self.0 * self.0 + self.1 * self.1).recip()
    }
}

impl Add for Complex {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Mul for Complex {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(
            self.0 * other.0 - self.1 * other.1,
            self.0 * other.1 + self.1 * other.0,
        )
    }
}

impl Mul<f64> for Complex {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}
