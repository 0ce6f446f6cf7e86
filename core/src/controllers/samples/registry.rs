//! Pointing a shipped stream at another registry.

use crate::prelude::*;

/// An empty `registry` leaves the reference as it is.
pub(super) fn relocate(reference: &Text, registry: &str) -> Text {
    if reference.is_empty() || reference.starts_with(registry) {
        return reference.clone();
    }
    let path = match reference.split_once('/') {
        Some((_host, path)) if path.matches('/').count() == 1 => path,
        _ => reference,
    };
    format!("{registry}/{path}").into()
}

/// The `dockerImageRepository` that a shipped stream should have.
pub(super) fn repository(stream: &Json, registry: &str) -> Text {
    relocate(&stream["spec"]["dockerImageRepository"].text(), registry)
}
