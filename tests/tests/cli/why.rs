use super::*;

/// Asks about a cluster that has gone through a shipped scenario's beginning and then these steps.
#[track_caller]
fn why(name: &str, steps: &str, arguments: &[&str]) -> String {
    let source = shipped_scenario(name).source;
    let outcome = story(&format!("{}\nsteps:\n{steps}", source.split("\nsteps:").next().unwrap()));
    let [said, blind] = [dump_of(&outcome), redacted(dump_of(&outcome))]
        .map(|dump| call_on(dump.to_string(), &[&["why"], arguments, &["FILE"]].concat()));
    assert!(
        blind.out.starts_with(&said.out) && blind.status == said.status,
        "redaction changes the answer: {}",
        blind.out
    );
    format!("{}{}exit status {}", said.out, said.error, said.status)
}

#[test]
fn a_detach_is_held_by_an_add_on() {
    let steps = "- delete: ManifestWork edge/audit\n- stop: addon-manager\n- delete: ManagedCluster edge";
    insta::assert_snapshot!(why("works-detach", steps, &["ManagedCluster/edge"]));
}

#[test]
fn a_postponed_work_holds_a_detach_until_a_time() {
    insta::assert_snapshot!(why("works-detach", "- delete: ManagedCluster edge", &["ManagedCluster/edge"]));
}

#[test]
fn a_request_waits_for_a_person_to_approve_its_plan() {
    insta::assert_snapshot!(why("operands-upgrade", "- wait: 1m", &["OperandRequest/app", "-n", "billing"]));
}

#[test]
fn an_upgrade_of_pulp_is_held_by_its_failed_migration() {
    let steps =
        "- break: migration\n- patch: {Pulp pulp/repo: {spec: {image_version: '3.81', image_web_version: '3.81'}}}";
    insta::assert_snapshot!(why("pulp-failed-migration", steps, &["pulp/repo"]));
}

#[test]
fn an_upgrade_of_the_samples_is_held_by_an_invalid_config() {
    let steps = "- patch: {Config cluster: {spec: {architectures: [vax]}}}\n- restart: {release: 4.22.0, content: content/4.22}";
    insta::assert_snapshot!(why(
        "samples-upgrade",
        steps,
        &["ClusterOperator/openshift-samples", "--release", "4.22.0"]
    ));
}

#[test]
fn a_settled_object_waits_for_nothing() {
    assert!(why("pulp-install", "- wait: 1s", &["Pulp/repo"]).ends_with("exit status 0"));
    assert!(why("operands-shared", "- wait: 1s", &["database/shared"]).ends_with("exit status 0"));
    assert!(why("operands-shared", "- wait: 1s", &["OperandRequest/billing/app"]).ends_with("exit status 0"));
    assert_eq!(
        why("works-detach", "- wait: 1s", &["ManagedCluster/edge"]),
        "ManagedCluster edge\n  is waiting for nothing\nexit status 0"
    );
}

#[test]
fn work_that_no_operator_has_done_is_pointed_out() {
    let answer = why("works-detach", "- stop: operator\n- delete: ManagedCluster edge", &["ManagedCluster/edge"]);
    assert!(answer.contains("evenkeel would do this at once"), "{answer}");
}

#[test]
fn an_object_is_not_blamed_for_the_wait_of_what_it_belongs_to() {
    let answer = why("works-detach", "- delete: ManagedCluster edge", &["ManifestWork/database"]);
    assert!(
        answer.contains("\n  belongs to ManagedCluster edge\n") && answer.contains("\n      waits until"),
        "{answer}"
    );
}

#[test]
fn a_kind_may_go_by_its_short_name() {
    assert!(why("operands-shared", "- wait: 1s", &["opreg/common"]).starts_with("OperandRegistry "));
    assert!(why("works-detach", "- wait: 1s", &["mcl/edge"]).starts_with("ManagedCluster edge"));
    assert!(why("samples-install", "- wait: 1s", &["is/ruby", "--controllers=works"]).starts_with("ImageStream "));
}

#[test]
fn an_object_leads_to_its_cluster_scoped_owner() {
    let owner = "{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, name: edge}";
    let owned = format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{namespace: default, name: a, ownerReferences: [{owner}]}}}}"
    );
    let said = why("works-detach", &format!("- apply: {owned}\n- delete: ManagedCluster edge"), &["cm/a"]);
    assert!(said.contains("belongs to ManagedCluster edge"), "{said}");
}
