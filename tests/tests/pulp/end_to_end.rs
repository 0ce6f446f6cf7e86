use evenkeel_sim::api::KindRules;
use evenkeel_tests::{ControlPlane, Process, assert_plays_alike_for_real, evenkeel_operator, eventually, program};

use super::*;

fn start(plane: &ControlPlane) -> Process {
    plane.run_operator(&["--controllers", "pulp"], &[("WATCH_NAMESPACE", "pulp")])
}

/// Reports every workload as rolled out and every Job as complete, until the Pulp has finished.
fn run_pods_until_finished(plane: &ControlPlane, key: &Key) -> Object {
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
            let pulp = stage.get(key).unwrap();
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
    assert!(run_pods_until_finished(&plane, &PULP.key("pulp", "repo")).condition_is_true(FINISHED));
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
    assert_eq!(
        run_pods_until_finished(&plane, &PULP.key("pulp", "repo"))["status"]["image"],
        "quay.io/pulp/pulp-minimal:3.81"
    );
    plane.steps("- expect: {Deployment pulp/*: 4, PodDisruptionBudget pulp/*: 0, HorizontalPodAutoscaler pulp/*: 0}");
}

#[test]
fn a_v1beta2_pulp_and_a_galaxy_one_finish_with_no_storage_given() {
    const BETA: Kind = Kind::new("repo-manager.pulpproject.org", "v1beta2", "Pulp");
    let (Some(python), Some(mut plane)) = (program("python3"), ControlPlane::start()) else { return };
    plane.define([KindRules::custom(BETA).with_status()]);
    let _operator = start(&plane);
    let inline = json!({"api_root": "/x/", "sizes": [1, true, null], "pair": "(1, 2)", "quote": "\""});
    let galaxy = json!({"deployment_type": "galaxy", "deploy_ee_defaults": true});
    let [plain, galaxy] =
        [("plain", json!({"pulp_settings": inline, "content": {}})), ("galaxy", galaxy)].map(|(name, spec)| {
            let pulp = Object::named(BETA.key("pulp", name), json!({"spec": spec}));
            plane.call(&Call::Create(pulp.clone())).unwrap();
            run_pods_until_finished(&plane, pulp.key())
        });
    assert!(plain.condition_is_true(FINISHED) && galaxy.condition_is_true("Galaxy-Operator-Finished-Execution"));
    plane.steps(
        "
- expect:
    Deployment pulp/plain-content: {spec: {replicas: 2}}
    Deployment pulp/plain-worker: {spec: {replicas: 0}}
    Deployment pulp/galaxy-api: {metadata: {labels: {app: pulp-api, app.kubernetes.io/name: galaxy-api}}}
    CronJob pulp/galaxy-ee-defaults: present
    ConfigMap pulp/ee-default-images: present",
    );
    let get = |kind: Kind, name| plane.act(|stage| stage.get(&kind.key("pulp", name))).unwrap();
    let scratch = |workload: Object| {
        let volumes = workload["spec"]["template"]["spec"]["volumes"].items().iter();
        volumes.filter(|volume| volume["emptyDir"].is_object()).map(|volume| volume["name"].text()).collect::<Vec<_>>()
    };
    assert_eq!(scratch(get(kinds::STATEFUL_SET, "plain-database")), ["plain-postgres"]);
    assert_eq!(scratch(get(kinds::DEPLOYMENT, "plain-api")), ["tmp-file-storage", "assets-file-storage"]);
    let settings = settings::evaluate(&python, &get(kinds::SECRET, "plain-server"));
    let inline: Json = ["API_ROOT", "SIZES", "PAIR", "QUOTE"].iter().map(|name| settings[*name].clone()).collect();
    assert_eq!(inline, json!(["/x/", [1, true, null], [1, 2], "\""]));

    // A new pod would have an empty database.
    let patch = json!({"spec": {"database": {"postgres_image": "postgres:15"}}});
    plane.call(&Call::Patch { key: plain.key().clone(), part: Part::Main, patch }).unwrap();
    run_pods_until_finished(&plane, plain.key());
    assert_eq!(get(kinds::STATEFUL_SET, "plain-database").generation(), 1);
}

#[test]
fn shipped_scenarios_end_alike_on_a_real_control_plane() {
    evenkeel_tests::shipped_scenarios("pulp-").iter().for_each(assert_plays_alike_for_real);
}
