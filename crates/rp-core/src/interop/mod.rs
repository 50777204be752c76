//! Conversions to and from other crates' types, each behind a feature.

#[cfg(feature = "faer-0_24")]
mod faer;
#[cfg(feature = "ndarray-0_17")]
mod ndarray;
#[cfg(feature = "serde")]
mod serde;
