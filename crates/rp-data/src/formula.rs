//! Keeps a spreadsheet from running a name as a formula.

/// What a spreadsheet takes to mean that a cell is text.
pub(crate) const GUARD: char = '\'';

/// Whether `text` needs the guard. Numbers and labels such as `+`, `-` and `+/-` do not.
pub(crate) fn needs_guard(text: &str) -> bool {
    // Looking past earlier guards lets a name that itself starts with one be read back.
    let text = text.trim_start_matches(GUARD).trim_start();
    let Some(rest) = text.strip_prefix(['=', '+', '-', '@']) else {
        return false;
    };
    rest.chars().any(char::is_alphanumeric) && !text.parse().is_ok_and(f64::is_finite)
}

/// Takes the guard off again.
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix(GUARD)
        .filter(|rest| needs_guard(rest))
        .unwrap_or(text)
}
