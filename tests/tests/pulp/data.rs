//! Stored data stays, and stays readable.

use super::*;

const DEFAULT_13: &str = "- restart: {variables: {RELATED_IMAGE_PULP_POSTGRES: 'postgres:13'}}";
const DEFAULT_15: &str = "- restart: {variables: {RELATED_IMAGE_PULP_POSTGRES: 'postgres:15'}}";

fn database_image(outcome: &Outcome) -> Text {
    object(outcome, "StatefulSet pulp/repo-database")["spec"]["template"]["spec"]["containers"][0]["image"].text()
}

#[test]
fn a_lost_field_key_or_database_password_is_reported_and_never_made_again() {
    for name in ["repo-db-fields-encryption", "repo-postgres-configuration"] {
        let outcome = run(&[pulp(json!({}))], &[&format!("- delete: Secret pulp/{name}"), "- restart:", "- wait: 1h"]);
        assert!(verdict(&outcome).starts_with("SecretLost") && verdict(&outcome).contains(name));
        assert_eq!(last_writes(&outcome), ["update status of Pulp pulp/repo"]);
        assert!(blockers(&outcome).contains("restore the Secret from a backup"));
    }
}

#[test]
fn naming_a_field_key_that_does_not_exist_makes_none() {
    let outcome = run(&[pulp(json!({}))], &[&edit(json!({"db_fields_encryption_secret": "typo"}))]);
    assert!(verdict(&outcome).starts_with("SecretLost"));
    assert_eq!(last_writes(&outcome), ["update status of Pulp pulp/repo"]);
}

#[test]
fn the_secrets_that_guard_no_data_are_made_again() {
    let names = "[Secret pulp/repo-secret-key, Secret pulp/repo-admin-password, Secret pulp/repo-container-auth]";
    let outcome = run(&[pulp(json!({}))], &[&format!("- delete: {names}"), &expect("Secret pulp/*: 6"), DONE]);
    assert_eq!(started(&outcome, "reset-admin-password").len(), 2);
}

/// PLP-2.
#[test]
fn a_newer_default_leaves_the_database_on_its_version_and_says_so() {
    let install = [DEFAULT_13, &apply(pulp(json!({}))), DEFAULT_15, DONE];
    let outcome = run(&[], &install);
    assert_eq!(database_image(&outcome), "postgres:13");
    // `evenkeel plan` prints the reason of this write.
    let (entry, _) = outcome.world.timeline().changes().rfind(|(entry, _)| entry.actor == "pulp").unwrap();
    for told in [verdict(&outcome).as_str(), &entry.reason] {
        assert!(told.contains("stays on postgres:13") && told.contains("migrated first"), "{told}");
    }
    let rebuilt = run(&[], &[&install.join("\n"), "- delete: StatefulSet pulp/repo-database", DONE]);
    assert_eq!(database_image(&rebuilt), "postgres:13");
}

#[test]
fn a_pulp_that_is_deleted_and_created_again_finds_its_data_keys_and_database_version() {
    let install = apply(pulp(json!({})));
    let left = expect("Secret pulp/*: 3, PersistentVolumeClaim pulp/*: 2, Deployment pulp/*: 0, Role pulp/*: 0");
    let outcome = run(&[], &[DEFAULT_13, &install, "- delete: Pulp pulp/repo", &left, DEFAULT_15, &install, DONE]);
    assert_eq!(database_image(&outcome), "postgres:13");
    let secrets = created(&outcome, kinds::SECRET);
    for name in ["repo-db-fields-encryption", "repo-postgres-configuration", "repo-container-auth"] {
        assert_eq!(secrets.iter().filter(|secret| secret.name() == name).count(), 1);
    }
}

#[test]
fn claims_grow_on_request_and_never_shrink() {
    let sizes = |size| edit(json!({"file_storage_size": size, "database": {"postgres_storage_requirements": size}}));
    let grown = expect("PersistentVolumeClaim pulp/*: {spec: {resources: {requests: {storage: 20Gi}}}}");
    let outcome = run(&[pulp(json!({}))], &[&sizes("20Gi"), &grown, DONE, &sizes("1Gi"), &grown, DONE]);
    assert!(verdict(&outcome).contains("cannot shrink"));
}

#[test]
fn a_database_keeps_its_volume_when_the_spec_names_another_sort() {
    let swap = edit(json!({"database": {"postgres_storage_class": null, "pvc": "other"}}));
    let outcome = run(&[pulp(json!({}))], &[&swap, DONE]);
    assert!(verdict(&outcome).contains("keeps its volume"));
    assert!(!last_writes(&outcome).iter().any(|write| write.contains("StatefulSet")));
}

#[test]
fn an_object_that_someone_else_controls_is_reported_and_left_alone() {
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "other", "controller": true});
    let service = json!({"metadata": {"ownerReferences": [owner]}, "spec": {"ports": [{"port": 1}]}});
    let outcome = run(
        &[config_map("other", json!({})), manifest(kinds::SERVICE, "repo-api-svc", service), pulp(json!({}))],
        &["- wait: 1m", &expect("Service pulp/repo-api-svc: {spec: {ports: [{port: 1}]}}")],
    );
    assert!(verdict(&outcome).contains("is controlled by another ConfigMap named other"), "{}", verdict(&outcome));
}

#[test]
fn an_unmanaged_pulp_gets_no_write() {
    let outcome = run(&[pulp(json!({}))], &[&edit(json!({"unmanaged": true})), "- delete: Deployment pulp/repo-api"]);
    assert_eq!(last_writes(&outcome), [""; 0]);
}

#[test]
fn nothing_is_made_again_for_a_pulp_whose_deletion_is_seen_late() {
    let lag = "- fault: {lagWatch: {kind: Pulp, seconds: 16}}";
    let outcome =
        run(&[pulp(json!({}))], &[DONE, lag, "- delete: Pulp pulp/repo", &expect("Deployment pulp/*: absent")]);
    assert!(outcome.world.timeline().lives().values().all(|lives| lives.created <= 1));
}

#[test]
fn a_migration_run_again_after_a_move_to_an_external_database_finishes() {
    let mut story = shipped_scenario("pulp-external-database");
    let job = object(&play(&story), "Job pulp/repo-pulpcore-migration*");
    let again =
        format!("- fault: {{recreate: {}}}\n{}", Json::of(job.key()), expect("Job pulp/*: {status: {succeeded: 1}}"));
    story.steps.extend(cluster(&[], &[&again]).steps);
    play(&story);
}
