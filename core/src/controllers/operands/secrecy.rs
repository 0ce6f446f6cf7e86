//! Where templates have put the values of Secrets.

use super::names::*;
use super::views::services;
use crate::prelude::*;

/// Any operand or extra resource, even one that has since been disowned.
pub(super) fn may_be_templated(object: &Object) -> bool {
    object.annotation(HASH_ANNOTATION).is_some()
        || (object.label(CONTROL_LABEL).is_some() && ![SUBSCRIPTION, OPERATOR_GROUP].contains(object.kind()))
}

/// What the objects hold wherever one of the configs among them has a template that reads a Secret.
pub(super) fn copies(objects: &[&Object]) -> Vec<Text> {
    let templated: Vec<&Object> = objects.iter().copied().filter(|object| may_be_templated(object)).collect();
    let mut found = Vec::new();
    for service in objects.iter().filter(|object| *object.kind() == CONFIG).flat_map(|config| services(config)) {
        for (kind, spec) in service.json["spec"].fields().iter().filter(|(_, spec)| reads_a_secret(spec)) {
            let is_shared = |it: &&&Object| {
                it.namespace() == service.config.namespace() && kind.eq_ignore_ascii_case(it.kind().name())
            };
            templated.iter().filter(is_shared).for_each(|operand| gather(spec, &operand["spec"], &mut found));
        }
        for (key, item) in service.resources().filter(|(_, item)| reads_a_secret(&item["data"])) {
            let made = templated.iter().filter(|it| *it.kind() == key.kind && it.name() == key.name);
            made.for_each(|resource| gather(&item["data"], resource, &mut found));
        }
    }
    found
}

fn reads_a_secret(json: &Json) -> bool {
    // A Pod's own `secretKeyRef` is no template.
    let names_one = |it: &Json| it["secretKeyRef"].is_object() || it["objectRef"]["kind"] == "Secret";
    nodes(json)
        .into_iter()
        .any(|it| it.get("templatingValueFrom").is_some_and(|it| nodes(it).into_iter().any(names_one)))
}

fn gather(described: &Json, live: &Json, found: &mut Vec<Text>) {
    if described.get("templatingValueFrom").is_none() {
        described.fields().iter().for_each(|(name, value)| gather(value, &live[name.as_str()], found));
        described.items().iter().zip(live.items()).for_each(|(item, live)| gather(item, live, found));
    } else if reads_a_secret(described) {
        // A default or a literal is there for anyone to read.
        let public = nodes(described);
        let private = nodes(live).into_iter().filter(|value| !public.contains(value));
        found.extend(private.filter_map(Json::as_str).map(Text::from));
    }
}

/// A value and everything within it.
fn nodes(json: &Json) -> Vec<&Json> {
    let children = json.fields().iter().map(|(_, value)| value).chain(json.items());
    std::iter::once(json).chain(children.flat_map(nodes)).collect()
}
