//! The layouts of instruments and programs. Each holds two samples of three features, as in `X`.

use rp_data::{Dataset, ReadOptions};

use crate::common::*;

fn turned() -> ReadOptions {
    options().transpose(true)
}

/// Fills a layout's `{0}`, `{1}` and `{2}` with each feature's values.
fn filled(text: &str, delimiter: &str) -> String {
    let fill = |text: String, at: usize| {
        text.replace(&format!("{{{at}}}"), &format!("{}|{}", X[0][at], X[1][at]))
    };
    (0..3).fold(text.into(), fill).replace('|', delimiter)
}

#[track_caller]
fn holds_x(text: &str, name: &str, features: [&str; 3], samples: [&str; 2]) -> Dataset {
    let data = read(&turned(), text);
    assert_eq!(rows(&data), X);
    assert_eq!(data.feature_names().unwrap(), features);
    assert_eq!(data.row_names().unwrap(), samples);
    reports(&data, &[name]);
    data
}

const GCT: &str = "#1.2\n3|2\nName|Description|s1|s2\nA|5\" end|{0}\n#B|7|{1}\nTotal|na|{2}\n";

#[test]
fn gct_and_its_declared_size() {
    let text = filled(GCT, "\t");
    holds_x(&text, "GCT", ["A", "#B", "Total"], ["s1", "s2"]);
    assert_eq!(rows(&read(&turned().drop_column("Description"), &text)), X);
    assert_eq!(read(&turned().skip_line(5), &text).features(), 2);
    assert!(read(&options(), &text).account().warnings()[0].contains("not transposed"));
    for (size, message) in [
        ("4\t2", "declares 4 rows, but holds 3"),
        ("2\t2", "holds 3"),
        ("3\t3", "5 columns"),
        ("3", "size"),
    ] {
        for options in [options(), turned()] {
            refused(&options, text.replace("3\t2", size), &[message]);
        }
    }
}

#[test]
fn the_annotations_of_gct_are_labels_and_no_features() {
    let text = filled(
        "#1.3\n3|2|1|2\nid|length|s1|s2\ndose|na|0|10\ntype|na|T|N\nA|9|{0}\nB|8|{1}\nC|7|{2}\n",
        "\t",
    );
    holds_x(&text, "2 annotation rows", ["A", "B", "C"], ["s1", "s2"]);
    let data = read(&turned().label_column("type").group_column("dose"), &text);
    assert_eq!(
        (labels(&data), data.features()),
        (vec!["T".into(), "N".into()], 3)
    );
    assert_eq!(data.groups().unwrap(), ["0", "10"]);
    assert_eq!(read(&options(), &text).rows(), 3);
}

#[test]
fn cls_files_name_their_classes() {
    let folder = Folder::new();
    let with = |cls: &str| {
        try_read(
            &turned().label_file(folder.file("cls", cls)),
            filled(GCT, "\t"),
        )
    };
    for cls in [
        "2 2 1\n# T N\n0 1\n",
        "2 2 1\n#N T\nT\tN\n",
        "2 2 1\r\n# T N\r\nx y\r\n",
    ] {
        assert_eq!(labels(&with(cls).unwrap()), ["T", "N"], "{cls}");
    }
    assert_eq!(
        labels(&with("#numeric\n#Time\n30\n60.5\n").unwrap()),
        ["30", "60.5"]
    );
    fails(with("3 2 1\n# T N\n0 1\n"), &["declares 3 samples"]);
    fails(with("2 2 1\n# N T\n1 0\n"), &["write the names"]);
}

#[test]
fn a_series_matrix_has_characteristics_by_key() {
    let text = filled(
        "!Series_title|\"x\"\n\n!Sample_title|\"p\"|\"q\"\n!Sample_characteristics_ch1|\"age: 7\"|\"state: b: 2\"\n\
         !Sample_characteristics_ch1|\"state: a\"|\"\"\n!series_matrix_table_begin\n\
         \"ID_REF\"|\"G1\"|\"G2\"\n1|{0}\n2|{1}\n3|{2}\n!series_matrix_table_end\n",
        "\t",
    );
    holds_x(&text, "GEO", ["1", "2", "3"], ["G1", "G2"]);
    assert_eq!(
        labels(&read(&turned().label_column("state"), &text)),
        ["a", "b: 2"]
    );
    assert_eq!(
        labels(&read(&turned().label_column("title"), &text)),
        ["p", "q"]
    );
    assert_eq!(
        labels(&after_hint(&turned().label_column("age"), &text, 0)),
        ["7"]
    );
    refused(
        &turned().label_column("sex"),
        &text,
        &["\"age\", \"state\""],
    );
    refused(
        &turned(),
        text.replace("!series_matrix_table_end\n", ""),
        &["cut short"],
    );
}

#[test]
fn counts_of_reads() {
    let place = "c1;c1|1;50|9;70|+;+|30";
    let text = format!(
        "# Program:featureCounts\nGeneid|Chr|Start|End|Strand|Length|gene_name|bam/S1.bam|S2.sorted.bam\nA|{place}|a|{{0}}\nB|c2|1|9|-|9|b|{{1}}\nC|c2|3|9|-|7|c|{{2}}\n"
    );
    let text = filled(&text, "\t");
    holds_x(
        &text,
        "featureCounts",
        ["A", "B", "C"],
        ["bam/S1.bam", "S2.sorted.bam"],
    );
    let folder = Folder::new();
    assert_eq!(
        labels(&read(
            &turned().label_file(folder.file("sheet", "S2,N\nS1,T\n")),
            &text
        )),
        ["T", "N"]
    );

    let cut = filled("Geneid|Length|s1|s2\nA|90|{0}\nB|80|{1}\nC|70|{2}\n", ",");
    holds_x(&cut, "featureCounts", ["A", "B", "C"], ["s1", "s2"]);

    let htseq = filled(
        "gene|s1|s2\nA|{0}\nB|{1}\nC|{2}\n__no_feature|900|800\n__ambiguous|9|8\n",
        "\t",
    );
    holds_x(&htseq, "2 annotation rows", ["A", "B", "C"], ["s1", "s2"]);
    assert_eq!(
        rows(&read(
            &options(),
            "A,B,C,__no_feature\n1.5,0,-2,900\n0,4,0.25,800\n"
        )),
        X
    );
}

#[test]
fn the_counters_of_early_htseq_are_no_genes_but_a_word_is_a_feature() {
    for counters in [
        "no_feature|900|800\nambiguous|9|8\n",
        "alignment_not_unique|900|800\nambiguous|9|8\n",
    ] {
        let text = filled(
            &format!("gene|s1|s2\nA|{{0}}\nB|{{1}}\nC|{{2}}\n{counters}"),
            "\t",
        );
        holds_x(&text, "2 annotation rows", ["A", "B", "C"], ["s1", "s2"]);
    }
    let counted = "A,B,C,no_feature,ambiguous\n1.5,0,-2,900,9\n0,4,0.25,800,8\n";
    assert_eq!(rows(&read(&options(), counted)), X);
    assert_eq!(
        rows(&read(&options(), "a,ambiguous,word\n1.5,0,-2\n0,4,0.25\n")),
        X
    );
}

#[test]
fn an_otu_table_meets_its_mapping_file_by_name() {
    let text = filled(
        "# Constructed from biom file\n#OTU ID|104|101|taxonomy\n7|{0}|k; p\n8|{1}|k\n9|{2}|k\n",
        "\t",
    );
    holds_x(&text, "OTU table", ["7", "8", "9"], ["104", "101"]);
    let folder = Folder::new();
    let map = folder.file("map", "#SampleID\tsite\tDescription\n#A remark\n#q2:types\tcategorical\tcategorical\n101\tgut\ta, b\n104\tskin\tc, d\n");
    assert_eq!(
        labels(&read(&turned().label_file(map).label_column("site"), &text)),
        ["skin", "gut"]
    );
}

#[test]
fn peak_tables() {
    let mzmine = "row ID|row m/z|row retention time|a.mzML Peak height|a.mzML Peak area|b.mzML Peak area|\n1|276.9|0.6|5|{0}|\n2|268.3|4.6|5|{1}|\n3|475.5|9.1|5|{2}|\n";
    holds_x(
        &filled(mzmine, ","),
        "MZmine",
        ["1", "2", "3"],
        ["a.mzML", "b.mzML"],
    );
    let modular = "id|area|mz|rt|datafile:a.mzML:mz|datafile:a.mzML:area|datafile:b.mzML:area\n1|9|276.9|0.6|5|{0}\n2|9|268.3|4.6|5|{1}\n3|9|475.5|9.1|5|{2}\n";
    holds_x(
        &filled(modular, ","),
        "MZmine",
        ["1", "2", "3"],
        ["a.mzML", "b.mzML"],
    );
    let place = "200.1|200|200.2|61|60|62|3|1|2";
    let xcms = format!(
        "\"\"|mz|mzmin|mzmax|rt|rtmin|rtmax|npeaks|KO|WT|ko15|wt15|adduct|pcgroup\nF1|{place}|{{0}}||1\nF2|{place}|{{1}}|[M+H]+|1\nF3|{place}|{{2}}||2\n"
    );
    holds_x(
        &filled(&xcms, ","),
        "XCMS",
        ["F1", "F2", "F3"],
        ["ko15", "wt15"],
    );
}

#[test]
fn spectra_in_columns_are_named_by_their_axis() {
    let text = filled(
        "Wavelength (nm)|s1|s2\n900.25|{0}\n903.75|{1}\n907.25|{2}\n",
        ",",
    );
    holds_x(
        &text,
        "spectra in columns",
        ["900.25", "903.75", "907.25"],
        ["s1", "s2"],
    );
    let paired = "nm,s1,nm,s2\n9,1.5,9,0\n8,0,8,4\n7,-2,7,0.25\n";
    holds_x(paired, "spectra in columns", ["9", "8", "7"], ["s1", "s2"]);
    let unknown = "t,s1,s2\n0.5,3,1\n1.0,1,5\n1.5,4,9\n2.0,1,2\n";
    assert_eq!(after_hint(&turned(), unknown, 0).rows(), 2);
    assert_eq!(after_hint(&turned(), unknown, 1).rows(), 3);
}

#[test]
fn word_vectors_keep_every_word() {
    let words = [
        "river", "#", "\"", "!", "total", "stone", "\"", "1990", "lamp", "fox", ",",
    ];
    let line = |(at, word)| format!("{word} {at}.5 -0.25 1e-2\n");
    let glove: String = words.iter().enumerate().map(line).collect();
    for text in [glove.clone(), format!("11 3\n{glove}")] {
        let data = read(&options(), text);
        assert_eq!(data.row_names().unwrap(), words);
        assert_eq!(rows(&data)[10], [10.5, -0.25, 0.01]);
    }
    refused(&options(), format!("12 3\n{glove}"), &["declares 12 rows"]);
    let nodes = read(&options(), "2 3\n18 1.5 0 -2\n5 0 4 0.25\n");
    assert_eq!(
        (rows(&nodes), nodes.row_names().unwrap()),
        (X.map(Vec::from).into(), &["18".to_owned(), "5".into()][..])
    );
}

#[test]
fn arff_keeps_its_names_and_its_class() {
    let head = "% A remark\n@RELATION r\n@attribute a real\n@ATTRIBUTE 'b c' NUMERIC\n@attribute d integer\n@attribute kind{'x, y',z}\n\n@data\n";
    let text = format!("{head}1.5,0,-2,'x, y'\n% more,1,2,3\n0, 4, 0.25, z\n");
    let data = read(&options(), &text);
    assert_eq!(
        (rows(&data), labels(&data)),
        (X.map(Vec::from).into(), vec!["x, y".into(), "z".into()])
    );
    assert_eq!(data.feature_names().unwrap(), ["a", "b c", "d"]);
    assert!(read(&options().drop_column("3"), &text).labels().is_none());
    refused(
        &options(),
        format!("{head}{{0 1, 3 z}}\n"),
        &["line 9", "sparse ARFF"],
    );
    refused(&options(), format!("{head}1,2,z\n"), &["line 9", "3 cells"]);
}

#[test]
fn a_table_that_is_not_transposed_keeps_columns_that_a_layout_would_drop() {
    let text = "gene_id,gc,length,y\ng0,0.5,2629,A\ng1,0.4,580,B\ng2,0.7,910,A\n";
    let data = read(&options().label_column("y"), text);
    assert_eq!(data.feature_names().unwrap(), ["gc", "length"]);
    assert!(data.account().warnings().is_empty());
    assert_eq!(read(&options().drop_column("y"), text).features(), 2);
}

#[test]
fn layouts_are_known_behind_the_row_numbers_of_pandas() {
    let text = ",Geneid,Length,s1,s2\n0,A,900,{0}\n1,B,45,{1}\n2,C,77,{2}\n";
    holds_x(
        &filled(text, ","),
        "featureCounts",
        ["A", "B", "C"],
        ["s1", "s2"],
    );
    let text = ",Wavelength (nm),s1,s2\n0,900.25,{0}\n1,903.75,{1}\n2,907.25,{2}\n";
    holds_x(
        &filled(text, ","),
        "spectra",
        ["900.25", "903.75", "907.25"],
        ["s1", "s2"],
    );
}
