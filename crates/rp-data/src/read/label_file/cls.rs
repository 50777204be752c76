//! The Broad Institute's `.cls` files, which label the samples of a GCT file by position.

use crate::Error;
use crate::read::lines::{Line, Lines};
use crate::read::number::{self, words};

/// Rows of one label each under a header, if the file is a `.cls`. Several numeric profiles give a
/// column each.
pub(super) fn read(lines: &mut Lines) -> Result<Option<Vec<Vec<String>>>, Error> {
    let mut sample = lines.sample()?;
    sample.retain(|line| !line.is_blank());
    let sizes = sample.first().and_then(|line| {
        words(line.text)
            .map(number::whole)
            .collect::<Option<Vec<_>>>()
    });
    let sizes = match (sizes.as_deref(), &sample[..]) {
        (Some(&[samples, classes, 1]), [_, names, ..]) if names.text.starts_with(b"#") => {
            Some((samples, classes))
        }
        (_, [first, ..]) if first.text.trim_ascii().eq_ignore_ascii_case(b"#numeric") => None,
        _ => return Ok(None),
    };
    // Each line that starts with # names what follows it.
    let mut parts = Vec::<(Vec<String>, Vec<String>)>::new();
    while let Some(Line { text, .. }) = lines.next_if(|_| true)? {
        match (text.strip_prefix(b"#"), parts.last_mut()) {
            (Some(names), _) => parts.push((words(names).map(number::name).collect(), Vec::new())),
            (None, Some(part)) => part.1.extend(words(text).map(number::name)),
            (None, None) => {}
        }
    }
    let Some((samples, classes)) = sizes else {
        parts.retain(|part| !part.1.is_empty());
        let count = parts.first().map_or(0, |part| part.1.len());
        if parts.iter().any(|part| part.1.len() != count) {
            return Err(Error::labels("the profiles differ in length"));
        }
        let header = parts.iter().map(|part| part.0.join(" ")).collect();
        let rows = (0..count).map(|row| parts.iter().map(|part| part.1[row].clone()).collect());
        return Ok(Some([header].into_iter().chain(rows).collect()));
    };
    let (names, labels) = parts.swap_remove(0);
    if (labels.len() as u64, names.len() as u64) != (samples, classes) || !parts.is_empty() {
        return Err(Error::labels(format!(
            "the file declares {samples} samples in {classes} classes, but has {} labels and names {} classes",
            labels.len(),
            names.len()
        )));
    }
    let labels = ["label".to_owned()]
        .into_iter()
        .chain(named(labels, &names)?);
    Ok(Some(labels.map(|label| vec![label]).collect()))
}

/// A label is its class's name, or its number from 0, or else any word: then the classes are named
/// in the order in which they first occur.
fn named(labels: Vec<String>, names: &[String]) -> Result<Vec<String>, Error> {
    let mut order = std::collections::HashMap::new();
    let firsts = Vec::from_iter(labels.iter().map(|label| {
        let next = order.len();
        *order.entry(label).or_insert(next)
    }));
    let known = std::collections::HashSet::<_>::from_iter(names);
    if labels.iter().all(|label| known.contains(label)) {
        return Ok(labels);
    }
    let numbers: Option<Vec<usize>> = labels
        .iter()
        .map(|label| label.parse().ok().filter(|&at| at < names.len()))
        .collect();
    if order.len() > names.len() {
        return Err(Error::labels(format!(
            "there are {} different labels for {} classes",
            order.len(),
            names.len()
        )));
    }
    // GenePattern goes by the numbers and GSEA by the order, so they must agree.
    if numbers.is_some_and(|numbers| numbers != firsts) {
        return Err(Error::ambiguous(
            "the classes' numbers do not first occur in the order 0, 1, …, and programs differ on \
             which name is then whose; write the names in place of the numbers",
        ));
    }
    Ok(firsts
        .into_iter()
        .map(|class| names[class].clone())
        .collect())
}
