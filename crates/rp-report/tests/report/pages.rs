use roxmltree::Document;
use rp_report::{Axis, Chart, Page, Table, Tone};

use crate::{HOSTILE, SHOWN};

#[test]
fn a_page_keeps_names_as_text_and_refers_only_to_itself() {
    let mut table = Table::new(HOSTILE, &[HOSTILE]);
    table.row([HOSTILE.into()]);
    let mut page = Page::new(HOSTILE);
    page.paragraph(HOSTILE);
    page.section(HOSTILE);
    page.topic("Lead.", "Text.");
    page.verdict(Tone::Bad, HOSTILE, HOSTILE, HOSTILE);
    page.table(&table);
    page.charts([&Chart::new("chart", Axis::log("x"), Axis::log("y"))]);

    let html = page.html();
    let page = Document::parse(html.strip_prefix("<!DOCTYPE html>").unwrap()).unwrap();
    let shown = (page.descendants()).filter(|node| node.is_text() && node.text() == Some(SHOWN));
    // The title and the heading appear twice each.
    assert_eq!(shown.count(), 11);
    assert!(!html.contains("<script") && !html.contains("src=") && !html.contains("url("));
    let values = |name| {
        let nodes = page.descendants();
        Vec::from_iter(nodes.filter_map(|node| node.attribute(name)))
    };
    assert_eq!(values("href"), ["#section-1"]);
    assert_eq!(values("id"), ["section-1"]);
}
