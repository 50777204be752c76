//! CSV, TSV and whitespace tables, as people and spreadsheets save them.

use rp_data::{Decimal, Delimiter};

use crate::common::*;

const CLEAN: &str = "name,a,b,é\ns1,1.5,0,-2\ns2,0,4,0.25\n";

#[track_caller]
fn same_as_clean(bytes: impl AsRef<[u8]>) -> rp_data::Dataset {
    let data = read(&options(), bytes);
    assert_eq!(rows(&data), X);
    assert_eq!(data.row_names().unwrap(), ["s1", "s2"]);
    assert_eq!(data.feature_names().unwrap(), ["a", "b", "é"]);
    data
}

#[test]
fn line_endings_and_a_byte_order_mark() {
    same_as_clean(CLEAN.trim_end());
    same_as_clean(CLEAN.replace('\n', "\r\n"));
    same_as_clean(CLEAN.replace('\n', "\r"));
    same_as_clean(format!("\u{FEFF}{CLEAN}"));
    assert_eq!(rows(&read(&options(), "\u{FEFF}1.5,0,-2\n0,4,0.25")), X);
}

#[test]
fn utf16_needs_a_mark_or_its_name() {
    let encode =
        |text: &str, order: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(order));
    for (order, name) in [
        (u16::to_le_bytes as fn(_) -> _, "utf-16le"),
        (u16::to_be_bytes, "utf-16be"),
    ] {
        reports(
            &same_as_clean(encode(&format!("\u{FEFF}{CLEAN}"), order)),
            &["UTF-16"],
        );
        refused(&options(), encode(CLEAN, order), &["line 1", "Encoding"]);
        assert_eq!(
            rows(&read(&options().encoding(name), encode(CLEAN, order))),
            X
        );
    }
}

#[test]
fn every_delimiter() {
    for delimiter in ["\t", ";", "|", " ", "  \t ", ", "] {
        same_as_clean(CLEAN.replace(',', delimiter));
    }
    same_as_clean(format!("sep=;\n{}", CLEAN.replace(',', ";")));
    let spaced = read(&options(), "sample one\t1\t2\nsample two\t3\t4\n");
    assert_eq!(spaced.row_names().unwrap(), ["sample one", "sample two"]);
    assert_eq!(
        read(&options(), "a;b,1,2\nc;d,3,4\n").row_names().unwrap(),
        ["a;b", "c;d"]
    );
}

#[test]
fn decimal_commas() {
    for delimiter in [";", "\t", " "] {
        reports(
            &same_as_clean(CLEAN.replace(',', delimiter).replace('.', ",")),
            &["decimal commas"],
        );
    }
    assert_eq!(rows(&read(&options(), "1,5;0;-2\n0;4;0,25\n")), X);
    assert_eq!(rows(&read(&options(), "\"1,5\",0,-2\n0,4,\"0,25\"\n")), X);
    let column = options().delimiter(Delimiter::Semicolon);
    assert_eq!(rows(&read(&column, "1,5\n2,25\n")), [[1.5], [2.25]]);
}

#[test]
fn a_mark_that_may_group_thousands_is_never_guessed() {
    for (text, grouping) in [
        ("1,234\t7\n2,500\t8\n", Decimal::Point),
        ("1.234;7\n2.500;8\n", Decimal::Comma),
    ] {
        refused(&options(), text, &["line 1", "Decimal("]);
        assert_eq!(
            rows(&read(&options().decimal(grouping), text)),
            [[1234.0, 7.0], [2500.0, 8.0]]
        );
    }
    assert_eq!(
        rows(&read(&options(), "1.234,5;1.000\n2 000,5;3\n")),
        [[1234.5, 1000.0], [2000.5, 3.0]]
    );
    refused(
        &options(),
        "0,5;1\n0,25;2\n1.234;3\n",
        &["line 3", "Decimal("],
    );
}

#[test]
fn a_first_column_with_a_doubtful_mark_does_not_name_the_rows() {
    let text = "a;b\n1.234;2,5\n2.345;3,5\n";
    refused(&options(), text, &["line 2", "Decimal("]);
    let settled = read(&options().decimal(Decimal::Comma), text);
    assert_eq!(rows(&settled), [[1234.0, 2.5], [2345.0, 3.5]]);
}

#[test]
fn a_short_first_line_of_numbers_may_be_declared_a_header() {
    let text = "1,2\n3,4,5\n6,7,8\n9,1,2\n";
    refused(
        &options(),
        text,
        &["SkipLine(1)", "Header(true), RowNames(true)"],
    );
    let settled = read(&options().header(true).row_names(true), text);
    assert_eq!(rows(&settled), [[4.0, 5.0], [7.0, 8.0], [1.0, 2.0]]);
}

#[test]
fn a_zero_above_one_column_of_fractions_may_be_its_name() {
    let text = "0\n1.5\n-0.25\n2.75\n";
    refused(&options(), text, &["Header(true)", "Header(false)"]);
    assert_eq!(rows(&read(&options().header(true), text)).len(), 3);
    assert_eq!(rows(&read(&options().header(false), text)).len(), 4);
    assert_eq!(rows(&read(&options(), "0\n0.5\n1\n1.5\n")).len(), 4);
}

#[test]
fn quoted_cells() {
    same_as_clean(
        "\"name\",\"a\",\"b\",\"é\"\n\"s1\",\"1.5\",\"0\",\"-2\"\n\"s2\",\"0\",\"4\",\"0.25\"\n",
    );
    let data = read(&options(), "\"a,\"\"x\"\"\", \"b\nc\",5\" disk\n1,2,3\n");
    assert_eq!(
        data.feature_names().unwrap(),
        ["a,\"x\"", "b\nc", "5\" disk"]
    );
    refused(&options(), "\"a\nb\",c\n1,2\n3,4\n5,6\n7,x\n", &["line 6"]);
    refused(
        &options(),
        "a,b\n1,\"x\"\n2,\"tum",
        &["line 3", "never closed"],
    );
}

#[test]
fn blank_rows_and_empty_columns() {
    let data = same_as_clean("\nname,a,b,é\n,,,\n---,---\ns1,1.5,0,-2\n  \ns2,0,4,0.25\n\n");
    reports(&data, &["5 blank lines"]);
    reports(
        &same_as_clean(CLEAN.replace('\n', ",\n")),
        &["1 empty column"],
    );
    same_as_clean("name,a,b,é\ns1,1.5,0,-2,\ns2,0,4,0.25,\n");
    same_as_clean(",name,a,,b,é\n,s1,1.5,,0,-2\n,s2,0,,4,0.25\n");
}

#[test]
fn titles_and_comments() {
    let data = same_as_clean(format!(
        "Expression, normalised\nYear,2024,,\n# it's \"raw\n\n{CLEAN}# end\n"
    ));
    reports(
        &data,
        &["header on line 5", "2 title lines", "2 comment lines"],
    );
    let geo = "!Series_title\t\"x\"\n!Sample_title\t\"p\"\t\"q\"\t\"r\"\n!series_matrix_table_begin\n\
               \"ID_REF\"\t\"a\"\t\"b\"\t\"é\"\n\"s1\"\t1.5\t0\t-2\n\"s2\"\t0\t4\t0.25\n!series_matrix_table_end\n";
    same_as_clean(geo);
    assert_eq!(
        rows(&read(
            &options(),
            "Results\n1.5,0,-2\n#9 is out\n0,4,0.25\n"
        )),
        X
    );
}

#[test]
fn a_hash_may_start_a_header_or_a_name() {
    assert_eq!(
        read(&options(), "# a b c\n1.5 0 -2\n0 4 0.25\n")
            .feature_names()
            .unwrap(),
        ["a", "b", "c"]
    );
    same_as_clean(CLEAN.replace("name", "#"));
    assert_eq!(
        read(&options(), CLEAN.replace('s', "#"))
            .row_names()
            .unwrap(),
        ["#1", "#2"]
    );
    refused(
        &options(),
        "a,b\n1,2\n#N/A,3\n",
        &["line 3", "AllowMissing"],
    );
}

#[test]
fn with_or_without_header_and_row_names() {
    for (text, has_header, has_names) in [
        ("1.5,0,-2\n0,4,0.25\n", false, false),
        ("a,b,c\n1.5,0,-2\n0,4,0.25\n", true, false),
        ("s1,1.5,0,-2\ns2,0,4,0.25\n", false, true),
        ("0,1,2\n1.5,0,-2\n0,4,0.25\n", true, false),
        (",0,1,2\n0,1.5,0,-2\n1,0,4,0.25\n", true, true),
        ("ID,a,b,c\n101,1.5,0,-2\n102,0,4,0.25\n", true, true),
        ("sample,900,902,904\ns1,1.5,0,-2\ns2,0,4,0.25\n", true, true),
    ] {
        let data = read(&options(), text);
        assert_eq!(rows(&data), X, "{text}");
        assert_eq!(
            (data.feature_names().is_some(), data.row_names().is_some()),
            (has_header, has_names)
        );
    }
    assert_eq!(read(&options(), "0,1,2\n3,4,5\n").rows(), 2);
    assert_eq!(
        read(&options().row_names(false), "id,a\n1,2\n").features(),
        2
    );
    assert_eq!(
        read(&options().row_names(true), "7,2\n8,3\n")
            .row_names()
            .unwrap(),
        ["7", "8"]
    );
}

#[test]
fn a_line_of_wavelengths_is_ambiguous() {
    let text = "10 20 30 40 50 60 70 80 90 100\n3 1 4 1 5 9 2 6 5 3\n";
    refused(
        &options(),
        text,
        &["line 1", "Header(true)", "Header(false)"],
    );
    refused(
        &options(),
        "900,902,904\n.1,.2,.3\n.4,.5,.6\n",
        &["line 1", "Header(true)"],
    );
    assert_eq!(read(&options().header(true), text).rows(), 1);
    assert_eq!(read(&options().header(false), text).rows(), 2);
}

#[test]
fn r_writes_a_header_one_field_short() {
    same_as_clean("\"a\" \"b\" \"é\"\n\"s1\" 1.5 0 -2\n\"s2\" 0 4 0.25\n");
    assert_eq!(
        rows(&read(&options(), "a,b,c\n\"1\",1.5,0,-2\n\"2\",0,4,0.25\n")),
        X
    );
    refused(
        &options(),
        "a,b\n1.5,0,-2\n0,4,0.25\n",
        &["line 1", "RowNames(true)"],
    );
    refused(
        &options(),
        "a,b,c,d\n1.5,0,-2\n0,4,0.25\n",
        &["line 1", "4 cells"],
    );
}

#[test]
fn repeated_names_are_kept_apart_and_reported() {
    let data = read(&options(), "TP53,TP53.1,TP53\n1.5,0,-2\n");
    assert_eq!(data.feature_names().unwrap(), ["TP53", "TP53.1", "TP53.2"]);
    reports(&data, &["repeated", "TP53.2"]);
    refused(
        &options().drop_column("a"),
        "a,a,b\n1,2,3\n",
        &["columns 0 and 1"],
    );
}

#[test]
fn a_missing_value_names_its_line_and_column() {
    for mark in ["NA", "", "NaN", "?", "#N/A", "null"] {
        let text = CLEAN.replace(",4,", &format!(",{mark},"));
        refused(&options(), &text, &["line 3", "\"b\"", "AllowMissing"]);
        assert!(rows(&read(&options().allow_missing(true), &text))[1][1].is_nan());
    }
    for infinite in ["inf", "-Infinity", "1e999"] {
        refused(
            &options().allow_missing(true),
            CLEAN.replace('4', infinite),
            &["line 3", "finite"],
        );
    }
}

#[test]
fn a_text_column_is_named() {
    let text = "a,sex,b,c\n1.5,F,0,-2\n0,M,4,0.25\n";
    refused(&options(), text, &["DropColumn(\"sex\")"]);
    for column in ["sex", "SEX", "1"] {
        assert_eq!(rows(&read(&options().drop_column(column), text)), X);
    }
    assert_eq!(
        rows(&read(
            &options().drop_if_present("sex").drop_if_present("age"),
            text
        )),
        X
    );
    refused(
        &options().drop_column("age"),
        text,
        &["no column \"age\"", "\"sex\""],
    );
}

#[test]
fn a_first_column_of_categories_or_quantities_does_not_name_the_rows() {
    let categories = "sex,a\nM,1\nF,2\nF,3\nM,4\n";
    refused(&options(), categories, &["DropColumn(\"sex\")"]);
    assert_eq!(read(&options().row_names(true), categories).features(), 1);
    refused(
        &options(),
        "dose,a\n10%,1\n12.5%,2\n",
        &["\"10%\"", "DropColumn(\"dose\")"],
    );
}

#[test]
fn the_declarations_of_an_arff_file_are_no_header() {
    let text = "@RELATION r\n@attribute a real\n@attribute b real\n\n@data\n1,2\n3,4\n";
    assert_eq!(rows(&read(&options(), text)), [[1.0, 2.0], [3.0, 4.0]]);
}

#[test]
fn a_stray_line_is_an_error_that_can_be_skipped() {
    let body = "1,2,3\n4,5,6\n7,8,9\n";
    for stray in ["mg,kg,ml", "1,2", "1,2,3,4"] {
        let text = format!("a,b,c\n{stray}\n{body}");
        refused(&options(), &text, &["line 2", "SkipLine(2)"]);
        assert_eq!(read(&options().skip_line(2), &text).rows(), 3);
    }
    refused(&options(), format!("1,2\n{body}"), &["line 1", "2 cells"]);
    refused(&options(), format!("1,2x,3\n{body}"), &["line 1", "\"2x\""]);
}

#[test]
fn a_row_of_totals_is_never_taken_for_a_sample_unasked() {
    let text = format!("{CLEAN}Total,1.5,4,-1.75\n");
    refused(
        &options(),
        &text,
        &["\"Total\"", "SkipLine(4)", "RowNames(true)"],
    );
    assert_eq!(rows(&read(&options().skip_line(4), &text)), X);
    assert_eq!(read(&options().row_names(true), &text).rows(), 3);
}

#[test]
fn a_column_of_identifiers_may_stand_anywhere() {
    same_as_clean("a,b,é,sample\n1.5,0,-2,s1\n0,4,0.25,s2\n");
    let after_labels = read(
        &options().label_column("y"),
        "y,ID,a,b,c\nT,101,1.5,0,-2\nN,102,0,4,0.25\n",
    );
    assert_eq!(rows(&after_labels), X);
    assert_eq!(after_labels.row_names().unwrap(), ["101", "102"]);
    assert_eq!(read(&options(), "a,index\n1.5,3\n2.5,3\n").features(), 2);
}

#[test]
fn columns_that_are_not_wanted_are_not_read() {
    let wanted = options().only_features(&["A", "b", "c"].map(String::from));
    assert_eq!(
        rows(&read(
            &wanted,
            "a,remark,b,age,c\n1.5,fine,0,NA,-2\n0,,4,7,0.25\n"
        )),
        X
    );
    assert_eq!(rows(&read(&wanted, "x,y,z\n1.5,0,-2\n0,4,0.25\n")), X);
}

#[test]
fn numbers_in_other_dress() {
    assert_eq!(
        rows(&read(
            &options(),
            "+1.5D+00, FALSE ,\u{2212}2\n0.,4e0\u{A0},.25\n"
        )),
        X
    );
}

#[test]
fn a_number_has_at_most_one_sign() {
    for cell in ["--5", "-+5", "-inf", "- 5"] {
        refused(
            &options(),
            format!("a,b\n1,2\n3,4\n5,6\n7,{cell}\n"),
            &["line 5"],
        );
    }
}

#[test]
fn files_with_nothing_to_read() {
    for text in ["", "\n\n", "# only this\n", "a,b,c\n"] {
        refused(&options(), text, &["no rows"]);
    }
    refused(&options().label_column("0"), "1\n2\n", &["no features"]);
    refused(&options(), b"\x89HDF\r\n", &["HDF5"]);
    refused(&options(), b"\x01\x00\x00\x02\x03", &["binary"]);
    fails(options().read("no such file.csv"), &["no such file.csv"]);
}

#[test]
fn genes_in_rows() {
    let transposed = options().transpose(true);
    let data = read(
        &transposed,
        "gene\ts1\ts2\nA\t1.5\t0\nB\t0\t4\nA\t-2\t0.25\n",
    );
    assert_eq!(rows(&data), X);
    assert_eq!(data.row_names().unwrap(), ["s1", "s2"]);
    assert_eq!(data.feature_names().unwrap(), ["A", "B", "A.1"]);

    let annotated = "Name\tDescription\ts1\ts2\nclass\t\tT\tN\n\
                     A\tx y\t1.5\t0\nspike\tz\t9\t9\nB\tz\t0\t4\nC\tz\t-2\t0.25\n";
    refused(&transposed, annotated, &["DropColumn(\"Description\")"]);
    // Here --drop 1 would name a row.
    let spaced = annotated.replace("Description", "Gene Title");
    refused(&transposed, spaced, &["DropColumn(\"Gene Title\")"]);
    let transposed = transposed.drop_column("Description").drop_column("spike");
    refused(&transposed, annotated, &["line 2", "LabelColumn"]);
    for label in ["class", "1"] {
        let data = read(&transposed.clone().label_column(label), annotated);
        assert_eq!(
            (rows(&data), labels(&data)),
            (X.map(Vec::from).into(), vec!["T".into(), "N".into()])
        );
    }
    refused(
        &transposed.label_column("1").drop_column("D"),
        annotated,
        &["no column \"D\""],
    );
}

#[test]
fn identifiers_that_are_numbers_may_head_the_columns_in_any_order() {
    let rows_below = "\ns1,1.5,0,-2\ns2,0,4,0.25\n";
    for header in [",103,101,107", "103,101,107", "Symbol,103,101,107"] {
        assert_eq!(rows(&read(&options(), format!("{header}{rows_below}"))), X);
    }
    refused(
        &options(),
        format!("Animal,103,101,107{rows_below}"),
        &["Header(true)"],
    );
}

#[test]
fn what_is_allowed_but_suspect_gets_a_warning() {
    let warnings = |options, text| read(&options, text).account().warnings().join("; ");
    let numbered = "Nr,a\n1,0.5\n2,0.1\n4,0.7\n5,0.2\n";
    assert!(warnings(options(), numbered).contains("looks like row names"));
    assert_eq!(warnings(options().row_names(true), numbered), "");
    assert!(warnings(options(), "id,a,b\nS1,1,2\nS2,3,4\n,4,6\n").contains("no name"));
}

#[test]
fn a_column_with_no_values_may_be_dropped() {
    refused(
        &options(),
        "a,note,b\n1,na,2\n3,na,4\n",
        &["DropColumn(\"note\")", "AllowMissing"],
    );
}

#[test]
fn a_damaged_first_sample_is_not_taken_for_a_title() {
    let under = |first: &str| format!("{first}\nS2,1,2,3\nS3,3,4,5\nS4,3,4,6\n");
    refused(&options(), under("S1,,,"), &["line 1", "AllowMissing"]);
    refused(&options(), under("S1,1"), &["line 1"]);
    assert_eq!(read(&options(), under("Plate 1,,,")).rows(), 3);
}

#[test]
fn repeated_numeric_names_are_no_row_and_a_lost_name_is_no_header() {
    let values = |row: usize| {
        [0, 1, 2, 3]
            .map(|col| format!("{:.3}", ((4 * row + col).pow(2) as f64).sin()))
            .join(",")
    };
    let table = |header: &str, name: &dyn Fn(usize) -> String| {
        format!(
            "{header}\n{}",
            String::from_iter((0..12).map(|row| format!("{}{}\n", name(row), values(row))))
        )
    };
    let shape =
        |text: String| Some(read(&options(), text)).map(|data| (data.rows(), data.features()));
    assert_eq!(
        shape(table(",0,1,0,1", &|row| format!("{row},"))),
        Some((12, 4))
    );
    assert_eq!(
        shape(table(",a,b,c,d", &|row| if row == 0 {
            ",".into()
        } else {
            format!("s{row},")
        })),
        Some((12, 4))
    );
    refused(
        &options(),
        table(",0,0,1,1\n,0,1,0,1", &|row| format!("{row},")),
        &["second header"],
    );
    refused(
        &options(),
        table("400,401,401,402", &|_| String::new()),
        &["unlike those below"],
    );

    let counts = String::from_iter(
        (0..30).map(|row| format!("{},{}\n", 40 + row * 7 % 19, 45 + row * 5 % 13)),
    );
    refused(
        &options(),
        format!("0,1\n{counts}"),
        &["unlike those below"],
    );
}
