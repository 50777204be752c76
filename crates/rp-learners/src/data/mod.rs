//! The samples and their classes, as learners see them.

mod classes;
mod moments;
mod occupied;
mod products;
mod project;
mod read;
mod sparse;
mod view;

pub(crate) use classes::{Classes, decide, label_key, outputs};
pub(crate) use occupied::Occupied;
pub(crate) use project::{check_k, checked_projection};
pub(crate) use sparse::{Csr, OffsetRows};
pub(crate) use view::Data;
