//! Releasing claims, and what goes with them.

use evenkeel_sim::scenario::Ending;

use super::*;

const SUBSCRIBED: &str = "Subscription home/etcd";

/// Whether the operator and the shared operands of `etcd` exist.
fn left(operator: bool, operands: bool) -> String {
    let [operator, operands] = [operator, operands].map(u8::from);
    expect(&format!(
        "{SUBSCRIBED}: {operator}, ClusterServiceVersion home/*: {operator}, Widget home/etcd: {operands}, ConfigMap home/etcd: {operands}"
    ))
}

fn annotate(annotations: &str) -> String {
    patch(SUBSCRIBED, &format!("metadata: {{annotations: {{{annotations}}}}}"))
}

/// Deletes `team/app` while an installation in an unwatched namespace holds a claim.
fn leave_beside(operand: &str, namespace: &str, config_name: &str, before: &[String], outcome: String) -> Outcome {
    let far = format!("far.app.{operand}");
    let claim =
        annotate(&format!("{far}/request: v1, {far}/operatorNamespace: {namespace}, {far}/config: {config_name}"));
    let steps = [&[claim], before, &[delete(APP), expect("OperandRequest */*: absent"), outcome]].concat();
    play(&cluster_with("WATCH_NAMESPACE: 'home,team'", &[etcd(""), config(&service("etcd")), app()], &steps))
}

#[test]
fn everything_goes_in_order_with_the_only_claim() {
    let operands = format!("{{name: etcd}}, {}", instance("etcd", "instanceName: own"));
    let first_phases = [
        phase("OperandRegistry home/common", "Ready for Deployment"),
        phase("OperandConfig home/common", "Initialized"),
    ];
    let outcome = installed(&[&[apply(&request("team/app", &operands)), delete(APP)], &first_phases[..]].concat());
    let story: Vec<String> = outcome
        .world
        .timeline()
        .changes()
        .filter(|(_, it)| it.new.is_none())
        .map(|(_, it)| it.object().key().to_string())
        .collect();
    assert_eq!(
        story[..6],
        [
            "Widget team/own",
            "Widget home/etcd",
            "ConfigMap home/etcd",
            "ClusterServiceVersion home/etcd.v1",
            SUBSCRIBED,
            APP
        ]
    );
}

#[test]
fn the_only_claim_takes_everything_in_no_op_mode_too() {
    installed(&[apply(&etcd("installMode: no-op")), left(true, true), delete(APP), left(false, false)]);
}

#[test]
fn an_operand_shared_through_two_registries_goes_with_the_second_to_drop_it() {
    let entries = [entry("etcd", ""), entry("kafka", "")];
    let next = |operands: &str| request_through("other/app", "home/next", operands);
    let objects = [
        registry(&entries),
        registry_at("home/next", &entries),
        config(&service("etcd")),
        config(&service("etcd")).replace("name: common", "name: next"),
        request("team/app", "{name: etcd}, {name: kafka}"),
        next("{name: etcd}, {name: kafka}"),
    ];
    let both_run = phase("OperandRequest */app", "Running");
    let outcome = run(
        &objects,
        &[
            apply(&request("team/app", "{name: kafka}")),
            expect("Widget home/etcd: present"),
            both_run.clone(),
            apply(&next("{name: kafka}")),
            expect("Widget */*: absent, ConfigMap home/*: absent, ClusterServiceVersion home/etcd*: absent"),
            both_run,
            delete(APP),
            expect("ClusterServiceVersion home/kafka.v1: present"),
        ],
    );
    assert_eq!(members(&outcome, "OperandRequest other/app"), ["kafka Running/"]);
    assert_eq!(conditions(&outcome, "OperandRequest other/app", "Deleting"), [""; 0]);
}

#[test]
fn shared_operands_are_counted_for_each_registry_namespace() {
    let away = [
        apply(&registry_at("away/common", &[entry("etcd", "namespace: home")])),
        apply(&config(&service("etcd")).replace("namespace: home", "namespace: away")),
        apply(&request_through("other/app", "away/common", "{name: etcd}")),
    ];
    installed(
        &[
            &away[..],
            &[expect("Widget */etcd: 2"), delete(APP), left(true, false), expect("Widget away/etcd: present")],
        ]
        .concat(),
    );
}

#[test]
fn a_claim_for_another_namespace_takes_the_operator_and_leaves_the_operands() {
    leave_beside("other", "elsewhere", "other", &[], left(false, true));
}

#[test]
fn a_claim_for_another_operand_and_config_keeps_only_the_operator() {
    leave_beside("other", "home", "other", &[], left(true, false));
}

#[test]
fn a_claim_on_the_same_operand_or_config_keeps_both_as_does_a_no_op_leaver() {
    let no_op = [apply(&etcd("installMode: no-op"))];
    for (operand, config_name, before) in
        [("etcd", "other", &[][..]), ("other", "etcd", &[]), ("other", "other", &no_op)]
    {
        let outcome = leave_beside(operand, "home", config_name, before, left(true, true));
        let annotations = object(&outcome, SUBSCRIBED)["metadata"]["annotations"].clone();
        let prefixes: Vec<&str> = annotations.fields().iter().map(|(key, _)| key.split('.').next().unwrap()).collect();
        assert_eq!(prefixes, ["far", "far", "far", "home", "home"]);
    }
}

#[test]
fn a_subscription_that_is_not_owned_or_is_kept_stays_without_its_claim_or_operands() {
    for (name, value) in [(CONTROL_LABEL, "false"), (KEEP_LABEL, "true")] {
        let outcome = installed(&[
            label(SUBSCRIBED, name, value),
            delete(APP),
            left(true, false),
            expect("OperandRequest */*: absent"),
        ]);
        assert_eq!(object(&outcome, SUBSCRIBED).annotation("team.app.etcd/request"), None);
    }
}

#[test]
fn kept_operands_outlive_the_request_and_the_garbage_collector() {
    let own = apply(&request("team/app", &format!("{{name: etcd}}, {}", instance("etcd", "instanceName: own"))));
    let keep = ["Widget */*", "ConfigMap home/etcd"].map(|target| label(target, KEEP_LABEL, "true"));
    installed(
        &[
            &[own],
            &keep[..],
            &[delete(APP), left(false, true), expect("Widget team/own: {metadata: {deletionTimestamp: null}}")],
        ]
        .concat(),
    );
}

#[test]
fn a_claim_that_lacks_its_config_name_is_released_without_its_operands() {
    let unrecorded = [
        "- stop: operator".into(),
        annotate("team.app.etcd/config: null"),
        apply(&request("team/app", "")),
        "- start: operator".into(),
    ];
    installed(&[&unrecorded[..], &[left(false, true)]].concat());
}

#[test]
fn a_csv_is_known_by_a_label_whose_name_alone_is_cut_to_length() {
    // The first fits only without the prefix. The second is cut just after its dot.
    for package in ["p".repeat(50), "p".repeat(62)] {
        let objects = [offer(&package, "main", &["v1"]), etcd(&format!("packageName: {package}")), app()];
        let live =
            object(&run(&objects, &["- wait: 1h".into(), phase(APP, "Running")]), "ClusterServiceVersion home/*");
        let (label, _) = &live["metadata"]["labels"].fields()[0];
        let sibling = |name: &str, labels: Json| {
            Object::named(CSV.key("home", name), json!({"metadata": {"labels": labels}})).to_string()
        };
        let others =
            [apply(&sibling("old", json!({label.as_str(): ""}))), apply(&sibling("unlabelled", Json::object()))];
        let only_the_stranger =
            expect("ClusterServiceVersion home/*: 1, ClusterServiceVersion home/unlabelled: present");
        run(
            &objects,
            &[&others[..], &[expect("ClusterServiceVersion home/*: 3"), delete(APP), only_the_stranger]].concat(),
        );
    }
}

#[test]
fn a_deleted_namespace_goes_though_the_operators_rights_in_it_went_first() {
    let own = apply(&request("team/app", &instance("etcd", "instanceName: own")));
    let revoked = "- fault: {unserve: {kind: Widget, code: 403, seconds: 600}}".to_owned();
    let outcome = installed(&[
        own,
        revoked,
        delete("Namespace team"),
        expect("Namespace team: absent, Subscription */*: absent"),
    ]);
    let released = outcome
        .world
        .timeline()
        .changes()
        .find(|(_, it)| it.new.is_none() && *it.object().kind() == REQUEST)
        .unwrap()
        .0
        .time;
    assert!(
        released - outcome.world.timeline().entries[0].time < Duration::minutes(5),
        "it waited for the rights to come back"
    );
}

#[test]
fn a_dropped_block_is_released_and_a_registry_that_never_existed_blocks_nothing() {
    installed(&[
        apply(&request_through("team/app", "home/never", "{name: kafka}")),
        left(false, false),
        delete(APP),
        expect("OperandRequest */*: absent"),
    ]);
}

#[test]
fn losing_access_is_not_a_release() {
    for change in [apply(&etcd("scope: private")), apply(&registry(&[])), delete("OperandRegistry home/common")] {
        let steps = [change, PATIENCE.into(), left(true, true), delete(APP), left(false, false)];
        assert_eq!(members(&installed(&steps[..2]), APP).len(), 1);
        installed(&steps);
    }
}

#[test]
fn the_claim_of_a_request_that_was_forced_out_is_released() {
    let forced = [patch(APP, "metadata: {finalizers: null}"), delete(APP)];
    installed(&[&["- stop: operator".into()], &forced[..], &["- start: operator".into(), left(false, false)]].concat());
}

#[test]
fn a_held_operand_keeps_the_operator_and_is_named_as_the_blocker() {
    let held = ["- break: operand-cleanup".into(), delete(APP), left(true, true)];
    let outcome = installed(&held);
    assert_eq!(outcome.ending(), Ending::Stuck);
    insta::assert_snapshot!(
        outcome.unfinished().iter().map(|(event, action)| format!("{}: {action}\n", event.subject)).collect::<String>()
    );
    installed(&[&held[..], &["- fix: operand-cleanup".into(), left(false, false)]].concat());
}

#[test]
fn a_new_want_cancels_what_is_left_of_a_release() {
    let steps = [
        "- break: operand-cleanup".into(),
        delete(APP),
        apply(&request("other/app", "{name: etcd}")),
        "- fix: operand-cleanup".into(),
    ];
    let outcome = installed(&[&steps[..], &[left(true, true), phase("OperandRequest */*", "Running")]].concat());
    assert!(!lives(&outcome).iter().any(|it| it.contains("ClusterServiceVersion")));
}

#[test]
fn a_csv_that_olm_puts_back_during_the_removal_goes_too() {
    let late = "- fault: {landLate: {kind: Subscription, seconds: 1}}".to_owned();
    let outcome = installed(&[late, delete(APP), PATIENCE.into(), left(false, false)]);
    assert_eq!(lives(&outcome).iter().filter(|it| it.contains("ClusterServiceVersion")).count(), 2);
}

/// After `release`, holds the CSV's deletion until the operator is frozen, so that OLM has put it back by its next look.
fn outrun_by_olm(release: &[String]) -> Vec<String> {
    let hold =
        |finalizers| patch("ClusterServiceVersion home/etcd.v1", &format!("metadata: {{finalizers: {finalizers}}}"));
    let faults = ["pause: {seconds: 2}", "refuse: {code: 500, kind: ClusterServiceVersion}"];
    let faults = faults.map(|fault| format!("- fault: {{{fault}}}"));
    let gone = expect(&format!("{SUBSCRIBED}: absent, ClusterServiceVersion home/etcd.v1: absent"));
    [&[hold("[example.com/cleanup]")], release, &faults, &[hold("null"), gone]].concat()
}

#[test]
fn a_csv_that_is_put_back_goes_even_if_no_request_would_sweep_it() {
    let forced = [
        "- stop: operator".into(),
        patch(APP, "metadata: {finalizers: null}"),
        delete(APP),
        "- start: operator".into(),
    ];
    installed(&outrun_by_olm(&forced));
    installed(&outrun_by_olm(&["- fault: {clockJump: {seconds: 300}}".into(), delete(APP)]));
}

#[test]
fn a_csv_that_is_put_back_does_not_wait_for_another_operator_of_its_request() {
    let given = [
        registry(&[entry("etcd", ""), entry("kafka", "")]),
        config(&service("kafka")),
        request("team/app", "{name: etcd}, {name: kafka}"),
    ];
    let steps = outrun_by_olm(&["- break: operand-cleanup".into(), delete(APP)]);
    run(&given, &[&steps[..], &[expect("Subscription home/kafka: 1"), "- fix: operand-cleanup".into()]].concat());
}

#[test]
fn an_instance_without_an_owner_can_be_dropped_and_asked_for_again() {
    let with_instance =
        apply(&request("team/app", &format!("{{name: etcd}}, {}", instance("etcd", "instanceName: own"))));
    installed(&[
        with_instance.clone(),
        "- stop: operator".into(),
        patch("Widget team/own", "metadata: {ownerReferences: null}"),
        apply(&app()),
        "- start: operator".into(),
        expect("Widget team/own: absent"),
        with_instance,
        expect("Widget team/own: 1"),
    ]);
}

#[test]
fn a_nested_request_is_deleted_but_not_awaited() {
    let nested = "[{registry: common, registryNamespace: home, operands: [{name: etcd}]}]";
    let inner =
        format!("{{name: etcd, {IBM}, kind: OperandRequest, instanceName: inner, spec: {{requests: {nested}}}}}");
    let steps = [
        phase("OperandRequest team/inner", "Running"),
        delete(APP),
        expect("OperandRequest */*: absent, Subscription */*: absent"),
    ];
    run(&[etcd(""), request("team/app", &inner)], &steps);
}

#[test]
fn a_nested_request_is_read_from_the_one_watch_on_requests() {
    let inner = format!("{{name: etcd, {IBM}, kind: OperandRequest, instanceName: inner, spec: {{requests: []}}}}");
    let outcome = run(&[etcd(""), request("team/app", &inner)], &[expect("OperandRequest team/inner: 1")]);
    assert_eq!(outcome.world.engine().unwrap().sources().filter(|source| source.kind == REQUEST).count(), 1);
}
