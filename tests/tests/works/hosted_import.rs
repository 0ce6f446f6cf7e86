//! A live cluster in hosted mode.

use super::*;

const KLUSTERLET_WORK: &str = "ManifestWork h/c-hosted-klusterlet";
const IMPORTED: &str = "True ManagedClusterImported: Import succeeded";
const NOT_READY: &str = "False ManagedClusterImporting: Wait for the user to provide the external managed kubeconfig";

fn hosted_and(others: &[Json]) -> Vec<Json> {
    [&[cluster("h"), namespace("h"), cluster("c").hosted_on("h"), namespace("c")], others].concat()
}

fn feedback(name: &str, status: &str) -> String {
    let manifest = json!({
        "resourceMeta": {"group": KLUSTERLET.group(), "resource": "klusterlets", "name": name},
        "statusFeedback": {"values": [{"name": READY_FEEDBACK, "fieldValue": {"string": status}}]},
    });
    patch(KLUSTERLET_WORK, json!({"status": {"resourceStatus": {"manifests": [manifest]}}}))
}

#[test]
fn the_condition_names_the_first_thing_that_is_missing() {
    let cases = [
        (
            cluster("c").annotated(MODE_ANNOTATION, "hosted"),
            "WaitForImporting: Waiting for the user to specify the hosting cluster",
        ),
        (cluster("c").hosted_on(""), "WaitForImporting: Waiting for the user to specify the hosting cluster"),
        (cluster("c").hosted_on("Not/a name"), "Importing: Hosting cluster is not a managed cluster of the hub"),
        (namespace("c"), "Importing: Wait for import secret to be created"),
        (import_secret("c", &[]), "ImportFailed: Import secret is invalid, error: the import.yaml is required"),
        (valid_secret("c"), "Importing: Wait for importing resources to be available on the hosting cluster"),
    ];
    let mut said = String::new();
    for (given, expected) in cases {
        let mut objects = hosted_and(&[valid_secret("h")]);
        objects.retain(|object| object["metadata"]["name"] != "c" || object["kind"] != given["kind"]);
        objects.push(given);
        let outcome = alone(&objects, &[]);
        assert_eq!(import_condition(&outcome), format!("False ManagedCluster{expected}"));
        let own = outcome.unfinished().into_iter().filter(|(event, _)| event.subject.name == "c");
        said.extend(own.map(|(_, action)| format!("{action}\n")));
    }
    insta::assert_snapshot!(said);
}

#[test]
fn a_terminating_host_fails_the_import_and_gets_no_work() {
    let steps = ["- delete: ManagedCluster h", &apply(valid_secret("c"))];
    let outcome = alone(&hosted_and(&[held_work("h", "w")]), &steps);
    assert_eq!(import_condition(&outcome), "False ManagedClusterImportFailed: The hosting cluster h is being deleted");
    assert_eq!(events(&outcome, "c"), ["Normal Importing", "Normal WaitForImporting", "Warning Failed"]);
    assert_eq!(works_in(&outcome, "h"), ["w!"]);
}

#[test]
fn the_mode_alone_decides_where_the_works_go() {
    for (mode, on_host, at_home) in [("Hosted", 1, 0), ("singletonHOSTED", 1, 0), ("Default", 0, 2), ("nonsense", 0, 2)]
    {
        let outcome = alone(&hosted_and(&[cluster("c").annotated(MODE_ANNOTATION, mode), valid_secret("c")]), &[]);
        assert_eq!((works_in(&outcome, "h").len(), works_in(&outcome, "c").len()), (on_host, at_home), "{mode}");
    }
}

#[test]
fn a_kubeconfig_placed_by_hand_gives_imported_which_falls_back_with_the_feedback() {
    let steps =
        [feedback("klusterlet-other", "True"), feedback("klusterlet-c", "true"), feedback("klusterlet-c", "False")];
    let steps = steps.each_ref().map(String::as_str);
    let after = |count: usize| import_condition(&run(&hosted_and(&[valid_secret("c")]), &steps[..count]));
    assert_eq!([0, 1, 2, 3].map(after), [NOT_READY, NOT_READY, IMPORTED, NOT_READY]);
}

#[test]
fn an_auto_import_secret_becomes_a_work_that_outlives_it() {
    let local = cluster("h").labelled("local-cluster", "true");
    let outcome = run(
        &hosted_and(&[local, valid_secret("c"), auto_import_secret("c", "kubeconfig")]),
        &[&expect("Secret c/auto-*: absent"), "- restart:"],
    );
    assert_eq!(import_condition(&outcome), IMPORTED);
    assert!(events(&outcome, "multicluster-engine").contains(&"Normal AutoImportSecretDeleted".into()));
    assert!(!writes(&outcome).iter().any(|write| write.starts_with("update ManifestWork")));
    let shown = |work: &Object| json!({"labels": work["metadata"]["labels"], "annotations": work["metadata"]["annotations"], "spec": work["spec"]});
    let works: Vec<Json> = outcome.world.server().list(&WORK, "h").map(shown).collect();
    insta::assert_snapshot!(format!("{:#}", serde_json::json!(works)));
}

#[test]
fn a_kept_auto_import_secret_stays() {
    let kept = auto_import_secret("c", "kubeconfig").annotated(KEEP_SECRET_ANNOTATION, "");
    let outcome = run(&hosted_and(&[valid_secret("c"), kept]), &[&expect("Secret c/auto-import-secret: present")]);
    assert!(events(&outcome, "multicluster-engine").contains(&"Normal AutoImportSecretSaved".into()));
}

#[test]
fn an_auto_import_secret_stays_while_no_work_can_hold_its_content() {
    let stuck = work("h", "c-hosted-kubeconfig").held_by(&["example.com/hold"]);
    let steps = [
        "- delete: ManifestWork h/c-hosted-kubeconfig",
        &feedback("klusterlet-c", "True"),
        &apply(auto_import_secret("c", "kubeconfig")),
        &expect("Secret c/auto-import-secret: present"),
        &release("ManifestWork h/c-hosted-kubeconfig"),
        &expect("Secret c/auto-import-secret: absent, ManifestWork h/c-hosted-kubeconfig: present"),
    ];
    run(&hosted_and(&[valid_secret("c"), stuck]), &steps);
}

#[test]
fn an_auto_import_secret_without_a_kubeconfig_is_reported() {
    let outcome = run(&hosted_and(&[valid_secret("c"), auto_import_secret("c", "token")]), &[]);
    let expected = "False ManagedClusterImporting: Build external managed kubeconfig manifest work failed, error: \
        import secret invalid, the field kubeconfig must exist in the secret for hosted mode";
    assert_eq!(import_condition(&outcome), expected);
}

#[test]
fn an_api_error_stays_out_of_the_condition() {
    let steps = ["- fault: {refuse: {code: 500, kind: ManifestWork}}", &apply(valid_secret("c"))];
    let outcome = run(&hosted_and(&[]), &steps);
    assert_eq!(import_condition(&outcome), NOT_READY);
    assert!(
        outcome.world.timeline().changes().all(|(_, change)| !change.object()["status"].to_string().contains("500"))
    );
}
