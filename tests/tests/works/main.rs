//! The works controller.

mod end_to_end;
mod fleet;
mod forced;
mod graceful;
mod hosted_detach;
mod hosted_import;
mod import;
mod objects;
mod planted;
mod properties;

use evenkeel_core::controllers::works::names::*;
use evenkeel_core::prelude::*;
use evenkeel_sim::scenario::{Deed, Outcome, Scenario};
use evenkeel_tests::{object, play, scenario};
use objects::*;

const NEIGHBOURS: &str = "registration, registration-collector, klusterlet-operator, work-agent, addon-manager";
const DETACH: &str = "- delete: ManagedCluster c";
const GONE: &str = "- expect: {ManagedCluster c: absent, ManifestWork c/*: absent, ManagedClusterAddOn c/*: absent, RoleBinding c/*: absent}";

fn hub(stopped: &str, objects: &[Json], steps: &[&str]) -> Scenario {
    let steps = if steps.is_empty() { " []".to_owned() } else { steps.join("\n") };
    scenario(&format!(
        "controllers: [works]\nstopped: [{stopped}]\nobjects: {}\nsteps:\n{steps}",
        Json::from(objects.to_vec())
    ))
}

/// On a hub where every neighbour does its job.
#[track_caller]
fn run(objects: &[Json], steps: &[&str]) -> Outcome {
    play(&hub("", objects, steps))
}

/// With nobody else to react, so that the steps speak for the agents.
#[track_caller]
fn alone(objects: &[Json], steps: &[&str]) -> Outcome {
    play(&hub(NEIGHBOURS, objects, steps))
}

/// Has edits that follow each other happen at one moment, before any watch can report the first.
fn join_edits(scenario: &mut Scenario) {
    scenario.steps.dedup_by(|later, earlier| match (&mut earlier.deed, &mut later.deed) {
        (Deed::Edit(earlier), Deed::Edit(later)) => {
            earlier.append(later);
            true
        }
        _ => false,
    });
}

fn apply(object: Json) -> String {
    format!("- apply: {object}")
}

fn patch(target: &str, patch: Json) -> String {
    format!("- patch: {{{target}: {patch}}}")
}

fn release(target: &str) -> String {
    patch(target, json!({"metadata": {"finalizers": null}}))
}

fn expect(claims: &str) -> String {
    format!("- expect: {{{claims}}}")
}

/// The controller's writes, Events aside.
fn writes(outcome: &Outcome) -> Vec<String> {
    evenkeel_tests::writes(outcome, "works").into_iter().filter(|write| !write.contains(" Event ")).collect()
}

/// The names of the works that the controller deleted, in order.
fn deleted_works(outcome: &Outcome) -> Vec<String> {
    let changes = outcome.world.timeline().changes().filter(|(entry, _)| entry.actor == "works");
    let deletions = changes.filter(|(_, change)| change.new.as_ref().is_none_or(Object::is_terminating));
    let victims = deletions.filter_map(|(_, change)| change.old.as_ref());
    victims.filter(|old| *old.kind() == WORK && !old.is_terminating()).map(|old| old.name().into()).collect()
}

/// The works in a namespace, with a `!` after each that is terminating.
fn works_in(outcome: &Outcome, namespace: &str) -> Vec<String> {
    let name = |work: &Object| format!("{}{}", work.name(), if work.is_terminating() { "!" } else { "" });
    outcome.world.server().list(&WORK, namespace).map(name).collect()
}

fn finalizers(outcome: &Outcome, target: &str) -> Vec<String> {
    object(outcome, target).finalizers().map(String::from).collect()
}

/// Like `True Reason: message`.
fn import_condition(outcome: &Outcome) -> String {
    let cluster = object(outcome, "ManagedCluster c");
    let condition = cluster.condition(IMPORT_SUCCEEDED).unwrap();
    format!("{} {}: {}", condition["status"].str(), condition["reason"].str(), condition["message"].str())
}

/// Like `Normal Reason`, in the order of the reasons.
fn events(outcome: &Outcome, namespace: &str) -> Vec<String> {
    let events = outcome.world.server().list(&kinds::EVENT, namespace);
    let mut events: Vec<_> = events.map(|event| format!("{} {}", event["type"].str(), event["reason"].str())).collect();
    events.sort();
    events
}

/// What the controller is still waiting for, with its advice.
fn blockers(outcome: &Outcome) -> String {
    let line = |(_, action): (Event, Action)| format!("{action}\n  {}\n", action.advice.clone().unwrap_or_default());
    outcome.unfinished().into_iter().map(line).collect()
}

#[test]
fn shipped_scenarios_converge_and_survive_every_single_fault_and_random_mixes() {
    for scenario in evenkeel_tests::shipped_scenarios("works-") {
        assert_eq!(blockers(&play(&scenario)), "");
        evenkeel_tests::assert_survives_faults(&scenario, 200);
    }
}
