use evenkeel_tests::{object, play};

use super::*;

const INVALID: &str = "False GlobalImageStreamConfigRegistryMismatch: ";

#[test]
fn an_architecture_with_empty_content_is_healthy() {
    let mut scenario = samples(&given_config("{architectures: [ppc64le]}"), &[HEALTHY]);
    scenario.facts.content = [("ppc64le".into(), Ok(Inventory::new()))].into_iter().collect();
    assert_eq!(sample_writes(&play(&scenario)), [""; 0]);
}

#[test]
fn of_two_architectures_the_later_ships_a_shared_name() {
    let mut scenario = samples(&given_config("{architectures: [amd64, s390x]}"), &[HEALTHY]);
    let shipping = |folder: &str| {
        let stream = stream("go", json!([tag("1", "DockerImage", &format!("a.io/{folder}/go"))]));
        (folder.into(), Ok(Inventory::from([(stream.key().clone(), stream)])))
    };
    scenario.facts.content = ["x86_64", "s390x"].map(shipping).into_iter().collect();
    assert_eq!(
        object(&play(&scenario), "ImageStream openshift/go")["spec"]["tags"][0]["from"]["name"],
        "a.io/s390x/go"
    );
}

#[test]
fn an_unknown_architecture_is_unsupported_on_a_new_cluster_and_degrades_a_working_one() {
    let message = "architecture bad unsupported; only support x86_64,amd64,arm64,ppc64le,s390x";
    let new = run(&given_config("{architectures: [bad]}"), &[]);
    assert_eq!(config_condition(&new, "ConfigurationValid"), format!("{INVALID}{message}"));
    assert_eq!(reported(&new, "Degraded"), "False UnsupportHWArchitecture: ");
    let working = run("", &[&set("{architectures: [bad]}")]);
    assert_eq!(
        reported(&working, "Degraded"),
        format!("True InvalidConfiguration: Samples installation in error at 4.21.0: {message}")
    );
    assert_eq!(
        reported(&working, "Progressing"),
        "True : Samples installation in error at 4.21.0: InvalidConfiguration"
    );
}

#[test]
fn an_invalid_spec_holds_up_the_upgrade_until_it_is_corrected() {
    let change = set("{architectures: [amd64, arm64]}");
    let held = run("", &[&change, UPGRADE, &expect("Config cluster: {status: {version: 4.21.0}}")]);
    assert_eq!(
        config_condition(&held, "ConfigurationValid"),
        format!("{INVALID}cannot change architectures from x86_64 to amd64 arm64")
    );
    assert_eq!(sample_writes(&held).len(), 3);
    run(
        "",
        &[
            &change,
            UPGRADE,
            &set("{architectures: [x86_64]}"),
            HEALTHY,
            &expect("Config cluster: {status: {version: 4.22.0}}"),
        ],
    );
}

#[test]
fn the_architecture_can_change_by_way_of_removed() {
    run("", &[&set("{managementState: Removed}"), &set("{managementState: Managed, architectures: [amd64]}"), HEALTHY]);
}

#[test]
fn a_malformed_config_is_reported_with_its_field() {
    let outcome = run("", &[&set("{skippedTemplates: 3}")]);
    assert!(config_condition(&outcome, "ConfigurationValid").contains("spec.skippedTemplates: invalid type"));
}

#[test]
fn with_everything_skipped_nothing_is_written() {
    let outcome =
        run(&given_config("{skippedImagestreams: [ruby, perl, unknown], skippedTemplates: [ruby-hello]}"), &[HEALTHY]);
    assert_eq!(sample_writes(&outcome), [""; 0]);
}

#[test]
fn skipped_samples_are_relabelled_not_recreated_and_return_when_unskipped() {
    let labelled = |value: &str| {
        let labels = format!("{{metadata: {{labels: {{samples.operator.openshift.io/managed: '{value}'}}}}}}");
        expect(&format!("ImageStream openshift/ruby: {labels}, Template openshift/ruby-hello: {labels}"))
    };
    run(
        "",
        &[
            &set("{skippedImagestreams: [ruby], skippedTemplates: [ruby-hello]}"),
            &labelled("false"),
            &expect("Config cluster: {status: {skippedImagestreams: [ruby], skippedTemplates: [ruby-hello]}}"),
            "- delete: ImageStream openshift/ruby",
            &expect("ImageStream openshift/ruby: absent"),
            &set("{skippedImagestreams: [], skippedTemplates: []}"),
            &labelled("true"),
            &expect("Config cluster: {status: {skippedImagestreams: null, skippedTemplates: null}}"),
        ],
    );
}

#[test]
fn each_registry_replaces_the_last_and_clearing_it_restores_the_originals() {
    let mut steps = Vec::new();
    for registry in ["foo.io", "bar.io", "foo.io/bar", "foo.io:1111/bar", ""] {
        let host = if registry.is_empty() { "quay.io" } else { registry };
        steps.push(set(&format!("{{samplesRegistry: '{registry}'}}")));
        steps.push(expect(&format!(
            "Config cluster: {{status: {{samplesRegistry: '{registry}'}}}},
             ImageStream openshift/perl: {{spec: {{tags: [{{from: {{name: '{host}/demo/perl-532:latest'}}}}, {{from: {{name: '5.32'}}}}]}}}}"
        )));
    }
    let outcome = run("", &steps.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(sample_writes(&outcome).iter().filter(|write| write.contains("Template")).count(), 1);
}

#[test]
fn a_reference_loses_its_host_only_when_it_has_exactly_two_slashes() {
    for (shipped, moved) in [
        ("m.io:5000/x/ruby:3", "m.io:5000/x/ruby:3"),
        ("registry.redhat.io/ubi9/ruby-33:latest", "m.io:5000/x/ubi9/ruby-33:latest"),
        ("icr.io/appcafe/a@sha256:00", "m.io:5000/x/appcafe/a@sha256:00"),
        ("centos/ruby:2", "m.io:5000/x/centos/ruby:2"),
        ("quay.io/a/b/c:1", "m.io:5000/x/quay.io/a/b/c:1"),
    ] {
        let mut scenario = samples("", &[&set("{samplesRegistry: 'm.io:5000/x'}")]);
        let file = stream("s", json!([tag("1", "DockerImage", shipped)]));
        scenario.facts.content = content([file.edited(|json| json["spec"]["dockerImageRepository"] = shipped.into())]);
        let spec = object(&play(&scenario), "ImageStream openshift/s")["spec"].clone();
        assert_eq!([spec["tags"][0]["from"]["name"].str(), spec["dockerImageRepository"].str()], [moved; 2]);
    }
}

#[test]
fn the_image_policy_passes_and_refuses_registries_list_by_list() {
    let import = |domains: &[&str]| json!({"allowedRegistriesForImport": domains.iter().map(|name| json!({"domainName": name})).collect::<Json>()});
    let allow = |hosts: &[&str]| json!({"registrySources": {"allowedRegistries": hosts}});
    let block = |hosts: &[&str]| json!({"registrySources": {"blockedRegistries": hosts}});
    let mut both = import(&["quay.io", "redhat.io"]);
    both.merge(&allow(&["quay.io", "registry.redhat.io"]));
    for (policy, registry, passes) in [
        (import(&["redhat.io"]), "registry.redhat.io", true),
        (import(&["quay.io"]), "registry.redhat.io", false),
        (import(&["quay.io", "registry.redhat.io"]), "", true),
        (import(&["quay.io", "redhat.io", "extra.io"]), "", true),
        (import(&["quay.io"]), "", false),
        (import(&["quay.io", "access.redhat.com"]), "", false),
        (import(&["m.io:5000"]), "m.io:5000/path", true),
        (allow(&[" m.io "]), "m.io", true),
        (allow(&["m.io"]), "m.io/path", true),
        (allow(&["m.io"]), "other.io", false),
        (allow(&["quay.io", "registry.redhat.io"]), "", true),
        (allow(&["registry.redhat.io"]), "", false),
        (both, "", true),
        (block(&["m.io"]), "m.io", false),
        (block(&["m.io"]), "other.io", true),
        (block(&["quay.io"]), "", true),
        (json!({}), "m.io", true),
    ] {
        let apply = format!(
            "- apply: {{apiVersion: config.openshift.io/v1, kind: Image, metadata: {{name: cluster}}, spec: {policy}}}"
        );
        let outcome = run(&given_config(&format!("{{samplesRegistry: '{registry}'}}")), &[&apply]);
        let refusal = format!(
            "{INVALID}global openshift image configuration prevents the creation of imagestreams using the registry {registry}"
        );
        assert_eq!(
            config_condition(&outcome, "ConfigurationValid"),
            if passes { "True : ".into() } else { refusal },
            "{policy} {registry}"
        );
    }
}

#[test]
fn an_unreadable_policy_does_not_degrade_or_hold_up_an_upgrade() {
    let outcome = run("", &["- fault: {unserve: {kind: Image, code: 503, seconds: 600}}", UPGRADE, HEALTHY]);
    assert_eq!(history(&outcome, "ClusterOperator", |reported| status_of(reported, "Degraded")), ["-", "False"]);
    let timeline = outcome.world.timeline();
    assert!(timeline.changes().next_back().unwrap().0.time - timeline.entries[0].time < Duration::seconds(5));
}
