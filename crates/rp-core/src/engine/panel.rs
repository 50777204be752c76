//! Pieces of R in the form that each kernel reads.

use std::ops::Range;

use faer::MatRef;
use rayon::prelude::*;

use crate::generator::{Sampler, TILE_ROWS, Tile};
use crate::kernel::hadamard::{Signs, Transform};
use crate::kernel::lanes::{self, LaneKernel};
use crate::kernel::scatter::Entries;
use crate::kernel::strips::Strips;
use crate::kernel::tables::{self, BinaryCodes, TernaryCodes};
use crate::memory::Aligned;
use crate::simd::{Float, dispatch};
use crate::{Error, Family, Projection, ranges};

/// Which kernel multiplies dense input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Strips,
    BinaryTables,
    TernaryTables,
    Scatter { per_column: usize },
    Hadamard,
}

impl Method {
    pub(super) fn choose(projection: &Projection, samples: usize) -> Self {
        let k = projection.k();
        // Tables must be shared by many rows of R, and their codes by many samples.
        let tables_pay = k >= 48 && samples >= 48;
        match projection.family() {
            Family::Rademacher if tables_pay => Self::BinaryTables,
            Family::VerySparse { one_in } if one_in.get() > 5 => Self::Scatter {
                per_column: k.div_ceil(one_in.get() as usize),
            },
            Family::Achlioptas | Family::VerySparse { .. } if tables_pay => Self::TernaryTables,
            Family::SparseSign { nonzeros } => Self::Scatter {
                per_column: k.min(nonzeros.get() as usize),
            },
            Family::Srht => Self::Hadamard,
            _ => Self::Strips,
        }
    }

    /// Columns in a panel.
    pub(super) fn width<T: Float>(self, k: usize) -> usize {
        match self {
            Self::Strips => Strips::<T>::width(),
            Self::BinaryTables | Self::TernaryTables => tables::WIDTH,
            Self::Scatter { per_column } => Entries::width(per_column, k),
            Self::Hadamard => Signs::<T>::width(k),
        }
    }

    /// The rows of R that each panel of a range of columns covers.
    pub(super) fn row_tiles(self, k: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
        let whole = matches!(self, Self::Scatter { .. } | Self::Hadamard);
        ranges::chunks(0..k, if whole { k } else { TILE_ROWS })
    }

    pub(super) fn column_bytes<T: Float>(self, sampler: &Sampler) -> usize {
        match self {
            Self::Strips => Strips::<T>::column_bytes(sampler.k, sampler.level),
            Self::BinaryTables => BinaryCodes::column_bytes(sampler.k),
            Self::TernaryTables => TernaryCodes::column_bytes(sampler.k),
            Self::Scatter { per_column } => Entries::column_bytes(per_column),
            Self::Hadamard => size_of::<T>(),
        }
    }
}

pub(super) enum Panel<T> {
    Strips(Strips<T>),
    Binary(BinaryCodes),
    Ternary(TernaryCodes),
    Scatter(Entries),
    Hadamard(Signs<T>),
}

impl<T: Float> Panel<T> {
    fn empty(method: Method) -> Self {
        match method {
            Method::Strips => Self::Strips(Strips::default()),
            Method::BinaryTables => Self::Binary(Default::default()),
            Method::TernaryTables => Self::Ternary(Default::default()),
            Method::Scatter { per_column } => Self::Scatter(Entries::new(per_column)),
            Method::Hadamard => Self::Hadamard(Signs::default()),
        }
    }

    /// The panel in `slot`, with its memory, if it is of the kind that `method` reads.
    pub(super) fn reuse(slot: &mut Option<Self>, method: Method) -> &mut Self {
        let empty = Self::empty(method);
        slot.take_if(|panel| std::mem::discriminant(panel) != std::mem::discriminant(&empty));
        slot.get_or_insert(empty)
    }

    pub(super) fn generate(
        &mut self,
        sampler: &Sampler,
        rows: Range<usize>,
        columns: Range<usize>,
        tile: &mut Tile,
    ) -> Result<(), Error> {
        match self {
            Self::Strips(strips) => strips.generate(sampler, rows, columns, tile)?,
            Self::Binary(codes) => codes.generate::<T>(sampler, rows, columns, tile),
            Self::Ternary(codes) => codes.generate::<T>(sampler, rows, columns, tile),
            Self::Scatter(entries) => entries.generate::<T>(sampler, columns, tile),
            Self::Hadamard(signs) => signs.generate(sampler, columns),
        }
        Ok(())
    }

    /// Adds the panel's product with each row of `x`, which holds only its columns, to `sums`.
    pub(super) fn apply(
        &self,
        sampler: &Sampler,
        x: MatRef<'_, T>,
        scratch: &mut Aligned<T>,
        sums: &mut [T],
    ) -> Result<(), Error> {
        match self {
            Self::Strips(strips) => strips.apply(sampler.level, x, scratch, sums, sampler.k),
            Self::Binary(codes) => apply_in_lanes(codes, sampler, x, scratch, sums),
            Self::Ternary(codes) => apply_in_lanes(codes, sampler, x, scratch, sums),
            Self::Scatter(entries) => apply_in_lanes(entries, sampler, x, scratch, sums),
            Self::Hadamard(signs) => apply_in_lanes(
                &Transform(signs, sampler.hadamard_rows()),
                sampler,
                x,
                scratch,
                sums,
            ),
        }
    }
}

fn apply_in_lanes<T: Float>(
    panel: &impl LaneKernel<T>,
    sampler: &Sampler,
    x: MatRef<'_, T>,
    scratch: &mut Aligned<T>,
    sums: &mut [T],
) -> Result<(), Error> {
    let scratch = scratch.resize(lanes::scratch_len(panel))?;
    dispatch!(sampler.level, |simd| lanes::apply(
        simd, panel, x, scratch, sums, sampler.k
    ));
    Ok(())
}

/// Every panel of a range of columns, with the row tiles of the same columns together.
pub(super) struct Cache<T> {
    method: Method,
    columns: Range<usize>,
    pub(super) panels: Vec<Panel<T>>,
}

impl<T: Float> Cache<T> {
    pub(super) fn new(
        sampler: &Sampler,
        method: Method,
        columns: Range<usize>,
    ) -> Result<Self, Error> {
        let pieces: Vec<_> = ranges::chunks(columns.clone(), method.width::<T>(sampler.k))
            .flat_map(|columns| {
                method
                    .row_tiles(sampler.k)
                    .map(move |rows| (rows, columns.clone()))
            })
            .collect();
        let panels = (pieces.into_par_iter())
            .map_init(Tile::new, |tile, (rows, columns)| {
                let mut panel = Panel::empty(method);
                panel.generate(sampler, rows, columns, tile).map(|()| panel)
            })
            .collect::<Result<_, _>>()?;
        Ok(Self {
            method,
            columns,
            panels,
        })
    }

    pub(super) fn holds(&self, method: Method, columns: &Range<usize>) -> bool {
        self.method == method && self.columns == *columns
    }
}
