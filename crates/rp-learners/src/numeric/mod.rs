//! Allocation, vectors, products and factorisations. Nothing here knows of samples or learners.

mod allocation;
mod aside;
mod eigen;
mod factor;
mod lsqr;
mod products;
mod rows;
mod student;
pub(crate) mod vector;

pub(crate) use allocation::{reserved, zeros};
pub(crate) use eigen::Eigen;
pub(crate) use factor::{Svd, Triangle, orthogonal_factor, solve_positive};
pub(crate) use lsqr::{Lsqr, Map};
pub(crate) use products::{add_outer_lower, mirror_lower, product};
pub(crate) use rows::{Rows, ranges, side_by_side, spaced};
pub(crate) use student::student_quantile;
