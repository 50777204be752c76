//! What every command has in common.

use crate::support::{Folder, assert_mentions};

fn commands(folder: &Folder) -> Vec<String> {
    let help = folder.ok("--help").out;
    let lines = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    names
        .filter(|&name| name != "help")
        .map(String::from)
        .collect()
}

#[test]
fn every_command_has_examples_that_are_good_usage() {
    let folder = Folder::new();
    let commands = commands(&folder);
    assert!(commands.contains(&"project".to_owned()));
    for command in commands {
        let help = folder.ok(&format!("{command} --help")).out;
        assert_mentions(&help, &["--json", "--seed", "--threads"]);
        let (_, examples) = help.split_once("Examples:\n").expect("examples");
        for line in examples.lines().take_while(|line| !line.is_empty()) {
            let (_, arguments) = line.split_once(" rp ").expect("a command line");
            let arguments = arguments.split(['|', '>']).next().unwrap();
            // The files are not there, so most end with status 1.
            let run = folder.pipe(arguments, "");
            assert!(matches!(run.status, Some(0 | 1)), "{line}: {}", run.err);
        }
    }
}

#[test]
fn bad_usage_is_status_2_and_bad_input_status_1() {
    let folder = Folder::with_genes();
    folder.fails("project genes.csv -o out.csv", 2, &["--k", "--eps"]);
    folder.fails(
        "project genes.csv -o out.csv --k 0",
        2,
        &["--k", "at least 1"],
    );
    folder.fails(
        "project genes.csv -o out.csv --k 2 --threads 0",
        2,
        &["--threads"],
    );
    folder.fails(
        "project genes.csv -o - --k 2 --json",
        2,
        &["--json", "-o -"],
    );
    folder.fails(
        "project genes.csv -o out.xlsx --k 2",
        2,
        &[".csv", "--format"],
    );
    folder.fails(
        "project genes.csv -o ./genes.csv --k 2",
        2,
        &["replace the input"],
    );
    folder.fails(
        "project genes.csv -o out.csv --k 2 --one-in 3",
        2,
        &["very-sparse"],
    );
    folder.fails(
        "project genes.csv -o out.csv --k 2 --family very-sparse",
        2,
        &["--one-in"],
    );
    folder.fails(
        "project absent.csv -o out.csv --k 2 --json",
        1,
        &["absent.csv"],
    );
    assert!(!folder.path("out.csv").exists());
}

#[test]
fn says_in_one_line_what_it_read_unless_quiet() {
    let folder = Folder::with_genes();
    let arguments = "project genes.csv -o out.csv --k 2 --drop tissue";
    let said = folder.ok(arguments).err;
    assert_eq!(said.lines().count(), 1);
    assert_mentions(
        &said,
        &["genes.csv", "40 rows", "60 features", "1 dropped column"],
    );
    assert_eq!(folder.ok(&format!("{arguments} --quiet")).err, "");
}
