//! Subscriptions, OperatorGroups and channels.

use super::*;

const OWNED: &str = "labels: {operator.ibm.com/opreq-control: 'true'}";

/// A Subscription that other installations have claimed on these channels.
fn claimed_from_afar(current: &str, channels: &[&str]) -> String {
    let claim = |(at, channel)| format!("far.r{at}.etcd/request: {channel}, far.r{at}.etcd/operatorNamespace: home");
    let annotations: Vec<String> = channels.iter().enumerate().map(claim).collect();
    subscription(
        "home/etcd",
        &format!("{OWNED}, annotations: {{{}}}", annotations.join(", ")),
        &format!("name: etcd, channel: {current}"),
    )
}

#[test]
fn the_entrys_settings_reach_the_subscription_and_the_group() {
    let fields = "namespace: ops, startingCSV: etcd.v1, targetNamespaces: [team], subscriptionConfig: {env: [{name: A, value: b}]}";
    run(
        &[namespace("ops"), etcd(fields), app()],
        &[
            expect("Subscription ops/etcd: {spec: {startingCSV: etcd.v1, config: {env: [{name: A, value: b}]}}}"),
            expect(
                "OperatorGroup ops/*: {spec: {targetNamespaces: [team]}}, ClusterServiceVersion team/etcd.v1: present",
            ),
            apply(&etcd("namespace: ops, startingCSV: etcd.v2, installPlanApproval: Manual")),
            expect(
                "Subscription ops/etcd: {spec: {startingCSV: etcd.v1, installPlanApproval: Manual, config: {env: [{name: A}]}}}",
            ),
            delete(APP),
            expect("ClusterServiceVersion */*: absent, OperatorGroup ops/*: 1"),
        ],
    );
}

#[test]
fn cluster_mode_installs_in_openshift_operators_without_a_conflict() {
    let outcome = installed(&[delete(APP), apply(&etcd("installMode: cluster")), apply(&app()), phase(APP, "Running")]);
    assert_eq!(object(&outcome, "Subscription */etcd").namespace(), "openshift-operators");
    assert_eq!(conditions(&outcome, APP, "NoConflict"), ["True No channel conflict on subscription etcd in the scope"]);
    assert_eq!(outcome.world.server().list(&OPERATOR_GROUP, "openshift-operators").count(), 1);
}

#[test]
fn a_channel_stays_while_claimed_and_otherwise_becomes_the_lowest_claimed() {
    for (current, claimed, expected) in [
        ("v3", &["v4.2", "v4.0", "v4.1"][..], "v4.0"),
        ("v3", &["stable-v1.0", "stable"], "stable"),
        ("v4.1", &["v4.0", "v4.1"], "v4.1"),
        ("v3", &[], "v3"),
        ("stable", &["beta"], "beta"),
        ("v1", &["stable-1.10", "stable-1.9"], "stable-1.9"),
    ] {
        let outcome = play(&cluster_with("WATCH_NAMESPACE: home", &[claimed_from_afar(current, claimed)], &[]));
        assert_eq!(object(&outcome, "Subscription home/etcd")["spec"]["channel"], expected);
    }
}

#[test]
fn an_upgrade_waits_for_the_last_claimant_of_the_old_channel() {
    let next = [
        apply(&registry_at("home/next", &[entry("etcd", "channel: v2")])),
        apply(&request_through("other/app", "home/next", "{name: etcd}")),
    ];
    let outcome = installed(&next);
    assert_fails_with(&outcome, "OperandRequest other/app", "is on channel v1");
    assert_eq!(
        conditions(&outcome, "OperandRequest other/app", "NoConflict"),
        ["False No channel conflict on subscription etcd in the scope"]
    );
    let upgraded = [
        delete(APP),
        phase("OperandRequest other/app", "Running"),
        expect("Subscription home/etcd: {status: {installedCSV: etcd.v2}}"),
    ];
    installed(&[&next[..], &upgraded].concat());
}

#[test]
fn a_request_is_not_failed_while_its_own_channel_change_is_on_the_way() {
    let outcome = installed(&[apply(&etcd("channel: v2")), phase(APP, "Running")]);
    let changes = outcome.world.timeline().changes();
    assert!(
        !changes
            .into_iter()
            .any(|(_, change)| *change.object().kind() == REQUEST && change.object()["status"]["phase"] == "Failed")
    );
    assert_eq!(conditions(&outcome, APP, "Updating"), ["True Updating subscription etcd"]);
}

#[test]
fn of_registries_that_disagree_the_first_supplies_the_subscription() {
    let rival = |name: &str| {
        let path = format!("home/{name}");
        let entry = entry("etcd", "installPlanApproval: Manual");
        let outcome = installed(&[
            apply(&registry_at(&path, &[entry])),
            apply(&request_through("other/app", &path, "{name: etcd}")),
        ]);
        object(&outcome, "Subscription home/etcd")["spec"]["installPlanApproval"].text()
    };
    assert_eq!([rival("before"), rival("later")], ["Manual", "Automatic"]);
}

#[test]
fn someone_elses_subscription_is_used_and_never_written() {
    let group =
        "{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: own, namespace: home}}".to_owned();
    let objects =
        [group, subscription("home/mine", "", "name: etcd, channel: v1"), etcd(""), config(&service("etcd")), app()];
    let outcome = run(
        &objects,
        &[phase(APP, "Running"), delete(APP), expect("OperandRequest */*: absent, Widget home/etcd: present")],
    );
    assert!(
        !evenkeel_tests::writes(&outcome, "operands")
            .iter()
            .any(|it| it.contains("Subscription") || it.contains("Group"))
    );
}

#[test]
fn two_matching_subscriptions_fail_the_member_and_neither_is_written() {
    let twin = |name: &str| subscription(&format!("home/{name}"), OWNED, "name: etcd, channel: v1");
    let outcome = run(
        &[twin("a"), twin("b"), etcd(""), app()],
        &[expect("Subscription home/*: {metadata: {annotations: null}}")],
    );
    assert_fails_with(&outcome, APP, "both Subscription home/a and Subscription home/b");
}

#[test]
fn a_missing_install_namespace_fails_the_member_until_it_appears() {
    let steps = [phase(APP, "Failed"), apply(&namespace("ops")), "- wait: 30s".into(), phase(APP, "Running")];
    run(&[etcd("namespace: ops"), app()], &steps);
}

#[test]
fn a_failed_plan_or_csv_fails_the_member_until_olm_recovers() {
    for (broken, state) in [("install-plans", "etcd Failed/"), ("operator-pods", "etcd Failed/Running")] {
        let steps = [format!("- break: {broken}"), apply(&app()), format!("- fix: {broken}"), phase(APP, "Running")];
        assert_eq!(members(&run(&[etcd("")], &steps[..2]), APP), [state]);
        run(&[etcd("")], &steps);
    }
}

#[test]
fn a_no_op_entry_installs_nothing_and_leaves_an_existing_spec_alone() {
    let outcome = run(&[etcd("installMode: no-op"), config(&service("etcd")), app()], &[phase(APP, "Running")]);
    assert_eq!(
        (lives(&outcome).len(), conditions(&outcome, APP, "NotFound")),
        (0, vec!["True etcd is in maintenance status".to_owned()])
    );
    let objects = [claimed_from_afar("v2", &[]), etcd("installMode: no-op"), app()];
    run(
        &objects,
        &[expect(
            "Subscription home/etcd: {metadata: {annotations: {team.app.etcd/request: v1}}, spec: {channel: v2}}",
        )],
    );
}

#[test]
fn an_operator_moves_with_its_entry_and_keeps_its_operands() {
    let objects = [namespace("a"), namespace("b"), etcd("namespace: a"), config(&service("etcd")), app()];
    let moved = expect("Subscription b/etcd: present, Subscription a/*: absent, ClusterServiceVersion a/*: absent");
    let story = cluster(&objects, &[apply(&etcd("namespace: b")), moved, phase(APP, "Running")]);
    let outcome = play(&story);
    assert!(
        !lives(&outcome).iter().any(|it| it.contains("delet") && (it.contains("Widget") || it.contains("ConfigMap")))
    );
    assert_eq!(conditions(&outcome, APP, "Deleting"), [""; 0]);
    evenkeel_tests::assert_survives_faults(&story, 50);
}

#[test]
fn an_operator_that_is_kept_does_not_move_and_is_still_used() {
    let steps =
        [label("Subscription home/etcd", KEEP_LABEL, "true"), apply(&namespace("b")), apply(&etcd("namespace: b"))];
    let outcome = installed(&[&steps[..], &[phase(APP, "Running"), expect("Subscription b/*: absent")]].concat());
    assert_eq!(
        conditions(&outcome, APP, "NoConflict"),
        ["False No channel conflict on subscription etcd in the scope"]
    );
}

#[test]
fn an_installation_or_upgrade_that_needs_approval_names_the_plan_and_the_next_step() {
    let waits = |steps: &[String]| {
        let outcome = run(&[etcd("installPlanApproval: Manual"), app()], steps);
        let own = outcome.unfinished().into_iter().filter(|(event, _)| event.subject.kind == REQUEST);
        own.map(|(_, wait)| format!("{wait}; {}", wait.advice.clone().unwrap())).collect::<Vec<_>>()
    };
    let approval = |waits: Vec<String>, version: &str| {
        let [wait] = &waits[..] else { panic!("{waits:?}") };
        assert!(wait.starts_with(&format!("wait for InstallPlan home/install-etcd.{version}")), "{wait}");
        assert!(wait.contains("an admin of home has to approve") && wait.contains("spec.approved"), "{wait}");
    };
    approval(waits(&[]), "v1");
    let approve = patch("InstallPlan home/*", "spec: {approved: true}");
    assert_eq!(waits(std::slice::from_ref(&approve)), [""; 0]);
    approval(waits(&[approve, apply(&etcd("installPlanApproval: Manual, channel: v2"))]), "v2");
}
