use evenkeel_tests::{ControlPlane, assert_plays_alike_for_real, shipped_scenarios};

use super::*;

#[test]
fn the_operator_imports_restarts_in_silence_and_detaches_in_order_and_by_force() {
    let Some(plane) = ControlPlane::start_for("works") else { return };
    let steps = |steps: &[&str]| plane.steps(&steps.join("\n"));
    steps(&[&apply(vec![cluster("c"), valid_secret("c"), held_work("c", "w"), addon("a", &[HOOK_FINALIZER])].into())]);
    let mut operator = plane.run_operator(&["--controllers", "works"], &[]);
    steps(&[
        &expect("ManifestWork c/c-klusterlet*: 2"),
        &patch("ManifestWork c/c-klusterlet*", Json::Null.held_by(&[AGENT_FINALIZER]).showing("Available", "True")),
        &expect("ManagedCluster c: {status: {conditions: [{reason: ManagedClusterImported}]}}"),
        &expect("Event c/*: 2"),
    ]);
    plane.await_silence(0);
    assert!(operator.terminate().success());

    let (requests, writes) = (plane.operator_requests().len(), plane.operator_writes());
    let _operator = plane.run_operator(&["--controllers", "works"], &[]);
    plane.await_silence(requests);
    assert_eq!(plane.operator_writes(), writes);

    let is_next = |name: &str| {
        steps(&[&expect(&format!("ManifestWork c/{name}: {{metadata: {{deletionTimestamp: '*Z*'}}}}"))]);
        plane.await_silence(0);
        let works = plane.act(|stage| stage.list(Source::within(WORK, "c")));
        assert_eq!(works.iter().filter(|work| work.is_terminating()).count(), 1);
    };
    steps(&[DETACH]);
    is_next("w");
    steps(&[&release("ManifestWork c/w"), &release("ManagedClusterAddOn c/a")]);
    is_next("c-klusterlet");
    steps(&[&release("ManifestWork c/c-klusterlet")]);
    is_next("c-klusterlet-crds");
    steps(&[&patch("ManifestWork c/c-klusterlet-crds", Json::Null.showing("Deleting", "True")), GONE]);

    let stranded = vec![unavailable("c"), held_work("c", "w"), addon("a", &[HOOK_FINALIZER]), role_binding()];
    steps(&[&apply(stranded.into()), &expect("ManifestWork c/*: 3"), DETACH, GONE]);
}

#[test]
fn shipped_scenarios_end_alike_on_a_real_control_plane() {
    shipped_scenarios("works-").iter().for_each(assert_plays_alike_for_real);
}
