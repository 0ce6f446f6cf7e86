//! YAML as Kubernetes reads it: `yes` is true, `0644` is octal, and of two equal keys the last wins.

mod scalar;
mod tree;

use serde::de::DeserializeOwned;
pub use tree::{documents, numbered_documents};

/// The deepest nesting that is read.
pub const MAX_DEPTH: usize = 128;
/// The most values that aliases may add to one text.
pub const MAX_ALIASED_VALUES: usize = 1_000_000;

/// Where a YAML text is wrong, and how. It never quotes the line, which may be secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct YamlError {
    /// Counted from 1.
    pub line: u64,
    /// What is wrong.
    pub cause: String,
}

/// One document in a format of our own, where a repeated key is a mistake.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, YamlError> {
    let options = serde_saphyr::options! {
        legacy_octal_numbers: true,
        coerce_quoted_scalars: true,
        reject_tagged_field_names: false,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: usize::MAX,
            max_events: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let text = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned();
        YamlError { line: error.location().map_or(1, |location| location.line()), cause }
    })
}

/// A value as YAML that Kubernetes reads back the same.
pub fn write(value: &super::Json) -> String {
    // JSON is YAML too, should the writer ever refuse a value.
    serde_saphyr::to_string(value).unwrap_or_else(|_| format!("{value}\n"))
}
