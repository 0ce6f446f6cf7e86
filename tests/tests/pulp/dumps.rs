//! `why` on a snapshot, which holds no Secret values.

use super::*;

/// What it prints, as JSON, for a redacted dump of the end of a run.
fn why(outcome: &Outcome) -> Json {
    let redactor = Redactor::new(outcome.world.controllers(), []);
    let items: Json = outcome.world.server().objects().map(|object| redactor.object(object).json().clone()).collect();
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    std::fs::write(&file, json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()).unwrap();
    let output = evenkeel_tests::evenkeel()
        .args(["why", "pulp/repo"])
        .arg(file.path())
        .args(["--output", "json"])
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// With one of each kind, so that the dump is known to cover them.
fn complete(steps: &[&str]) -> Outcome {
    let [key, scripts] = signing_secrets();
    let spec = json!({
        "signing_secret": "key", "signing_scripts": "scripts", "ldap": {"config": "ldap"},
        "api": {"pdb": {"minAvailable": 1}, "hpa": {"enabled": true, "max_replicas": 2}},
        "ingress_type": "ingress", "ingress_class_name": "other", "ingress_host": "pulp.example",
    });
    run(&[key, scripts, filled("ldap", &["auth_ldap_start_tls"], "true"), pulp(spec)], steps)
}

#[test]
fn a_settled_pulp_waits_for_nothing() {
    for steps in [&[DONE][..], &["- delete: Job pulp/repo-signing*", DONE]] {
        assert_eq!(why(&complete(steps))["chain"], json!([]));
    }
}

#[test]
fn why_names_a_failed_migration_and_nothing_else() {
    let outcome = complete(&["- break: migration", UPGRADE]);
    let answer = why(&outcome).to_string();
    let job = started(&outcome, "migration").pop().unwrap();
    assert!(answer.contains(&format!("kubectl logs -n pulp job/{}", job.name())), "{answer}");
    assert!(!answer.contains("Deployment") && !answer.contains("admin-password"), "{answer}");
}
