//! Rehearsing with placeholders for secret values.
//!
//! Whatever was made from the real values, such as a settings file or a digest, would look like drift. So the dump is
//! first played twice, with two sets of placeholders. A field that ends differently in the two hangs on a secret value,
//! and is taken to have been right all along. Every other difference is a real one.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use evenkeel_core::prelude::*;

use crate::api::ApiServer;
use crate::systems::System;

/// The objects of a dump, as they would be had the placeholders been the real values.
pub(super) type Objects = BTreeMap<Key, Object>;

pub(super) fn with_other_placeholders(object: &Object) -> Object {
    if !is_redacted(object) {
        return object.clone();
    }
    let other = |value: &Json| {
        BASE64_STANDARD.encode([b"1", &BASE64_STANDARD.decode(value.str()).unwrap_or_default()[..]].concat())
    };
    object.edited(|json| {
        json["data"] = object["data"].fields().iter().map(|(name, value)| (name.clone(), other(value).into())).collect()
    })
}

/// Those of the `dumped` objects that hang on a secret value, with such fields as they ended in `own`.
pub(super) fn made_consistent(dumped: impl Iterator<Item = Object>, own: &ApiServer, other: &ApiServer) -> Objects {
    let (mut consistent, mut digests, mut rest) = (Objects::new(), BTreeMap::new(), Vec::new());
    for object in dumped {
        let Some((own, other)) = own.get(object.key()).zip(other.get(object.key())) else {
            rest.push(object);
            continue;
        };
        let edited = object.edited(|json| {
            for (field, value) in
                own.fields().iter().filter(|(field, _)| !["metadata", "status"].contains(&field.as_str()))
            {
                adopt(json, field, value, &other[field.as_str()]);
            }
            for field in ["annotations", "labels"] {
                adopt(&mut json["metadata"], field, &own["metadata"][field], &other["metadata"][field]);
            }
        });
        for (name, old) in object["metadata"]["annotations"].fields() {
            let new = &edited["metadata"]["annotations"][name.as_str()];
            digests.extend((new != old).then(|| (old.text(), new.clone())));
        }
        if edited == object { rest.push(object) } else { drop(consistent.insert(edited.key().clone(), edited)) }
    }
    // The same digest can also be on something that is never updated, such as a finished Job.
    for object in rest {
        let renewed = |(name, old): &(Text, Json)| Some((name.clone(), digests.get(old.str())?.clone()));
        let patch: Json = object["metadata"]["annotations"].fields().iter().filter_map(renewed).collect();
        if !patch.is_empty() {
            consistent
                .insert(object.key().clone(), object.edited(|json| json["metadata"]["annotations"].merge(&patch)));
        }
    }
    consistent
}

fn adopt(parent: &mut Json, field: &str, own: &Json, other: &Json) {
    if own != other && !own.is_null() {
        adopt_within(&mut parent[field], own, other);
    }
}

fn adopt_within(dumped: &mut Json, own: &Json, other: &Json) {
    match own {
        _ if own == other => {}
        Json::Object(_) => {
            own.fields().iter().for_each(|(field, value)| adopt(dumped, field, value, &other[field.as_str()]))
        }
        Json::Array(items) if items.len() == dumped.items().len() => {
            dumped.items_mut().iter_mut().enumerate().for_each(|(at, item)| adopt_within(item, &own[at], &other[at]));
        }
        _ => dumped.clone_from(own),
    }
}

/// Whether a subject has yet to make something from a Secret, which a placeholder cannot show.
pub(super) fn is_owed_from(systems: &[System], server: &ApiServer, subject: &Key, secret: &Key) -> bool {
    let Some((subject, secret)) = server.get(subject).zip(server.get(secret)) else { return false };
    systems.iter().flat_map(|system| (system.made_from)(subject, secret)).any(|key| server.get(&key).is_none())
}
