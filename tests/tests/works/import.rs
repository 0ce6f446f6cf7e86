//! A live cluster in default mode.

use evenkeel_tests::decisions;

use super::*;

const KLUSTERLET_WORK: &str = "ManifestWork c/c-klusterlet";
const CRD_WORK: &str = "ManifestWork c/c-klusterlet-crds";
const IMPORTED: &str = "True ManagedClusterImported: Import succeeded";

fn available(target: &str, status: &str) -> String {
    patch(target, Json::Null.showing("Available", status))
}

fn work_writes(outcome: &Outcome) -> Vec<String> {
    writes(outcome).into_iter().filter(|write| write.contains("ManifestWork")).collect()
}

fn read_only() -> Json {
    cluster("c").annotated(DISABLE_IMPORT_ANNOTATION, "")
}

#[test]
fn a_namespace_without_a_cluster_causes_nothing() {
    assert_eq!(
        writes(&alone(&[valid_secret("c"), namespace("d"), held_work("c", "w"), addon("a", &[])], &[])),
        [""; 0]
    );
}

#[test]
fn a_valid_secret_gives_the_finalizer_then_the_crd_work_then_the_klusterlet_work() {
    let outcome = alone(&[cluster("c"), valid_secret("c")], &["- restart:"]);
    let (status, others): (Vec<_>, Vec<_>) = writes(&outcome).into_iter().partition(|write| write.contains("status"));
    assert_eq!(status, ["update status of ManagedCluster c"]);
    assert_eq!(
        others,
        ["update ManagedCluster c", "create ManifestWork c/c-klusterlet-crds", "create ManifestWork c/c-klusterlet"]
    );
    assert_eq!(finalizers(&outcome, "ManagedCluster c"), [IMPORT_FINALIZER, FINALIZER]);
    let works = [CRD_WORK, KLUSTERLET_WORK].map(|target| object(&outcome, target));
    let works = works.map(|work| work.edited(|json| drop(json["metadata"].remove("resourceVersion"))));
    insta::assert_snapshot!(format!("{:#}", serde_json::json!(works)));
}

#[test]
fn the_finalizer_follows_own_works_and_ignores_other_peoples() {
    let objects = [cluster("c"), klusterlet_work("c-klusterlet"), work("c", "other")];
    assert_eq!(finalizers(&alone(&objects, &[]), "ManagedCluster c"), [IMPORT_FINALIZER, FINALIZER]);
    let emptied = alone(&objects, &["- delete: ManifestWork c/c-klusterlet", "- restart:"]);
    assert_eq!(finalizers(&emptied, "ManagedCluster c"), [IMPORT_FINALIZER]);
    assert_eq!(writes(&emptied).iter().filter(|write| *write == "update ManagedCluster c").count(), 2);
}

#[test]
fn the_finalizer_is_not_put_back_while_a_failed_create_backs_off() {
    let closed =
        [cluster("c"), work("c", "w").held_by(&["example.com/hold"]), valid_secret("c").held_by(&["example.com/hold"])];
    let steps =
        ["- stop: operator", "- delete: Namespace c", "- start: operator", &release("ManagedCluster c"), "- wait: 1m"];
    let outcome = alone(&closed, &steps);
    let time_of_last = |actor: &str| {
        let mut changes = outcome.world.timeline().changes();
        changes.rfind(|(entry, change)| entry.actor == actor && *change.object().kind() == CLUSTER).unwrap().0.time
    };
    assert!(time_of_last("works") - time_of_last("user") > Duration::seconds(10));
}

#[test]
fn drift_is_undone_and_other_peoples_metadata_is_kept() {
    let drifts = [
        json!({"spec": {"deleteOption": {"propagationPolicy": "Foreground"}}}),
        json!({"spec": {"workload": {"manifests": []}}}),
        json!({"spec": {"manifestConfigs": [{"resourceIdentifier": {"name": "x", "resource": "pods"}}]}}),
        json!({"metadata": {"labels": {KLUSTERLET_LABEL: null}, "ownerReferences": null}, "spec": null}),
    ];
    let objects = [cluster("c"), valid_secret("c")];
    let right = object(&alone(&objects, &[]), KLUSTERLET_WORK);
    for drift in drifts {
        let mut drift = drift;
        drift["metadata"]["labels"]["team"] = "x".into();
        let work = object(&alone(&objects, &[&patch(KLUSTERLET_WORK, drift)]), KLUSTERLET_WORK);
        assert_eq!((&work["spec"], work.owners()), (&right["spec"], right.owners()));
        assert_eq!((work.label("team"), work.label(KLUSTERLET_LABEL)), (Some("x"), Some("true")));
    }
}

#[test]
fn a_terminating_work_is_left_to_vanish_and_then_made_again() {
    let hold = patch(KLUSTERLET_WORK, Json::Null.held_by(&[AGENT_FINALIZER]));
    let steps = [&hold, "- delete: ManifestWork c/c-klusterlet", &release(KLUSTERLET_WORK)];
    assert_eq!(work_writes(&alone(&[cluster("c"), valid_secret("c")], &steps[..2])).len(), 2);
    assert_eq!(
        works_in(&alone(&[cluster("c"), valid_secret("c")], &steps), "c"),
        ["c-klusterlet", "c-klusterlet-crds"]
    );
}

#[test]
fn a_restored_work_is_adopted_but_one_that_another_controls_is_not() {
    let controlled_by = |kind: &Kind| {
        let owner = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "name": "c", "uid": "old", "controller": true});
        let objects = [
            cluster("c"),
            valid_secret("c"),
            work("c", "c-klusterlet-crds").with(json!({"metadata": {"ownerReferences": [owner]}})),
        ];
        play(&hub(&format!("{NEIGHBOURS}, garbage-collector"), &objects, &[]))
    };
    let restored = controlled_by(&CLUSTER);
    assert_eq!(object(&restored, CRD_WORK).owners(), [controller_reference(&object(&restored, "ManagedCluster c"))]);
    assert!(blockers(&controlled_by(&ADDON)).contains("it is controlled by ManagedClusterAddOn c"));
}

#[test]
fn without_crds_the_klusterlet_work_uninstalls_and_an_old_crd_work_stays() {
    let outcome =
        alone(&[cluster("c"), valid_secret("c")], &[&patch("Secret c/c-import", json!({"data": {"crds.yaml": null}}))]);
    let work = object(&outcome, KLUSTERLET_WORK);
    assert_eq!(work["spec"]["deleteOption"]["propagationPolicy"], "Foreground");
    assert_eq!(work.annotation(PRIORITY_ANNOTATION), Some("100"));
    assert_eq!(works_in(&outcome, "c"), ["c-klusterlet", "c-klusterlet-crds"]);
}

#[test]
fn an_old_or_unreadable_kubernetes_version_gets_the_old_crds() {
    let old = CRDS_YAML.replace("/v1", "/v1beta1");
    let secret =
        import_secret("c", &[("import.yaml", IMPORT_YAML), ("crds.yaml", CRDS_YAML), ("crdsv1beta1.yaml", &old)]);
    let cases = [
        ("", "v1"),
        ("v1.16.1", "v1"),
        ("1.30+k3s", "v1"),
        ("v1.16.0", "v1beta1"),
        ("v1.9.9", "v1beta1"),
        ("new", "v1beta1"),
    ];
    for (version, expected) in cases {
        let outcome =
            alone(&[cluster("c").with(json!({"status": {"version": {"kubernetes": version}}})), secret.clone()], &[]);
        let manifest = object(&outcome, CRD_WORK)["spec"]["workload"]["manifests"][0].clone();
        assert_eq!(manifest["apiVersion"].str(), format!("apiextensions.k8s.io/{expected}"), "{version}");
    }
}

#[test]
fn a_malformed_secret_says_what_is_wrong_quotes_nothing_and_affects_no_other_cluster() {
    let cases = [
        ("# nothing\n---\n", "the import.yaml is required"),
        ("a: b\nc: *hunter2", "the import.yaml is not YAML at line 2"),
        ("{apiVersion: v1, kind: A}\n---\nhunter2", "document 2 of the import.yaml is not an object"),
        ("{apiVersion: hunter2}", "document 1 of the import.yaml has no kind"),
    ];
    for (text, cause) in cases {
        let spoil = apply(import_secret("c", &[("import.yaml", text)]));
        let outcome = run(&[cluster("c"), valid_secret("c"), cluster("d")], &[&spoil, &apply(valid_secret("d"))]);
        let said = blockers(&outcome);
        assert!(said.contains(&format!("Secret c/c-import: the import secret is invalid: {cause}")), "{said}");
        assert!(!said.contains("hunter2"));
        assert_eq!(object(&outcome, KLUSTERLET_WORK).generation(), 1);
        assert!(object(&outcome, "ManagedCluster d").condition_is_true(IMPORT_SUCCEEDED));
    }
}

#[test]
fn disabling_auto_import_gives_one_read_only_entry_per_manifest() {
    let manifests = [
        "v1, kind: Endpoints",
        "networking.k8s.io/v1, kind: NetworkPolicy",
        "scheduling.k8s.io/v1, kind: PriorityClass",
    ]
    .map(|kind| format!("{{apiVersion: {kind}, metadata: {{name: x, namespace: agent}}}}"));
    let secret = import_secret("c", &[("import.yaml", &manifests.join("\n---\n")), ("crds.yaml", CRDS_YAML)]);
    let outcome = alone(&[read_only(), secret], &["- restart:"]);
    let configs = [CRD_WORK, KLUSTERLET_WORK].map(|target| object(&outcome, target)["spec"]["manifestConfigs"].clone());
    insta::assert_snapshot!(configs.iter().flat_map(Json::items).map(|entry| format!("{entry}\n")).collect::<String>());
    assert_eq!(work_writes(&outcome).len(), 2);
}

#[test]
fn a_read_only_pair_is_completed_after_any_fault() {
    let steps = [apply(valid_secret("c")), expect("ManifestWork c/*: 2")];
    evenkeel_tests::assert_survives_faults(&hub(NEIGHBOURS, &[read_only()], &[&steps[0], &steps[1]]), 0);
}

#[test]
fn with_auto_import_disabled_existing_manifests_are_kept_until_it_is_enabled() {
    let manifests = json!([{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "old"}}]);
    let restored = klusterlet_work("c-klusterlet").with(json!({"spec": {"workload": {"manifests": manifests}}}));
    let objects = [read_only(), valid_secret("c"), restored];
    let outcome = alone(&objects, &["- restart:"]);
    let spec = object(&outcome, KLUSTERLET_WORK)["spec"].clone();
    assert_eq!(spec["workload"]["manifests"], manifests);
    assert_eq!(
        spec["manifestConfigs"][0]["resourceIdentifier"],
        json!({"group": "", "name": "old", "namespace": "", "resource": "pods"})
    );
    assert_eq!(work_writes(&outcome), ["update ManifestWork c/c-klusterlet"]);

    let enable = patch("ManagedCluster c", json!({"metadata": {"annotations": null}}));
    let spec = object(&alone(&objects, &[&enable]), KLUSTERLET_WORK)["spec"].clone();
    assert_eq!((spec["manifestConfigs"].items().len(), spec["workload"]["manifests"].items().len()), (0, 2));
}

#[test]
fn the_condition_waits_for_both_works_and_is_not_withdrawn() {
    let steps = [available(KLUSTERLET_WORK, "True"), available(CRD_WORK, "True"), available(KLUSTERLET_WORK, "False")];
    let steps = steps.each_ref().map(String::as_str);
    let after = |count: usize| alone(&[cluster("c"), valid_secret("c")], &steps[..count]);
    assert_eq!(import_condition(&after(1)), "False ManagedClusterWaitForImporting: Wait for importing");
    assert!(blockers(&after(1)).starts_with("wait for ManifestWork c/c-klusterlet-crds: the work agent has not"));
    assert_eq!([import_condition(&after(2)), import_condition(&after(3))], [IMPORTED; 2]);
    assert!(object(&after(3), "ManagedCluster c").condition_is_true(CLUSTER_AVAILABLE));
}

#[test]
fn another_controllers_importing_condition_stays_while_works_are_missing_or_unavailable() {
    let importing =
        json!({"type": IMPORT_SUCCEEDED, "status": "False", "reason": "ManagedClusterImporting", "message": "m"});
    let cluster = cluster("c").with(json!({"status": {"conditions": [importing]}}));
    let outcome = alone(&[cluster], &[&apply(valid_secret("c"))]);
    assert_eq!(import_condition(&outcome), "False ManagedClusterImporting: m");
    assert_eq!(events(&outcome, "c"), [""; 0]);
}

#[test]
fn an_empty_immediate_import_is_completed_on_success() {
    for (given, expected) in [("", "Completed"), ("other", "other")] {
        let outcome = run(&[cluster("c").annotated(IMMEDIATE_IMPORT_ANNOTATION, given), valid_secret("c")], &[]);
        assert_eq!(object(&outcome, "ManagedCluster c").annotation(IMMEDIATE_IMPORT_ANNOTATION), Some(expected));
        assert_eq!(import_condition(&outcome), IMPORTED);
    }
}

#[test]
fn an_import_emits_each_event_once_and_a_restart_none() {
    let outcome = run(&[cluster("c"), valid_secret("c")], &["- restart:"]);
    assert_eq!(events(&outcome, "c"), ["Normal Imported", "Normal WaitForImporting"]);
    assert_eq!(
        events(&outcome, "multicluster-engine"),
        ["Normal ManagedClusterFinalizerAdded", "Normal ManifestWorkCreated"]
    );
    let regarding = object(&outcome, "Event c/*")["involvedObject"].clone();
    assert_eq!(["kind", "namespace", "name"].map(|field| regarding[field].str()), ["ManagedCluster", "c", "c"]);
    assert_eq!(decisions(&outcome), "");
}
