//! Nearest neighbours against the sparsity of the data, or the dimension of its subspace.

use anyhow::Result;
use rp_report::{Axis, Chart, Color, Style};

use super::Experiment;
use super::latent::{self, Embedding, FEATURES, Problem};
use crate::estimate::{largest, least, measured};
use crate::lab::Lab;
use crate::outcome::{Expect, Outcome};

pub(super) const SPARSITY: Experiment = Experiment {
    name: "nn-sparsity",
    title: "Nearest neighbours on sparse data",
    claim: "Sparse data has low metric entropy, which helps the nearest-neighbour rule, in the data \
            space and in a projection to k = 2s ln(d/2s) dimensions.",
    data: &[],
    run: |lab| {
        let domain = Domain {
            description: "Each point has s non-zeros in random places, and k = 2s ln(d/2s), rounded up.",
            axis: "non-zeros s",
            coordinates: |_| FEATURES,
            k: |s| (2.0 * s as f64 * (FEATURES as f64 / (2.0 * s as f64)).ln()).ceil() as usize,
        };
        run(lab, &domain)
    },
};

pub(super) const DIMENSION: Experiment = Experiment {
    name: "nn-dimension",
    title: "Nearest neighbours in a subspace",
    claim: "So does data that lies in one subspace of low dimension s, with k = 2s.",
    data: &[],
    run: |lab| {
        let domain = Domain {
            description: "All points lie in one subspace of dimension s, and k = 2s.",
            axis: "subspace dimension s",
            coordinates: |s| s,
            k: |s| 2 * s,
        };
        run(lab, &domain)
    },
};

const ROWS: usize = 2000;
const COMPLEXITIES: [usize; 8] = [1, 2, 3, 4, 6, 9, 14, 20];
const FREQUENCY: f64 = 1.0;

/// A family of domains, by their complexity s.
struct Domain {
    description: &'static str,
    axis: &'static str,
    coordinates: fn(usize) -> usize,
    k: fn(usize) -> usize,
}

fn run(lab: &mut Lab, domain: &Domain) -> Result<Outcome> {
    let draws = lab.size(30, 5);
    let mut outcome = Outcome::new(format!(
        "{ROWS} training points in {FEATURES} dimensions. {} That k is the talk's rule of thumb, far \
         below any that guarantees an isometry. {}",
        domain.description,
        latent::protocol(FREQUENCY, draws),
    ));
    let results = COMPLEXITIES.iter().map(|&s| {
        let problem = Problem {
            embedding: Embedding::Flat,
            coordinates: (domain.coordinates)(s),
            active: s,
            frequency: FREQUENCY,
        };
        problem.errors(lab, ROWS, (domain.k)(s), draws)
    });
    let results = results.collect::<Result<Vec<_>>>()?;
    let [plain, compressive] = latent::curves(&results);
    let mut chart = Chart::new(
        format!("Nearest neighbour against the {}", domain.axis),
        Axis::linear(domain.axis).from(0.0),
        Axis::linear("test error").from(0.0),
    );
    chart.add(measured(
        "NN",
        Style::Joined,
        Color::nth(0),
        &COMPLEXITIES,
        &plain,
    ));
    chart.add(measured(
        "compressive NN",
        Style::Joined,
        Color::nth(1),
        &COMPLEXITIES,
        &compressive,
    ));
    chart.add_level(
        "Bayes error",
        Style::Dotted,
        Color::GREY,
        latent::bayes_error(&results),
    );
    outcome.figure("error", chart);

    let last = COMPLEXITIES.len() - 1;
    outcome.judge(
        "Both rules err less on a simpler domain.",
        [&plain, &compressive].iter().all(|curve| curve[last].minus(curve[0]).z() > 3.0),
        Expect::Agreement,
        format!(
            "From s = 1 to {}, the error goes from {} to {} in the data space, and from {} to {} in \
             the projection.",
            COMPLEXITIES[last], plain[0], plain[last], compressive[0], compressive[last],
        ),
    );
    let gaps = || results.iter().map(|errors| errors.gap);
    outcome.judge(
        "The data-space rule is no worse than the compressive one.",
        gaps().all(|gap| gap.z() > -4.0),
        Expect::Agreement,
        format!(
            "Projection adds between {:.3} and {:.3} to the error.",
            least(gaps().map(|gap| gap.mean)),
            largest(gaps().map(|gap| gap.mean)),
        ),
    );
    Ok(outcome)
}
