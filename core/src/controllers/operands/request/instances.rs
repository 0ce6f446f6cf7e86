//! The custom resources that a request describes for itself.

use std::collections::BTreeSet;

use crate::controllers::operands::hold::{Held, Hold};
use crate::controllers::operands::merge::merge;
use crate::controllers::operands::names::*;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::{DESCRIBING, object_slot};
use crate::controllers::operands::views::{Item, is_kept, is_owned, items, items_of, member};
use crate::controllers::operands::wants::{Admission, access};
use crate::prelude::*;

fn recorded(request: &Object, operand: &str) -> BTreeSet<Key> {
    let list = member(request, operand).into_iter().flat_map(|member| member["operandCRList"].items());
    list.map(|it| Kind::of(it).key(request.namespace(), it["name"].text())).collect()
}

fn in_spec<'a>(request: &'a Object, operand: &'a str) -> impl Iterator<Item = &'a Key> {
    items_of(request, operand).filter_map(|item| item.instance.as_ref())
}

fn describes(request: &Object, key: &Key) -> bool {
    !request.is_terminating() && items(request).iter().any(|item| item.instance.as_ref() == Some(key))
}

/// Of the items that describe an object and may do so, the first.
fn first_describing<'a>(scene: Scene<'a>, key: &Key) -> Held<Option<&'a Item>> {
    for request in scene.find(&REQUEST, DESCRIBING, object_slot(key))?.filter(|request| !request.is_terminating()) {
        for item in items(request).iter().filter(|item| item.instance.as_ref() == Some(key)) {
            if let Ok(Admission::Granted(_)) = access(scene, request, item) {
                return Ok(Some(item));
            }
        }
    }
    Ok(None)
}

pub(super) fn apply<'a>(
    scene: Scene<'a>,
    request: &Object,
    item: &Item,
    key: &Key,
    progress: &mut Progress<'a>,
) -> Held<()> {
    let reason = format!("{} describes it", request.key());
    let owners = json!({"metadata": {"ownerReferences": [owner_reference(request)]}});
    let write = match scene.peek(key)? {
        Some(live) if !is_owned(live) => None,
        Some(live) if live.is_terminating() => return Err(Hold::terminating(live)),
        Some(live) => {
            progress.operands.push(live);
            let spec = &first_describing(scene, key)?.unwrap_or(item).json["spec"];
            Action::update(live, reason, |json| {
                json["spec"] = merge(&live["spec"], spec);
                conform(json, &owners);
            })
        }
        None => {
            let mut json = owners;
            json["metadata"]["labels"][CONTROL_LABEL] = "true".into();
            json["spec"] = merge(&Json::object(), &item.json["spec"]);
            Some(Action::create(Object::named(key.clone(), json), reason))
        }
    };
    progress.write(scene, write, false);
    Ok(())
}

/// Removes an operand's instances that the request no longer describes.
pub(in super::super) fn release<'a>(scene: Scene<'a>, request: &Object, operand: &str) -> Progress<'a> {
    let mut progress = Progress::default();
    for (key, found) in candidates(scene, request, operand).into_iter().filter(|(key, _)| !describes(request, key)) {
        let Some(object) = progress.note(found).flatten() else { continue };
        let Some(is_shared) = progress.note(first_describing(scene, &key).map(|item| item.is_some())) else { continue };
        if !(is_shared || is_kept(object)) {
            progress.delete(scene, object, &format!("{} no longer wants it", request.key()));
            continue;
        }
        let disown = Action::update(object, "it stays, and must not be collected with the request", |json| {
            remove_owner(json, request)
        });
        progress.write_and_wait(scene, disown);
    }
    progress
}

/// The instances that an operand may have, by its record or its spec, each as found if it is the request's.
fn candidates<'a>(scene: Scene<'a>, request: &Object, operand: &str) -> Vec<(Key, Held<Option<&'a Object>>)> {
    let recorded = recorded(request, operand);
    let keys: BTreeSet<&Key> = recorded.iter().chain(in_spec(request, operand)).collect();
    let find =
        |key: &Key| match scene.peek_for_removal(key) {
            Err(hold) if hold.is_not_served() && !recorded.contains(key) => Ok(None),
            found => Ok(found?
                .filter(|it| is_owned(it) && (it.is_owned_by(request) || (recorded.contains(key) && !is_kept(it))))),
        };
    keys.into_iter().map(|key| (key.clone(), find(key))).collect()
}

/// The `operandCRList` of a member: what exists, and what was on record and cannot be read.
pub(super) fn list(scene: Scene<'_>, request: &Object, operand: &str) -> Json {
    let recorded = recorded(request, operand);
    let is_listed = |(key, found): &(Key, Held<Option<&Object>>)| match found {
        Ok(found) => found
            .is_some_and(|object| describes(request, key) || object.is_owned_by(request) || object.owners().is_empty()),
        Err(_) => recorded.contains(key),
    };
    let entry =
        |(key, _): (Key, _)| json!({"name": key.name, "kind": key.kind.name(), "apiVersion": key.kind.api_version()});
    candidates(scene, request, operand).into_iter().filter(is_listed).map(entry).collect()
}
