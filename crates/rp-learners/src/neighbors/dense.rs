//! Exact search of dense rows, screened by `f32` matrix products.
//!
//! For rows a and b, centred and rounded to `f32`, the computed ‖a‖² + ‖b‖² − 2aᵀb is within
//! (d + 16)·2⁻²³·(‖a‖² + ‖b‖²) of the true squared distance to first order, in whatever order the
//! sums are taken (Higham 2002, section 3.1). Only rows that this leaves in doubt are measured.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Metric;
use super::points::{Pairing, Points};
use super::shortlist::{Hit, Shortlist, keep_nearest};
use crate::vector::{add_scaled, largest_magnitude};

const MAX_QUERY_BLOCK: usize = 512;
const MAX_TILE_ROWS: usize = 256;
/// Very wide rows are taken fewer at a time, to keep a block within this many values.
const MAX_BLOCK_VALUES: usize = 1 << 22;
/// Scores are compared with a query's limit this many at a time.
const GROUP: usize = 32;

/// An origin and a scale that suit `f32`. They affect the speed of a search, never its result.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    center: Vec<f64>,
    /// A power of two.
    gain: f64,
}

impl Frame {
    pub(super) fn new(base: &Points<'_>, metric: Metric) -> Self {
        let sample = (0..base.len()).step_by(base.len().div_ceil(64));
        let mut center = vec![0.0; base.samples().cols()];
        let mut largest = 0.0_f64;
        for row in sample.clone().map(|row| base.scaled_row(metric, row)) {
            add_scaled(&mut center, (sample.len() as f64).recip(), &row);
            largest = largest.max(largest_magnitude(&row));
        }
        let exponent = if largest > 0.0 {
            largest.log2().clamp(-300.0, 300.0)
        } else {
            0.0
        };
        Self {
            center,
            gain: 2.0_f64.powi(-(exponent as i32)),
        }
    }

    /// The `top` nearest base rows of each query.
    pub(super) fn search(&self, pairing: Pairing<'_>, top: usize) -> Vec<Vec<Hit>> {
        // The result is exact however the work is cut, so the cut may follow the thread count.
        let threads = rayon::current_num_threads();
        let (queries, rows) = (pairing.queries.len(), pairing.base.len());
        let most = self.rows_within(MAX_QUERY_BLOCK);
        let block = queries
            .div_ceil(queries.div_ceil(most).next_multiple_of(threads))
            .max(most.min(64));
        let segment = rows
            .div_ceil(threads.div_ceil(queries.div_ceil(block)))
            .max(MAX_TILE_ROWS);
        let search_block = |queries: Range<usize>| {
            let segments = pieces(0..rows, segment).collect::<Vec<_>>().into_par_iter();
            let found = segments.map(|rows| self.scan(pairing, queries.clone(), rows, top));
            let merged = found.reduce_with(|mut all, more| {
                for (hits, more) in all.iter_mut().zip(more) {
                    hits.extend(more);
                    keep_nearest(hits, top);
                }
                all
            });
            merged.unwrap_or_default()
        };
        pieces(0..queries, block)
            .collect::<Vec<_>>()
            .into_par_iter()
            .flat_map_iter(search_block)
            .collect()
    }

    fn rows_within(&self, most: usize) -> usize {
        (MAX_BLOCK_VALUES / self.center.len()).clamp(1, most)
    }

    fn scan(
        &self,
        pairing: Pairing<'_>,
        queries: Range<usize>,
        rows: Range<usize>,
        top: usize,
    ) -> Vec<Vec<Hit>> {
        let rounding = Rounding::new(self, pairing.metric);
        let (mut block, mut tile) = (Tile::default(), Tile::default());
        block.load(self, pairing.queries, queries.clone(), pairing.metric);
        let mut lists: Vec<_> = queries.clone().map(|_| Shortlist::new(top)).collect();
        let mut products = vec![0.0; queries.len() * MAX_TILE_ROWS];
        let mut floors = [0.0; MAX_TILE_ROWS];
        for rows in pieces(rows, self.rows_within(MAX_TILE_ROWS)) {
            tile.load(self, pairing.base, rows.clone(), pairing.metric);
            let out =
                MatMut::from_column_major_slice_mut(&mut products, MAX_TILE_ROWS, queries.len());
            let out = out.subrows_mut(0, rows.len());
            matmul(
                out,
                Accum::Replace,
                tile.matrix(),
                block.matrix().transpose(),
                -2.0,
                Par::Seq,
            );
            for (floor, &norm) in floors.iter_mut().zip(&tile.norms) {
                *floor = rounding.floor(norm);
            }
            for (at, (list, products)) in lists
                .iter_mut()
                .zip(products.chunks_exact(MAX_TILE_ROWS))
                .enumerate()
            {
                let exact = |row| pairing.separation(queries.start + at, row);
                let cutoff = rounding.cutoff(list.limit(), block.norms[at]);
                let doubts = Arch::new().dispatch(Doubts {
                    products,
                    floors: &floors,
                    cutoff,
                });
                for j in set_bits(doubts).take_while(|&j| j < rows.len()) {
                    let (estimate, error) =
                        rounding.estimate(block.norms[at], tile.norms[j], products[j]);
                    list.offer(rows.start + j, estimate, error, &exact);
                }
            }
        }
        let finish =
            |(query, list): (usize, Shortlist)| list.finish(&|row| pairing.separation(query, row));
        queries.zip(lists).map(finish).collect()
    }
}

/// Cuts a range into pieces of `len`.
fn pieces(all: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    all.clone()
        .step_by(len)
        .map(move |start| start..all.end.min(start + len))
}

/// Some rows in a [`Frame`], with their squared norms.
#[derive(Default)]
struct Tile {
    values: Vec<f32>,
    norms: Vec<f32>,
}

impl Tile {
    fn load(&mut self, frame: &Frame, points: &Points<'_>, rows: Range<usize>, metric: Metric) {
        let width = frame.center.len();
        self.values.resize(rows.len() * width, 0.0);
        points.round_into(
            rows.clone(),
            metric,
            (&frame.center, frame.gain),
            &mut self.values,
        );
        self.norms.clear();
        for (row, values) in rows.zip(self.values.chunks_exact(width)) {
            // A zero row is at right angles to all others, as if along an axis of its own.
            let own_axis = if points.factor(metric, row) == 0.0 {
                frame.gain.powi(2)
            } else {
                0.0
            };
            self.norms
                .push(Arch::new().dispatch(SquaredNorm(values)) + own_axis as f32);
        }
    }

    fn matrix(&self) -> MatRef<'_, f32> {
        let rows = self.norms.len();
        MatRef::from_row_major_slice(&self.values, rows, self.values.len() / rows)
    }
}

/// The error of a screened squared distance: `relative`·(‖a‖² + ‖b‖²) + `absolute`, in the frame.
struct Rounding {
    relative: f64,
    absolute: f64,
    /// From the frame's squared units to the data's.
    unit: f64,
}

impl Rounding {
    fn new(frame: &Frame, metric: Metric) -> Self {
        let (terms, gain) = ((frame.center.len() + 16) as f64, frame.gain.powi(2));
        let first_order = terms * f64::from(f32::EPSILON);
        let underflow = 4.0 * terms * f64::from(f32::MIN_POSITIVE);
        let normalizing = if metric == Metric::Cosine {
            8.0 * terms * f64::EPSILON
        } else {
            0.0
        };
        Self {
            relative: if first_order < 0.5 {
                first_order / (1.0 - first_order)
            } else {
                f64::INFINITY
            },
            absolute: underflow + normalizing * gain,
            unit: gain.recip(),
        }
    }

    /// A base row's share of the least possible squared distance; NaN if its norm overflowed.
    fn floor(&self, norm: f32) -> f32 {
        if norm.is_finite() {
            (f64::from(norm) * (1.0 - self.relative)) as f32
        } else {
            f32::NAN
        }
    }

    /// A row whose floor plus product exceeds this is farther than `limit` from the query.
    fn cutoff(&self, limit: f64, norm: f32) -> f32 {
        ((limit / self.unit + self.absolute - f64::from(self.floor(norm))) as f32).next_up()
    }

    fn estimate(&self, query_norm: f32, row_norm: f32, product: f32) -> (f64, f64) {
        let norms = f64::from(query_norm) + f64::from(row_norm);
        let error = self.relative * norms + self.absolute;
        ((norms + f64::from(product)) * self.unit, error * self.unit)
    }
}

type TileMask = [u32; MAX_TILE_ROWS / GROUP];

fn set_bits(mask: TileMask) -> impl Iterator<Item = usize> {
    let mut words: [u64; MAX_TILE_ROWS / 64] =
        std::array::from_fn(|i| u64::from(mask[2 * i]) | u64::from(mask[2 * i + 1]) << GROUP);
    std::iter::from_fn(move || {
        let at = words.iter().position(|&word| word != 0)?;
        let bit = words[at].trailing_zeros() as usize;
        words[at] &= words[at] - 1;
        Some(64 * at + bit)
    })
}

/// Marks the rows of a tile that one query cannot rule out. A NaN rules out nothing.
struct Doubts<'a> {
    products: &'a [f32],
    floors: &'a [f32; MAX_TILE_ROWS],
    cutoff: f32,
}

impl WithSimd for Doubts<'_> {
    type Output = TileMask;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> TileMask {
        let mut mask = TileMask::default();
        let groups = self
            .products
            .as_chunks::<GROUP>()
            .0
            .iter()
            .zip(self.floors.as_chunks::<GROUP>().0);
        for (word, (products, floors)) in mask.iter_mut().zip(groups) {
            let mut ruled_out = 0;
            for lane in 0..GROUP {
                ruled_out |= u32::from(products[lane] + floors[lane] > self.cutoff) << lane;
            }
            *word = !ruled_out;
        }
        mask
    }
}

struct SquaredNorm<'a>(&'a [f32]);

impl WithSimd for SquaredNorm<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let (vectors, tail) = S::as_simd_f32s(self.0);
        let mut sums = simd.splat_f32s(0.0);
        for &vector in vectors {
            sums = simd.mul_add_e_f32s(vector, vector, sums);
        }
        simd.reduce_sum_f32s(sums) + tail.iter().map(|value| value * value).sum::<f32>()
    }
}
