//! Adopting what the Go operator made. The calm case is the shipped scenario.

use super::*;

/// The shipped installation, with these steps taken before and after the operator starts.
fn adopt(before: &[&str], after: &[&str]) -> Outcome {
    let source = shipped_scenario("pulp-takeover").source;
    let (objects, _) = source.split_once("\nsteps:").unwrap();
    play(&scenario(&format!("{objects}\nsteps:\n{}\n- start: operator\n{}", before.join("\n"), after.join("\n"))))
}

/// The workloads whose pod template the controller has changed.
fn restarted(outcome: &Outcome) -> Vec<String> {
    let changes = outcome.world.timeline().changes().filter(|(entry, _)| entry.actor == "pulp");
    let pairs = changes.filter_map(|(_, change)| change.old.as_ref().zip(change.new.as_ref()));
    let changed = pairs.filter(|(old, new)| old["spec"]["template"] != new["spec"]["template"]);
    let mut names: Vec<String> = changed.map(|(old, _)| old.name().into()).collect();
    names.sort();
    names
}

#[test]
fn a_takeover_changes_no_pod_template_and_runs_no_job() {
    for before in [&[][..], &["- delete: Job pulp/*"]] {
        let outcome = adopt(before, &["- restart:", "- wait: 2h", DONE]);
        assert_eq!((restarted(&outcome), created(&outcome, kinds::JOB)), (vec![], vec![]));
    }
}

#[test]
fn adopted_pods_restart_when_what_they_mount_changes() {
    let rotation = apply(filled("repo-db-fields-encryption", &["database_fields.symmetric.key"], "new\nmade-up"));
    assert_eq!(restarted(&adopt(&[], &[&rotation, DONE])), ["repo-api", "repo-content", "repo-worker"]);
}

#[test]
fn what_the_go_operator_had_not_applied_yet_is_applied() {
    let password = apply(filled("repo-admin-password", &["password"], "new"));
    let outcome = adopt(&[&edit(json!({"content": {"gunicorn_workers": 5}})), &password], &[DONE]);
    assert_eq!(restarted(&outcome), ["repo-content"]);
    assert_eq!(started(&outcome, "reset-admin-password").len(), 1);
}

#[test]
fn a_migration_that_the_go_operator_recorded_though_it_failed_is_run_again() {
    let failed = json!({"status": {"conditions": [{"type": "Failed", "status": "True"}]}});
    let unsettled = patch("Pulp pulp/repo", json!({"metadata": {"annotations": null}}));
    let outcome = adopt(&[&unsettled, &patch("Job pulp/*", failed)], &[DONE]);
    assert_eq!(started(&outcome, "migration").len(), 1);
}
