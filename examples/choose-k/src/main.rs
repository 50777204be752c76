//! Chooses k for a million points, then bounds the risk of a classifier trained in a projection.

use rp_theory::{Delta, Dim, Epsilon, Family, SampleSize, certificate, jl};

fn main() -> Result<(), rp_theory::Error> {
    let (points, delta) = (SampleSize::new(1_000_000)?, Delta::new(0.05)?);
    let k = jl::min_dim(Family::Gaussian, points, None, Epsilon::new(0.2)?, delta)?;
    println!("To keep every squared distance within 20%: {k}");

    // A halfspace in 100 dimensions that gets 20,000 of those points wrong.
    let risk = certificate::vc(points, Dim::new(100)?, 20_000, delta)?;
    println!("Its error on new points: {risk}");
    Ok(())
}
