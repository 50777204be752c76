//! Runs the example.

use std::process::Command;

#[test]
fn prints_a_dimension_and_a_bound_that_are_proved() {
    let output = Command::new(env!("CARGO_BIN_EXE_choose-k"))
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success());
    assert_eq!(printed.matches("proved").count(), 2, "{printed}");
    assert!(!printed.contains("vacuous"), "{printed}");
}
