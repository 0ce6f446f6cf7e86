//! Whatever the specs that came before, a Pulp ends as its last one says. The invariants watch every run.

use evenkeel_tests::check_property;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;

/// Parts of a spec that go with one another.
fn features() -> Vec<Json> {
    vec![
        json!({"image_version": "3.81", "image_web_version": "3.81"}),
        json!({"cache": {"redis_port": 7000}}),
        json!({"cache": {"external_cache_secret": "cache"}}),
        json!({"database": {"external_db_secret": "db"}}),
        json!({"telemetry": {"enabled": true}}),
        json!({"ipv6_disabled": true}),
        json!({"mount_trusted_ca": true}),
        json!({"signing_secret": "key", "signing_scripts": "scripts"}),
        json!({"sso_secret": "sso", "image_pull_secrets": ["pull"], "sa_labels": {"a": "b"}}),
        json!({"allowed_content_checksums": ["sha256"]}),
        json!({"api": {"pdb": {"minAvailable": 1}, "replicas": 2, "pod_labels": {"a": "b"}}}),
        json!({"content": {"hpa": {"enabled": true, "max_replicas": 3}, "node_selector": {"a": "b"}}}),
        json!({"worker": {"strategy": {"type": "Recreate"}, "livenessProbe": {"exec": {"command": ["true"]}}}}),
        json!({"api": {"livenessProbe": {"tcpSocket": {"port": 1}}, "strategy": {"rollingUpdate": {"maxSurge": 2}}}}),
        json!({"web": {"replicas": 2, "service_annotations": {"a": "b"}}}),
    ]
}

fn specs() -> impl Strategy<Value = Json> {
    let ingress =
        |class| json!({"ingress_type": "ingress", "ingress_class_name": class, "ingress_host": "pulp.example"});
    let modes = vec![
        json!({}),
        json!({"ingress_type": "nodeport", "nodeport_port": 30001}),
        json!({"ingress_type": "route"}),
        nginx_ingress(),
        ingress("openshift-default"),
        ingress("other"),
    ];
    (select(modes), subsequence(features(), 0..6)).prop_map(|(mut spec, features)| {
        features.iter().for_each(|feature| spec.merge(feature));
        spec
    })
}

fn install(spec: &Json, steps: &[&str]) -> Outcome {
    let [key, scripts] = signing_secrets();
    let secrets = [("cache", &CACHE_KEYS[..]), ("db", &DATABASE_KEYS), ("sso", &SSO_KEYS)];
    let secrets = secrets.map(|(name, keys)| filled(name, keys, "1"));
    run(&[&[openshift(), key, scripts], &secrets[..], &[pulp(spec.clone())]].concat(), steps)
}

/// What is made from the spec alone. The database stays when it is no longer used, and so is left out.
fn made(outcome: &Outcome) -> Vec<(Key, Json)> {
    let kinds =
        [kinds::DEPLOYMENT, kinds::SERVICE, kinds::INGRESS, ROUTE, kinds::POD_DISRUPTION_BUDGET, kinds::CONFIG_MAP];
    let objects = kinds.iter().flat_map(|kind| outcome.world.server().list(kind, "pulp"));
    let essence = |object: &Object| {
        let mut spec = object["spec"].clone();
        ["clusterIP", "clusterIPs"].iter().for_each(|address| drop(spec.remove(address)));
        spec["template"]["metadata"]["annotations"].remove(RESTARTED_AT);
        let metadata = &object["metadata"];
        (object.key().clone(), json!([metadata["labels"], metadata["annotations"], spec, object["data"]]))
    };
    objects.filter(|object| !object.name().contains("database")).map(essence).collect()
}

#[test]
fn a_changed_pulp_ends_like_one_installed_from_its_last_spec() {
    check_property("pulp-history", 60, (specs(), specs()), |(first, last)| {
        let change = pulp(first.clone()).patch_to(&pulp(last.clone())).unwrap_or_else(Json::object);
        let changed = made(&install(&first, &[DONE, &patch("Pulp pulp/repo", change), DONE]));
        let fresh = made(&install(&last, &[DONE]));
        changed.iter().zip(&fresh).for_each(|(changed, fresh)| assert_eq!(changed, fresh));
        assert_eq!(changed.len(), fresh.len());
    });
}

#[test]
fn no_value_in_any_field_makes_the_controller_panic_or_write_for_ever() {
    let schema = evenkeel_core::controllers::pulp::Pulp.definitions().remove(0).schema;
    let mut paths = Vec::new();
    for (name, field) in schema["properties"]["spec"]["properties"].fields() {
        paths.push(vec![name.clone()]);
        paths.extend(field["properties"].fields().iter().map(|(inner, _)| vec![name.clone(), inner.clone()]));
    }
    let values =
        json!(["", "é:/ ", "/", -1, 0, 4_000_000_000_i64, true, [], [1], [{}], {}, {"type": 1}, {"requests": []}]);
    check_property("pulp-fields", 400, (select(paths), select(values.items().to_vec())), |(path, value)| {
        let mut spec = json!({"cache": {}, "web": {}});
        *path.iter().fold(&mut spec, |part, name| &mut part[name.as_str()]) = value;
        let outcome = run(&[pulp(spec)], &["- wait: 1m"]);
        assert!(object(&outcome, "Pulp pulp/repo").condition(FINISHED).is_some());
    });
}
