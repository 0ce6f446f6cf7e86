//! What the pods look like, and what counts as drift.

use super::*;

fn tuned() -> Json {
    let block = json!({"env_vars": [{"name": "CUSTOM", "value": "1"}], "pod_labels": {"team": "a", "app": "mine"}});
    pulp(json!({"api": block, "content": block, "worker": block, "web": {}, "cache": {}, "ingress_type": "nodeport"}))
}

/// A workload's spec, as the server stores it.
fn shown(outcome: &Outcome, target: &str) -> String {
    format!("{:#}", serde_json::json!(object(outcome, target)["spec"]))
}

#[test]
fn each_workload_is_as_the_contract_describes_it() {
    let outcome = run(&[tuned()], &[DONE]);
    insta::assert_snapshot!("database", shown(&outcome, "StatefulSet pulp/repo-database"));
    for component in SERVERS {
        insta::assert_snapshot!(component, shown(&outcome, &format!("Deployment pulp/repo-{component}")));
    }
}

#[test]
fn hand_edits_to_replicas_and_to_a_named_database_image_are_reverted() {
    let image = |name| json!({"spec": {"template": {"spec": {"containers": [{"name": "postgres", "image": name}]}}}});
    let (set, scaled) = ("StatefulSet pulp/repo-database", json!({"spec": {"replicas": 3}}));
    run(
        &[pulp(json!({"database": {"postgres_image": "postgres:15"}}))],
        &[
            &patch(set, scaled.clone()),
            &patch("Deployment pulp/*", scaled),
            &patch(set, image("postgres:12")),
            &expect(&format!("{set}: {}", image("postgres:15"))),
            &expect(&format!("{set}: {{spec: {{replicas: 1}}}}, Deployment pulp/repo-web: {{spec: {{replicas: 0}}}}")),
            &SERVERS.map(|name| expect(&format!("Deployment pulp/repo-{name}: {{spec: {{replicas: 1}}}}"))).join("\n"),
            &edit(json!({"database": {"postgres_image": "postgres:15.9"}})),
            &expect(&format!("{set}: {}", image("postgres:15.9"))),
        ],
    );
}

#[test]
fn what_the_server_and_others_add_is_not_drift() {
    let addition =
        json!({"metadata": {"labels": {"a": "b"}}, "spec": {"template": {"metadata": {"annotations": {"c": "d"}}}}});
    let resources = json!({"resource_requirements": {"requests": {"cpu": "0.5", "memory": "1024Mi"}, "limits": {}}});
    let outcome = run(&[pulp(json!({"api": resources}))], &[&patch("Deployment pulp/*", addition), "- restart:", DONE]);
    assert_eq!(pod(&outcome, "api")["serviceAccount"], "repo");
    assert!(last_writes(&outcome).iter().all(|write| write.contains("Pulp")), "{:?}", last_writes(&outcome));
}

#[test]
fn what_an_earlier_spec_added_is_removed() {
    let block =
        json!({"node_selector": {"disk": "ssd"}, "pod_labels": {"a": "b"}, "env_vars": [{"name": "X", "value": "1"}]});
    let outcome = run(&[pulp(json!({"worker": block}))], &[&edit(json!({"worker": null})), DONE]);
    let plain = run(&[pulp(json!({}))], &[DONE]);
    assert_eq!(shown(&outcome, "Deployment pulp/repo-worker"), shown(&plain, "Deployment pulp/repo-worker"));
}

#[test]
fn only_a_component_with_an_autoscaler_keeps_a_changed_replica_count() {
    let autoscaler = "{spec: {minReplicas: 1, maxReplicas: 9, metrics: [{resource: {name: cpu, target: {averageUtilization: 50}}}]}}";
    run(
        &[pulp(json!({"api": {"hpa": {"enabled": true, "max_replicas": 9}}}))],
        &[
            &patch("Deployment pulp/*", json!({"spec": {"replicas": 4}})),
            &expect(
                "Deployment pulp/repo-api: {spec: {replicas: 4}}, Deployment pulp/repo-worker: {spec: {replicas: 1}}",
            ),
            &expect(&format!("HorizontalPodAutoscaler pulp/repo-api: {autoscaler}")),
            DONE,
            &edit(json!({"api": {"hpa": {"enabled": false}}})),
            &expect("Deployment pulp/repo-api: {spec: {replicas: 1}}, HorizontalPodAutoscaler pulp/*: 0"),
        ],
    );
}

#[test]
fn a_disruption_budget_selects_its_component_whatever_it_says() {
    run(
        &[pulp(json!({"worker": {"pdb": {"minAvailable": 1, "selector": {"matchLabels": {"a": "b"}}}}}))],
        &[
            &expect(
                "PodDisruptionBudget pulp/*: {spec: {minAvailable: 1, selector: {matchLabels: {app: pulp-worker, a: null}}}}",
            ),
            &edit(json!({"worker": {"pdb": null}})),
            &expect("PodDisruptionBudget pulp/*: 0"),
        ],
    );
}

#[test]
fn trusted_authorities_are_mounted_as_the_key_says() {
    let item = |key| json!([{"key": key, "path": "tls-ca-bundle.pem"}]);
    let objects = |spec| [openshift(), config_map("ca", json!({"a.crt": "1", "b.crt": "2"})), pulp(spec)];
    let without = pod(&run(&objects(json!({})), &[DONE]), "api");
    assert_eq!(without["volumes"].find("name", "trusted-ca"), None);
    for (key, name, items) in [
        ("", "repo-user-ca-bundle", item("ca-bundle.crt")),
        ("ca:b.crt", "ca", item("b.crt")),
        ("ca", "ca", Json::Null),
    ] {
        let spec = json!({"mount_trusted_ca": true, "mount_trusted_ca_configmap_key": key});
        let pod = pod(&run(&objects(spec), &[DONE]), "api");
        let (added, others) = pod["volumes"].items().split_last().unwrap();
        assert_eq!((added["configMap"]["name"].str(), &added["configMap"]["items"]), (name, &items));
        assert_eq!(others, without["volumes"].items());
        let mount = pod["containers"][0]["volumeMounts"].find("name", "trusted-ca").unwrap();
        assert_eq!(mount["mountPath"], "/etc/pki/ca-trust/extracted/pem");
    }
}

#[test]
fn on_openshift_the_cluster_chooses_the_user_and_its_pull_secret_stays() {
    let outcome = run(
        &[openshift(), pulp(json!({"image_pull_secrets": ["old"]}))],
        &[&edit(json!({"image_pull_secrets": ["new"]})), DONE],
    );
    assert!(pod(&outcome, "api")["securityContext"].is_empty());
    let account = object(&outcome, "ServiceAccount pulp/repo");
    assert_eq!(each(&account["imagePullSecrets"], "name"), ["repo-dockercfg-x7k2p", "new"]);
}

#[test]
fn the_account_is_bound_only_to_a_role_that_exists() {
    let outage = "- fault: {refuse: {code: 500, kind: Role}}";
    let writes = last_writes(&run(&[], &[outage, &apply(pulp(json!({}))), DONE]));
    let place = |write: &str| writes.iter().position(|made| made == write).unwrap();
    assert!(place("create Role pulp/repo") < place("create RoleBinding pulp/repo"));
}

#[test]
fn telemetry_adds_a_sidecar_and_takes_everything_away_again() {
    let on = run(&[pulp(json!({"telemetry": {"enabled": true}}))], &[DONE]);
    assert_eq!(each(&pod(&on, "api")["containers"], "name"), ["api", "otel-collector-sidecar"]);
    let config = object(&on, "ConfigMap pulp/repo-otel-collector-config");
    let config: Json = yaml::parse(config["data"]["otel-collector-config.yaml"].str()).unwrap();
    assert_eq!(config["exporters"]["prometheus"]["endpoint"], "0.0.0.0:8889");
    let gone = expect("ConfigMap pulp/repo-otel*: 0, Service pulp/repo-otel*: 0");
    let off = run(&[pulp(json!({"telemetry": {"enabled": true}}))], &[&edit(json!({"telemetry": null})), &gone, DONE]);
    assert_eq!(each(&pod(&off, "api")["containers"], "name"), ["api"]);
}

#[test]
fn moving_to_an_external_cache_stops_redis_and_keeps_its_claim() {
    run(
        &[filled("redis", &CACHE_KEYS, "1"), pulp(json!({"cache": {"redis_storage_class": "standard"}}))],
        &[
            &edit(json!({"cache": {"external_cache_secret": "redis"}})),
            &expect(
                "Deployment pulp/repo-redis: 0, Service pulp/repo-redis-svc: 0, PersistentVolumeClaim pulp/repo-redis-data: 1",
            ),
            DONE,
        ],
    );
}

#[test]
fn a_changed_secret_restarts_the_pods_of_every_pulp_that_shares_it() {
    let first = pulp(stored_in("object_storage_s3_secret", "s3"));
    let second = manifest(PULP, "other", json!({"spec": first["spec"]}));
    let outcome = run(
        &[filled("s3", &S3_KEYS, "old"), first, second],
        &[
            &apply(filled("s3", &S3_KEYS, "new")),
            &expect(
                "Pulp pulp/*: {status: {last_deployment_update: '*Z*', conditions: [{reason: OperatorFinishedExecution}]}}",
            ),
        ],
    );
    let mut restarted = last_writes(&outcome);
    restarted.retain(|write| write.contains("Deployment"));
    assert_eq!(restarted.len(), 6, "{restarted:?}");
}

#[test]
fn secrets_that_no_pulp_names_are_never_cached() {
    let objects =
        [filled("named", &SSO_KEYS, "1"), filled("unrelated", &["a"], "1"), pulp(json!({"sso_secret": "named"}))];
    let is_cached =
        |outcome: &Outcome, name| outcome.world.engine().unwrap().cached(&kinds::SECRET.key("pulp", name)).is_some();
    let outcome = run(&objects, &[DONE]);
    assert!(is_cached(&outcome, "named") && !is_cached(&outcome, "unrelated"));
    assert!(!is_cached(&run(&objects, &[&edit(json!({"sso_secret": null})), "- wait: 10m"]), "named"));
}
