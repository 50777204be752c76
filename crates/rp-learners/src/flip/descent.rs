//! Limited-memory BFGS (Liu and Nocedal 1989) with a backtracking line search.

use std::collections::VecDeque;

use crate::vector::{add_scaled, dot, norm, scale};

const MEMORY: usize = 10;
const SUFFICIENT_DECREASE: f64 = 1e-4;
const MAX_HALVINGS: usize = 40;
/// A step that gains less than this share of the value ends the search.
const LEAST_GAIN: f64 = 1e-9;

/// A point, with the objective's value and gradient there.
pub(super) struct Point {
    pub(super) x: Vec<f64>,
    pub(super) value: f64,
    pub(super) gradient: Vec<f64>,
}

/// One step, and the change of gradient along it.
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
}

/// Descends from `start`, which should be of about unit length. Returns the last point, and the
/// number of iterations if it became stationary within `max_iterations`.
pub(super) fn minimize(
    evaluate: &dyn Fn(Vec<f64>) -> Point,
    start: Vec<f64>,
    max_iterations: usize,
) -> (Point, Option<usize>) {
    let mut point = evaluate(start);
    let mut history = VecDeque::with_capacity(MEMORY);
    for iteration in 0..max_iterations {
        let Some(next) = backtrack(evaluate, &point, &newton_step(&history, &point.gradient))
        else {
            return (point, Some(iteration));
        };
        if point.value - next.value <= LEAST_GAIN * point.value.abs() {
            return (next, Some(iteration + 1));
        }
        let difference = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect();
        let step: Vec<f64> = difference(&next.x, &point.x);
        let change: Vec<f64> = difference(&next.gradient, &point.gradient);
        let curvature = dot(&step, &change);
        // Where the objective is not convex the old curvature misleads, so start afresh.
        if curvature > f64::EPSILON * norm(&step) * norm(&change) {
            history.truncate(MEMORY - 1);
            history.push_front(Secant {
                step,
                change,
                curvature,
            });
        } else {
            history.clear();
        }
        point = next;
    }
    (point, None)
}

/// The two-loop recursion, over a history that has the newest step first.
fn newton_step(history: &VecDeque<Secant>, gradient: &[f64]) -> Vec<f64> {
    let mut step: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = Vec::with_capacity(history.len());
    for secant in history {
        let share = dot(&secant.step, &step) / secant.curvature;
        add_scaled(&mut step, -share, &secant.change);
        shares.push(share);
    }
    let first_guess = 0.1 / norm(gradient).max(f64::MIN_POSITIVE);
    let newest = history.front();
    scale(
        &mut step,
        newest.map_or(first_guess, |s| s.curvature / dot(&s.change, &s.change)),
    );
    for (secant, share) in history.iter().zip(shares).rev() {
        let correction = share - dot(&secant.change, &step) / secant.curvature;
        add_scaled(&mut step, correction, &secant.step);
    }
    step
}

fn backtrack(evaluate: &dyn Fn(Vec<f64>) -> Point, from: &Point, step: &[f64]) -> Option<Point> {
    let slope =
        Some(dot(&from.gradient, step)).filter(|slope| *slope < 0.0 && slope.is_finite())?;
    std::iter::successors(Some(1.0), |length| Some(length / 2.0))
        .take(MAX_HALVINGS)
        .find_map(|length| {
            let mut x = from.x.clone();
            add_scaled(&mut x, length, step);
            Some(evaluate(x))
                .filter(|to| to.value <= from.value + SUFFICIENT_DECREASE * length * slope)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_bottom_of_rosenbrocks_valley() {
        let rosenbrock = |x: Vec<f64>| {
            let (across, along) = (x[1] - x[0] * x[0], 1.0 - x[0]);
            let gradient = vec![-400.0 * x[0] * across - 2.0 * along, 200.0 * across];
            Point {
                value: 100.0 * across * across + along * along,
                gradient,
                x,
            }
        };
        let (end, iterations) = minimize(&rosenbrock, vec![-1.2, 1.0], 200);
        assert!(iterations.is_some());
        assert!(end.x.iter().all(|x| (x - 1.0).abs() < 1e-6), "{:?}", end.x);
    }
}
