use evenkeel_sim::world::Happening;
use evenkeel_tests::{decisions, object, play};

use super::*;

const BOTH_DOWN: &str = "broken: [quay.io, registry.redhat.io]\nobjects: [{apiVersion: samples.operator.openshift.io/v1, kind: Config, metadata: {name: cluster}}]";
const RUBY_RECORD: &str = "ConfigMap openshift-cluster-samples-operator/ruby";

/// The minutes at which a stream's imports were retried.
fn retries(outcome: &Outcome, stream: &str) -> Vec<i64> {
    let entries = &outcome.world.timeline().entries;
    let request = format!("create ImageStreamImport openshift/{stream}");
    let retries =
        entries.iter().filter(|entry| matches!(&entry.happening, Happening::Requested(made, _) if *made == request));
    retries.map(|entry| (entry.time - entries[0].time).num_minutes()).collect()
}

#[test]
fn failing_streams_are_recorded_and_reported_sorted_and_never_degrade() {
    let outcome = run(BOTH_DOWN, &["- wait: 3h"]);
    assert_eq!(
        object(&outcome, RUBY_RECORD)["data"],
        json!({
            "3.1": "registry.redhat.io/demo/ruby-31:latest: the registry does not answer",
            "3.3": "registry.redhat.io/demo/ruby-33:latest: the registry does not answer",
        })
    );
    assert_eq!(
        reported(&outcome, "Progressing"),
        "False FailedImageImports: Samples installed at 4.21.0, with image import failures for these imagestreams: perl,ruby; \
         last import attempt 2027-01-01 00:00:00 +0000 UTC"
    );
    assert_eq!(history(&outcome, "ClusterOperator", |reported| status_of(reported, "Degraded")), ["-", "False"]);
    assert_eq!(
        retries(&outcome, "ruby"),
        (0..=180).step_by(10).take(retries(&outcome, "ruby").len().max(18)).collect::<Vec<_>>()
    );
}

#[test]
fn an_unrelated_change_to_a_failing_stream_causes_no_retry() {
    let touch = "- patch: {ImageStream openshift/ruby: {metadata: {labels: {a: b}}}}";
    assert_eq!(retries(&run(BOTH_DOWN, &["- wait: 1m", touch, "- wait: 14m"]), "ruby"), [0, 10]);
}

#[test]
fn a_refused_retry_counts_as_an_attempt() {
    let outcome = run(BOTH_DOWN, &["- fault: {refuse: {code: 403, kind: ImageStreamImport}}", "- wait: 25m"]);
    assert_eq!((retries(&outcome, "ruby"), retries(&outcome, "perl")), (vec![0, 10, 20], vec![0, 10, 20]));
    assert_eq!(config_condition(&outcome, "SamplesExist"), "True : ");
}

#[test]
fn each_recovered_tag_leaves_the_record_and_the_last_takes_it_along() {
    let mut scenario = samples(
        "broken: [a.io, b.io]",
        &[
            "- fix: a.io",
            "- wait: 11m",
            "- expect: {ConfigMap openshift-cluster-samples-operator/s: {data: {a: null, b: '*does not answer*'}}}",
            "- fix: b.io",
            "- wait: 11m",
            "- expect: {ConfigMap openshift-cluster-samples-operator/s: absent}",
            HEALTHY,
        ],
    );
    scenario.facts.content =
        content([stream("s", json!(["a", "b", "c"].map(|name| tag(name, "DockerImage", &format!("{name}.io/x/y")))))]);
    play(&scenario);
}

#[test]
fn a_skipped_or_dropped_stream_loses_its_record() {
    run(BOTH_DOWN, &[&set("{skippedImagestreams: [ruby, perl]}"), &expect(&format!("{RUBY_RECORD}: absent")), HEALTHY]);
    run(
        "broken: [quay.io]",
        &[
            UPGRADE,
            "- expect: {ConfigMap openshift-cluster-samples-operator/perl: absent, ImageStream openshift/perl: present}",
        ],
    );
}

#[test]
fn an_upgrade_does_not_make_the_record_flap() {
    let outcome = run(BOTH_DOWN, &[UPGRADE]);
    assert_eq!(outcome.world.timeline().lives()[object(&outcome, RUBY_RECORD).key()].created, 1);
}

#[test]
fn removal_does_not_wait_for_imports_and_leaves_no_old_reason() {
    for fields in [BOTH_DOWN, "stopped: [importer]"] {
        let outcome = run(
            fields,
            &[
                &set("{managementState: Removed}"),
                &expect(&format!("{RUBY_RECORD}: absent, ImageStream openshift/*: 0")),
            ],
        );
        assert_eq!(object(&outcome, "Config cluster")["status"]["managementState"], "Removed");
        for kind in ["SamplesExist", "ImageChangesInProgress", "ImportImageErrorsExist"] {
            assert_eq!(config_condition(&outcome, kind), "False : ");
        }
    }
}

#[test]
fn the_go_operators_empty_leftovers_go_and_someone_elses_config_map_stays() {
    let map = |name: &str, data: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: openshift-cluster-samples-operator}}, data: {data}}}"
        )
    };
    let fields = format!(
        "broken: [quay.io]\nobjects: [{}, {}, {}]",
        map("ruby", "{}"),
        map("perl", "{mine: x}"),
        map("other", "{}")
    );
    let mut scenario = samples(
        &fields,
        &[&expect(&format!("{RUBY_RECORD}: absent, ConfigMap openshift-cluster-samples-operator/other: present"))],
    );
    // With its name taken, the failing stream can have no record, which an invariant would take for a fault.
    scenario.systems[0].invariants.clear();
    assert_eq!(
        object(&play(&scenario), "ConfigMap openshift-cluster-samples-operator/perl")["data"],
        json!({"mine": "x"})
    );
}

#[test]
fn one_request_retries_every_tag_that_failing_aliases_lead_to() {
    let alias = |name, target| tag(name, "ImageStreamTag", target);
    let mut real = tag("real", "DockerImage", "a.io/x/y:1");
    real["importPolicy"] = json!({"importMode": "PreserveOriginal", "scheduled": true});
    let tags = json!([
        real,
        tag("latest", "DockerImage", "a.io/x/y:2"),
        tag("fine", "DockerImage", "a.io/x/y:3"),
        tag("image", "ImageStreamImage", "s@sha256:0"),
        alias("bare", "real"),
        alias("qualified", "s:bare"),
        alias("untagged", "s:"),
        alias("loop", "loop"),
        alias("lost", "nowhere"),
        alias("foreign", "other:real"),
    ]);
    let failed = |tag| json!({"tag": tag, "conditions": [{"status": "False", "generation": 1, "message": "down"}]});
    let mut statuses = Vec::from(["image", "bare", "qualified", "untagged", "loop", "lost", "foreign"].map(failed));
    statuses.push(json!({"tag": "fine", "conditions": [{"status": "False", "generation": 1}, {"status": "True", "generation": 2}]}));
    let fail = format!("- patch: {{ImageStream openshift/s: {{status: {{tags: {}}}}}}}", Json::from(statuses));
    let mut scenario = samples("stopped: [importer]", &["- stop: operator", &fail]);
    scenario.facts.content = content([stream("s", tags)]);
    insta::assert_snapshot!(decisions(&play(&scenario)));
}

#[test]
fn a_tag_that_comes_twice_in_the_content_or_in_the_status_is_imported_once() {
    let tag = |image: &str| json!({"name": "t", "from": {"kind": "DockerImage", "name": image}});
    let mut scenario = samples("", &["- patch: {ImageStream openshift/s: {status: {tags: [{tag: t}, {tag: t}]}}}"]);
    scenario.facts.content = content([stream("s", json!([tag("a.io/x/y:1"), tag("a.io/x/y:2")]))]);
    let imported = object(&play(&scenario), "ImageStream openshift/s")["status"]["tags"][0]["items"].clone();
    assert_eq!((imported.items().len(), imported[0]["dockerImageReference"].str()), (1, "a.io/x/y:2"));
}
