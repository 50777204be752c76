//! From a seed to random values. Nothing here may change its output: `docs/generator.md` is the
//! specification, and saved models rest on it.

mod key;
mod normal;
mod sampler;
mod stream;

#[cfg(feature = "serde")]
pub(crate) use key::VERSION;
pub(crate) use sampler::{Nonzero, Sampler, TILE_COLS, TILE_ROWS, Tile};
pub use stream::{Purpose, Stream};
