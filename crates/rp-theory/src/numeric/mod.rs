//! Special functions and searches, kept in logarithms so that far tails survive.

pub(crate) mod quadrature;
pub(crate) mod search;
