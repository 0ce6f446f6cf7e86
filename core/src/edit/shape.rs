//! "Make this object look like that", without undoing what the server or anyone else added.

use crate::decision::Action;
use crate::model::{Json, Object, Quantity, Text, stable_hash};

/// The annotation in which [`pruning`] lists the fields that were set.
pub const FIELDS_ANNOTATION: &str = "evenkeel.dev/fields";

/// The lists at the top of an object that others add to, and the field that names an item.
const SHARED_LISTS: [(&str, &str); 1] = [("imagePullSecrets", "name")];

/// Creates `desired` if it is absent, and otherwise makes the live object [`conform`] to it. `None` if it does.
pub fn ensure(live: Option<&Object>, desired: Object, reason: impl Into<Text>) -> Option<Action> {
    match live {
        None => Some(Action::create(desired, reason)),
        Some(live) => Action::update(live, reason, |json| conform(json, &desired)),
    }
}

/// Opts a desired object in to pruning: it records its own fields, and [`conform`] removes those that an earlier one
/// set and this one does not.
pub fn pruning(desired: &Object) -> Object {
    desired.edited(|json| {
        let mut record = outline(json);
        ["apiVersion", "kind"].iter().for_each(|field| drop(record.remove(field)));
        ["name", "namespace", "ownerReferences"].iter().for_each(|field| drop(record["metadata"].remove(field)));
        for (list, key) in SHARED_LISTS.iter().filter(|(list, _)| !desired[*list].is_null()) {
            record[*list] = desired[*list].items().iter().map(|item| item[*key].clone()).collect();
        }
        json["metadata"]["annotations"][FIELDS_ANNOTATION] = record.to_string().into();
    })
}

/// Edits an object until it holds every field of `desired`.
///
/// Other fields stay, and a `null` removes one. A list stays if it matches item for item in this same sense, and is
/// replaced whole otherwise; but owner references are merged by UID, and an account's pull secrets by name. Resource
/// amounts are compared as quantities.
pub fn conform(object: &mut Json, desired: &Json) {
    let record = |json: &Json| json["metadata"]["annotations"][FIELDS_ANNOTATION].text();
    let (earlier, now) = (record(object), record(desired));
    if earlier != now
        && let (Ok(earlier), Ok(now)) = (serde_json::from_str(&earlier), serde_json::from_str(&now))
    {
        prune(object, &earlier, &now);
    }
    let mut desired = desired.clone();
    let has_metadata = desired["metadata"].is_object();
    let owners = has_metadata.then(|| desired["metadata"].remove("ownerReferences")).flatten();
    let shared = SHARED_LISTS.map(|(list, key)| (list, key, desired.remove(list).unwrap_or_default()));
    overlay(object, &desired);
    owners.iter().for_each(|owners| merge_items(&mut object["metadata"], "ownerReferences", "uid", owners));
    shared.iter().for_each(|(list, key, items)| merge_items(object, list, key, items));
}

fn merge_items(parent: &mut Json, list: &str, key: &str, desired: &Json) {
    for item in desired.items() {
        let present = parent[list].items_mut();
        match present.iter_mut().find(|candidate| candidate[key] == item[key]) {
            Some(found) => overlay(found, item),
            None => present.push(item.clone()),
        }
    }
}

/// The names of a value's fields, and no value. A list is replaced whole, so a digest is enough to tell when.
fn outline(value: &Json) -> Json {
    match value {
        Json::Object(_) => {
            let set = value.fields().iter().filter(|(_, value)| !value.is_null());
            set.map(|(name, value)| (name.clone(), outline(value))).collect()
        }
        Json::Array(_) => ((stable_hash(&value.to_string()) >> 32) as u32).into(),
        _ => 0.into(),
    }
}

fn prune(live: &mut Json, earlier: &Json, now: &Json) {
    if !live.is_object() {
        return;
    }
    live.edit_along(earlier, |name, field, was| {
        let is = &now[name];
        if was == is || field.is_null() {
            return;
        }
        match (was, SHARED_LISTS.iter().find(|(list, _)| *list == name)) {
            (Json::Object(_), _) => prune(field, was, is),
            (Json::Array(was), Some((_, key))) => {
                field.items_mut().retain(|item| !was.contains(&item[*key]) || is.items().contains(&item[*key]));
            }
            _ => *field = Json::Null,
        }
        if is.is_null() && field.is_empty() {
            *field = Json::Null;
        }
    });
}

fn overlay(live: &mut Json, desired: &Json) {
    if holds(live, desired) {
        return;
    }
    if !desired.is_object() {
        return live.clone_from(desired);
    }
    live.edit_along(desired, |name, field, value| {
        if !holds_field(name, field, value) {
            overlay(field, value);
        }
    });
}

/// Whether `live` already has every field of `desired`, in the sense of [`conform`].
pub fn holds(live: &Json, desired: &Json) -> bool {
    match (live, desired) {
        (Json::Object(_), Json::Object(_)) => {
            desired.fields().iter().all(|(name, value)| holds_field(name, &live[name.as_str()], value))
        }
        (Json::Array(live), Json::Array(desired)) => {
            live.len() == desired.len() && live.iter().zip(desired.iter()).all(|(live, desired)| holds(live, desired))
        }
        // The server drops empty strings and lists.
        (Json::Null, Json::String(_) | Json::Array(_)) => desired.is_empty(),
        _ => live == desired,
    }
}

fn holds_field(name: &str, live: &Json, desired: &Json) -> bool {
    let same_amount = |live: &Json, desired: &Json| {
        holds(live, desired) || Quantity::parse(live).is_some_and(|live| Some(live) == Quantity::parse(desired))
    };
    match name {
        // The server respells quantities.
        "limits" | "requests" if live.is_object() && desired.is_object() => {
            desired.fields().iter().all(|(resource, amount)| same_amount(&live[resource.as_str()], amount))
        }
        "divisor" => same_amount(live, desired),
        _ => holds(live, desired),
    }
}
