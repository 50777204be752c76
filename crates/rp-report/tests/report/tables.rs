use rp_report::Table;

fn table() -> Table {
    let mut table = Table::new("Errors", &["set", "error", "note"]);
    table.row(["colon", "13.1 ± 0.9", "a|b"].map(String::from));
    table.row(["duke_2", "−1.5"].map(String::from));
    table
}

#[test]
fn a_terminal_gets_numbers_aligned_to_the_right() {
    let lines = [
        "Errors",
        "  set          error  note",
        "  colon   13.1 ± 0.9  a|b",
        "  duke_2        −1.5",
    ];
    assert_eq!(table().to_string(), lines.join("\n") + "\n");
}

#[test]
fn markdown_is_escaped() {
    let lines = [
        "Errors\n",
        "| set | error | note |",
        "|---|--:|---|",
        r"| colon | 13.1 ± 0.9 | a\|b |",
        r"| duke\_2 | −1.5 |  |",
    ];
    assert_eq!(table().markdown(), lines.join("\n") + "\n");
}
