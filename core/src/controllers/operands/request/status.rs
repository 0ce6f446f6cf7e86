//! The status of a request. The wording of the Go operator's conditions is kept exactly, as tools match on it.

use std::collections::BTreeMap;

use super::member::Report;
use crate::controllers::operands::hold::{Grade, Hold};
use crate::controllers::operands::names::REQUEST;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::Scene;
use crate::prelude::*;

const STYLE: ConditionStyle = ConditionStyle { update_time: true, omit_empty: true, keyed_by_message: true };
const SKIPPED: &str = "Skipped";

/// Such as `Creating subscription etcd`; false if that was refused.
pub(super) fn step(verb: &str, noun: &str, name: &str, is_accepted: bool) -> Condition {
    Condition::new(verb, is_accepted).because(format!("{verb} {noun}"), format!("{verb} {noun} {name}"))
}

pub(super) fn no_registry(registry: &Key) -> Condition {
    let message = format!("Not found operandregistry {}/{} in the cluster", registry.namespace, registry.name);
    Condition::new("NotFound", true).because("Not found operandregistry", message)
}

pub(super) fn no_entry(operand: &str, holds: bool) -> Condition {
    let message = format!("Not found subscription {operand} in the cluster");
    Condition::new("NotFound", holds).because("Not found subscription", message)
}

pub(super) fn in_maintenance(operand: &str) -> Condition {
    let message = format!("{operand} is in maintenance status");
    Condition::new("NotFound", true).because("operandregistry is not suitable", message)
}

pub(super) fn out_of_scope(operand: &str) -> Condition {
    let reason = format!("subscription {operand} is a private operator");
    let message = format!("{reason}. It can only be request within the OperandRegistry namespace");
    Condition::new("OutofScope", true).because(reason, message)
}

pub(super) fn no_conflict(operand: &str, holds: bool) -> Condition {
    let reason = "No channel conflict on subscription";
    Condition::new("NoConflict", holds).because(reason, format!("{reason} {operand} in the scope"))
}

/// Why a member has failed, and what was skipped. The Go operator only logs these.
pub(super) fn causes(operand: &str, progress: &Progress<'_>) -> Vec<Condition> {
    let stated = |kind: &str, reason: &str, hold: &Hold| {
        Condition::new(kind, true).because(reason, format!("{operand}: {}", hold.cause()))
    };
    let failures = progress.holds.iter().filter_map(|hold| match hold.grade {
        Grade::Failed => Some(stated("Failed", "operand failed", hold)),
        Grade::Unsupported => Some(stated("Unsupported", "feature is not supported", hold)),
        Grade::Passing | Grade::Waiting => None,
    });
    failures.chain(progress.skipped.iter().map(|hold| stated(SKIPPED, "resource is forbidden", hold))).collect()
}

/// What an operand's custom resources publish of their health.
pub(super) fn service(operand: &str, csv: &Object, operands: &[&Object]) -> Option<Json> {
    let summary = |service: &Json| -> Json {
        let fields =
            ["objectName", "apiVersion", "namespace", "kind", "status"].map(|field| (field, service[field].text()));
        fields.into_iter().filter(|(_, text)| !text.is_empty()).map(|(field, text)| (field, text.into())).collect()
    };
    let published = operands.iter().filter(|it| *it.kind() != REQUEST).map(|object| &object["status"]["service"]);
    let (mut resources, mut is_ready) = (Vec::new(), true);
    for service in published.filter(|service| !service["objectName"].str().is_empty()) {
        let (mut resource, managed) = (summary(service), service["managedResources"].items());
        is_ready &= managed.iter().chain([service]).all(|it| it["status"] != "NotReady");
        resource.set_or_omit("managedResources", managed.iter().map(summary).collect::<Json>());
        resources.push(resource);
    }
    let status = if is_ready { "Ready" } else { "NotReady" };
    (!resources.is_empty()).then(
        || json!({"operatorName": operand, "namespace": csv.namespace(), "status": status, "resources": resources}),
    )
}

fn readiness(member: &Json) -> impl Iterator<Item = Condition> {
    let name = member["name"].str();
    let ready = |field: &str, reason: &str, message: String| {
        member["phase"][field]
            .as_str()
            .map(|phase| Condition::new("Ready", phase == "Running").because(reason, message))
    };
    let operator = ready("operatorPhase", "operator is ready", format!("operator {name} is ready"));
    operator.into_iter().chain(ready(
        "operandPhase",
        "operands are created",
        format!("operands from {name} are created"),
    ))
}

fn phase(report: &Report<'_>) -> &'static str {
    let phases = || report.members.iter().flat_map(|member| member["phase"].fields()).map(|(_, phase)| phase.str());
    let any = |wanted: &[&str]| phases().any(|phase| wanted.contains(&phase));
    match () {
        () if any(&["Failed"]) => "Failed",
        () if any(&["Installing", "Updating", "Creating"]) => "Installing",
        () if any(&["Not Found"]) || !report.missing_registries.is_empty() => "Pending",
        () if any(&["Running"]) => "Running",
        () => "Pending",
    }
}

/// Each once, in the order in which they first come.
fn conditions(report: &Report<'_>) -> Vec<Condition> {
    let (mut conditions, mut positions) = (Vec::new(), BTreeMap::new());
    for condition in report.members.iter().flat_map(readiness).chain(report.conditions.iter().cloned()) {
        let at = *positions.entry((condition.message.clone(), condition.kind.clone())).or_insert(conditions.len());
        match conditions.get_mut(at) {
            // Items of one operand may disagree, and then the bad news stands.
            Some(earlier) if (condition.status == Truth::True) == (condition.kind == "NotFound") => {
                *earlier = condition
            }
            Some(_) => {}
            None => conditions.push(condition),
        }
    }
    conditions
}

pub(super) fn update(scene: Scene<'_>, request: &Object, report: &Report<'_>) -> Option<Action> {
    let conditions = conditions(report);
    let phase = match (phase(report), request["status"]["phase"].as_str()) {
        // The registries of a deleted request are no longer looked up.
        (_, Some(last)) if request.is_terminating() => last,
        (phase, _) => phase,
    };
    let stored = request["status"]["conditions"].items();
    let update = Action::update_status(request, format!("it is {phase}"), |status| {
        Condition::set_all_in(&conditions, status, STYLE, scene.now);
        status["phase"] = phase.into();
        status.set_or_omit("members", report.members.clone());
        status.set_or_omit("services", report.services.clone());
    });
    let newly_skipped =
        conditions.iter().filter(|it| it.kind == SKIPPED && !stored.iter().any(|entry| it.is_stated_by(entry)));
    Some(update?.noting(newly_skipped.map(|skipped| Notice::warning(request, "Forbidden", skipped.message.clone()))))
}
