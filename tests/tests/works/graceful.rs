//! Detaching a cluster whose agent is up.

use super::*;

fn klusterlets_and(others: &[Json]) -> Vec<Json> {
    let orphaning =
        klusterlet_work("c-klusterlet").with(json!({"spec": {"deleteOption": {"propagationPolicy": "Orphan"}}}));
    let own = [orphaning, klusterlet_work("c-klusterlet-crds")].map(|work| work.showing("Available", "True"));
    [&[cluster("c")], &own[..], others].concat()
}

fn with_priority(name: &str, priority: &str) -> Json {
    work("c", name).annotated(PRIORITY_ANNOTATION, priority)
}

#[test]
fn with_nothing_left_both_finalizers_go_in_one_write_and_the_rest_stay_in_order() {
    for cluster in [cluster("c"), cluster("c").annotated(MODE_ANNOTATION, "Hosted")] {
        let held = cluster.held_by(&["z.io/z", IMPORT_FINALIZER, FINALIZER, "a.io/a"]);
        let outcome = play(&hub(&format!("{NEIGHBOURS}, operator"), &[held], &[DETACH, "- start: operator"]));
        assert_eq!(finalizers(&outcome, "ManagedCluster c"), ["z.io/z", "a.io/a"]);
        assert_eq!(writes(&outcome).len(), 2, "the condition, and the finalizers");
        assert!(blockers(&outcome).contains("held by z.io/z, a.io/a"));
    }
}

#[test]
fn one_remaining_work_addon_or_role_binding_keeps_the_finalizers() {
    for left in [held_work("c", "w"), addon("a", &[HOOK_FINALIZER]), role_binding()] {
        let key = Object::new(left.clone()).unwrap().key().clone();
        let outcome = alone(&[cluster("c"), left], &[DETACH]);
        assert_eq!(finalizers(&outcome, "ManagedCluster c"), [IMPORT_FINALIZER]);
        assert!(blockers(&outcome).starts_with(&format!("wait for {key}")), "{}", blockers(&outcome));
    }
}

#[test]
fn with_no_work_left_a_terminating_addon_keeps_the_cluster_until_its_manager_lets_go() {
    let held = expect(&format!(
        "ManagedCluster c: {{metadata: {{finalizers: [{IMPORT_FINALIZER}]}}}}, ManifestWork c/*: absent"
    ));
    let steps = [DETACH, "- wait: 1h", &held, "- start: addon-manager", GONE];
    play(&hub("addon-manager", &[cluster("c"), addon("a", &HOSTING_FINALIZERS[..1])], &steps));
}

#[test]
fn ordinary_works_go_while_the_klusterlet_stays_and_the_cluster_is_no_longer_imported() {
    let outcome = alone(&klusterlets_and(&[held_work("c", "a"), work("c", "b")]), &[DETACH]);
    assert_eq!(works_in(&outcome, "c"), ["a!", "c-klusterlet", "c-klusterlet-crds"]);
    assert_eq!(import_condition(&outcome), "False ManagedClusterDetaching: The managed cluster is being detached now");
    assert!(events(&outcome, "c").contains(&"Normal Detaching".into()));
    insta::assert_snapshot!(blockers(&outcome));
}

#[test]
fn a_lone_klusterlet_work_is_deleted_and_so_is_a_lone_crd_work() {
    for name in ["c-klusterlet", "c-klusterlet-crds"] {
        assert_eq!(deleted_works(&alone(&[cluster("c"), klusterlet_work(name)], &[DETACH, GONE])), [name]);
    }
}

#[test]
fn the_crd_work_is_stripped_only_once_the_agent_reports_deleting() {
    for crds in [klusterlet_work("c-klusterlet-crds"), work("c", "c-klusterlet-crds")] {
        let deleting = |status| patch("ManifestWork c/c-klusterlet-crds", Json::Null.showing("Deleting", status));
        let held = expect("ManifestWork c/*: {metadata: {finalizers: ['*manifest-work-cleanup*']}}");
        let steps = [DETACH, &deleting("False"), "- wait: 1h", &held, &deleting("True"), GONE];
        alone(&[cluster("c"), crds.held_by(&[AGENT_FINALIZER])], &steps);
    }
}

#[test]
fn an_agent_too_old_to_report_deleting_finishes_through_its_lapsed_lease() {
    let steps = ["- break: deleting-condition", DETACH, &expect("ManifestWork c/*: 1"), "- wait: 6m", GONE];
    assert!(events(&run(&[cluster("c"), valid_secret("c")], &steps), "c").contains(&"Warning ForceDetaching".into()));
}

#[test]
fn a_postponed_work_holds_the_klusterlet_for_ten_minutes_from_the_clusters_deletion() {
    let objects = klusterlets_and(&[work("c", "late").annotated(POSTPONE_ANNOTATION, "")]);
    let steps = [
        "- wait: 1h",
        DETACH,
        "- wait: 9m",
        "- restart:",
        "- wait: 50s",
        &expect("ManifestWork c/*: 3"),
        "- wait: 10s",
        GONE,
    ];
    assert_eq!(deleted_works(&alone(&objects, &steps)), ["late", "c-klusterlet", "c-klusterlet-crds"]);
}

#[test]
fn addons_go_before_the_klusterlet_and_a_held_one_keeps_it() {
    let objects = klusterlets_and(&[addon("plain", &[]), addon("held", &[HOOK_FINALIZER])]);
    let held = expect("ManagedClusterAddOn c/*: 1, ManifestWork c/*: 2");
    alone(&objects, &[DETACH, "- wait: 1h", &held, &release("ManagedClusterAddOn c/held"), GONE]);
}

#[test]
fn works_go_by_priority_after_the_addons_and_an_invalid_priority_counts_as_zero() {
    let works =
        [with_priority("a", "100"), with_priority("b", "7"), with_priority("x", "101"), with_priority("y", "soon")];
    let objects = klusterlets_and(&[&works[..], &[addon("held", &[HOOK_FINALIZER])]].concat());
    let outcome =
        alone(&objects, &[DETACH, &expect("ManifestWork c/*: 4"), &release("ManagedClusterAddOn c/held"), GONE]);
    assert_eq!(deleted_works(&outcome), ["x", "y", "b", "a", "c-klusterlet", "c-klusterlet-crds"]);
    let explained =
        outcome.world.timeline().changes().filter(|(entry, _)| entry.reason.contains("not an integer from 0 to 100"));
    assert_eq!(explained.count(), 2);
}

#[test]
fn an_ownerless_addon_work_stays_until_it_is_deleted_by_hand_or_the_deadline_comes() {
    let names = ["addon-x-deploy", "addon-x-pre-delete", "c-klusterlet-addon-x"];
    for left in names.map(|name| work("c", name)).into_iter().chain([work("c", "w").labelled(ADDON_LABEL, "")]) {
        for next in [&format!("- delete: ManifestWork c/{}", left["metadata"]["name"].str()), "- wait: 10m"] {
            run(
                &klusterlets_and(std::slice::from_ref(&left)),
                &[DETACH, "- wait: 20s", &expect("ManifestWork c/*: 3"), next, GONE],
            );
        }
    }
}

#[test]
fn with_the_registration_collector_everything_goes_unaided() {
    let collected = cluster("c").held_by(&["cluster.open-cluster-management.io/resource-cleanup"]);
    let objects = [collected, valid_secret("c"), work("c", "addon-x-deploy"), addon("a", &[HOOK_FINALIZER])];
    assert!(!deleted_works(&run(&objects, &[DETACH, GONE])).contains(&"addon-x-deploy".into()));
    evenkeel_tests::assert_survives_faults(&hub("", &objects, &[DETACH, GONE]), 100);
}

#[test]
fn a_guests_works_hold_the_host_until_the_guest_is_detached() {
    let guest = |name: &str| work("c", &format!("{name}-hosted-klusterlet")).labelled(HOSTED_LABEL, name);
    let objects = klusterlets_and(&[cluster("g").hosted_on("c"), guest("g"), guest("nobody")]);
    let outcome = alone(&objects, &[DETACH, "- wait: 1h"]);
    assert_eq!(works_in(&outcome, "c"), ["c-klusterlet", "c-klusterlet-crds", "g-hosted-klusterlet"]);
    assert!(blockers(&outcome).contains("detach g first"));
    alone(&objects, &[DETACH, "- delete: ManagedCluster g", GONE]);
}

#[test]
fn a_cluster_that_has_never_reported_is_not_forced() {
    let silent = cluster("c").with(json!({"status": null}));
    assert_eq!(works_in(&alone(&[silent, held_work("c", "w")], &[DETACH, "- wait: 1h"]), "c"), ["w!"]);
}

#[test]
fn a_work_that_the_watch_has_yet_to_show_still_goes_before_the_klusterlet() {
    let steps = ["- fault: {lagWatch: {kind: ManifestWork, seconds: 30}}", &apply(work("c", "new")), GONE];
    let mut scenario = hub(NEIGHBOURS, &klusterlets_and(&[]), &[steps[0], steps[1], DETACH, steps[2]]);
    join_edits(&mut scenario);
    assert_eq!(deleted_works(&play(&scenario)), ["new", "c-klusterlet", "c-klusterlet-crds"]);
}

#[test]
fn a_held_detach_names_each_blocker_with_who_clears_it_or_when() {
    let objects =
        klusterlets_and(&[addon("held", &[HOOK_FINALIZER]), work("c", "late").annotated(POSTPONE_ANNOTATION, "")]);
    let outcome = alone(&objects, &[DETACH]);
    let actions: Vec<Action> = outcome.world.rehearse().into_iter().flat_map(|(_, actions)| actions).collect();
    let [held, postponed] = &actions[..] else { panic!("{actions:?}") };
    assert_eq!(held.wait(), Some(&Wait::For(ADDON.key("c", "held"))));
    assert!(held.reason.contains(HOOK_FINALIZER) && held.advice.as_ref().unwrap().contains("add-on's manager"));
    let deadline = object(&outcome, "ManagedCluster c").deleted_at().unwrap() + Duration::minutes(10);
    assert_eq!(postponed.wait(), Some(&Wait::Until(deadline)));
    assert!(postponed.reason.contains("ManifestWork c/late") && postponed.advice.is_some());
}
