use super::*;

/// The series that are not 0, like `degraded_info 1`.
fn raised(outcome: &Outcome) -> Vec<String> {
    let line = |metric: Metric| {
        let label = metric.label.map_or_default(|(_, value)| format!("{{{value}}}"));
        format!("{}{label} {}", metric.name.trim_start_matches("openshift_samples_"), metric.value)
    };
    outcome.world.engine().unwrap().metrics().into_iter().filter(|metric| metric.value > 0).map(line).collect()
}

fn served(fields: &str, steps: &[&str]) -> Outcome {
    let mut scenario = samples(fields, steps);
    scenario.facts.serves_metrics = true;
    play(&scenario)
}

fn pull_secret(settings: &str) -> String {
    format!(
        "- apply: {{apiVersion: v1, kind: Secret, metadata: {{name: pull-secret, namespace: openshift-config}}, stringData: {{.dockerconfigjson: '{settings}'}}}}"
    )
}

const LOGIN: &str = r#"{"auths": {"registry.redhat.io": {}}}"#;
const NO_LOGIN: &str = "invalidsecret_info{missing_tbr_credential} 1";

#[test]
fn a_healthy_cluster_has_every_series_and_all_at_zero() {
    let outcome = served("", &[&pull_secret(LOGIN)]);
    assert_eq!((raised(&outcome).len(), outcome.world.engine().unwrap().metrics().len()), (0, 9));
}

#[test]
fn a_missing_garbled_or_foreign_pull_secret_is_flagged_unless_a_mirror_is_used() {
    for step in ["- wait: 1s".into(), pull_secret("{"), pull_secret(r#"{"auths": {"quay.io": {}}}"#)] {
        assert_eq!(raised(&served("", &[&step])), [NO_LOGIN]);
    }
    assert_eq!(raised(&served("", &[&set("{samplesRegistry: mirror.example}")])), [""; 0]);
}

#[test]
fn failing_streams_are_flagged_and_their_retries_counted_until_they_are_skipped() {
    let steps = [&*pull_secret(LOGIN), "- break: registry.redhat.io", UPGRADE, "- wait: 20m"];
    let failing = raised(&served("", &steps));
    assert!(failing.contains(&"failed_imagestream_import_info{ruby} 1".into()), "{failing:?}");
    assert!(failing.iter().any(|line| line.starts_with("retry_imagestream_import_total{ruby}")), "{failing:?}");
    let skipped = raised(&served("", &[&steps[..], &[&set("{skippedImagestreams: [ruby]}")]].concat()));
    assert!(!skipped.contains(&"failed_imagestream_import_info{ruby} 1".into()));
}

#[test]
fn an_invalid_config_is_flagged_only_while_managed() {
    let invalid = set("{architectures: [vax]}");
    assert_eq!(raised(&served("", &[&invalid])), ["degraded_info 1", "invalidconfig_info 1", NO_LOGIN]);
    assert_eq!(raised(&served("", &[&invalid, &set("{managementState: Unmanaged}")])), [""; 0]);
}

#[test]
fn starting_without_the_registry_is_flagged() {
    assert_eq!(raised(&served("broken: [registry.redhat.io]", &["- wait: 10m"])), ["tbr_inaccessible_info 1"]);
}
