//! When the four Jobs run.

use super::*;

const OLD: &str = "quay.io/pulp/pulp-minimal:3.80";

fn images(outcome: &Outcome) -> [Text; 3] {
    SERVERS.map(|component| pod(outcome, component)["containers"][0]["image"].text())
}

#[test]
fn a_new_image_reaches_every_server_once_its_migration_has_completed() {
    let (objects, upgrade) = ([pulp(json!({}))], edit(json!({"image": "example.com/pulp", "image_version": "4"})));
    let held = run(&objects, &["- stop: job-controller", &upgrade]);
    assert_eq!(images(&held), [OLD; 3]);
    assert!(verdict(&held).starts_with("OperatorRunning"));
    assert_eq!(images(&run(&objects, &[&upgrade, DONE])), ["example.com/pulp:4"; 3]);
}

#[test]
fn a_component_that_stops_its_old_pods_first_switches_as_soon_as_the_job_exists() {
    let outcome =
        run(&[pulp(json!({"worker": {"strategy": {"type": "Recreate"}}}))], &["- stop: job-controller", UPGRADE]);
    assert_eq!(images(&outcome), [OLD, OLD, "quay.io/pulp/pulp-minimal:3.81"]);
}

#[test]
fn a_failed_migration_is_named_with_a_safe_next_step() {
    let outcome = run(&[pulp(json!({}))], &["- break: migration", UPGRADE]);
    assert_eq!(images(&outcome), [OLD; 3]);
    assert!(verdict(&outcome).starts_with("JobFailed"));
    let job = started(&outcome, "migration").pop().unwrap();
    insta::assert_snapshot!(blockers(&outcome).replace(job.name(), "JOB"));
}

#[test]
fn a_failing_job_is_retried_at_growing_intervals_up_to_a_limit() {
    let outcome = run(&[pulp(json!({}))], &["- break: migration", UPGRADE, "- wait: 50m"]);
    let start = |job: &Object| parse_time(&job["metadata"]["creationTimestamp"]).unwrap();
    let starts: Vec<Time> = started(&outcome, "migration")[1..].iter().map(start).collect();
    let half_minutes: Vec<i64> = starts.windows(2).map(|pair| (pair[1] - pair[0]).num_seconds() / 30).collect();
    assert_eq!(half_minutes, [1, 2, 4, 8, 16, 32, 32]);
}

#[test]
fn a_clock_that_runs_ahead_does_not_hurry_the_retries() {
    let jump = "- fault: {clockJump: {seconds: 3600}}";
    let outcome = run(&[pulp(json!({}))], &["- break: migration", jump, UPGRADE, "- wait: 1m"]);
    assert_eq!(started(&outcome, "migration").len(), 3);
}

#[test]
fn going_back_to_an_earlier_image_migrates_again() {
    let back = edit(json!({"image_version": "3.80", "image_web_version": "3.80"}));
    let outcome = run(&[pulp(json!({}))], &[UPGRADE, &back, DONE]);
    assert_eq!((started(&outcome, "migration").len(), images(&outcome)), (3, [OLD; 3].map(Text::from)));
}

#[test]
fn a_job_whose_image_cannot_be_pulled_gives_way_to_a_corrected_spec() {
    let typo = edit(json!({"image_version": "typo"}));
    run(&[pulp(json!({}))], &["- break: quay.io/pulp/pulp-minimal:typo", &typo, UPGRADE, "- wait: 6m", DONE]);
}

#[test]
fn a_migration_that_waits_for_a_database_that_never_starts_gives_way_to_one_for_the_external_database() {
    let outcome = run(
        &[filled("db", &DATABASE_KEYS, "5432")],
        &[
            "- break: docker.io/library/postgres:15",
            &apply(pulp(json!({"database": {"postgres_image": "docker.io/library/postgres:15"}}))),
            &edit(json!({"database": {"external_db_secret": "db"}})),
            "- wait: 16m",
            DONE,
        ],
    );
    assert_eq!(started(&outcome, "migration").len(), 2);
}

#[test]
fn no_job_runs_again_when_the_finished_ones_have_expired() {
    let outcome = run(&[pulp(json!({}))], &["- wait: 2h", &expect("Job pulp/*: 0"), "- restart:", DONE]);
    assert_eq!(created(&outcome, kinds::JOB).len(), 2);
}

#[test]
fn with_migrations_disabled_the_image_changes_without_a_job() {
    let outcome = run(&[pulp(json!({"disable_migrations": true}))], &[UPGRADE, DONE]);
    assert_eq!(started(&outcome, "migration").len(), 0);
    assert_eq!(images(&outcome), ["quay.io/pulp/pulp-minimal:3.81"; 3]);
}

#[test]
fn new_checksums_are_recorded_only_once_their_job_has_completed() {
    let recorded = |list| expect(&format!("Pulp pulp/repo: {{status: {{allowed_content_checksums: {list}}}}}"));
    run(
        &[pulp(json!({}))],
        &[
            "- break: allowed-content-checksums",
            &edit(json!({"allowed_content_checksums": ["sha256", "sha512"]})),
            &recorded("null"),
            "- fix: allowed-content-checksums",
            "- wait: 1m",
            &recorded(r#"'["sha256","sha512"]'"#),
            DONE,
        ],
    );
}

#[test]
fn signing_services_are_registered_with_the_keys_fingerprint_and_again_when_a_script_changes() {
    let [key, scripts] = signing_secrets();
    let outcome = run(
        &[key, scripts, pulp(json!({"signing_secret": "key", "signing_scripts": "scripts"}))],
        &[DONE, &apply(filled("scripts", &["apt_script.sh"], "#!/bin/sh")), DONE],
    );
    let jobs = started(&outcome, "signing-script");
    let [_, second] = &jobs[..] else { panic!("{} Jobs", jobs.len()) };
    let container = &second["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(container["env"].find("name", "PULP_SIGNING_KEY_FINGERPRINT").unwrap()["value"], FINGERPRINT);
    insta::assert_snapshot!(container["args"][0].str());
}
