//! Conditions and Events.

use super::*;

#[test]
fn a_finished_pulp_mirrors_its_spec_and_has_each_event_once() {
    let outcome =
        run(&[pulp(json!({"cache": {}, "ingress_type": "nodeport"}))], &["- delete: Deployment pulp/repo-api", DONE]);
    let mut status = object(&outcome, "Pulp pulp/repo")["status"].clone();
    let line = |condition: &Json| ["type", "status", "reason"].map(|field| condition[field].str()).join(" ").into();
    status["conditions"] = status["conditions"].items().iter().map(line).collect::<Vec<Json>>().into();
    status["events"] = created(&outcome, kinds::EVENT).iter().map(|event| event["reason"].clone()).collect();
    insta::assert_snapshot!(format!("{:#}", serde_json::json!(status)));
}

#[test]
fn a_pulp_is_not_finished_until_a_changed_workload_has_rolled_out() {
    let change = edit(json!({"worker": {"env_vars": [{"name": "A", "value": "1"}]}}));
    let waiting = "{status: {conditions: [{type: Pulp-Worker-Ready, reason: UpdatingWorkerDeployment}, {reason: OperatorRunning}]}}";
    let waiting = expect(&format!("Pulp pulp/repo: {waiting}"));
    run(&[pulp(json!({}))], &["- stop: workload-controller", &change, &waiting, "- start: workload-controller", DONE]);
}

/// PLP-3.
#[test]
fn a_step_that_always_fails_is_reported_once_and_retried_ever_more_slowly() {
    let taken = json!({"spec": {"type": "NodePort", "ports": [{"port": 1, "nodePort": 30001}]}});
    let objects = [manifest(kinds::SERVICE, "other", taken), pulp(json!({}))];
    let clash = edit(json!({"ingress_type": "nodeport", "nodeport_port": 30001}));
    let (soon, later) = (run(&objects, &[&clash, "- wait: 1m"]), run(&objects, &[&clash, "- wait: 1h"]));
    assert!(verdict(&soon).contains("already allocated"), "{}", verdict(&soon));
    assert_eq!(last_writes(&later), last_writes(&soon));
    let failures = |outcome: &Outcome| {
        outcome.world.engine().unwrap().failure(&kinds::SERVICE.key("pulp", "repo-web-svc")).unwrap().count
    };
    let (in_the_first_minute, in_a_later_minute) = (failures(&soon), (failures(&later) - failures(&soon)) / 59);
    assert!((1..in_the_first_minute / 2).contains(&in_a_later_minute), "{in_the_first_minute}, {in_a_later_minute}");
}
