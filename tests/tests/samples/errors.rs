use evenkeel_tests::play;

use super::*;

fn samples_exist(outcome: &Outcome) -> Vec<String> {
    history(outcome, "Config", |config| config.condition("SamplesExist").map_or_default(told))
}

#[test]
fn a_short_lived_error_during_an_upgrade_never_shows() {
    for fault in [
        "refuse: {code: 409",
        "refuse: {code: 500",
        "refuse: {code: 503",
        "refuse: {code: 429",
        "unserve: {code: 503, seconds: 2",
        "unserve: {code: 500, seconds: 600",
    ] {
        let outcome = run("", &[&format!("- fault: {{{fault}, kind: Template}}}}"), UPGRADE, HEALTHY]);
        assert_eq!(samples_exist(&outcome), ["", "False : ", "True : "], "{fault}");
        assert_eq!(history(&outcome, "ClusterOperator", |reported| status_of(reported, "Degraded")), ["-", "False"]);
    }
}

#[test]
fn a_lasting_503_makes_samples_exist_unknown_until_it_passes() {
    let outcome = run("", &["- fault: {unserve: {code: 503, seconds: 60, kind: ImageStream}}", UPGRADE, HEALTHY]);
    let unknown =
        "Unknown APIServerServiceUnavailableError: error creating samples: the server answered 503 ServiceUnavailable";
    assert_eq!(samples_exist(&outcome), ["", "False : ", "True : ", unknown, "True : "]);
    let told = history(&outcome, "ClusterOperator", |reported| {
        status_of(reported, "Available") + &status_of(reported, "Degraded")
    });
    assert_eq!(told, ["--", "FalseFalse", "TrueFalse", "TrueTrue", "TrueFalse"]);
}

#[test]
fn writes_that_keep_being_refused_degrade_a_first_install_and_hold_up_no_other_sample() {
    let mut scenario = samples("", &["- expect: {ImageStream openshift/*: 2}"]);
    let templates = scenario.systems[0].kinds.iter_mut().find(|rules| rules.kind.name() == "Template").unwrap();
    templates.admit = |_, _| Err(ApiError::new(403, "Forbidden", "no"));
    let outcome = play(&scenario);
    assert_eq!(reported(&outcome, "Degraded"), "True APIServerForbiddenError: error creating samples: no;");
    assert_eq!(reported(&outcome, "Available"), "False SampleUpsertsPending: error creating samples: no");
}

#[test]
fn an_unreadable_list_is_never_taken_for_a_finished_cleanup() {
    let outcome = run(
        "",
        &[
            "- fault: {unserve: {code: 403, seconds: 60, kind: Template}}",
            &set("{managementState: Removed}"),
            "- expect: {Template openshift/*: 0}",
        ],
    );
    let unknown = "Unknown APIServerForbiddenError: The error the server answered 403 Forbidden during openshift namespace cleanup has left the samples in an unknown state";
    assert_eq!(samples_exist(&outcome), ["", "False : ", "True : ", unknown, "False : "]);
}

#[test]
fn a_registry_that_the_server_refuses_shows_in_the_message_only() {
    let fields = "objects:
- {apiVersion: samples.operator.openshift.io/v1, kind: Config, metadata: {name: cluster}}
- {apiVersion: config.openshift.io/v1, kind: Image, metadata: {name: cluster}, spec: {allowedRegistriesForImport: [{domainName: quay.io}]}}";
    let outcome = run(fields, &[]);
    assert!(
        config_condition(&outcome, "SamplesExist")
            .starts_with("False : error creating samples: spec.tags[3.1].from.name")
    );
    assert_eq!(reported(&outcome, "Degraded"), "False : ");
}

#[test]
fn unreadable_content_is_reported_and_none_of_it_is_used() {
    for (error, message) in [
        (ContentError::Root("x".into()), "error reading in content : x"),
        (ContentError::Below("x".into()), "error processing content : x"),
    ] {
        let mut scenario = samples("", &[]);
        scenario.facts.content = [("x86_64".into(), Err(error))].into_iter().collect();
        let outcome = play(&scenario);
        assert_eq!(config_condition(&outcome, "SamplesExist"), format!("Unknown FileSystemError: {message}"));
        assert_eq!(sample_writes(&outcome), [""; 0]);
    }
}

#[test]
fn a_failed_status_write_is_retried() {
    run(
        "",
        &[
            "- fault: {loseReply: {kind: ClusterOperator}}",
            "- fault: {refuse: {code: 500, kind: Config}}",
            &set("{samplesRegistry: m.io}"),
            HEALTHY,
            &expect("Config cluster: {status: {samplesRegistry: m.io}}"),
        ],
    );
}

#[test]
fn a_refusal_that_meets_the_slowest_retry_is_not_taken_for_a_lasting_failure() {
    let faults =
        "- fault: {unserve: {kind: Config, code: 503, seconds: 16}}\n- fault: {refuse: {code: 403, kind: Config}}";
    run("", &[faults, UPGRADE, &expect("Config cluster: {status: {version: 4.22.0}}")]);
}
