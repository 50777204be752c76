//! Tables of known content, written as pandas, R and Excel write them. Each is read exactly, or
//! refused with a hint after which it is.

use rp_core::{Purpose, Stream};
use rp_data::{Dataset, ReadOptions};

use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Program {
    /// `to_csv`, with its delimiter and decimal mark.
    Pandas(char, char),
    /// `write.csv` and `write.csv2`.
    RCsv(char, char),
    /// `write.table`, whose header is one cell short.
    RTable(char),
    /// "Save as", with CRLF.
    Excel(char, char),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Header {
    Text,
    /// pandas' 0, 1, 2.
    Counter,
    Wavelengths,
    /// Numbers of genes, in no order.
    Codes,
    QuotedCodes,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Names {
    Text,
    Words,
    /// Some start with `#`, `!` or a quote.
    Marked,
    Counter,
    Shuffled,
    Fractional,
    None,
}

#[derive(Debug)]
struct Table {
    program: Program,
    header: Option<Vec<String>>,
    names: Option<Vec<String>>,
    values: Vec<Vec<f64>>,
    kinds: (Header, Names),
    has_gaps: bool,
    is_transposed: bool,
}

struct Dice(Stream);

impl Dice {
    fn normal(&mut self) -> f64 {
        let mut value = [0.0];
        self.0.fill_normal(&mut value);
        value[0]
    }

    fn below(&mut self, count: usize) -> usize {
        (self.normal().abs() * 1e9) as usize % count
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

impl Table {
    fn draw(seed: u64) -> Self {
        use Program::*;
        let mut dice = Dice(Stream::new(seed, Purpose::Synthetic, 0));
        let program = dice.pick(&[
            Pandas(',', '.'),
            Pandas('\t', '.'),
            Pandas(';', ','),
            RCsv(',', '.'),
            RCsv(';', ','),
            RTable(' '),
            RTable('\t'),
            Excel(',', '.'),
            Excel(';', ','),
            Excel('\t', '.'),
            Excel('\t', ','),
        ]);
        let header = dice.pick(&[
            Header::Text,
            Header::Counter,
            Header::Wavelengths,
            Header::Codes,
            Header::QuotedCodes,
            Header::None,
        ]);
        let names = dice.pick(&[
            Names::Text,
            Names::Words,
            Names::Marked,
            Names::Counter,
            Names::Shuffled,
            Names::Fractional,
            Names::None,
        ]);
        let (rows, cols, are_counts) = (8 + dice.below(20), 3 + dice.below(10), dice.below(3) == 0);
        let mut value = || match are_counts {
            true => (dice.normal() * 4.0 + 20.0).round(),
            false => (dice.normal() * 1e4).round() / 1e4,
        };
        let mut values: Vec<Vec<_>> = (0..rows)
            .map(|_| (0..cols).map(|_| value()).collect())
            .collect();
        let has_gaps = dice.below(3) == 0;
        if has_gaps {
            // Bare delimiters at the very end are no row, by the rules.
            values[dice.below(rows - 1)].fill(f64::NAN);
            values[dice.below(rows - 1)][dice.below(cols)] = f64::NAN;
        }
        let mut order = Vec::from_iter(0..rows);
        (1..rows).for_each(|at| order.swap(at, dice.below(at + 1)));
        let column = |at: usize| match header {
            Header::Counter => at.to_string(),
            Header::Wavelengths => format!("{}.25", 900 + 4 * at),
            Header::Codes | Header::QuotedCodes => (1000 + at * 7919 % 5003).to_string(),
            _ => format!("{}{at}", ["gène ", "g", "a,b", "x\"y"][at % 4]),
        };
        let mut name = |at: usize| match names {
            Names::Counter => at.to_string(),
            Names::Shuffled => (101 + order[at]).to_string(),
            Names::Fractional => format!("{at}.5"),
            Names::Marked => format!("{}s{at}", dice.pick(&["#", "!", "\"", "'", ""])),
            Names::Words => format!(
                "{}ine",
                char::from(b'a' + order[at] as u8 % 26)
                    .to_string()
                    .repeat(1 + order[at] / 26)
            ),
            _ => format!("s{at}"),
        };
        Self {
            program,
            header: (header != Header::None).then(|| (0..cols).map(column).collect()),
            names: (names != Names::None).then(|| (0..rows).map(&mut name).collect()),
            values,
            kinds: (header, names),
            has_gaps,
            is_transposed: dice.below(3) == 0,
        }
    }

    fn write(&self) -> String {
        let (delimiter, mark, missing, ending) = match self.program {
            Program::Pandas(delimiter, mark) => (delimiter, mark, "", "\n"),
            Program::RCsv(delimiter, mark) => (delimiter, mark, "NA", "\n"),
            Program::RTable(delimiter) => (delimiter, '.', "NA", "\n"),
            Program::Excel(delimiter, mark) => (delimiter, mark, "", "\r\n"),
        };
        let text = |text: &str, is_quoted: bool| match self.program {
            Program::RTable(_) => format!("\"{}\"", text.replace('"', "\\\"")),
            _ if is_quoted
                || matches!(self.program, Program::RCsv(..))
                || text.contains([delimiter, '"']) =>
            {
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            _ if text.parse::<f64>().is_ok() => text.replace('.', &mark.to_string()),
            _ => text.into(),
        };
        let number = |value: &f64| match value.is_nan() {
            true => missing.into(),
            false => value.to_string().replace('.', &mark.to_string()),
        };
        let mut lines = Vec::new();
        if let Some(header) = &self.header {
            let has_corner = self.names.is_some() && !matches!(self.program, Program::RTable(_));
            let cells = header
                .iter()
                .map(|name| text(name, self.kinds.0 == Header::QuotedCodes));
            lines.push(Vec::from_iter(
                has_corner.then(|| text("", false)).into_iter().chain(cells),
            ));
        }
        for (at, row) in self.values.iter().enumerate() {
            let name = self.names.as_ref().map(|names| text(&names[at], false));
            lines.push(name.into_iter().chain(row.iter().map(number)).collect());
        }
        lines
            .iter()
            .map(|cells| cells.join(&delimiter.to_string()) + ending)
            .collect()
    }

    /// pandas and R write a header and row names unless told not to. Excel writes what it has, of
    /// which only a table with a header of text says what it is.
    fn is_default(&self) -> bool {
        match self.program {
            Program::Excel(..) => self.kinds.0 == Header::Text,
            _ => self.header.is_some() && self.names.is_some(),
        }
    }

    fn is_read_as(&self, data: &Dataset) -> bool {
        let mut values = rows(data);
        let (mut names, mut header) = (data.row_names(), data.feature_names());
        if self.is_transposed {
            values = (0..data.features())
                .map(|j| values.iter().map(|row| row[j]).collect())
                .collect();
            (names, header) = (header, names);
        }
        // A name that is a number keeps the file's decimal mark.
        let pointed = |names: Option<&[String]>| {
            names.map(|names| Vec::from_iter(names.iter().map(|name| name.replace(',', "."))))
        };
        format!("{values:?}") == format!("{:?}", self.values)
            && pointed(names) == pointed(self.names.as_deref())
            && pointed(header) == pointed(self.header.as_deref())
    }

    /// Whether some of the hints, three at most, lead to the table.
    fn is_reached(&self, text: &str, options: &ReadOptions, steps: usize) -> bool {
        match try_read(options, text) {
            Ok(data) => self.is_read_as(&data),
            Err(error) => {
                steps < 3
                    && error
                        .hints()
                        .iter()
                        .any(|hint| self.is_reached(text, &follow(options, hint), steps + 1))
            }
        }
    }
}

#[test]
fn each_table_is_read_exactly_or_refused_with_a_hint_that_reads_it() {
    let (cases, mut refusals, mut faults) = (4000, 0, Vec::new());
    for seed in 0..cases {
        let table = Table::draw(seed);
        let (text, options) = (
            table.write(),
            options()
                .transpose(table.is_transposed)
                .allow_missing(table.has_gaps),
        );
        let first = try_read(&options, &text);
        refusals += u64::from(first.is_err());
        if !table.is_reached(&text, &options, 0) || first.is_err() && table.is_default() {
            let outcome = first.map_or_else(
                |error| format!("{error} {:?}", error.hints()),
                |data| data.account().to_string(),
            );
            let start = Vec::from_iter(text.lines().take(3));
            faults.push(format!(
                "seed {seed}, {:?} {:?}: {outcome}\n   {start:?}",
                table.program, table.kinds
            ));
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(25)].join("\n")
    );
    // Both ways are tried, and refusing is the rarer.
    assert!(
        (cases / 50..cases / 4).contains(&refusals),
        "{refusals} refusals"
    );
}
