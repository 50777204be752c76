//! Keeping text from being read as markup.

/// Replaces what XML forbids or a terminal would act on.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_unsafe, " ")
}

/// For an element's content or a quoted attribute.
pub(crate) fn html(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub(crate) fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        if r"\`*_[]<|".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A quoted cell, guarded if a spreadsheet would run it as a formula.
pub(crate) fn csv(text: &str) -> String {
    let runs = text.trim_start().starts_with(['=', '+', '-', '@']);
    let guard = if runs { "'" } else { "" };
    format!("\"{guard}{}\"", printable(text).replace('"', "\"\""))
}
