//! Hashes texts into 2²⁰ features, indexes their projections, saves and loads the index, and finds
//! the texts nearest to a question.

use rp_core::{CsrMatrix, Family};
use rp_learners::{Metric, NeighborIndex, NeighborSearch};

const FEATURES: usize = 1 << 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let texts = [
        "the cat sat on the mat",
        "stocks fell on monday",
        "a dog chased the cat",
    ];
    let counts = CsrMatrix::from_rows(texts.map(words), FEATURES)?;
    let search = NeighborSearch::new().metric(Metric::Cosine);
    let search = search.compressive(256).family(Family::SPARSE_SIGN).seed(7);
    search.index(&counts)?.save("texts.index")?;

    let question = CsrMatrix::from_rows([words("where the cat sat")], FEATURES)?;
    let found = NeighborIndex::load("texts.index")?.search(&question, 2)?;
    for (&row, distance) in found.indices().iter().zip(found.distances()) {
        println!("{distance:.2}  {}", texts[row]);
    }
    Ok(())
}

/// A count of 1 in each word's column; repeats add up. The hash is FNV-1a, as the standard
/// library's may change between versions of Rust, which would spoil a saved index.
fn words(text: &str) -> impl Iterator<Item = (usize, f32)> {
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let column = move |word: &str| word.bytes().fold(0x811c_9dc5, mix) as usize % FEATURES;
    text.split_whitespace().map(move |word| (column(word), 1.0))
}
