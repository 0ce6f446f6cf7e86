//! Whether a stored work says what we would write, given what the server does to it on the way in.

use crate::prelude::*;

/// The server keeps only these of an embedded manifest's metadata, and only if they are not empty.
const METADATA: [&str; 7] =
    ["name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"];

pub(super) fn same_spec(a: &Json, b: &Json) -> bool {
    pairwise(&a["workload"]["manifests"], &b["workload"]["manifests"], same_manifest)
        && same_configs(&a["manifestConfigs"], &b["manifestConfigs"])
        && same(&defaulted_option(&a["deleteOption"]), &defaulted_option(&b["deleteOption"]))
}

pub(super) fn same_configs(a: &Json, b: &Json) -> bool {
    pairwise(a, b, |a, b| same(&defaulted_config(a), &defaulted_config(b)))
}

fn same_manifest(a: &Json, b: &Json) -> bool {
    let same_metadata = |field: &&str| {
        let (a, b) = (&a["metadata"][*field], &b["metadata"][*field]);
        (a.is_empty() && b.is_empty()) || same(a, b)
    };
    METADATA.iter().all(same_metadata) && same_fields(a, b, |name| name != "metadata")
}

fn defaulted_option(option: &Json) -> Json {
    if option.is_null() { Json::Null } else { defaulted(option, "propagationPolicy", "Foreground") }
}

fn defaulted_config(config: &Json) -> Json {
    let mut config = defaulted(config, "feedbackScrapeType", "Poll");
    let stated = config["resourceIdentifier"].fields().iter().filter(|(_, value)| !value.is_empty());
    config["resourceIdentifier"] = stated.cloned().collect();
    config
}

fn defaulted(json: &Json, field: &str, default: &str) -> Json {
    let mut json = json.clone();
    if json[field].is_null() {
        json[field] = default.into();
    }
    json
}

/// Equality as values: a patch loses `null` fields.
fn same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Object(_), Json::Object(_)) => same_fields(a, b, |_| true),
        (Json::Array(_), Json::Array(_)) => pairwise(a, b, same),
        _ => a == b,
    }
}

fn same_fields(a: &Json, b: &Json, counts: impl Fn(&str) -> bool) -> bool {
    a.fields().iter().all(|(name, value)| !counts(name) || same(value, &b[name.as_str()]))
        && b.fields().iter().all(|(name, value)| !counts(name) || value.is_null() || a.get(name).is_some())
}

fn pairwise(a: &Json, b: &Json, same: impl Fn(&Json, &Json) -> bool) -> bool {
    a.items().len() == b.items().len() && a.items().iter().zip(b.items()).all(|(a, b)| same(a, b))
}
