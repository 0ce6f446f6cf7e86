//! Comparing the text that templates deal in.

use std::cmp::Ordering;

use kube_quantity::ParsedQuantity;

use crate::prelude::*;

/// A value as a template sees it: a string as it is, and anything else as JSON.
pub(super) fn plain(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.to_string(),
        other => other.to_string(),
    }
}

/// A quantity or a plain number.
fn amount(text: &str) -> Option<f64> {
    // The library takes a bare suffix for zero, and its own comparison can overflow.
    let quantity = || ParsedQuantity::try_from(text).ok()?.to_bytes_f64();
    let amount = text.contains(|c: char| c.is_ascii_digit()).then(|| text.parse().ok().or_else(quantity))??;
    // Scaling leaves an error in the last digits, which would tell 700m from 0.7.
    format!("{amount:.14e}").parse().ok()
}

/// As amounts if both are, and otherwise byte by byte.
pub(super) fn compare(left: &str, right: &str) -> Ordering {
    let exactly = || Some(left.parse::<i128>().ok()?.cmp(&right.parse().ok()?));
    exactly().or_else(|| amount(left)?.partial_cmp(&amount(right)?)).unwrap_or_else(|| left.cmp(right))
}

pub(super) fn is_same_quantity(left: &Json, right: &Json) -> bool {
    compare(&plain(left), &plain(right)).is_eq()
}
