//! One OperandRequest: its finalizer and labels, its instances, and its status.

mod claims;
pub(super) mod instances;
mod member;
mod status;

use std::collections::BTreeSet;

use member::Report;

use super::hold::Grade;
use super::names::*;
use super::scene::Scene;
use super::views::{known_operands, registry_of};
use crate::prelude::*;

pub(super) fn decide<'a>(scene: Scene<'a>, request: &'a Object) -> Vec<Action> {
    let is_secured = request.has_finalizer(REQUEST_FINALIZER);
    if request.is_terminating() && !is_secured {
        return Vec::new();
    }
    let mut report = Report::default();
    let held = report.progress.note(claims::held(scene, request));
    let claimed = held.as_ref().map(|held| BTreeSet::from_iter(held.iter().map(|claim| claim.operand)));
    for (operand, _) in known_operands(request) {
        let is_claimed = claimed.as_ref().is_none_or(|claimed| claimed.contains(operand.as_str()));
        member::survey(scene, request, operand, is_claimed, &mut report);
    }
    let is_recording = claims::follow_release(scene, request, held.as_deref(), &mut report);
    if request.is_terminating() && report.progress.is_done() && report.progress.actions.is_empty() {
        let release = Action::update(request, "it has released everything", |json| {
            retain_finalizers(json, |finalizer| finalizer != REQUEST_FINALIZER);
        });
        return release.into_iter().collect();
    }
    let metadata = (!request.is_terminating()).then(|| update_metadata(scene, request, &report)).flatten();
    // A status that is about to change again is not worth a write.
    let is_worth_writing = match request.is_terminating() {
        true => report.progress.worst() >= Some(Grade::Failed),
        false => !report.progress.holds.iter().any(|hold| hold.grade == Grade::Passing) || report.has_new_instances,
    };
    let write =
        metadata.or_else(|| (is_recording || is_worth_writing).then(|| status::update(scene, request, &report))?);
    let mut actions = report.progress.into_actions();
    actions.retain(|action| is_secured || action.write().is_none());
    actions.extend(write);
    actions
}

fn update_metadata(scene: Scene<'_>, request: &Object, report: &Report<'_>) -> Option<Action> {
    let blocks = request["spec"]["requests"].items().iter();
    let registries: BTreeSet<Key> = blocks.map(|block| registry_of(request, block)).collect();
    let is_known = |registry: &Key| scene.get_ignoring_status(registry).is_ok();
    let newly_missing =
        report.missing_registries.first().filter(|_| request.annotation(NOT_FOUND_ANNOTATION).is_none());
    let reason = match request.has_finalizer(REQUEST_FINALIZER) {
        true => "the registries that it names, or finds, have changed",
        false => "it has to release what it is about to claim",
    };
    let update = Action::update(request, reason, |json| {
        add_finalizer(json, REQUEST_FINALIZER);
        let mut labels = request["metadata"]["labels"].clone();
        for (label, _) in request["metadata"]["labels"].fields() {
            let Some(registry) = marked(label, "registry", &REGISTRY) else { continue };
            // Users' own labels may end the same way, but do not come in such pairs.
            let pair: Vec<String> = marks(&registry).filter(|mark| request.label(mark) == Some("true")).collect();
            if pair.len() == 2 {
                pair.iter().for_each(|mark| drop(labels.remove(mark)));
            }
        }
        registries.iter().flat_map(marks).for_each(|mark| labels[mark.as_str()] = "true".into());
        json["metadata"].set_or_omit("labels", labels);
        if newly_missing.is_some() {
            json["metadata"]["annotations"][NOT_FOUND_ANNOTATION] = scene.now.format("%FT%T").to_string().into();
        } else if report.missing_registries.is_empty() && registries.iter().all(is_known) {
            json["metadata"]["annotations"].remove(NOT_FOUND_ANNOTATION);
        }
    });
    let warning =
        newly_missing.map(|registry| Notice::warning(request, "NotFound", format!("{registry} does not exist")));
    Some(update?.noting(warning))
}

fn marks(registry: &Key) -> impl Iterator<Item = String> + use<> {
    ["registry", "config"].map(|suffix| mark_of(registry, suffix)).into_iter().flatten()
}
