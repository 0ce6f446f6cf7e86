//! One copy: making it, keeping it like its source, and giving it up.

use super::mark;
use super::targets::{Target, Targets};
use crate::controllers::operands::hold::{Grade, Held, Hold};
use crate::controllers::operands::names::*;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::{Scene, check_name};
use crate::controllers::operands::views::{is_kept, text_or};
use crate::prelude::*;

const CONTENT: [&str; 2] = ["data", "binaryData"];

pub(super) fn is_copy(object: &Object) -> bool {
    object.label(ROLE_LABEL) == Some("copy")
}

fn is_mark(label: &str) -> bool {
    label.ends_with("/bindinfo")
}

/// The labels of the other BindInfos that use an object.
fn other_marks<'a>(object: &'a Object, own: &'a str) -> impl Iterator<Item = &'a Text> {
    object["metadata"]["labels"].fields().iter().map(|(label, _)| label).filter(move |it| is_mark(it) && *it != own)
}

fn has_same_content(a: &Object, b: &Object) -> bool {
    CONTENT.iter().all(|field| a[*field].fields() == b[*field].fields())
}

/// Whatever has the name of a copy. Most names are free, and one read says so for less than a watch would cost.
fn occupant<'a>(scene: Scene<'a>, key: &Key, progress: &mut Progress<'_>) -> Held<Option<&'a Object>> {
    check_name(key)?;
    if let Some(labelled) = scene.get(key)? {
        return Ok(Some(labelled));
    }
    let ask = Question::Get(key.clone()).on("");
    let lost_race = scene.observed.failure(key).is_some_and(|failure| failure.error.code == 409);
    let hold = match scene.observed.answer(&ask).map(|answer| &answer.result) {
        Some(Err(failure)) if failure.error.is_not_found() && !lost_race => return Ok(None),
        Some(Err(failure)) if !failure.error.is_not_found() => Hold::refused(key, "read", failure, false),
        Some(_) => return scene.peek(key),
        None => Hold::new(Grade::Passing, key, "it is being looked for"),
    };
    progress.actions.push(Action::ask(ask, "see whether the name of a copy is free"));
    Err(hold)
}

/// Returns whether the copy exists.
pub(super) fn sync<'a>(
    scene: Scene<'a>,
    info: &Object,
    source: &Object,
    (key, target): (&Key, &Target<'_>),
    targets: &Targets<'_>,
    progress: &mut Progress<'a>,
) -> Held<bool> {
    let (own, reason) = (mark(info.key()), format!("{} shares {}", info.key(), source.key()));
    let contested = |rival: &dyn std::fmt::Display| {
        Hold::failed(key, format!("{key} is to be a copy of both {} and {rival}", source.key()))
            .advising("name the copies differently")
    };
    progress.holds.extend(target.rival.as_ref().map(|rival| contested(rival)));
    let Some(live) = occupant(scene, key, progress)? else {
        let mut json = Json::object();
        fill(&mut json, source, &own, target, false);
        progress.write(scene, Action::create(Object::named(key.clone(), json), reason), false);
        return Ok(false);
    };
    check_occupant(live, targets)?;
    let outranks = |other: &&Text| {
        other.as_str() < own.as_str()
            && marked(other, "bindinfo", &BIND_INFO)
                .is_some_and(|it| !matches!(scene.get_ignoring_status(&it), Ok(None)))
    };
    let is_changed = !has_same_content(live, source);
    let write = match other_marks(live, &own).find(outranks) {
        Some(other) if is_changed => return Err(contested(&format_args!("what {other} shares"))),
        Some(_) => Action::update(live, reason, |json| join(json, &own, target)),
        None if is_copy(live)
            && !is_kept(live)
            && text_or(&live["type"], "Opaque") != text_or(&source["type"], "Opaque") =>
        {
            Action::delete(live, Propagation::Background, "the type of its source has changed, and its own cannot")
        }
        None => Action::update(live, reason, |json| {
            fill(json, source, &own, target, other_marks(live, &own).next().is_some());
            if is_changed {
                let change = short_hash(&format!("{}/{}", live.uid(), live.version()));
                json["metadata"]["annotations"][RESTART_PENDING_ANNOTATION] = change.into();
            }
        }),
    };
    progress.write(scene, write, false);
    Ok(is_copy(live))
}

/// Only a copy or an empty object may be overwritten.
fn check_occupant(live: &Object, targets: &Targets<'_>) -> Held<()> {
    let key = live.key();
    if live.label(ROLE_LABEL) == Some("original") || targets.sources.contains(key) {
        return Err(Hold::failed(key, format!("{key} is the source of a binding, and cannot be a copy too")));
    }
    if !is_copy(live) && CONTENT.iter().any(|field| !live[*field].is_empty()) {
        let cause = format!("{key} holds other data: to have it overwritten, empty it or label it {ROLE_LABEL}=copy");
        return Err(Hold::failed(key, cause));
    }
    if live.is_terminating() { Err(Hold::terminating(live)) } else { Ok(()) }
}

fn fill(json: &mut Json, source: &Object, own: &str, target: &Target<'_>, is_shared: bool) {
    CONTENT.iter().for_each(|field| json.set_or_omit(field, source[*field].clone()));
    if !source["type"].is_empty() {
        json["type"] = source["type"].clone();
    }
    let metadata = &(*json)["metadata"];
    let marks = metadata["labels"].fields().iter().filter(|(label, _)| is_mark(label));
    let inherited = source["metadata"]["labels"].fields().iter().filter(|(label, _)| !is_mark(label));
    let mut labels: Json = inherited.chain(marks).cloned().collect();
    if metadata["labels"][KEEP_LABEL] == "true" {
        labels[KEEP_LABEL] = "true".into();
    }
    // The requests of another BindInfo are not known here.
    let stays = |owner: &&Json| {
        is_shared || owner["kind"] != REQUEST.name() || target.users.iter().any(|user| owner["uid"] == user.uid())
    };
    let owners: Json = metadata["ownerReferences"].items().iter().filter(stays).cloned().collect();
    json["metadata"]["labels"] = labels;
    json["metadata"]["ownerReferences"] = owners;
    join(json, own, target);
}

fn join(json: &mut Json, own: &str, target: &Target<'_>) {
    label(json, own, "copy");
    let owners: Json = target.users.iter().map(|user| owner_reference(user)).collect();
    conform(json, &Json::from_iter([("metadata", Json::from_iter([("ownerReferences", owners)]))]));
}

fn label(json: &mut Json, own: &str, role: &str) {
    for (label, value) in [(own, "true"), (WATCHED_LABEL, "true"), (ROLE_LABEL, role)] {
        json["metadata"]["labels"][label] = value.into();
    }
}

/// A source that is itself another BindInfo's copy keeps that role.
pub(super) fn mark_source(info: &Object, source: &Object) -> Option<Action> {
    Action::update(source, format!("{} shares it", info.key()), |json| label(json, &mark(info.key()), "original"))
        .filter(|_| !is_copy(source))
}

/// Deletes a copy that is this BindInfo's alone. Anything else only loses its label.
pub(super) fn give_up(scene: Scene<'_>, info: &Object, object: &Object, progress: &mut Progress<'_>) {
    let (own, reason) = (mark(info.key()), format!("{} no longer needs it", info.key()));
    if is_copy(object) && !is_kept(object) && other_marks(object, &own).next().is_none() {
        return progress.delete(scene, object, &reason);
    }
    let unlabel = Action::update(object, reason, |json| {
        json["metadata"]["labels"].remove(&own);
        if is_copy(object) && is_kept(object) {
            json["metadata"].remove("ownerReferences");
        }
    });
    progress.write_and_wait(scene, unlabel);
}
