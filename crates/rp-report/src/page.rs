//! An HTML page that needs no other file, script or font.

use crate::text::html;
use crate::{Chart, Table};

/// The colour of a verdict. Its label says the same in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Blue.
    Good,
    /// Orange.
    Bad,
    /// Grey.
    Neutral,
}

/// A page, built from top to bottom.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    headings: Vec<String>,
    /// Markup before the list of sections.
    introduction: String,
    sections: String,
}

impl Page {
    /// An empty page.
    pub fn new(title: &str) -> Self {
        Self {
            title: html(title),
            headings: Vec::new(),
            introduction: String::new(),
            sections: String::new(),
        }
    }

    /// Starts a section, which the page's contents link to.
    pub fn section(&mut self, heading: &str) {
        let heading = html(heading);
        self.headings.push(heading.clone());
        let number = self.headings.len();
        self.push(&format!("<h2 id=\"section-{number}\">{heading}</h2>\n"));
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: &str) {
        self.push(&format!("<p>{}</p>\n", html(text)));
    }

    /// Adds a paragraph that opens with some words in bold.
    pub fn topic(&mut self, lead: &str, text: &str) {
        self.push(&format!("<p><b>{}</b> {}</p>\n", html(lead), html(text)));
    }

    /// Adds a labelled statement, with the evidence for the label beneath it.
    pub fn verdict(&mut self, tone: Tone, label: &str, statement: &str, evidence: &str) {
        let class = match tone {
            Tone::Good => "good",
            Tone::Bad => "bad",
            Tone::Neutral => "neutral",
        };
        let [label, statement, evidence] = [label, statement, evidence].map(html);
        self.push(&format!(
            "<div class=\"verdict {class}\"><b>{label}</b><p>{statement}<span>{evidence}</span></p></div>\n"
        ));
    }

    /// Adds lines to be typed as they are.
    pub fn code(&mut self, lines: &str) {
        self.push(&format!("<pre>{}</pre>\n", html(lines)));
    }

    /// Adds a table.
    pub fn table(&mut self, table: &Table) {
        self.push(&table.html());
    }

    /// Adds charts, side by side where there is room.
    pub fn charts<'a>(&mut self, charts: impl IntoIterator<Item = &'a Chart>) {
        let drawings: String = charts.into_iter().map(Chart::svg).collect();
        self.push(&format!("<div class=\"charts\">\n{drawings}</div>\n"));
    }

    /// The whole document.
    pub fn html(&self) -> String {
        let links: String = (self.headings.iter().zip(1..))
            .map(|(heading, number)| format!("<a href=\"#section-{number}\">{heading}</a>\n"))
            .collect();
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n\
             <h1>{title}</h1>\n{introduction}<nav>\n{links}</nav>\n{sections}</body>\n</html>\n",
            title = self.title,
            style = include_str!("page.css"),
            introduction = self.introduction,
            sections = self.sections,
        )
    }

    fn push(&mut self, markup: &str) {
        if self.headings.is_empty() {
            self.introduction += markup;
        } else {
            self.sections += markup;
        }
    }
}
