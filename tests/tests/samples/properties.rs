use evenkeel_sim::scenario::{Choices, Play, Rigour};
use evenkeel_tests::{check_property, decisions, end_state, play};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;

fn valid_spec() -> impl Strategy<Value = String> {
    let lists = (subsequence(vec!["ruby", "perl", "nodejs", "unknown"], 0..3), subsequence(vec!["ruby-hello"], 0..=1));
    (select(vec!["Managed", "Force", "Unmanaged", "Removed"]), select(vec!["", "m.io", "quay.io", "m.io:5000/x"]), lists).prop_map(|(state, registry, (streams, templates))| {
        json!({"managementState": state, "samplesRegistry": registry, "skippedImagestreams": streams, "skippedTemplates": templates}).to_string()
    })
}

/// Values of any shape, under the field names that the controller reads.
fn junk() -> impl Strategy<Value = Json> {
    let words = vec![
        "",
        "False",
        "True",
        "Unknown",
        "Removed",
        "DockerImage",
        "ImageStreamTag",
        "SamplesExist",
        "ruby",
        ":",
        "/",
        "x86_64",
        "é",
    ];
    let fields = vec![
        "tags",
        "tag",
        "name",
        "from",
        "kind",
        "conditions",
        "status",
        "type",
        "generation",
        "architectures",
        "managementState",
        "version",
        "registrySources",
        "blockedRegistries",
    ];
    let leaf = prop_oneof![select(words).prop_map(Json::from), (-1_i64..3).prop_map(Json::from), Just(Json::Null)];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from),
            prop::collection::vec((select(fields.clone()), inner), 0..5).prop_map(Json::from_iter),
        ]
    })
}

fn edit() -> impl Strategy<Value = String> {
    let chores = vec![
        UPGRADE,
        "- restart: {release: 4.21.0, content: content/4.21}",
        "- break: quay.io",
        "- fix: quay.io",
        "- wait: 11m",
        "- delete: Config cluster",
        "- delete: ClusterOperator openshift-samples",
        "- apply: {apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {name: nodejs, namespace: openshift}}",
        "- apply: {apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: ruby-hello, namespace: openshift, annotations: {samples.operator.openshift.io/version: old}}}",
    ];
    prop_oneof![valid_spec().prop_map(|spec| set(&spec)), select(chores).prop_map(String::from)]
}

#[test]
fn no_object_makes_a_decision_panic() {
    let targets = select(vec![
        "Config cluster",
        "ImageStream openshift/ruby",
        "ClusterOperator openshift-samples",
        "Image cluster",
    ]);
    check_property("samples-junk", 300, prop::collection::vec((targets, junk(), junk()), 1..4), |damage| {
        let mut outcome =
            run("objects: [{apiVersion: config.openshift.io/v1, kind: Image, metadata: {name: cluster}}]", &[]);
        for (target, spec, status) in damage {
            let damaged =
                evenkeel_tests::object(&outcome, target).edited(|json| (json["spec"], json["status"]) = (spec, status));
            outcome.world.restore(&damaged);
        }
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| decisions(&outcome))).is_ok());
    });
}

#[test]
fn any_sequence_of_edits_keeps_the_invariants_and_ends_in_silence() {
    check_property("samples-edits", 200, (prop::collection::vec(edit(), 1..8), any::<u64>()), |(edits, seed)| {
        let scenario = samples("", &edits.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(
            Play::new(&scenario, &Choices { seed, faults: Vec::new() }, Rigour::Thorough).finish().problem,
            None
        );
    });
}

#[test]
fn going_from_one_spec_to_a_managed_one_ends_where_a_fresh_install_does() {
    let managed = valid_spec().prop_filter("it is Managed", |spec| spec.contains("\"Managed\""));
    check_property("samples-path", 100, (valid_spec(), managed), |(first, second)| {
        // A skipped sample is retained as it was, where a fresh install has none.
        let without_skipped = |scenario: Scenario| {
            let mut outcome = play(&scenario);
            outcome.world.stop_operator();
            let samples = outcome
                .world
                .server()
                .objects()
                .filter(|object| object.label("samples.operator.openshift.io/managed") == Some("false"));
            for skipped in samples.cloned().collect::<Vec<_>>() {
                outcome
                    .world
                    .act_as("user", |stage| stage.perform(Action::delete(&skipped, Propagation::Background, "")));
            }
            end_state(&scenario, &outcome)
        };
        let (travelled, fresh) =
            (samples(&given_config(&first), &[&set(&second)]), samples(&given_config(&second), &[]));
        assert_eq!(without_skipped(travelled).matches(&without_skipped(fresh), "same end"), Ok(()));
    });
}
