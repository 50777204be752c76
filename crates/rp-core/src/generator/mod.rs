//! From a seed to random values. Nothing here may change its output: `docs/generator.md` is the
//! specification, and saved models rest on it.

mod chacha;
mod fingerprint;
mod key;
mod normal;
mod sampler;
mod stream;

pub use key::Purpose;
#[cfg(feature = "serde")]
pub(crate) use key::VERSION;
pub(crate) use sampler::{Nonzero, Sampler, TILE_COLS, TILE_ROWS, Tile};
pub use stream::Stream;
