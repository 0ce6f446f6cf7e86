use evenkeel_tests::{ControlPlane, Process, evenkeel_operator, eventually};

use super::*;

fn start(plane: &ControlPlane) -> Process {
    plane.run_operator(&["--controllers", "pulp"], &[("WATCH_NAMESPACE", "pulp")])
}

/// Reports every workload as rolled out and every Job as complete, until the Pulp has finished.
fn run_pods_until_finished(plane: &ControlPlane, name: &str) -> Object {
    eventually(|| {
        plane.act(|stage| {
            let now = timestamp(stage.now);
            for kind in [kinds::DEPLOYMENT, kinds::STATEFUL_SET, kinds::JOB] {
                for object in stage.list(Source::within(kind.clone(), "pulp")) {
                    let count = &object["spec"]["replicas"];
                    let conditions =
                        ["SuccessCriteriaMet", "Complete"].map(|kind| json!({"type": kind, "status": "True"}));
                    let done = match kind == kinds::JOB {
                        true if object.condition_is_true("Complete") => continue,
                        true => json!({"startTime": now, "completionTime": now, "conditions": conditions}),
                        false => json!({
                            "observedGeneration": object.generation(),
                            "replicas": count, "updatedReplicas": count, "readyReplicas": count,
                        }),
                    };
                    stage.perform(Action::update_status(&object, "", |status| status.merge(&done)));
                }
            }
            let pulp = stage.get(&PULP.key("pulp", name)).unwrap();
            let is_finished = pulp["status"]["conditions"].items().iter().any(|condition| {
                condition["reason"] == "OperatorFinishedExecution"
                    && condition["observedGeneration"].as_i64() == Some(pulp.generation())
            });
            if is_finished { Ok(pulp) } else { Err(pulp["status"].clone()) }
        })
    })
}

#[test]
fn the_operator_installs_restarts_in_silence_and_upgrades_under_its_own_crd_and_roles() {
    let Some(plane) = ControlPlane::start() else { return };
    let crd = evenkeel_operator().args(["manifests", "--controllers", "pulp", "--crds"]).output().unwrap();
    std::fs::write(plane.folder().join("crd.yaml"), crd.stdout).unwrap();
    plane.kubectl(&["apply", "--filename", "crd.yaml"]);
    eventually(|| plane.call(&Call::List(Source::all(PULP))));
    let block = json!({"pdb": {"minAvailable": 1}, "hpa": {"enabled": true, "max_replicas": 3}});
    let spec =
        json!({"cache": {"redis_storage_class": "standard"}, "web": {}, "ingress_type": "nodeport", "api": block});
    plane.steps(&apply(pulp(spec)));
    let mut operator = start(&plane);
    assert!(run_pods_until_finished(&plane, "repo").condition_is_true(FINISHED));
    plane.steps("- expect: {Deployment pulp/*: 5, Role pulp/repo: present, Event pulp/*: present}");
    let table = plane.kubectl(&["get", "pulps", "--namespace", "pulp"]);
    assert!(table.contains("pulp-minimal:3.80") && table.contains("OperatorFinishedExecution"), "{table}");
    plane.await_silence(0);
    assert!(operator.terminate().success());
    assert!(!operator.log().contains("forbidden"), "{}", operator.log());

    let (requests, writes) = (plane.operator_requests().len(), plane.operator_writes());
    let _operator = start(&plane);
    plane.await_silence(requests);
    assert_eq!(plane.operator_writes(), writes);

    plane.steps(
        "- patch: {Pulp pulp/repo: {spec: {image_version: '3.81', image_web_version: '3.81', api: null, cache: null}}}",
    );
    assert_eq!(run_pods_until_finished(&plane, "repo")["status"]["image"], "quay.io/pulp/pulp-minimal:3.81");
    plane.steps("- expect: {Deployment pulp/*: 4, PodDisruptionBudget pulp/*: 0, HorizontalPodAutoscaler pulp/*: 0}");
}
