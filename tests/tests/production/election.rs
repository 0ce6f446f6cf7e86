use evenkeel_sim::world::Happening;
use evenkeel_tests::{assert_survives_faults, shipped_scenario, story};

use super::*;

const LEADING: &str = "leading: this process holds";

#[test]
fn the_standby_takes_over_after_a_sigterm_and_after_a_kill() {
    let workload = Workload::new("works", 2);
    let Some(plane) = plane_for(&workload) else { return };
    let start = || plane.spawn(&mut operator(&plane, &workload, "1", &[]));
    let holder = || plane.kubectl(&["get", "leases", "--output=jsonpath={.items[0].spec.holderIdentity}"]);
    let mut first = start();
    plane.take(&workload.scenario.steps[..1]);
    let second = start();
    plane.await_silence(0);
    assert!(holder().contains(&format!("_{}_", first.id())) && !second.log().contains(LEADING));

    assert!(first.terminate().success());
    assert!(!holder().contains(&format!("_{}_", first.id())), "it hands the Lease back before it ends");
    second.await_log(LEADING);

    let third = start();
    drop(second);
    plane.take(&workload.scenario.steps[1..]);
    assert!(third.log().contains("delete ManifestWork"));
}

#[test]
fn a_lease_that_the_go_operator_renews_is_respected() {
    let workload = Workload::new("works", 1);
    let Some(plane) = plane_for(&workload) else { return };
    let lease = "managedcluster-import-controller.open-cluster-management.io";
    plane.steps(&format!(
        "- apply: {{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {{name: {lease}, namespace: evenkeel}}, spec: {{holderIdentity: go, leaseDurationSeconds: 600}}}}"
    ));
    let _operator = plane.spawn(&mut operator(&plane, &workload, "1", &[]));
    plane.await_silence(0);
    assert_eq!(plane.operator_writes(), [""; 0]);
    plane.steps(&format!("- patch: {{Lease evenkeel/{lease}: {{spec: {{holderIdentity: ''}}}}}}"));
    plane.take(&workload.scenario.steps[..1]);
}

/// The times at which the works controller changed something after the fault.
fn writes_after(fault: &str) -> Vec<i64> {
    let source = shipped_scenario("works-failover").source;
    let outcome = story(&source.replace("crash: {}", fault));
    let entries = &outcome.world.timeline().entries;
    let struck = entries.iter().find(|entry| matches!(entry.happening, Happening::Struck(_))).unwrap().time;
    let writes = outcome.world.timeline().changes().filter(|(entry, _)| entry.actor == "works" && entry.time > struck);
    writes.map(|(entry, _)| (entry.time - struck).num_seconds()).collect()
}

#[test]
fn nobody_writes_until_the_lease_of_a_crashed_or_frozen_leader_has_lapsed() {
    for fault in ["crash: {}", "pause: {seconds: 60}"] {
        assert!((13..18).contains(&writes_after(fault)[0]), "{fault}: {:?}", writes_after(fault));
    }
}

#[test]
fn only_the_holder_of_the_lease_writes_whatever_the_faults() {
    assert_survives_faults(&shipped_scenario("works-failover"), 100);
}
