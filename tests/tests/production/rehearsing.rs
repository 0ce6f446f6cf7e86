//! A plan made from a snapshot names exactly what the operator then changes.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_sim::scenario::{Deed, Edit};
use evenkeel_tests::{evenkeel, evenkeel_operator};

use super::*;

const BYSTANDER: &str =
    "{apiVersion: v1, kind: Secret, metadata: {name: unrelated, namespace: NAMESPACE}, stringData: {a: b}}";

/// Pods are the cluster's doing, and a Job's name ends in a digest of UIDs.
fn describe(op: &str, key: &Key) -> Option<String> {
    let is_counted = ![kinds::EVENT, kinds::LEASE, kinds::POD].contains(&key.kind)
        && !["kube-system", "evenkeel"].contains(&key.namespace.as_str());
    let name =
        key.name.rsplit_once('-').filter(|_| key.kind == kinds::JOB).map_or(key.name.as_str(), |(prefix, _)| prefix);
    is_counted.then(|| format!("{op} {}", key.kind.key(key.namespace.clone(), name)))
}

fn changes(before: &[Object], after: &[Object]) -> BTreeSet<String> {
    let by_key = |objects: &[Object]| -> BTreeMap<Key, Object> {
        let unversioned = |object: &Object| object.edited(|json| drop(json["metadata"].remove("resourceVersion")));
        objects.iter().map(|object| (object.key().clone(), unversioned(object))).collect()
    };
    let (before, after) = (by_key(before), by_key(after));
    let change = |key| match (before.get(key), after.get(key)) {
        (None, _) => describe("create", key),
        (_, None) => describe("delete", key),
        (old, new) => describe("update", key).filter(|_| old != new),
    };
    before.keys().chain(after.keys()).filter_map(change).collect()
}

/// A workload's change in the words of `evenkeel plan`.
fn proposal(plane: &ControlPlane, workload: &Workload) -> Vec<String> {
    let Deed::Edit(edits) = &workload.scenario.steps[1].deed else {
        let release = workload.next_release().unwrap();
        return vec![format!("--release={release}"), format!("--content={}", workload.content(release))];
    };
    let (Edit::Patch(target, _) | Edit::Delete(target)) = &edits[0] else { panic!("it patches or deletes") };
    let argument = |object: Object| {
        let path = [object.kind().name(), object.namespace(), object.name()].join("/").replace("//", "/");
        let Edit::Patch(_, patch) = &edits[0] else { return format!("--delete={path}") };
        let file = workload.file(&format!("{}.json", object.name()));
        std::fs::write(&file, Object::named(object.key().clone(), patch.clone()).json().to_string()).unwrap();
        format!("--apply={}", file.display())
    };
    plane.act(|stage| target.find(stage)).into_iter().map(argument).collect()
}

fn assert_plan_comes_true(name: &'static str, secrets_in: &str, without: &[&str]) {
    let workload = Workload::new(name, 2);
    let Some(mut plane) = plane_for(&workload) else { return };
    plane.steps(&format!("- apply: {}", BYSTANDER.replace("NAMESPACE", secrets_in)));
    plane.start_garbage_collector();
    let _actors = plane.start_actors(&[&workload.scenario]);
    let mut running = plane.spawn(&mut operator(&plane, &workload, "1.0.0", &[]));
    plane.take(&workload.scenario.steps[..1]);
    plane.await_silence(0);

    let before = plane.objects();
    let mut snapshot = evenkeel_operator();
    snapshot
        .args(["snapshot", "--controllers", name])
        .envs(workload.variables("1.0.0"))
        .env("KUBECONFIG", reader(&plane));
    let taken =
        eventually(|| Some(snapshot.output().unwrap()).filter(|taken| taken.status.success()).ok_or("no snapshot"));
    let text = String::from_utf8(taken.stdout).unwrap();
    let values =
        before.iter().filter(|object| *object.kind() == kinds::SECRET).flat_map(|secret| secret["data"].fields());
    assert!(
        !text.contains("unrelated")
            && values.filter(|(_, value)| value.str().len() > 12).all(|(_, value)| !text.contains(value.str()))
    );
    std::fs::write(workload.file("snapshot.json"), text).unwrap();
    let mut plan = evenkeel();
    plan.args(["plan", "--output=json"])
        .arg(workload.file("snapshot.json"))
        .args(proposal(&plane, &workload))
        .args(without);
    let planned = plan.output().unwrap();
    let json: Json = serde_json::from_slice(&planned.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&planned.stderr)));
    assert_eq!(json["verdict"], "converges", "{} {} {}", json["gaps"], json["problems"], json["unfinished"]);
    let named =
        json["changes"].items().iter().filter_map(|change| describe(change["op"].str(), &change.decode().unwrap()));
    let named: BTreeSet<String> = named.collect();

    match workload.next_release() {
        Some(release) => {
            running.terminate();
            running = plane.spawn(&mut operator(&plane, &workload, release, &[]));
        }
        None => plane.take(&workload.scenario.steps[1..2]),
    }
    plane.take(&workload.scenario.steps[2..]);
    plane.await_silence(0);
    assert!(named.len() >= 4);
    assert_eq!(named, changes(&before, &plane.objects()));
    assert!(!running.log().contains("forbidden"));
}

#[test]
fn a_plan_foretells_an_upgrade_of_the_samples() {
    assert_plan_comes_true("samples", "openshift", &["--without=importer"]);
}

#[test]
fn a_plan_foretells_a_detach() {
    assert_plan_comes_true("works", "edge-1", &["--without=all"]);
}

#[test]
fn a_plan_foretells_the_release_of_an_operator() {
    assert_plan_comes_true("operands", "platform", &[]);
}

#[test]
fn a_plan_foretells_an_upgrade_of_pulp() {
    assert_plan_comes_true("pulp", "pulp", &[]);
}
