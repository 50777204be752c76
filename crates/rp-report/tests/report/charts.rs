use roxmltree::{Document, Node};
use rp_report::{Axis, Chart, Color, Point, Series, Style};

use crate::{HOSTILE, SHOWN};

fn line(x: Axis, y: Axis, points: &[(f64, f64)]) -> Chart {
    let mut chart = Chart::new("title", x, y);
    let points = points.iter().copied();
    chart.add(Series::new("line", Style::Line, Color::nth(0), points));
    chart
}

fn number(node: Node<'_, '_>, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

fn text<'a>(svg: &'a Document<'_>, content: &str) -> Node<'a, 'a> {
    let mut texts = svg.descendants().filter(|node| node.has_tag_name("text"));
    let found = texts.find(|node| node.text().map(str::trim) == Some(content.trim()));
    found.unwrap_or_else(|| panic!("no text {content:?}"))
}

fn viewport<'a>(svg: &'a Document<'_>) -> Node<'a, 'a> {
    let mut children = svg.root_element().children();
    children.find(|node| node.has_tag_name("svg")).unwrap()
}

fn first_path<'a>(svg: &'a Document<'_>) -> &'a str {
    let mut nodes = viewport(svg).descendants();
    nodes.find_map(|node| node.attribute("d")).unwrap()
}

#[test]
fn a_point_lies_at_the_ticks_of_its_coordinates() {
    let points = [(1.0, -0.1), (100.0, 0.3), (10_000.0, 0.6)];
    let svg = line(Axis::log("x"), Axis::linear("y"), &points).svg();
    let svg = Document::parse(&svg).unwrap();
    let middle = first_path(&svg).split('L').nth(1).unwrap();
    let (x, y) = middle.split_once(' ').unwrap();
    let at = |label| number(text(&svg, label), "x");
    assert_eq!(x.parse(), Ok(at("100")));
    assert_eq!(at("100"), at("1").midpoint(at("10000")));
    // A label's baseline is four pixels under its line.
    let under = number(text(&svg, "0.3"), "y") - y.parse::<f64>().unwrap();
    assert!((under - 4.0).abs() < 0.1);
    assert!(number(text(&svg, "−0.1"), "y") > number(text(&svg, "0.6"), "y"));
}

#[test]
fn a_line_breaks_at_nan() {
    let points = [0.0, 1.0, f64::NAN, 3.0, 4.0].map(|value| (value, value));
    let svg = line(Axis::linear("x"), Axis::linear("y"), &points).svg();
    let svg = Document::parse(&svg).unwrap();
    let pens = first_path(&svg).replace(|c: char| !c.is_alphabetic(), "");
    assert_eq!(pens, "MLML");
}

#[test]
fn degenerate_data_gives_finite_coordinates() {
    let samples: [&[f64]; 7] = [
        &[],
        &[0.0],
        &[3.0, 3.0],
        &[-1.0, f64::NAN, f64::INFINITY],
        &[1e-300, 1e300],
        &[f64::MIN, f64::MAX],
        &[1.0, 1.0 + f64::EPSILON],
    ];
    for values in samples {
        for axis in [
            Axis::linear("a"),
            Axis::log("a"),
            Axis::linear("a").from(0.0),
        ] {
            let mut chart = Chart::new("title", axis.clone(), axis);
            let points = values
                .iter()
                .map(|&value| Point::from((value, value, value)));
            chart.add(Series::new("b", Style::Joined, Color::BLACK, points));
            let svg = chart.svg();
            Document::parse(&svg).unwrap();
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{values:?}");
            assert!(svg.matches("<text").count() < 30, "{values:?}");
        }
    }
}

#[test]
fn the_legend_is_under_the_data_and_within_the_chart() {
    let mut chart = line(Axis::linear("x"), Axis::linear("y"), &[(0.0, 1.0)]);
    for index in 0..20 {
        chart.add_key(&format!("key {index}"), Style::Dashed);
    }
    chart.add(Series::new("hidden", Style::Line, Color::GREY, [(0.0, 0.0)]).unlisted());
    let source = chart.svg();
    let svg = Document::parse(&source).unwrap();
    let bottom = number(viewport(&svg), "y") + number(viewport(&svg), "height");
    assert!(number(text(&svg, "line"), "y") > bottom);
    assert!(number(text(&svg, "key 19"), "y") < number(svg.root_element(), "height"));
    assert!(!source.contains("hidden") && chart.csv().contains("hidden"));
}

#[test]
fn names_stay_text_and_numbers_keep_every_digit() {
    let mut chart = Chart::new(HOSTILE, Axis::linear("k"), Axis::linear("a, b"));
    let points = [(1.0, 0.1 + 0.2, 1e-9)];
    chart.add(Series::new(HOSTILE, Style::Points, Color::nth(1), points));
    let source = chart.svg();
    let svg = Document::parse(&source).unwrap();
    assert_eq!(text(&svg, SHOWN).children().count(), 1);
    assert!(!svg.descendants().any(|node| node.has_tag_name("script")));
    assert_eq!(
        chart.csv(),
        "series,\"k\",\"a, b\",standard error\n\
         \"'=</svg><script>\"\"a\"\" & b|c*  \",1.0,0.30000000000000004,1e-9\n"
    );
}
