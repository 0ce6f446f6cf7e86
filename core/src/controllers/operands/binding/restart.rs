//! Restarting the workloads that use a changed copy.
//!
//! The write that changes a copy also gives it a token. Each workload is restarted with that token in its annotation,
//! and then the copy loses it. So a crash at any point loses no restart and repeats none.

use crate::controllers::operands::hold::{Held, Hold};
use crate::controllers::operands::names::*;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::Scene;
use crate::prelude::*;

pub(super) fn restart_users(scene: Scene<'_>, copy: &Object, progress: &mut Progress<'_>) {
    let Some(token) = copy.annotation(RESTART_PENDING_ANNOTATION) else { return };
    let mut restarts = Progress::default();
    for kind in WORKLOADS {
        for workload in restarts.note(opted_in(scene, kind, copy.namespace())).unwrap_or_default() {
            let is_restarted = workload.annotation(RESTART_ANNOTATION).is_some_and(|stamp| stamp.contains(token));
            if !is_restarted && used_by(workload).any(|used| used == *copy.key()) {
                let restart = restarts.note(restart(scene, workload, copy)).flatten();
                restarts.write_and_wait(scene, restart);
            }
        }
    }
    if restarts.is_done() {
        progress.actions.extend(Action::update(copy, "the workloads that use it have been restarted", |json| {
            json["metadata"]["annotations"].remove(RESTART_PENDING_ANNOTATION);
        }));
    }
    progress.actions.extend(restarts.actions);
    progress.holds.extend(restarts.holds);
}

fn opted_in<'a>(scene: Scene<'a>, kind: Kind, namespace: &str) -> Held<Vec<&'a Object>> {
    let source = Source::within(kind, scene.scope(namespace).unwrap_or(namespace));
    let source = source.labelled(LabelRule::Equals(REFRESH_LABEL.into(), "enabled".into())).metadata();
    match scene.observed.read(&source).map_err(Hold::from) {
        Err(hold) if hold.has_lapsed() => Ok(Vec::new()),
        read => Ok(read?.in_namespace(namespace).collect()),
    }
}

fn used_by(workload: &Object) -> impl Iterator<Item = Key> {
    let forms = [("bindinfoRefresh/secret", kinds::SECRET), ("bindinfoRefresh/configmap", kinds::CONFIG_MAP)];
    forms.into_iter().flat_map(move |(annotation, kind)| {
        let names = workload.annotation(annotation).unwrap_or_default().split(',');
        names.map(move |name| kind.key(workload.namespace(), name.trim()))
    })
}

/// One restart serves every change that is pending.
fn restart(scene: Scene<'_>, workload: &Object, copy: &Object) -> Held<Option<Action>> {
    let mut stamp = scene.now.format("%Y-%-m-%-d.%H%M").to_string();
    for used in used_by(workload) {
        if let Some(token) = scene.get(&used)?.and_then(|used| used.annotation(RESTART_PENDING_ANNOTATION)) {
            stamp = format!("{stamp}.{token}");
        }
    }
    Ok(Action::update(workload, format!("{} has changed", copy.key()), |json| {
        json["metadata"]["annotations"][RESTART_ANNOTATION] = stamp.as_str().into();
        json["spec"]["template"]["metadata"]["annotations"][RESTART_ANNOTATION] = stamp.into();
    }))
}
