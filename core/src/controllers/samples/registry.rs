//! Pointing a shipped stream at another registry.

use crate::prelude::*;

fn relocate(reference: &Json, registry: &str) -> Json {
    let text = reference.str();
    if text.is_empty() || text.starts_with(registry) {
        return reference.clone();
    }
    let path = match text.split_once('/') {
        Some((_host, path)) if path.matches('/').count() == 1 => path,
        _ => text,
    };
    format!("{registry}/{path}").into()
}

/// The name that a shipped tag should point to. An empty `registry` leaves it as shipped.
pub(super) fn tag_source(tag: &Json, registry: &str) -> Json {
    let from = &tag["from"];
    if from["kind"] == "DockerImage" { relocate(&from["name"], registry) } else { from["name"].clone() }
}

/// The `dockerImageRepository` that a shipped stream should have.
pub(super) fn repository(stream: &Json, registry: &str) -> Json {
    relocate(&stream["spec"]["dockerImageRepository"], registry)
}
