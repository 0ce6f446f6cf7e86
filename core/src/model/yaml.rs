//! YAML as Kubernetes reads it: `yes` is true, `0644` is octal, and of two equal keys the last wins.

use serde::de::DeserializeOwned;
use serde_saphyr::{DuplicateKeyPolicy, Options};

use super::Json;

/// The deepest nesting that is read.
pub const MAX_DEPTH: usize = 128;
/// The most values that one text may hold, aliases expanded.
pub const MAX_VALUES: usize = 50_000_000;

/// Where a YAML text is wrong, and how. It never quotes the line, which may be secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct YamlError {
    /// Counted from 1.
    pub line: u64,
    /// What is wrong.
    pub cause: String,
}

impl From<serde_saphyr::Error> for YamlError {
    fn from(error: serde_saphyr::Error) -> Self {
        let text = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned();
        Self { line: error.location().map_or(1, |location| location.line()), cause }
    }
}

fn options(duplicate_keys: DuplicateKeyPolicy) -> Options {
    serde_saphyr::options! {
        legacy_octal_numbers: true,
        duplicate_keys: duplicate_keys,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_VALUES,
            max_events: 2 * MAX_VALUES,
            max_documents: MAX_VALUES,
            max_total_scalar_bytes: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
    }
}

/// Every document of a text that is not empty.
pub fn documents(text: &str) -> Result<Vec<Json>, YamlError> {
    let documents: Vec<Json> = serde_saphyr::from_multiple_with_options(text, options(DuplicateKeyPolicy::LastWins))?;
    Ok(documents.into_iter().filter(|document| !document.is_null()).collect())
}

/// One document in a format of our own, where a repeated key is a mistake.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, YamlError> {
    Ok(serde_saphyr::from_str_with_options(text, options(DuplicateKeyPolicy::Error))?)
}
