use evenkeel_tests::{object, play};

use super::*;

const REMOVED: &str = "- expect: {Config cluster: {spec: {managementState: Removed}, status: {managementState: Removed}}, Template openshift/*: 0}";
const MARKED: &str = "True TermsBasedRegistryUnreacahable: ";

fn probes(outcome: &Outcome) -> Vec<Time> {
    let entries = outcome.world.timeline().entries.iter();
    entries.filter(|entry| format!("{:?}", entry.happening).contains("probe ")).map(|entry| entry.time).collect()
}

#[test]
fn an_empty_cluster_gets_a_default_config_every_sample_and_a_healthy_report() {
    let outcome = run(
        "",
        &[
            HEALTHY,
            "- expect:
    Config cluster:
      metadata: {finalizers: [samples.operator.openshift.io/finalizer]}
      spec: {managementState: Managed, architectures: [x86_64]}
      status: {managementState: Managed, architectures: [x86_64], version: 4.21.0}
    ImageStream openshift/*: {metadata: {annotations: {samples.operator.openshift.io/version: 4.21.0}}}
    Template openshift/*: {metadata: {labels: {samples.operator.openshift.io/managed: 'true'}}}",
        ],
    );
    assert_eq!(sample_writes(&outcome).len(), 3);
    insta::assert_snapshot!(format!(
        "{:#}",
        serde_json::json!(object(&outcome, "ClusterOperator openshift-samples")["status"])
    ));
}

#[test]
fn a_config_with_another_name_is_ignored() {
    let outcome = run(
        "objects: [{apiVersion: samples.operator.openshift.io/v1, kind: Config, metadata: {name: other}}]",
        &[HEALTHY],
    );
    let other = object(&outcome, "Config other");
    assert!(other["status"].is_null() && other.finalizers().next().is_none());
}

#[test]
fn an_ipv6_host_starts_removed_without_the_mark() {
    let mut scenario = samples("", &[REMOVED]);
    scenario.facts.ipv6 = true;
    assert!(reported(&play(&scenario), "Available").starts_with("True CurrentlyRemoved"));
}

#[test]
fn other_hosts_name_their_own_architecture() {
    let mut scenario = samples("", &["- expect: {Config cluster: {spec: {architectures: [arm64]}}}"]);
    scenario.facts.architecture = "arm64".into();
    assert!(config_condition(&play(&scenario), "SamplesExist").ends_with("the content has no folder aarch64"));
}

#[test]
fn a_policy_that_refuses_either_default_registry_starts_removed_and_marked() {
    for blocked in ["registry.redhat.io", "quay.io"] {
        let policy = format!(
            "objects: [{{apiVersion: config.openshift.io/v1, kind: Image, metadata: {{name: cluster}}, spec: {{registrySources: {{blockedRegistries: [{blocked}]}}}}}}]"
        );
        let outcome = run(&policy, &[REMOVED]);
        assert_eq!((reported(&outcome, "Available").as_str(), probes(&outcome).len()), (MARKED, 0));
    }
}

#[test]
fn behind_a_proxy_the_registry_is_not_probed() {
    let proxy = "objects: [{apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}, status: {httpsProxy: 'http://p'}}]";
    assert!(probes(&run(proxy, &[HEALTHY])).is_empty());
}

#[test]
fn an_unreadable_proxy_counts_as_none_but_an_unreadable_policy_is_waited_for() {
    let unserved = |kind| format!("- fault: {{unserve: {{kind: {kind}, code: 503, seconds: 600}}}}\n- start: operator");
    let created_after = |outcome: Outcome| {
        let timeline = outcome.world.timeline();
        let (entry, _) = timeline.changes().find(|(_, change)| change.object().name() == "cluster").unwrap();
        (entry.time - timeline.entries[0].time).num_seconds()
    };
    assert!((20..30).contains(&created_after(run("stopped: [operator]", &[&unserved("Proxy"), HEALTHY]))));
    assert!(created_after(run("stopped: [operator]", &[&unserved("Image"), HEALTHY])) >= 600);
}

#[test]
fn the_probe_is_repeated_every_20_seconds_for_5_minutes() {
    let outcome = run(
        "broken: [registry.redhat.io]",
        &["- wait: 299s", &expect("Config cluster: absent"), "- wait: 2s", REMOVED],
    );
    let times = probes(&outcome);
    assert_eq!(times.len(), 16);
    assert!(times.windows(2).all(|pair| (pair[1] - pair[0]).num_seconds() == 20));
}

#[test]
fn a_registry_that_answers_in_time_means_managed() {
    run("broken: [registry.redhat.io]", &["- wait: 2m", "- fix: registry.redhat.io", "- wait: 21s", HEALTHY]);
}

#[test]
fn the_mark_outlasts_removal_and_restarts_and_is_cleared_for_good_by_another_state() {
    let start = ["- wait: 6m", REMOVED, UPGRADE];
    let outcome = run("broken: [registry.redhat.io]", &start);
    let reasons = history(&outcome, "ClusterOperator", |reported| reported.condition("Available").map_or_default(told));
    assert_eq!(reasons, ["", MARKED]);
    let (unmanaged, removed) = (set("{managementState: Unmanaged}"), set("{managementState: Removed}"));
    let outcome = run("broken: [registry.redhat.io]", &[&start[..], &[&unmanaged, &removed]].concat());
    assert!(reported(&outcome, "Available").starts_with("True CurrentlyRemoved"));
}

#[test]
fn the_go_operators_mark_is_recovered_from_its_cluster_operator() {
    let outcome = run("objects:
- {apiVersion: samples.operator.openshift.io/v1, kind: Config, metadata: {name: cluster}, spec: {managementState: Removed}}
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata: {name: openshift-samples}
  status: {conditions: [{type: Upgradeable, status: 'True'}, {type: Available, status: 'True', reason: TermsBasedRegistryUnreacahable}]}", &[REMOVED]);
    assert_eq!(reported(&outcome, "Available"), MARKED);
    assert_eq!(reported(&outcome, "Upgradeable"), "True : ");
}

#[test]
fn an_admins_config_gains_the_finalizer_and_the_hosts_architecture() {
    run(
        &given_config("{skippedHelmCharts: [kept]}"),
        &[
            HEALTHY,
            "- expect:
    Template openshift/*: 1
    Config cluster:
      metadata: {finalizers: [samples.operator.openshift.io/finalizer]}
      spec: {architectures: null, managementState: null, skippedHelmCharts: [kept]}
      status: {managementState: Managed, architectures: [x86_64]}",
        ],
    );
}
