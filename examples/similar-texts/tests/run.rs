//! Runs the example.

use std::process::Command;

#[test]
fn finds_the_texts_that_share_most_words() {
    let output = Command::new(env!("CARGO_BIN_EXE_similar-texts"))
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let found: Vec<_> = printed
        .lines()
        .filter_map(|line| line.split_once("  "))
        .collect();
    // The cosines of the word counts, which 256 dimensions keep to about 1/16.
    let expected = [
        (4.0 / 32_f64.sqrt(), "the cat sat on the mat"),
        (2.0 / 20_f64.sqrt(), "a dog chased the cat"),
    ];
    assert_eq!(found.len(), expected.len(), "{printed}");
    for ((distance, text), (cosine, wanted)) in found.into_iter().zip(expected) {
        assert_eq!(text, wanted);
        assert!((1.0 - distance.parse::<f64>().unwrap() - cosine).abs() < 3.0 / 16.0);
    }
}
