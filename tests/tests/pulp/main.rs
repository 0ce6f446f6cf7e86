//! The pulp controller.

mod data;
mod dumps;
mod end_to_end;
mod exposure;
mod jobs;
mod nginx;
mod objects;
mod planted;
mod prechecks;
mod properties;
mod settings;
mod status;
mod takeover;
mod workloads;

use evenkeel_core::controllers::pulp::names::*;
use evenkeel_core::prelude::*;
use evenkeel_sim::explore::Search;
use evenkeel_sim::scenario::{Outcome, Scenario};
use evenkeel_tests::{object, play, scenario, shipped_scenario};
use objects::*;

const FINISHED: &str = "Pulp-Operator-Finished-Execution";
const DONE: &str = "- expect: {Pulp pulp/repo: {status: {conditions: [{reason: OperatorFinishedExecution}]}}}";
const UPGRADE: &str = "- patch: {Pulp pulp/repo: {spec: {image_version: '3.81', image_web_version: '3.81'}}}";
const SERVERS: [&str; 3] = ["api", "content", "worker"];

fn cluster(objects: &[Json], steps: &[&str]) -> Scenario {
    let steps = if steps.is_empty() { " []".to_owned() } else { steps.join("\n") };
    scenario(&format!(
        "controllers: [pulp]\noperator: {{variables: {{WATCH_NAMESPACE: pulp}}}}\nobjects: {}\nsteps:\n{steps}",
        Json::from(objects.to_vec())
    ))
}

#[track_caller]
fn run(objects: &[Json], steps: &[&str]) -> Outcome {
    play(&cluster(objects, steps))
}

fn apply(object: Json) -> String {
    format!("- apply: {object}")
}

fn patch(target: &str, patch: Json) -> String {
    format!("- patch: {{{target}: {patch}}}")
}

/// A step that changes the spec of `pulp/repo`.
fn edit(spec: Json) -> String {
    patch("Pulp pulp/repo", json!({"spec": spec}))
}

fn expect(claims: &str) -> String {
    format!("- expect: {{{claims}}}")
}

/// The controller's writes since the user's last step, Events aside.
fn last_writes(outcome: &Outcome) -> Vec<String> {
    let changes = outcome.world.timeline().changes().rev().take_while(|(entry, _)| entry.actor != "user");
    let own = changes.filter(|(entry, change)| entry.actor == "pulp" && *change.object().kind() != kinds::EVENT);
    let mut writes: Vec<_> = own.map(|(_, change)| format!("{} {}", change.verb(), change.object().key())).collect();
    writes.reverse();
    writes
}

/// Every object of a kind that the controller has created.
fn created(outcome: &Outcome, kind: Kind) -> Vec<Object> {
    let changes =
        outcome.world.timeline().changes().filter(|(entry, change)| entry.actor == "pulp" && change.old.is_none());
    changes.map(|(_, change)| change.object().clone()).filter(|object| *object.kind() == kind).collect()
}

/// The Jobs of one kind that the controller has started.
fn started(outcome: &Outcome, component: &str) -> Vec<Object> {
    created(outcome, kinds::JOB).into_iter().filter(|job| job.label(COMPONENT_LABEL) == Some(component)).collect()
}

/// The finished condition, like `Reason: message`.
fn verdict(outcome: &Outcome) -> String {
    let pulp = object(outcome, "Pulp pulp/repo");
    let condition = pulp.condition(FINISHED).unwrap();
    format!("{}: {}", condition["reason"].str(), condition["message"].str())
}

/// The pod spec of a component's Deployment.
fn pod(outcome: &Outcome, component: &str) -> Json {
    object(outcome, &format!("Deployment pulp/repo-{component}"))["spec"]["template"]["spec"].clone()
}

/// One field of each item of a list.
fn each<'a>(list: &'a Json, field: &str) -> Vec<&'a str> {
    list.items().iter().map(|item| item[field].str()).collect()
}

/// What the controller is still waiting for, with its advice.
fn blockers(outcome: &Outcome) -> String {
    let line = |(_, action): (Event, Action)| format!("{action}\n  {}\n", action.advice.clone().unwrap_or_default());
    outcome.unfinished().into_iter().map(line).collect()
}

#[test]
fn shipped_scenarios_converge_and_survive_faults() {
    for scenario in evenkeel_tests::shipped_scenarios("pulp-") {
        assert_eq!(blockers(&play(&scenario)), "");
        // An install has too many steps to try every fault at each, five times over.
        let single_faults = scenario.source.contains("settled-by-go");
        evenkeel_tests::assert_survives(&scenario, &Search { single_faults, seeds: 1..61 });
    }
}
