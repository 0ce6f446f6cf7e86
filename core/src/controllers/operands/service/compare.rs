//! Comparing the text that templates deal in.

use std::cmp::Ordering;

use crate::prelude::*;

/// A value as a template sees it: a string as it is, and anything else as JSON.
pub(super) fn plain(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.to_string(),
        other => other.to_string(),
    }
}

/// As amounts if both are, and otherwise byte by byte.
pub(super) fn compare(left: &str, right: &str) -> Ordering {
    let exactly = || Some(left.parse::<i128>().ok()?.cmp(&right.parse().ok()?));
    exactly()
        .or_else(|| Quantity::approximate(left)?.partial_cmp(&Quantity::approximate(right)?))
        .unwrap_or_else(|| left.cmp(right))
}

pub(super) fn is_same_quantity(left: &Json, right: &Json) -> bool {
    compare(&plain(left), &plain(right)).is_eq()
}
