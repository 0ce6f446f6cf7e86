//! Detaching a cluster that has no agent to count on, and sweeping up after one that is gone.

use super::*;

fn contents() -> Vec<Json> {
    vec![
        klusterlet_work("c-klusterlet").held_by(&[AGENT_FINALIZER]),
        held_work("c", "late").annotated(POSTPONE_ANNOTATION, "").annotated(PRIORITY_ANNOTATION, "50"),
        held_work("c", "addon-a-deploy"),
        addon("a", &[HOOK_FINALIZER]),
        role_binding(),
    ]
}

fn cluster_with_contents(cluster: Json) -> Vec<Json> {
    [vec![cluster], contents()].concat()
}

#[test]
fn on_an_unavailable_or_unaccepted_cluster_everything_goes_in_two_writes_each() {
    let clusters = [
        unavailable("c"),
        cluster("c").showing(CLUSTER_AVAILABLE, "False"),
        unaccepted("c"),
        cluster("c").with(json!({"spec": null})),
    ];
    for cluster in clusters {
        let outcome = alone(&cluster_with_contents(cluster), &[DETACH, GONE]);
        let mut writes = writes(&outcome);
        writes.retain(|write| !write.contains("ManagedCluster c"));
        assert_eq!(writes.len(), 2 * contents().len());
        assert!(writes[writes.len() - 2..].iter().all(|write| write.contains("RoleBinding")), "{writes:?}");
        assert!(events(&outcome, "c").contains(&"Warning ForceDetaching".into()));
        let reported = events(&outcome, "multicluster-engine").join(" ");
        for reason in [
            "ManifestWorksForceDeleted",
            "ManagedClusterAddonForceDeleted",
            "workRoleBindingDeleted",
            "ManagedClusterFinalizerRemoved",
        ] {
            assert_eq!(reported.matches(reason).count(), 1, "{reported}");
        }
    }
}

#[test]
fn an_unavailable_cluster_that_is_live_loses_nothing() {
    let outcome = alone(&cluster_with_contents(unavailable("c")), &["- wait: 1h"]);
    assert_eq!(writes(&outcome), ["update ManagedCluster c", "update status of ManagedCluster c"]);
}

#[test]
fn forcing_an_addon_keeps_exactly_its_hosting_finalizers() {
    let mixed = [&["example.com/other"], &HOSTING_FINALIZERS[..], &[HOOK_FINALIZER]].concat();
    let objects =
        [unavailable("c"), addon("none", &[]), addon("plain", &["example.com/other"]), addon("hosted", &mixed)];
    let outcome = alone(&objects, &[DETACH, &expect("ManagedClusterAddOn c/*: 1")]);
    assert_eq!(finalizers(&outcome, "ManagedClusterAddOn c/hosted"), HOSTING_FINALIZERS);
    assert_eq!(
        import_condition(&outcome),
        "False ManagedClusterForceDetaching: The managed cluster is being detached by force"
    );
}

#[test]
fn a_cluster_that_comes_back_is_detached_gracefully_again() {
    let back = patch("ManagedCluster c", Json::Null.showing(CLUSTER_AVAILABLE, "True"));
    let steps = [DETACH, &back, &apply(held_work("c", "w"))];
    let outcome = alone(&[unavailable("c"), addon("a", &HOSTING_FINALIZERS)], &steps);
    assert_eq!(works_in(&outcome, "c"), ["w!"]);
    assert!(import_condition(&outcome).contains("ManagedClusterDetaching"));
}

#[test]
fn an_addon_stuck_on_its_hook_goes_with_its_works_once_the_cluster_is_unavailable() {
    for cluster in [cluster("c"), cluster("c").annotated(MODE_ANNOTATION, "Hosted")] {
        let stuck = expect("ManagedClusterAddOn c/*: 1, ManifestWork c/addon-hooked-*: 2");
        let objects = [cluster, addon("hooked", &[HOOK_FINALIZER]), addon("plain", &[])];
        run(&objects, &["- break: agent/c", DETACH, &stuck, "- wait: 6m", GONE]);
    }
}

#[test]
fn a_failing_write_holds_up_no_other_object() {
    let steps = ["- fault: {refuse: {code: 500, kind: ManagedClusterAddOn}}", DETACH, GONE];
    let writes = writes(&alone(&cluster_with_contents(unavailable("c")), &steps));
    let first = |kind: &str| writes.iter().position(|write| write.contains(kind)).unwrap();
    assert!(first("RoleBinding") < first("ManagedClusterAddOn"), "{writes:?}");
}

#[test]
fn what_a_vanished_cluster_left_is_forced_and_what_is_restored_afterwards_is_not() {
    let objects =
        [&[cluster("c").held_by(&[])], &contents()[1..], &[valid_secret("c").with(json!({"data": null}))]].concat();
    let outcome = alone(&objects, &[DETACH, GONE, &apply(held_work("c", "restored")), "- wait: 1h"]);
    assert_eq!(works_in(&outcome, "c"), ["restored"]);
}

#[test]
fn without_having_seen_the_cluster_only_what_is_terminating_is_forced() {
    let outcome = alone(
        &contents(),
        &["- delete: ManifestWork c/late", &expect("ManagedClusterAddOn c/*: 1, RoleBinding c/*: 1")],
    );
    assert_eq!(works_in(&outcome, "c"), ["addon-a-deploy", "c-klusterlet"]);
}

#[test]
fn a_new_cluster_of_the_same_name_keeps_its_works_while_the_watch_lags() {
    let renew = [release("ManagedCluster c"), apply(cluster("c")), apply(held_work("c", "new"))];
    let lag = "- fault: {lagWatch: {kind: ManagedCluster, seconds: 30}}";
    let steps = [DETACH, lag, &renew[0], &renew[1], &renew[2]];
    let mut scenario = hub(NEIGHBOURS, &[unavailable("c").held_by(&["example.com/hold"])], &steps);
    join_edits(&mut scenario);
    assert_eq!(works_in(&play(&scenario), "c"), ["new"]);
}
