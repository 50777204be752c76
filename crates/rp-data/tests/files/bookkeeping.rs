//! Row names, counters and copies of the labels are no features.

use rp_core::{Purpose, Stream};
use rp_data::ReadOptions;

use crate::common::*;

fn training() -> ReadOptions {
    options().label_column("y").training(true)
}

/// Labels in two halves, some `cell`, and noise.
fn table(header: &str, count: usize, cell: impl Fn(usize) -> String) -> String {
    let line = |row: usize| format!("{},{},{}.5\n", cell(row), 2 * row / count, row * 7 % 5);
    format!("{header},y,g\n") + &(0..count).map(line).collect::<String>()
}

#[test]
fn unnamed_columns_at_the_start_are_row_names() {
    for (header, name) in [
        ("\"\"", "\"0.R\""),
        (",Unnamed: 0", "R,1R"),
        (",sample", "R,sR"),
        (",", "0,R.5"),
        ("...1", "R"),
    ] {
        let data = read(
            &training(),
            table(header, 12, |row| name.replace('R', &row.to_string())),
        );
        assert_eq!(data.feature_names().unwrap(), ["g"], "{header}");
    }
    let map = read(
        &options(),
        "\t\t900.25\t903.75\t907.25\n0\t0\t.5\t.6\t.4\n0\t2.5\t.3\t.2\t.4\n2.5\t0\t.1\t.6\t.4\n",
    );
    assert_eq!(map.row_names().unwrap(), ["0 0", "0 2.5", "2.5 0"]);
    assert_eq!(map.features(), 3);
}

#[test]
fn a_counter_is_refused_in_any_order_and_with_gaps() {
    for cell in [|row| 1001 + row * 17 % 40, |row| row + row / 4] {
        let text = table("eid", 40, |row| cell(row).to_string());
        refused(&training(), &text, &["\"eid\" counts the rows"]);
        assert_eq!(
            after_hint(&training(), &text, 0).feature_names().unwrap(),
            ["g"]
        );
        assert_eq!(after_hint(&training(), &text, 1).features(), 2);
        assert_eq!(
            read(&training().only_features(&["eid".into()]), &text).features(),
            1
        );
    }
    // Whole numbers that differ because their range is wide, or because they are few.
    read(
        &training(),
        table("reads", 40, |row| (row * 7919 % 1009).to_string()),
    );
    read(&training(), table("age", 4, |row| (30 + row).to_string()));
}

#[test]
fn a_copy_of_the_labels_is_refused_by_the_name_or_number_that_drops_it() {
    let text = table("dose", 20, |row| ["0.5", "7"][row / 10].into());
    refused(&training(), &text, &["\"dose\" recodes the labels"]);
    assert_eq!(after_hint(&training(), &text, 1).features(), 2);
    read(&training(), text.replacen("\n7,", "\n0.5,", 1));

    let bare: String = (0..20)
        .map(|row| format!("s{row},{},{}.5,{}\n", row % 2, row % 3, 5 * (row % 2)))
        .collect();
    let by_number = options().label_column("1").training(true);
    assert_eq!(rows(&after_hint(&by_number, &bare, 0))[1], [1.5]);
    assert_eq!(after_hint(&by_number, &bare, 1).features(), 2);

    let sparse: String = (0..20)
        .map(|row| {
            format!(
                "{} 1:{}.5{}\n",
                row % 2,
                row % 3,
                [" 900000:1", ""][row % 2]
            )
        })
        .collect();
    refused(
        &options().training(true),
        sparse,
        &["DropColumn(\"899999\")"],
    );
    let target: String = (0..9)
        .map(|row| format!("{0}.25,{0}.25,{1}\n", row * row, row % 2))
        .collect();
    refused(
        &options().label_column("0").training(true),
        target,
        &["\"1\" recodes"],
    );
}

#[test]
fn chance_copies_among_many_columns_are_features() {
    let (count, width) = (12, 20_000);
    let mut noise = vec![0.0_f64; count * width];
    Stream::new(1, Purpose::Synthetic, 0).fill_normal(&mut noise);
    let bit = |row: usize, column: usize| usize::from(noise[row * width + column] > 0.0);
    assert!((0..width).any(|column| (0..count).all(|row| bit(row, column) == row % 2)));
    let line = |row: usize| {
        (0..width).fold((row % 2).to_string(), |line, column| {
            line + [",0", ",1"][bit(row, column)]
        }) + "\n"
    };
    let text: String = (0..count).map(line).collect();
    assert_eq!(
        read(&options().label_column("0").training(true), text).features(),
        width
    );
}

#[test]
fn an_identifier_is_refused_by_its_name_or_its_order() {
    let further_in = |header: &str, cell: &dyn Fn(usize) -> usize| {
        table(&format!("sample,{header}"), 40, |row| {
            format!("s{row},{}", cell(row))
        })
    };
    let (rising, scattered) = (
        |row: usize| 100_000 + 50 * row + row * row,
        |row: usize| row / 2 * 7919 % 1009,
    );
    let text = further_in("chart", &rising);
    refused(
        &training(),
        &text,
        &["\"chart\" has whole numbers in order"],
    );
    assert_eq!(after_hint(&training(), &text, 1).features(), 2);
    refused(
        &training(),
        further_in("chart", &|row| rising(row / 3)),
        &["whole numbers in order"],
    );
    let grades = table("grade_id", 40, |row| (row % 4).to_string());
    assert_eq!(
        read(&training(), grades).feature_names().unwrap(),
        ["grade_id", "g"]
    );
    let mixed = (0..40).map(|row| format!("{}.5,{},{}\n", row % 7, rising(row), row % 2));
    assert_eq!(
        read(
            &training(),
            "g,chart,y\n".to_owned() + &mixed.collect::<String>()
        )
        .features(),
        2
    );
    for name in [
        "patient_id",
        "Participant ID",
        "recordId",
        "MRN",
        "id_patient",
        "PatientNumber",
        "SEQN",
    ] {
        let text = further_in(name, &scattered);
        refused(&training(), &text, &[name, "named like an identifier"]);
        assert_eq!(
            after_hint(&training(), &text, 0).feature_names().unwrap(),
            ["g"]
        );
    }
    for name in ["lipid", "BID", "ID2"] {
        assert_eq!(
            read(&training(), further_in(name, &scattered)).features(),
            2,
            "{name}"
        );
    }
    // The counts of a word.
    assert_eq!(
        read(
            &training(),
            further_in("patient", &|row| row % 9 * (row % 2))
        )
        .features(),
        2
    );
}
