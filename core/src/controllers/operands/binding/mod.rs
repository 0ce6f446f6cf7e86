//! One OperandBindInfo: copies of Secrets and ConfigMaps for the requests that may have them.

mod copy;
mod restart;
mod targets;

use targets::Targets;

use super::hold::{Grade, Held, Hold};
use super::names::*;
use super::progress::Progress;
use super::scene::Scene;
use super::sources::MARK;
use super::views::registry_of;
use crate::prelude::*;

const WAITING: &str = "Waiting for Bindable resource from provider. One of: Secret, ConfigMap, Route, or Service";
const STYLE: ConditionStyle = ConditionStyle { update_time: true, omit_empty: true, keyed_by_message: true };

/// The label on a BindInfo's sources and copies.
fn mark(info: &Key) -> String {
    mark_of(info, "bindinfo").unwrap_or_else(|| format!("{}.{}/bindinfo", info.namespace, short_hash(&info.name)))
}

pub(super) fn decide<'a>(scene: Scene<'a>, info: &'a Object) -> Held<Vec<Action>> {
    if info.is_terminating() {
        return if info.has_finalizer(BIND_INFO_FINALIZER) { release(scene, info) } else { Ok(Vec::new()) };
    }
    if let Some(update) = update_metadata(scene, info) {
        return Ok(vec![update]);
    }
    let mut progress = Progress::default();
    let targets = progress.note(targets::of(scene, info));
    if let Some(targets) = &targets {
        let synced = sync(scene, info, targets, &mut progress);
        progress.note(synced);
    }
    if !progress.holds.iter().any(|hold| hold.grade == Grade::Passing) {
        let update = update_status(scene, info, targets.as_ref(), &progress);
        progress.actions.extend(update);
    }
    Ok(progress.into_actions())
}

fn update_metadata(scene: Scene<'_>, info: &Object) -> Option<Action> {
    let registry = registry_of(info, &info["spec"]);
    Action::update(info, "it needs its finalizer and the label of its registry", |json| {
        add_finalizer(json, BIND_INFO_FINALIZER);
        for (label, _) in info["metadata"]["labels"].fields().iter().filter(|(_, value)| *value == "true") {
            let other = marked(label, "registry", &REGISTRY).filter(|other| *other != registry);
            if other.is_some_and(|other| matches!(scene.get_ignoring_status(&other), Ok(Some(_)))) {
                json["metadata"]["labels"].remove(label);
            }
        }
        if let Some(label) = mark_of(&registry, "registry") {
            json["metadata"]["labels"][label.as_str()] = "true".into();
        }
    })
}

/// The sources and copies that carry a BindInfo's label.
fn labelled<'a>(scene: Scene<'a>, info: &Object) -> Held<Vec<&'a Object>> {
    let find = |kind| scene.find(&kind, MARK, mark(info.key()).into());
    Ok(find(kinds::SECRET)?.chain(find(kinds::CONFIG_MAP)?).collect())
}

fn sync<'a>(scene: Scene<'a>, info: &Object, targets: &Targets<'a>, progress: &mut Progress<'a>) -> Held<()> {
    let labelled = labelled(scene, info)?;
    for (source_key, copies) in targets.by_source() {
        let source = match progress.note(scene.peek(source_key)) {
            Some(Some(source)) => source,
            Some(None) => {
                let cause = format!("it does not exist, and {} shares it", info.key());
                progress.holds.push(Hold::new(Grade::Waiting, source_key, cause));
                continue;
            }
            None => continue,
        };
        let mut is_copied = false;
        for (key, target) in copies {
            let synced = copy::sync(scene, info, source, (key, target), targets, progress);
            is_copied |= progress.note(synced).unwrap_or_default();
        }
        progress.write(scene, is_copied.then(|| copy::mark_source(info, source)).flatten(), false);
    }
    for object in labelled {
        match copy::is_copy(object) {
            true if targets.copies.contains_key(object.key()) => restart::restart_users(scene, object, progress),
            // Requests that cannot be read may still need their copies.
            true if targets.is_frozen(object) || scene.covering(&REQUEST, object.namespace()).is_err() => {}
            false if targets.sources.contains(object.key()) || !targets.frozen.is_empty() => {}
            _ => copy::give_up(scene, info, object, progress),
        }
    }
    Ok(())
}

fn release<'a>(scene: Scene<'a>, info: &Object) -> Held<Vec<Action>> {
    let mut progress = Progress::default();
    labelled(scene, info)?.into_iter().for_each(|object| copy::give_up(scene, info, object, &mut progress));
    if progress.is_done() {
        progress.actions.extend(Action::update(info, "its copies are gone", |json| {
            retain_finalizers(json, |finalizer| finalizer != BIND_INFO_FINALIZER);
        }));
    }
    Ok(progress.into_actions())
}

fn update_status(
    scene: Scene<'_>,
    info: &Object,
    targets: Option<&Targets<'_>>,
    progress: &Progress<'_>,
) -> Option<Action> {
    let namespaces = targets.into_iter().flat_map(|targets| &targets.namespaces);
    let lacks_source = |hold: &Hold| targets.is_some_and(|it| it.sources.iter().any(|source| hold.concerns(source)));
    let phase = match progress.worst() {
        Some(Grade::Failed | Grade::Unsupported) => "Failed",
        _ if namespaces.clone().next().is_none() => "Initialized",
        _ if progress.holds.iter().any(lacks_source) => WAITING,
        _ => "Completed",
    };
    let cause = |hold: &Hold| {
        let kind = if hold.grade == Grade::Unsupported { "Unsupported" } else { "Failed" };
        Condition::new(kind, true).because("binding failed", hold.cause())
    };
    // One is enough to act on, and a list for every request could outgrow the object.
    let condition = progress.holds.iter().find(|hold| hold.grade >= Grade::Failed).map(cause);
    let stored = info["status"]["conditions"].items().iter();
    let stored: Json =
        stored.filter(|entry| condition.as_ref().is_some_and(|it| it.is_stated_by(entry))).cloned().collect();
    let warning = condition
        .as_ref()
        .filter(|_| stored.is_empty())
        .map(|it| Notice::warning(info, "BindingFailed", it.message.clone()));
    let update = Action::update_status(info, format!("its phase is: {phase}"), |status| {
        status["phase"] = phase.into();
        let others = namespaces.filter(|namespace| **namespace != info.namespace());
        status.set_or_omit("requestNamespaces", others.map(|namespace| Json::from(*namespace)).collect::<Json>());
        status.set_or_omit("conditions", stored);
        condition.iter().for_each(|condition| condition.set_in(status, STYLE, scene.now));
    });
    Some(update?.noting(warning))
}
