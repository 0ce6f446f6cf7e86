//! The samples and ClusterOperator controllers.

mod bootstrap;
mod configuration;
mod end_to_end;
mod errors;
mod imports;
mod lifecycle;
mod metrics;
mod planted;
mod properties;

use evenkeel_core::prelude::*;
use evenkeel_sim::scenario::{Outcome, Scenario};
use evenkeel_tests::{object, play, scenario};

const HEALTHY: &str = "
- expect:
    Config cluster:
      status:
        conditions:
        - {type: SamplesExist, status: True}
        - {type: ImportCredentialsExist, status: True}
        - {type: ConfigurationValid, status: True}
        - {type: ImageChangesInProgress, status: False}
        - {type: MigrationInProgress, status: False}
        - {type: RemovePending, status: False}
        - {type: ImportImageErrorsExist, status: False}
    ClusterOperator openshift-samples:
      status:
        conditions: [{type: Available, status: True}, {type: Progressing, status: False}, {type: Degraded, status: False}]
";
const UPGRADE: &str = "\n- restart: {release: 4.22.0, content: content/4.22}\n";

/// Release 4.21 with these top-level fields and steps.
fn samples(fields: &str, steps: &[&str]) -> Scenario {
    let steps = if steps.is_empty() { " []".to_owned() } else { steps.join("\n") };
    scenario(&format!(
        "controllers: [samples]\noperator: {{release: 4.21.0, content: content/4.21}}\n{fields}\nsteps:\n{steps}"
    ))
}

#[track_caller]
fn run(fields: &str, steps: &[&str]) -> Outcome {
    play(&samples(fields, steps))
}

fn given_config(spec: &str) -> String {
    format!(
        "objects: [{{apiVersion: samples.operator.openshift.io/v1, kind: Config, metadata: {{name: cluster}}, spec: {spec}}}]"
    )
}

fn set(spec: &str) -> String {
    format!("- patch: {{Config cluster: {{spec: {spec}}}}}")
}

fn expect(claims: &str) -> String {
    format!("- expect: {{{claims}}}")
}

/// Like `True Reason: message`.
fn told(condition: &Json) -> String {
    format!("{} {}: {}", condition["status"].str(), condition["reason"].str(), condition["message"].str())
}

fn config_condition(outcome: &Outcome, kind: &str) -> String {
    told(object(outcome, "Config cluster").condition(kind).unwrap())
}

fn reported(outcome: &Outcome, kind: &str) -> String {
    told(object(outcome, "ClusterOperator openshift-samples").condition(kind).unwrap())
}

/// Each value that something about an object took, in order.
fn history(outcome: &Outcome, kind: &str, read: impl Fn(&Object) -> String) -> Vec<String> {
    let versions = outcome.world.timeline().changes().filter_map(|(_, change)| change.new.as_ref());
    let mut values: Vec<String> = versions.filter(|object| object.kind().name() == kind).map(read).collect();
    values.dedup();
    values
}

fn status_of(object: &Object, kind: &str) -> String {
    object.condition(kind).map_or("-", |condition| condition["status"].str()).into()
}

fn sample_writes(outcome: &Outcome) -> Vec<String> {
    let mut writes = evenkeel_tests::writes(outcome, "samples");
    writes.retain(|write| write.contains(" openshift/") && !write.contains("status") && !write.contains("Event"));
    writes
}

/// Content for x86_64 made of these ImageStreams and Templates.
fn content(objects: impl IntoIterator<Item = Object>) -> Content {
    [("x86_64".into(), Ok(objects.into_iter().map(|object| (object.key().clone(), object)).collect()))]
        .into_iter()
        .collect()
}

fn stream(name: &str, tags: Json) -> Object {
    let key = evenkeel_core::controllers::samples::names::IMAGE_STREAM.key("openshift", name);
    Object::named(key, json!({"spec": {"tags": tags}}))
}

fn tag(name: &str, kind: &str, from: &str) -> Json {
    json!({"name": name, "from": {"kind": kind, "name": from}})
}

#[test]
fn shipped_scenarios_survive_every_single_fault_and_random_mixes() {
    for scenario in evenkeel_tests::shipped_scenarios("samples-") {
        evenkeel_tests::assert_survives_faults(&scenario, 200);
    }
}
