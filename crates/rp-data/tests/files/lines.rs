//! Every line is accounted for, and a format must fit.

use rp_data::{Delimiter, Setting};

use crate::common::*;

#[test]
fn a_mark_at_the_start_of_a_row_makes_no_comment() {
    let data = read(
        &options().label_column("y"),
        "y,a,b\ncat,1,2\n#1 pick,3,4\n!,5,6\n# a remark\n#another\n",
    );
    assert_eq!(labels(&data), ["cat", "#1 pick", "!"]);
    reports(&data, &["2 comment lines"]);
    refused(
        &options(),
        "id,a,b,c\ns1,1,2,3\ns2,1,2,3\n#3,4,5\ns4,1,2,3\ns5,3,2,1\n",
        &["line 4", "3 cells"],
    );
}

#[test]
fn a_row_that_is_commented_out_is_refused() {
    let text = "id,a,b\ns1,1,2\n# s2,3,4\ns3,5,6\n";
    refused(&options(), text, &["line 3", "SkipLine(3)"]);
    assert_eq!(
        rows(&after_hint(&options(), text, 0)),
        [[1.0, 2.0], [5.0, 6.0]]
    );
    assert_eq!(
        after_hint(&options(), text, 1).row_names().unwrap()[1],
        "# s2"
    );
}

#[test]
fn a_spreadsheets_errors_are_missing_values_in_any_language() {
    for error in ["#NV", "#WERT!", "#DIV/0!", "#¡VALOR!", "#NOM?", "#Н/Д"] {
        let text = format!("a;b\n1,5;2\n{error};3\n4;5\n");
        refused(&options(), &text, &["line 3", "missing"]);
        let data = rows(&after_hint(&options(), &text, 0));
        assert!(data.len() == 3 && data[1][0].is_nan(), "{error}");
    }
}

#[test]
fn a_stray_quote_swallows_no_row() {
    let data = read(&options(), "id,a,b\n\"s1,1,2\ns2,3,4\ns3\",5,6\ns4,7,8\n");
    assert_eq!(data.row_names().unwrap(), ["\"s1", "s2", "s3\"", "s4"]);
    let noted = read(
        &options().drop_column("note"),
        "a,note\n1,\"big\n2,small\"\n3,\"two\nlines\"\n",
    );
    assert_eq!(rows(&noted), [[1.0], [2.0], [3.0]]);
    assert_eq!(
        read(
            &options(),
            "1 1:1 # it says, \"we\n-1 1:2\n1 2:3 # a 5\" disk\n"
        )
        .rows(),
        3
    );
}

#[test]
fn bare_delimiters_are_a_row_unless_rows_have_names_or_the_file_ends() {
    let text = "a,b\n1,2\n,\n3,4\n,\n,\n";
    refused(&options(), text, &["line 3", "missing"]);
    assert_eq!(
        format!("{:?}", rows(&after_hint(&options(), text, 0))),
        "[[1.0, 2.0], [NaN, NaN], [3.0, 4.0]]"
    );
    assert_eq!(after_hint(&options(), text, 1).rows(), 2);
    assert_eq!(read(&options().label_column("b"), text).rows(), 2);
    assert_eq!(
        read(&options().allow_missing(true), "a\n1\n\"\"\n2\n").rows(),
        3
    );
}

#[test]
fn a_header_of_numbers_is_no_sample() {
    assert_eq!(
        read(&options(), "0,1,2,3,4\n2,3,1,2,2\n2,2,2,5,3\n1,0,3,2,1\n").rows(),
        3
    );
    let quoted = read(
        &options(),
        "\"7157\",\"872\",\"956\"\n904,868,852\n953,859,980\n",
    );
    assert_eq!(quoted.feature_names().unwrap(), ["7157", "872", "956"]);
}

#[test]
fn a_further_header_is_no_sample() {
    let (header, body) = (
        "sample,900.5,904.5,908.5\n",
        "s1,0.5,0.7,0.6\ns2,0.4,0.3,0.8\n",
    );
    let second = format!("{header}wavenumber,11105,11056,11007\n{body}");
    refused(&options(), &second, &["line 2", "second header"]);
    assert_eq!(
        after_hint(&options(), &second, 0).feature_names().unwrap()[0],
        "900.5"
    );
    assert_eq!(
        after_hint(&options(), &second, 1).feature_names().unwrap()[0],
        "11105"
    );
    for again in [header, "sample,901,905,909\n"] {
        let joined = format!("{header}{body}{again}{body}");
        refused(&options(), &joined, &["line 4", "header"]);
        assert_eq!(after_hint(&options(), &joined, 0).rows(), 4);
    }
}

#[test]
fn a_table_is_no_libsvm_for_its_name_or_its_times() {
    let folder = Folder::new();
    assert_eq!(
        rows(
            &options()
                .read(folder.file("features.svm.csv", "a,b,c\n1.5,0,-2\n0,4,0.25\n"))
                .unwrap()
        ),
        X
    );
    let times = "a,b,c,when\n1.5,0,-2,1/1/2024 8:10\n0,4,0.25,1/2/2024 8:11\n";
    refused(&options(), times, &["DropColumn(\"when\")"]);
    assert_eq!(rows(&after_hint(&options(), times, 0)), X);
    let table = options().delimiter(Delimiter::Whitespace).drop_column("1");
    assert_eq!(rows(&read(&table, "7 8:10\n5 9:30\n")), [[7.0], [5.0]]);
}

#[test]
fn libsvm_labels_that_are_no_classes() {
    let (several, none) = ("1,2 1:1\n2,1 2:1\n", "1 1:1\n 2:1\n2 1:3\n");
    refused(
        &options().training(true),
        several,
        &["line 1", "several labels"],
    );
    assert_eq!(
        labels(&after_hint(&options().training(true), none, 0)),
        ["1", "2"]
    );
    for (text, count) in [(several, 2), (none, 3)] {
        let data = read(&options(), text);
        assert!(data.labels().is_none() && data.rows() == count);
    }
    for weighted in [
        "1:0.5 4:1 5:1\n0:2.0 3:1 6:1\n",
        "1:0.5 1:1 5:1\n2:2 1:1\n".repeat(4).as_str(),
        "+1:2 4:1\n1 3:1\n",
    ] {
        refused(&options(), weighted, &["label:weight"]);
    }
    assert_eq!(read(&options(), " 1:0.5 4:1\n 0:2.0 3:1\n").features(), 5);
}

#[test]
fn text_is_utf8_unless_a_mark_or_the_options_say() {
    let cyrillic = b"a,y\n1,ok\n2,\xED\xEE\xF0\xEC\xE0\n";
    refused(
        &options().label_column("y"),
        cyrillic,
        &["line 3", "not UTF-8", "Encoding"],
    );
    let data = read(
        &options().label_column("y").encoding("windows-1251"),
        cyrillic,
    );
    assert_eq!(labels(&data), ["ok", "норма"]);
    refused(
        &options().encoding("shift_jis"),
        b"a,b\n1,2\n\x81 ,3\n",
        &["line 3", "not Shift_JIS"],
    );
    refused(&options().encoding("klingon"), "1\n", &["klingon"]);

    let folder = Folder::new();
    let labelled = options().label_file(folder.file("labels", b"caf\xE9\nth\xE9\n"));
    let error = try_read(&labelled, "1\n2\n").unwrap_err();
    assert_eq!(error.hints()[0].settings, [Setting::LabelEncoding]);
    assert_eq!(
        labels(&read(&labelled.label_encoding("latin1"), "1\n2\n")),
        ["café", "thé"]
    );
}

#[test]
fn a_remark_with_as_many_words_as_columns_is_no_header() {
    for remark in ["# two words", "# 900 902"] {
        assert_eq!(
            rows(&read(&options(), format!("{remark}\n1.5 0 -2\n0 4 0.25\n"))),
            X
        );
    }
}

#[test]
fn a_spaced_table_with_a_header_or_totals_holds_no_word_vectors() {
    let body = "s1 0.5 0.1 0.3\ns2 0.3 0.6 0.1\n";
    for text in [
        format!("nm 900.5 902.5 904.5\n{body}"),
        format!("{body}Total 0.8 0.7 0.4\n"),
    ] {
        assert_eq!(after_hint(&options(), text, 0).rows(), 2);
    }
}

#[test]
fn numbers_of_genes_beside_counts_are_not_taken_for_a_sample() {
    let line = |gene: usize| format!("{},{},{}\n", gene * 7919 % 5003, gene % 7, gene % 4);
    let text = "x,s1,s2\n".to_owned() + &String::from_iter((1..30).map(line));
    assert_eq!(after_hint(&options().transpose(true), text, 0).rows(), 2);
}

#[test]
fn scikit_learn_writes_no_weights() {
    let text = "# Column indices are zero-based\n0:1.5 2:-2\n1:4 2:0.25\n";
    assert_eq!(rows(&read(&options(), text)), X);
}
