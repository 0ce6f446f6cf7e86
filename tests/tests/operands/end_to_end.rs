//! The operator binary on a real control plane.

use evenkeel_tests::{ControlPlane, assert_plays_alike_for_real, evenkeel_operator, eventually, shipped_scenario};

use super::*;

const OLM_INSTALLS: &str = r#"
- expect: {Subscription platform/postgres: present}
- apply:
    apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata:
      name: postgres.v1.0.0
      namespace: platform
      annotations:
        alm-examples: '[{"apiVersion": "example.com/v1", "kind": "Database", "metadata": {"name": "shared"}, "spec": {"storage": "1Gi"}}]'
    status: {phase: Succeeded}
- patch: {Subscription platform/postgres: {status: {installedCSV: postgres.v1.0.0}}}
- expect:
    OperandRequest billing/app: {status: {phase: Running, members: [{phase: {operandPhase: Running}}]}}
    OperandRequest search/app: {status: {phase: Running, members: [{operandCRList: [{name: index}]}]}}
    ConfigMap platform/tuning: {metadata: {ownerReferences: [{kind: OperandConfig, blockOwnerDeletion: true}]}}
"#;

/// The kinds have no schema at first; this swaps in the shipped definitions.
fn define_as_shipped(plane: &ControlPlane) {
    let printed = evenkeel_operator().args(["manifests", "--controllers", "operands", "--crds"]).output().unwrap();
    std::fs::write(plane.folder().join("crds.yaml"), printed.stdout).unwrap();
    plane.kubectl(&["replace", "--filename", "crds.yaml"]);
    let resolves = || plane.command("kubectl").args(["get", "opreq,opreg,opcon,opbi"]).output().unwrap().status;
    eventually(|| resolves().success().then_some(()).ok_or("the short names are unknown"));
}

#[test]
fn the_operator_installs_restarts_in_silence_and_releases_with_rights_in_its_namespaces_only() {
    let Some(plane) = ControlPlane::start_for("operands") else { return };
    define_as_shipped(&plane);
    plane.take(&shipped_scenario("operands-shared").preparation);
    let mut services = plane.act(|stage| stage.get(&CONFIG.key("platform", "common"))).unwrap()["spec"].clone();
    let resource = &mut services["services"].items_mut()[0]["resources"].items_mut()[0];
    resource["ownerReferences"] =
        json!([{"apiVersion": CONFIG.api_version(), "kind": "OperandConfig", "name": "common", "controller": true}]);
    resource["unheardOf"] = json!({"big": 9_007_199_254_740_993_u64});
    plane.steps(&format!("- patch: {{OperandConfig platform/common: {{spec: {services}}}}}"));

    let (arguments, watched) = (["--controllers", "operands"], [("WATCH_NAMESPACE", "platform,billing,search")]);
    let mut operator = plane.run_operator(&arguments, &watched);
    plane.steps(OLM_INSTALLS);
    plane.await_silence(0);
    assert!(operator.terminate().success());
    assert_eq!(plane.act(|stage| stage.get(&CONFIG.key("platform", "common"))).unwrap()["spec"], services);
    assert!(plane.kubectl(&["get", "opreq", "--all-namespaces", "--output=wide"]).contains("Running"));

    let (requests, writes) = (plane.operator_requests().len(), plane.operator_writes());
    let _operator = plane.run_operator(&arguments, &watched);
    plane.await_silence(requests);
    assert_eq!(plane.operator_writes(), writes);

    // The namespace controller may take the operator's rights before it comes to the request.
    plane.kubectl(&["delete", "rolebinding", "evenkeel", "--namespace=billing"]);
    plane.steps("- delete: OperandRequest billing/app\n- expect: {OperandRequest billing/app: absent}");
    plane.kubectl(&["delete", "opreq", "app", "--namespace=search", "--timeout=2m"]);
    plane.steps("- expect: {Subscription */*: absent, ClusterServiceVersion */*: absent}");
    assert_eq!(plane.kubectl(&["get", "databases.example.com", "--all-namespaces", "--output=name"]), "");
}

#[test]
fn install_and_release_end_alike_on_a_real_control_plane() {
    assert_plays_alike_for_real(&shipped_scenario("operands-shared"));
}

/// Bindings do not wait for OLM, so nothing stands in for it here.
#[test]
fn secret_rotation_on_a_real_control_plane() {
    let Some(plane) = ControlPlane::start_for("operands") else { return };
    let story = shipped_scenario("operands-secret-rotation");
    plane.take(&story.preparation);
    let _operator = plane.run_operator(&["--controllers", "operands"], &[("WATCH_NAMESPACE", "")]);
    plane.take(&story.steps);
}
