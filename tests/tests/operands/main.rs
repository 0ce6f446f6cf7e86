//! The operands controller.

mod bindings;
mod catalogs;
mod end_to_end;
mod operands;
mod planted;
mod properties;
mod release;
mod requests;
mod secrecy;
mod subscriptions;
mod templates;

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;
use evenkeel_sim::api::KindRules;
use evenkeel_sim::scenario::{Outcome, Scenario};
use evenkeel_tests::{object, play, scenario};

const IBM: &str = "apiVersion: operator.ibm.com/v1alpha1";
const APP: &str = "OperandRequest team/app";
const WIDGET: Kind = Kind::new("example.com", "v1", "Widget");
/// Long enough for a kind that is forbidden or not served to be given up on.
const PATIENCE: &str = "- wait: 2m";

/// What a catalog offers of a package. Every channel has one example, a Widget named like the package.
fn offer(package: &str, catalog: &str, channels: &[&str]) -> String {
    let example = json!([{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": package}, "spec": {"size": 1, "colour": "red"}}]);
    offer_with(package, catalog, channels, &example.to_string())
}

fn offer_with(package: &str, catalog: &str, channels: &[&str], examples: &str) -> String {
    let channel = |name: &&str| json!({"name": name, "currentCSVDesc": {"annotations": {"alm-examples": examples}}});
    let channels: Json = channels.iter().map(channel).collect();
    let status = json!({"packageName": package, "catalogSource": catalog, "catalogSourceNamespace": "openshift-marketplace", "channels": channels});
    Object::named(
        PACKAGE_MANIFEST.key("openshift-marketplace", format!("{package}-{catalog}")),
        json!({"status": status}),
    )
    .to_string()
}

/// A public entry on channel v1 whose package is named like it. `fields` override those.
fn entry(name: &str, fields: &str) -> String {
    let mut entry = json!({"name": name, "packageName": name, "channel": "v1", "scope": "public"});
    entry.merge(&yaml::parse(&format!("{{{fields}}}")).unwrap());
    entry.to_string()
}

fn manifest(kind: &str, path: &str, body: &str) -> String {
    let (namespace, name) = path.split_once('/').unwrap();
    let api = if kind.starts_with("Operand") {
        IBM
    } else if kind == "Widget" {
        "apiVersion: example.com/v1"
    } else {
        "apiVersion: v1"
    };
    format!("{{{api}, kind: {kind}, metadata: {{name: {name}, namespace: {namespace}}}, {body}}}")
}

fn labelled(manifest: &str, labels: &str) -> String {
    manifest.replacen("metadata: {", &format!("metadata: {{labels: {{{labels}}}, "), 1)
}

fn namespace(name: &str) -> String {
    format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}}}}}")
}

fn registry_at(path: &str, entries: &[String]) -> String {
    manifest("OperandRegistry", path, &format!("spec: {{operators: [{}]}}", entries.join(", ")))
}

fn registry(entries: &[String]) -> String {
    registry_at("home/common", entries)
}

/// A registry with only `etcd`.
fn etcd(fields: &str) -> String {
    registry(&[entry("etcd", fields)])
}

fn config(services: &str) -> String {
    manifest("OperandConfig", "home/common", &format!("spec: {{services: [{services}]}}"))
}

/// A service with a Widget and a ConfigMap.
fn service(name: &str) -> String {
    let resource = format!("{{apiVersion: v1, kind: ConfigMap, name: {name}, data: {{data: {{port: '8081'}}}}}}");
    format!("{{name: {name}, spec: {{widget: {{size: 3}}}}, resources: [{resource}]}}")
}

fn request_through(path: &str, registry: &str, operands: &str) -> String {
    let (namespace, name) = registry.split_once('/').unwrap();
    let block = format!("{{registry: {name}, registryNamespace: {namespace}, operands: [{operands}]}}");
    manifest("OperandRequest", path, &format!("spec: {{requests: [{block}]}}"))
}

fn request(path: &str, operands: &str) -> String {
    request_through(path, "home/common", operands)
}

/// `team/app`, asking for `etcd`.
fn app() -> String {
    request("team/app", "{name: etcd}")
}

fn instance(name: &str, fields: &str) -> String {
    format!("{{name: {name}, apiVersion: example.com/v1, kind: Widget, {fields}}}")
}

fn subscription(path: &str, metadata: &str, spec: &str) -> String {
    let (namespace, name) = path.split_once('/').unwrap();
    format!(
        "{{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, \
         metadata: {{name: {name}, namespace: {namespace}, {metadata}}}, spec: {{source: main, {spec}}}}}"
    )
}

fn apply(object: &str) -> String {
    format!("- apply: {object}")
}

fn patch(target: &str, patch: &str) -> String {
    format!("- patch: {{{target}: {{{patch}}}}}")
}

fn label(target: &str, label: &str, value: &str) -> String {
    patch(target, &format!("metadata: {{labels: {{{label}: '{value}'}}}}"))
}

fn delete(target: &str) -> String {
    format!("- delete: {target}")
}

fn expect(claims: &str) -> String {
    format!("- expect: {{{claims}}}")
}

fn phase(target: &str, phase: &str) -> String {
    expect(&format!("{target}: {{status: {{phase: '{phase}'}}}}"))
}

/// A cluster whose catalog offers `etcd` and `kafka`, with these objects and steps.
fn cluster_with(variables: &str, objects: &[String], steps: &[String]) -> Scenario {
    let given = [
        KindRules::custom(WIDGET).definition().to_string(),
        offer("etcd", "main", &["v1", "v2"]),
        offer("kafka", "main", &["v1"]),
    ];
    let objects: String = given.iter().chain(objects).map(|object| format!("- {object}\n")).collect();
    let steps = if steps.is_empty() { " []".to_owned() } else { steps.join("\n") };
    scenario(&format!(
        "controllers: [operands]\noperator: {{namespace: home, variables: {{{variables}}}}}\nobjects:\n{objects}steps:\n{steps}"
    ))
}

fn cluster(objects: &[String], steps: &[String]) -> Scenario {
    cluster_with("WATCH_NAMESPACE: ''", objects, steps)
}

#[track_caller]
fn run(objects: &[String], steps: &[String]) -> Outcome {
    play(&cluster(objects, steps))
}

/// `team/app` with `etcd`, its Widget and its ConfigMap, and then these steps.
#[track_caller]
fn installed(steps: &[String]) -> Outcome {
    run(&[etcd(""), config(&service("etcd")), app()], &[&[phase(APP, "Running")], steps].concat())
}

/// Each member of a request, like `etcd Running/Running`.
fn members(outcome: &Outcome, request: &str) -> Vec<String> {
    let told = |it: &Json| {
        format!("{} {}/{}", it["name"].str(), it["phase"]["operatorPhase"].str(), it["phase"]["operandPhase"].str())
    };
    object(outcome, request)["status"]["members"].items().iter().map(told).collect()
}

/// The conditions of one type, like `True message`.
fn conditions(outcome: &Outcome, target: &str, kind: &str) -> Vec<String> {
    let all = object(outcome, target)["status"]["conditions"].clone();
    let told = |it: &Json| format!("{} {}", it["status"].str(), it["message"].str());
    all.items().iter().filter(|it| it["type"] == kind).map(told).collect()
}

#[track_caller]
fn assert_fails_with(outcome: &Outcome, target: &str, cause: &str) {
    let stated = [conditions(outcome, target, "Failed"), conditions(outcome, target, "Unsupported")].concat();
    assert!(stated.iter().any(|it| it.contains(cause)), "{stated:?} lacks {cause:?}");
    assert_eq!(object(outcome, target)["status"]["phase"], "Failed");
}

/// What the operator created and deleted, in order.
fn lives(outcome: &Outcome) -> Vec<String> {
    let mut writes = evenkeel_tests::writes(outcome, "operands");
    writes.retain(|write| !write.starts_with("update") && !write.contains("Event"));
    writes
}

/// The Events sent, like `Warning Reason`.
fn events(outcome: &Outcome) -> Vec<String> {
    outcome
        .world
        .server()
        .list(&kinds::EVENT, "")
        .map(|it| format!("{} {}", it["type"].str(), it["reason"].str()))
        .collect()
}

#[test]
fn shipped_scenarios_survive_every_single_fault_and_random_mixes() {
    for scenario in evenkeel_tests::shipped_scenarios("operands-") {
        evenkeel_tests::assert_survives_faults(&scenario, 100);
    }
}
