//! The flags that get past an error of the reader.

use rp_data::{Decimal, Hint, Setting};

use crate::text::shell_word;

/// The hints that `command` has the flags for, as the end of a message.
pub(crate) fn advice(hints: &[Hint], command: &clap::Command) -> String {
    let is_known = |name: &str| {
        command
            .get_arguments()
            .any(|argument| argument.get_long() == Some(name))
    };
    let way = |hint: &Hint| {
        let typed = |setting| match flag(setting).filter(|(name, _)| is_known(name))? {
            (name, None) => Some(format!("--{name}")),
            (name, Some(value)) if value.starts_with('-') => {
                Some(format!("--{name}={}", shell_word(&value)))
            }
            (name, Some(value)) => Some(format!("--{name} {}", shell_word(&value))),
        };
        let flags = hint
            .settings
            .iter()
            .map(typed)
            .collect::<Option<Vec<_>>>()?;
        Some(match &hint.settings[..] {
            [Setting::Transpose(false)] => format!("leave out --transpose {}", hint.purpose),
            _ => format!("use {} {}", flags.join(" "), hint.purpose)
                .trim_end()
                .to_owned(),
        })
    };
    match Vec::from_iter(hints.iter().filter_map(way)).join(", or ") {
        ways if ways.is_empty() => ways,
        ways => format!("; {}", ways.replace(", or use --", ", or --")),
    }
}

fn flag(setting: &Setting) -> Option<(&'static str, Option<String>)> {
    let with = |name, value: &str| (name, Some(value.to_owned()));
    Some(match setting {
        Setting::AllowMissing => with("impute", "mean"),
        Setting::Array(name) => with("array", name),
        Setting::Decimal(Decimal::Comma) => with("decimal", "comma"),
        Setting::Decimal(Decimal::Point) => with("decimal", "point"),
        Setting::DropColumn(column) => with("drop", column),
        Setting::Encoding => with("encoding", "NAME"),
        Setting::Header(true) => ("header", None),
        Setting::Header(false) => ("no-header", None),
        Setting::IgnoreNewFeatures => ("ignore-new-features", None),
        Setting::IndexBase(base) => with("index-base", &(*base as u8).to_string()),
        Setting::KeepColumn(column) => with("keep", column),
        Setting::KeepLabelCase => ("keep-label-case", None),
        Setting::LabelColumn(column) => with("label-column", column),
        Setting::LabelEncoding => with("label-encoding", "NAME"),
        Setting::RowNames(true) => ("row-names", None),
        Setting::RowNames(false) => ("no-row-names", None),
        Setting::Sheet(name) => with("sheet", name),
        Setting::SkipLine(line) => with("skip-line", &line.to_string()),
        Setting::SkipUnlabelled => ("skip-unlabelled", None),
        Setting::Transpose(_) => ("transpose", None),
        _ => return None,
    })
}
