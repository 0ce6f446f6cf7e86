//! What the server demands of any object's metadata.

use evenkeel_core::prelude::*;

use super::KindRules;

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

fn is_word(text: &str, longest: usize, edge: fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.len() <= longest
        && bytes.first().is_some_and(edge)
        && bytes.last().is_some_and(edge)
        && bytes.iter().all(|byte| edge(byte) || inner.contains(byte))
}

fn is_lower_case(byte: &u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(|label| is_word(label, 253, is_lower_case, b"-"))
}

fn is_label_value(text: &str) -> bool {
    is_word(text, 63, u8::is_ascii_alphanumeric, b"-_.")
}

fn is_qualified_name(text: &str) -> bool {
    text.split_once('/')
        .map_or_else(|| is_label_value(text), |(prefix, name)| is_subdomain(prefix) && is_label_value(name))
}

fn is_name_for(kind: &Kind, name: &str) -> bool {
    match kind.name() {
        "Role" | "RoleBinding" | "Event" => !name.contains(['/', '%']),
        "Namespace" | "Service" => is_word(name, 63, is_lower_case, b"-"),
        "Job" => name.len() <= 63 && is_subdomain(name),
        "CronJob" => name.len() <= 52 && is_subdomain(name),
        _ => is_subdomain(name),
    }
}

pub(super) fn check_metadata(rules: &KindRules, old: Option<&Object>, new: &Json) -> Result<(), ApiError> {
    let meta = &new["metadata"];
    let require = |holds: bool, field: &str, value: &str| match holds {
        true => Ok(()),
        false => {
            Err(ApiError::invalid(format!("{} {} is invalid: metadata.{field}: {value:?}", rules.kind, meta["name"])))
        }
    };
    require(is_name_for(&rules.kind, meta["name"].str()), "name", meta["name"].str())?;
    for (label, value) in meta["labels"].fields() {
        require(is_qualified_name(label), "labels", label)?;
        require(value.as_str().is_some_and(|value| value.is_empty() || is_label_value(value)), "labels", label)?;
    }
    let mut annotation_bytes = 0;
    for (annotation, value) in meta["annotations"].fields() {
        annotation_bytes += annotation.len() + value.str().len();
        require(
            is_qualified_name(annotation) || is_qualified_name(&annotation.to_lowercase()),
            "annotations",
            annotation,
        )?;
        require(value.as_str().is_some() && annotation_bytes <= MAX_ANNOTATION_BYTES, "annotations", annotation)?;
    }
    for finalizer in meta["finalizers"].items().iter().map(Json::str) {
        let has_domain = finalizer.contains('/') || matches!(finalizer, "orphan" | "foregroundDeletion" | "kubernetes");
        require(is_qualified_name(finalizer) && (rules.custom || has_domain), "finalizers", finalizer)?;
        require(old.is_none_or(|old| !old.is_terminating() || old.has_finalizer(finalizer)), "finalizers", finalizer)?;
    }
    let owners = meta["ownerReferences"].items();
    for field in ["apiVersion", "kind", "name", "uid"] {
        require(owners.iter().all(|owner| !owner[field].is_empty()), "ownerReferences", field)?;
    }
    require(owners.iter().filter(|owner| owner["controller"].is_true()).count() <= 1, "ownerReferences", "controller")
}
