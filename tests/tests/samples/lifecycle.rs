use evenkeel_tests::{decisions, object, play};

use super::*;

const ALL_THERE: &str = "- expect: {ImageStream openshift/*: 2, Template openshift/*: 1}";
const NONE_THERE: &str = "- expect: {ImageStream openshift/*: 0, Template openshift/*: 0}";

#[test]
fn unmanaged_writes_no_sample_until_managed_again() {
    let unmanaged = run(&given_config("{managementState: Unmanaged}"), &[NONE_THERE]);
    let message = "Samples installation was previously successful at 4.21.0 but the samples operator is now Unmanaged";
    assert_eq!(reported(&unmanaged, "Degraded"), format!("False CurrentlyUnmanaged: {message}"));
    let (off, on) = (set("{managementState: Unmanaged}"), set("{managementState: Managed}"));
    run(
        "",
        &[
            &off,
            "- delete: ImageStream openshift/ruby",
            &expect("ImageStream openshift/ruby: absent"),
            &on,
            ALL_THERE,
            HEALTHY,
        ],
    );
}

#[test]
fn removal_shows_in_three_steps_and_managed_brings_everything_back() {
    let outcome = run(
        "",
        &[&set("{managementState: Removed}"), NONE_THERE, &expect("Config cluster: {status: {architectures: null}}")],
    );
    let steps = history(&outcome, "Config", |config| {
        format!("{} {}", config["status"]["managementState"].str(), status_of(config, "RemovePending"))
    });
    assert_eq!(steps, [" -", "Managed False", "Managed True", "Removed True", "Removed False"]);
    assert_eq!(history(&outcome, "Config", |config| config.uid().into()).len(), 1);
    assert!(reported(&outcome, "Progressing").starts_with("False CurrentlyRemoved"));
    run("", &[&set("{managementState: Removed}"), &set("{managementState: Managed}"), ALL_THERE, HEALTHY]);
}

#[test]
fn removal_spares_skipped_samples_others_objects_and_the_mirror_list_but_not_dropped_samples() {
    run(
        "objects: [{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {name: cli, namespace: openshift}}]",
        &[
            UPGRADE,
            &set("{managementState: Removed, skippedImagestreams: [ruby, kube-root-ca.crt]}"),
            "- expect:
    ImageStream openshift/cli: present
    ImageStream openshift/ruby: present
    ImageStream openshift/perl: absent
    ConfigMap openshift-cluster-samples-operator/*: 4",
        ],
    );
}

#[test]
fn once_removal_is_recorded_an_admins_labelled_sample_is_left_alone() {
    let add = "- apply: {apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: ruby-hello, namespace: openshift, labels: {samples.operator.openshift.io/managed: 'true'}}}";
    run("", &[&set("{managementState: Removed}"), add, UPGRADE, &expect("Template openshift/ruby-hello: present")]);
}

#[test]
fn a_change_of_mind_in_mid_removal_wins_at_once() {
    let hold = "- patch: {Template openshift/ruby-hello: {metadata: {finalizers: [example.com/hold]}}}";
    let pending = "- expect: {ClusterOperator openshift-samples: {status: {conditions: [{type: Progressing, message: Deleting samples at 4.21.0}]}}}";
    run(
        "",
        &[hold, &set("{managementState: Removed}"), pending, &set("{managementState: Managed}"), ALL_THERE, HEALTHY],
    );
}

#[test]
fn force_is_managed_and_causes_no_rewrite() {
    let outcome = run(
        "",
        &[
            &set("{managementState: Force}"),
            HEALTHY,
            &expect("Config cluster: {spec: {managementState: Force}, status: {managementState: Managed}}"),
        ],
    );
    assert_eq!(sample_writes(&outcome).len(), 3);
}

#[test]
fn a_restart_with_nothing_to_do_decides_nothing() {
    assert_eq!(decisions(&run("", &[HEALTHY])), "");
}

#[test]
fn deleted_samples_and_a_deleted_cluster_operator_come_back() {
    run(
        "",
        &[
            "- delete: [ImageStream openshift/ruby, Template openshift/ruby-hello, ClusterOperator openshift-samples]",
            ALL_THERE,
            HEALTHY,
        ],
    );
}

#[test]
fn a_sample_without_its_version_or_with_a_changed_source_is_rewritten_but_other_edits_stay() {
    let outcome = run("", &["- patch:
    Template openshift/ruby-hello: {message: mine, metadata: {annotations: {samples.operator.openshift.io/version: null}}}
    ImageStream openshift/perl: {spec: {tags: [{name: '5.32', from: {kind: DockerImage, name: example.com/mine}}]}}
    ImageStream openshift/ruby: {spec: {lookupPolicy: {local: true}}}", "- expect:
    Template openshift/ruby-hello: {message: null, metadata: {annotations: {samples.operator.openshift.io/version: 4.21.0}}}
    ImageStream openshift/perl: {spec: {tags: [{name: latest}, {from: {name: 'quay.io/demo/perl-532:latest'}}]}}
    ImageStream openshift/ruby: {spec: {lookupPolicy: {local: true}}}", HEALTHY]);
    assert_eq!(sample_writes(&outcome).len(), 5);
}

#[test]
fn an_upgrade_keeps_old_tags_and_others_labels() {
    let mut outcome = run("", &["- patch: {ImageStream openshift/ruby: {metadata: {labels: {team: shop}}}}"]);
    let next = evenkeel_files::read_content(&evenkeel_tests::checkout().join("scenarios/content/4.22")).unwrap();
    outcome.world.restart_operator(|facts| (facts.release, facts.content) = ("4.22.0".into(), next));
    insta::assert_snapshot!(decisions(&outcome));
}

#[test]
fn an_upgrade_is_progressing_until_the_version_is_reported() {
    let outcome = run("", &[UPGRADE, HEALTHY]);
    let told = history(&outcome, "ClusterOperator", |reported| {
        format!("{} {}", status_of(reported, "Progressing"), reported["status"]["versions"][0]["version"].str())
    });
    assert_eq!(told, ["- ", "True ", "False 4.21.0", "True 4.21.0", "False 4.22.0"]);
}

#[test]
fn under_removed_or_unmanaged_a_new_release_is_reported_and_no_sample_is_written() {
    for state in ["Removed", "Unmanaged"] {
        let outcome = run(&given_config(&format!("{{managementState: {state}}}")), &[UPGRADE, "- expect:
    Config cluster: {status: {version: 4.22.0}}
    ClusterOperator openshift-samples: {status: {versions: [{version: 4.22.0}], conditions: [{type: Available, status: True}]}}
    ConfigMap openshift-cluster-samples-operator/imagestreamtag-to-image:
      metadata: {annotations: {samples.operator.openshift.io/version: 4.22.0}}
      data: {ruby_3.1: null, ruby_3.4: 'registry.redhat.io/demo/ruby-34:latest'}"]);
        assert_eq!(sample_writes(&outcome), [""; 0]);
    }
}

#[test]
fn an_admins_own_object_is_not_overwritten_and_is_named_in_the_status_and_an_event() {
    let outcome = run(
        "objects: [{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {name: nodejs, namespace: openshift}}]",
        &[
            UPGRADE,
            HEALTHY,
            "- expect: {ImageStream openshift/nodejs: {spec: {tags: []}}, Event openshift/*: {type: Warning, involvedObject: {name: nodejs}}}",
        ],
    );
    assert!(config_condition(&outcome, "SamplesExist").ends_with("ImageStream nodejs"));
}

#[test]
fn a_config_deleted_three_times_comes_back_with_new_samples() {
    let delete = "- delete: Config cluster";
    let outcome = run("", &[&set("{managementState: Unmanaged}"), delete, delete, delete, ALL_THERE, HEALTHY]);
    assert_eq!(outcome.world.timeline().lives()[object(&outcome, "Template openshift/ruby-hello").key()].created, 4);
    assert!(
        history(&outcome, "ClusterOperator", |reported| reported.condition("Progressing").map_or_default(told))
            .contains(&"True DeletionInProgress: ".into())
    );
}

#[test]
fn deletion_leaves_others_finalizers_on_the_config() {
    let hold = "- patch: {Config cluster: {metadata: {finalizers: [example.com/hold, samples.operator.openshift.io/finalizer]}}}";
    let outcome = run("", &[hold, "- delete: Config cluster", NONE_THERE]);
    assert_eq!(object(&outcome, "Config cluster").finalizers().collect::<Vec<_>>(), ["example.com/hold"]);
    assert_eq!(config_condition(&outcome, "SamplesExist"), "False : ");
}

#[test]
fn the_mirror_list_leaves_out_jenkins_aliases_and_tags_without_a_source() {
    let mut scenario = samples("", &[&set("{samplesRegistry: m.io, skippedImagestreams: [go]}"), HEALTHY]);
    let tags = json!([tag("1", "DockerImage", "a.io/b/go:1"), tag("latest", "ImageStreamTag", "1"), {"name": "bare"}]);
    scenario.facts.content = content([stream("go", tags.clone()), stream("jenkins-agent", tags)]);
    let list = object(&play(&scenario), "ConfigMap openshift-cluster-samples-operator/imagestreamtag-to-image");
    assert_eq!(list["data"], json!({"go_1": "a.io/b/go:1"}));
}
