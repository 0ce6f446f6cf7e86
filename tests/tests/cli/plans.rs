use super::*;

const NEW_IMAGE: &str = "{apiVersion: repo-manager.pulpproject.org/v1, kind: Pulp, metadata: {name: repo}, spec: {image_version: '3.81', image_web_version: '3.81'}}";
const NEW_PASSWORD: &str = "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: platform}, stringData: {password: third-password}, stringdata: {a: third-password}}";

fn plan_applying(dump: &Json, manifest: &str, more: &[&str]) -> Said {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, manifest).unwrap();
    call_on(dump.to_string(), &[&["plan", "FILE", "--apply", file.path().to_str().unwrap()], more].concat())
}

#[test]
fn a_settled_cluster_gets_no_change_whether_or_not_its_secrets_are_redacted() {
    for (name, steps) in
        [("pulp-install", 0), ("pulp-takeover", 1), ("operands-secret-rotation", 2), ("works-detach", 0)]
    {
        for dump in [dump_after(name, steps), redacted(dump_after(name, steps))] {
            let said = call_on(dump.to_string(), &["plan", "FILE", "--output", "json"]);
            assert_eq!(
                (said.status, &said.json()["changes"]),
                (0, &json!([])),
                "{name}: {} {}",
                said.json()["problems"],
                said.json()["unfinished"]
            );
        }
    }
}

#[test]
fn a_plan_leads_with_its_verdict_and_with_what_is_destructive() {
    let dump = dump_after("works-detach", 0).to_string();
    let said = call_on(&dump, &["plan", "FILE", "--delete", "ManagedCluster/edge"]);
    assert_eq!(said.status, 0);
    insta::assert_snapshot!(said.out);
    assert_eq!(
        call_on(&dump, &["plan", "FILE", "--delete", "managedclusters/edge", "--fail-on-destructive"]).status,
        1
    );
    assert_eq!(call_on(&dump, &["plan", "FILE", "--fail-on-destructive"]).status, 0);
}

#[test]
fn a_new_pulp_image_is_a_migration_and_restarts_even_with_redacted_secrets() {
    for dump in [dump_after("pulp-install", 0), redacted(dump_after("pulp-install", 0))] {
        let json = plan_applying(&dump, NEW_IMAGE, &["--namespace", "pulp", "--output", "json"]).json();
        assert_eq!(json["verdict"], "converges");
        assert!(json["destructive"].find("hazard", "migration").is_some());
        assert_eq!(json["destructive"].find("name", "repo-api").unwrap()["hazard"], "pod restart");
        assert!(json["destructive"].find("name", "repo-database").is_none());
    }
}

#[test]
fn an_actor_that_does_nothing_leaves_the_plan_stuck() {
    let arguments = ["plan", "FILE", "--delete", "ManagedCluster/edge", "--without", "work-agent"];
    let said = call_on(dump_after("works-detach", 0).to_string(), &arguments);
    assert!(
        said.status == 1 && said.out.starts_with("Verdict: stuck") && said.out.contains("work-agent does nothing"),
        "{}",
        said.out
    );
}

#[test]
fn no_secret_value_reaches_a_diff_the_json_or_the_report() {
    let (dump, page) = (dump_after("operands-secret-rotation", 0), tempfile::NamedTempFile::new().unwrap());
    let text = plan_applying(&dump, NEW_PASSWORD, &["--diff", "--report", page.path().to_str().unwrap()]).out;
    assert!(
        text.contains("update Secret billing/postgres-login") && text.contains("pod restart: Deployment billing/web"),
        "{text}"
    );
    let all = [
        text,
        plan_applying(&dump, NEW_PASSWORD, &["--diff", "-o", "json"]).out,
        std::fs::read_to_string(page).unwrap(),
    ]
    .concat();
    for secret in ["first-password", "third-password", "Zmlyc3QtcGFzc3dvcmQ", "dGhpcmQtcGFzc3dvcmQ"] {
        assert!(!all.contains(secret), "{secret}");
    }
}

#[test]
fn a_change_that_hangs_on_a_redacted_value_is_uncertain() {
    let request = "{apiVersion: operator.ibm.com/v1alpha1, kind: OperandRequest, metadata: {name: app, namespace: search}, spec: {requests: [{registry: common, registryNamespace: platform, operands: [{name: postgres}]}]}}";
    let json = plan_applying(&redacted(dump_after("operands-secret-rotation", 0)), request, &["-o", "json"]).json();
    assert!(json["changes"].find("kind", "Secret").unwrap()["uncertain"].is_true(), "{json}");
    assert!(json["changes"].find("kind", "OperandRequest").unwrap()["uncertain"].is_null());
}

#[test]
fn a_redacted_import_secret_is_a_gap_only_for_a_change_that_needs_its_values() {
    let (whole, label) = (
        dump_after("works-detach", 0),
        "{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: edge, labels: {a: b}}}",
    );
    let dump = redacted(whole.clone());
    assert_eq!(call_on(dump.to_string(), &["plan", "FILE", "--delete", "ManagedCluster/edge"]).status, 0);
    let why = call_on(dump.to_string(), &["why", "ManagedCluster/edge", "FILE"]);
    assert!(why.status == 0 && why.out.ends_with("not checked:\n  Secret edge/edge-import\n"), "{}", why.out);
    let edit = plan_applying(&dump, label, &[]);
    assert!(edit.status == 3 && edit.out.contains("--raw /api/v1/namespaces/edge/secrets/edge-import"), "{}", edit.out);

    let secret = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&secret, whole["items"].find("kind", "Secret").unwrap().to_string()).unwrap();
    assert_eq!(plan_applying(&dump, label, &[secret.path().to_str().unwrap()]).status, 0);
}

/// What a plan with no option names, like `create Service repo-api-svc`.
/// All that is in the settings Secret hangs on secret values, so it is left out.
fn pending(dump: &Json) -> Vec<String> {
    let json = call_on(dump.to_string(), &["plan", "FILE", "-o", "json"]).json();
    let named =
        json["changes"].items().iter().chain(json["destructive"].items()).filter(|it| it["name"] != "repo-server");
    named
        .map(|it| format!("{}{} {} {}", it["op"].str(), it["hazard"].str(), it["kind"].str(), it["name"].str()))
        .collect()
}

#[test]
fn redaction_hides_no_pending_change_and_makes_none_up() {
    let start = shipped_scenario("pulp-install").source.split("\nsteps:").next().unwrap().to_owned();
    let after = |step: &str| dump_of(&story(&format!("{start}\nsteps:\n- stop: operator\n- {step}")));
    for dump in [
        after("patch: {Pulp pulp/repo: {spec: {image_version: '3.99', image_web_version: '3.99'}}}"),
        after("delete: Service pulp/repo-api-svc"),
        after("delete: Deployment pulp/repo-api"),
        dump_after("pulp-takeover", 0),
    ] {
        assert!(!pending(&dump).is_empty());
        assert_eq!(pending(&redacted(dump.clone())), pending(&dump));
    }
}

#[test]
fn a_proposal_that_alters_the_settings_restarts_pods_even_with_redacted_secrets() {
    let debugging = "{apiVersion: repo-manager.pulpproject.org/v1, kind: Pulp, metadata: {name: repo, namespace: pulp}, spec: {enable_debugging: true}}";
    for dump in [dump_after("pulp-install", 0), dump_after("pulp-takeover", 1)] {
        let json = plan_applying(&redacted(dump), debugging, &["-o", "json"]).json();
        assert_eq!(json["destructive"].find("name", "repo-api").unwrap()["hazard"], "pod restart");
    }
}

#[test]
fn an_object_that_the_operator_would_never_see_is_a_mistake() {
    let said = plan_applying(&dump_after("pulp-install", 0), NEW_IMAGE, &[]);
    assert!(said.status == 2 && said.error.contains("does not watch Pulp default/repo"), "{}", said.error);
    assert!(plan_applying(&dump_after("pulp-install", 0), "# nothing", &[]).error.contains("it holds no object"));
}

#[test]
fn a_plan_can_be_played_under_faults() {
    let arguments = ["plan", "FILE", "--delete", "ManagedCluster/edge", "--explore=20", "-o", "json"];
    let json = call_on(dump_after("works-detach", 0).to_string(), &arguments).json();
    assert!(
        json["exploration"]["runs"].as_i64() > Some(200) && json["exploration"]["failures"].is_empty(),
        "{}",
        json["exploration"]
    );
}

#[test]
fn a_proposal_that_makes_no_sense_is_bad_input() {
    let dump = dump_after("works-detach", 0).to_string();
    for (option, value, cause) in [
        ("--delete", "ManagedCluster/absent", "the dump has no ManagedCluster absent"),
        ("--delete", "edge", "should be like KIND/NAME"),
        ("--at", "+262142-12-31T23:59:00Z", "past the year"),
        ("--without", "nobody", "unknown actor"),
        ("--controllers", "wroks", "choose from samples"),
        ("--apply", "nowhere.yaml", "--apply: nowhere.yaml: No such file"),
    ] {
        let said = call_on(&dump, &["plan", "FILE", option, value]);
        assert!(said.status == 2 && said.error.contains(cause), "{}", said.error);
    }
}

/// Formats that users have stored must open in every later version.
#[test]
fn the_first_snapshot_and_failure_formats_still_open() {
    let plan = call(&[
        "plan",
        "tests/stored/snapshot-1.json",
        "--delete=ManagedCluster/edge-1",
        "--delete=ManagedCluster/edge-2",
        "-o",
        "json",
    ]);
    assert_eq!(
        (plan.status, plan.json()["changes"].find("kind", "ManagedCluster").unwrap()["op"].str()),
        (0, "delete")
    );
    let replay = call(&["replay", "tests/stored/failure-1.json"]);
    assert!(replay.status == 1 && replay.out.contains("creationTimestamp should be"), "{}", replay.error);
}

#[test]
fn a_plan_reads_variables_as_the_operator_does() {
    let settings = ["--set", "POD_NAMESPACE=elsewhere", "--set", "RELEASE_VERSION=9.9.9", "--output", "json"];
    let said = call_on(dump_after("samples-install", 0).to_string(), &[&["plan", "FILE"], &settings[..]].concat());
    let assumptions = said.json()["assumptions"].to_string();
    assert!(assumptions.contains("elsewhere") && assumptions.contains("9.9.9"), "{assumptions}");
}

#[test]
fn a_work_that_has_to_be_made_from_a_redacted_secret_is_a_gap_that_no_snapshot_fills() {
    let mut dump = dump_after("works-detach", 0);
    dump["items"].items_mut().retain(|item| item["metadata"]["name"] != "edge-klusterlet");
    let dump = redacted(dump).to_string();
    for command in [&["plan", "FILE"][..], &["why", "ManagedCluster/edge", "FILE"]] {
        let said = call_on(&dump, command);
        assert!(said.status == 3 && said.out.contains("the real values of Secret edge/edge-import"), "{}", said.out);
        assert!(!said.out.contains("evenkeel-operator snapshot"), "{}", said.out);
    }
}
