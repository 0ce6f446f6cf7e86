//! "Make this object look like that", without undoing what the server or anyone else added.

use crate::decision::Action;
use crate::model::{Json, Object, Text};

/// Creates `desired` if it is absent, and otherwise makes the live object [`conform`] to it. `None` if it does.
pub fn ensure(live: Option<&Object>, desired: Object, reason: impl Into<Text>) -> Option<Action> {
    match live {
        None => Some(Action::create(desired, reason)),
        Some(live) => Action::update(live, reason, |json| conform(json, &desired)),
    }
}

/// Edits an object until it holds every field of `desired`.
///
/// Other fields stay, and a `null` removes one. A list stays if it matches item for item in this same sense, and is
/// replaced whole otherwise; but owner references are merged by UID.
pub fn conform(object: &mut Json, desired: &Json) {
    let mut desired = desired.clone();
    let owners = desired["metadata"].remove("ownerReferences").unwrap_or_default();
    overlay(object, &desired);
    for owner in owners.items() {
        let present = object["metadata"]["ownerReferences"].items_mut();
        match present.iter_mut().find(|reference| reference["uid"] == owner["uid"]) {
            Some(reference) => overlay(reference, owner),
            None => present.push(owner.clone()),
        }
    }
}

fn overlay(live: &mut Json, desired: &Json) {
    if holds(live, desired) {
        return;
    }
    if !desired.is_object() {
        return live.clone_from(desired);
    }
    if !live.is_object() {
        *live = Json::object();
    }
    for (name, value) in desired.fields() {
        if value.is_null() {
            live.remove(name);
        } else if !holds(&(*live)[name.as_str()], value) {
            overlay(&mut live[name.as_str()], value);
        }
    }
}

fn holds(live: &Json, desired: &Json) -> bool {
    match (live, desired) {
        (Json::Object(_), Json::Object(_)) => {
            desired.fields().iter().all(|(name, value)| holds(&live[name.as_str()], value))
        }
        (Json::Array(live), Json::Array(desired)) => {
            live.len() == desired.len() && live.iter().zip(desired.iter()).all(|(live, desired)| holds(live, desired))
        }
        // The server drops empty strings and lists.
        (Json::Null, Json::String(_) | Json::Array(_)) => desired.is_empty(),
        _ => live == desired,
    }
}
