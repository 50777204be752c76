//! What must hold for any input to the file readers and the model loader.
//!
//! Each function takes a fuzzer's bytes, panics if an invariant fails, and says whether the input
//! was accepted. A fixture of the ordinary tests is a valid input as it stands.

mod case;
mod models;
mod readers;
mod seal;

pub use models::model;
pub use readers::{arrays, containers, libsvm, market, table};

/// The heap that a target may use. libFuzzer's own limit on allocations needs a sanitizer.
pub const HEAP_BYTES: usize = 256 << 20;

/// Makes a program of a check: a fuzzer under cargo-fuzz, and otherwise one that runs the check on
/// the files that it is given.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        #[cfg(fuzzing)]
        #[global_allocator]
        static HEAP: cap::Cap<std::alloc::System> =
            cap::Cap::new(std::alloc::System, $crate::HEAP_BYTES);

        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::$check(input);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            for path in std::env::args().skip(1) {
                println!(
                    "{path}: accepted = {}",
                    $crate::$check(&std::fs::read(&path)?)
                );
            }
            Ok(())
        }
    };
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    fn accepts_all(folder: &str, check: fn(&[u8]) -> bool) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            assert!(check(&fs::read(&path).unwrap()), "{}", path.display());
        }
    }

    /// A seed that is refused would leave the fuzzer at the first check.
    #[test]
    fn every_seed_is_accepted() {
        accepts_all("seeds/table", super::table);
        accepts_all("seeds/libsvm", super::libsvm);
        accepts_all("seeds/market", super::market);
        accepts_all("seeds/arrays", super::arrays);
        accepts_all("seeds/containers", super::containers);
        accepts_all("seeds/model", super::model);
    }

    #[test]
    fn a_model_with_another_seed_and_header_length_is_sealed_again() {
        let file = include_bytes!("../../crates/rp-learners/tests/fixtures/all-fields.safetensors");
        let (before, after) = super::case::split_once(file, br#"seed\":0"#);
        assert!(super::model(
            &[before, br#"seed\":123456789"#, after].concat()
        ));
    }
}
