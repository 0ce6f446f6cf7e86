//! From a request to an entry, and what the statuses say.

use evenkeel_sim::scenario::Ending;

use super::*;

const BOTH: &str = "{name: etcd}, {name: kafka}";

fn both() -> [String; 2] {
    [registry(&[entry("etcd", ""), entry("kafka", "")]), config(&[service("etcd"), service("kafka")].join(", "))]
}

#[test]
fn a_registry_and_a_config_alone_are_ready_and_initialized() {
    let steps = [
        phase("OperandRegistry home/common", "Ready for Deployment"),
        phase("OperandConfig home/common", "Initialized"),
    ];
    assert_eq!(lives(&run(&both(), &steps)), [""; 0]);
}

#[test]
fn a_request_is_installing_until_olm_completes_and_then_everything_runs() {
    let outcome = run(
        &both(),
        &[
            "- stop: olm".into(),
            apply(&request("team/app", BOTH)),
            phase(APP, "Installing"),
            expect("Subscription home/etcd: present, Subscription home/kafka: present, Widget */*: absent"),
            "- start: olm".into(),
            phase("OperandRegistry home/common", "Running"),
            phase("OperandConfig home/common", "Running"),
            expect("Widget home/*: 2, ConfigMap home/*: 2"),
        ],
    );
    assert_eq!(members(&outcome, APP), ["etcd Running/Running", "kafka Running/Running"]);
    assert_eq!(outcome.ending(), Ending::Converges);
}

#[test]
fn an_installation_is_spelled_as_the_go_operator_spells_it() {
    let outcome = installed(&[]);
    let shown = [
        APP,
        "Subscription home/etcd",
        "OperandRegistry home/common",
        "OperandConfig home/common",
        "ConfigMap home/etcd",
    ];
    let show = |target: &&str| {
        let object = object(&outcome, target);
        let parts = ["labels", "annotations", "finalizers"].map(|part| (part, object["metadata"][part].clone()));
        let body = if *object.kind() == SUBSCRIPTION { "spec" } else { "status" };
        let json: Json = parts.into_iter().chain([(body, object[body].clone())]).filter(|it| !it.1.is_null()).collect();
        format!("{target}\n{:#}\n", serde_json::json!(json))
    };
    insta::assert_snapshot!(shown.iter().map(show).collect::<String>());
}

#[test]
fn a_private_operand_is_refused_elsewhere_until_it_turns_public() {
    let with_kafka = |scope: &str| registry(&[entry("etcd", ""), entry("kafka", &format!("scope: {scope}"))]);
    // The owner's own request installs it, which must not open it to others.
    let objects =
        [with_kafka("private"), both()[1].clone(), request("team/app", BOTH), request("home/own", "{name: kafka}")];
    let outcome = run(&objects, &[phase(APP, "Running")]);
    assert_eq!(members(&outcome, APP), ["etcd Running/Running"]);
    assert_eq!(
        conditions(&outcome, APP, "OutofScope"),
        ["True subscription kafka is a private operator. It can only be request within the OperandRegistry namespace"]
    );
    assert_eq!(object(&outcome, "Subscription home/kafka").annotation("team.app.kafka/request"), None);

    let appeared =
        expect("Subscription home/kafka: present, Widget home/kafka: present, ConfigMap home/kafka: present");
    let outcome =
        run(&objects[..3], &[expect("Subscription home/kafka: absent"), apply(&with_kafka("public")), appeared]);
    assert_eq!((members(&outcome, APP).len(), conditions(&outcome, APP, "OutofScope").len()), (2, 0));
}

#[test]
fn a_missing_registry_is_reported_once_and_forgotten_when_it_appears() {
    let outcome = run(&[app()], &[phase(APP, "Pending"), "- wait: 1h".into()]);
    assert_eq!(conditions(&outcome, APP, "NotFound"), ["True Not found operandregistry home/common in the cluster"]);
    assert_eq!(object(&outcome, APP).annotation(NOT_FOUND_ANNOTATION), Some("2027-01-01T00:00:00"));
    assert_eq!((events(&outcome), outcome.ending()), (vec!["Warning NotFound".to_owned()], Ending::Stuck));

    let outcome = run(&[app()], &[apply(&etcd("")), phase(APP, "Running")]);
    assert_eq!(object(&outcome, APP).annotation(NOT_FOUND_ANNOTATION), None);
    assert_eq!(conditions(&outcome, APP, "NotFound"), ["False Not found subscription etcd in the cluster"]);
}

#[test]
fn a_missing_entry_keeps_the_request_pending_and_holds_up_no_other_operand() {
    let outcome = run(&[etcd(""), request("team/app", "{name: nothing}, {name: etcd}")], &[phase(APP, "Pending")]);
    assert_eq!(members(&outcome, APP), ["nothing Not Found/Not Found", "etcd Running/Running"]);
}

#[test]
fn a_registry_lists_the_requests_that_name_each_operand() {
    let (drops, restores) = (apply(&request("team/app", "")), apply(&app()));
    let steps = [apply(&request("other/app", "{name: etcd}")), drops, restores, delete("OperandRequest other/app")];
    let counts = (1..=4).map(|taken| {
        let registry = object(&installed(&steps[..taken]), "OperandRegistry home/common");
        registry["status"]["operatorsStatus"]["etcd"]["reconcileRequests"].items().len()
    });
    assert_eq!(counts.collect::<Vec<_>>(), [2, 1, 2, 1]);
}

#[test]
fn labels_follow_the_registries_named_and_a_users_own_stay() {
    let steps = [
        label(APP, "my.own/config", "true"),
        label(APP, "my.other/registry", "true"),
        apply(&request_through("team/app", "home/next", "")),
    ];
    assert_eq!(
        object(&installed(&steps), APP)["metadata"]["labels"],
        json!({"home.next/config": "true", "home.next/registry": "true", "my.own/config": "true", "my.other/registry": "true"})
    );
}

#[test]
fn names_that_make_no_valid_key_are_hashed_and_still_released() {
    let long = format!("team/{}", "a".repeat(250));
    let objects = [registry(&[entry("my_etcd", "packageName: etcd")]), request(&long, "{name: my_etcd}")];
    let outcome = run(&objects, &[phase("OperandRequest team/*", "Running")]);
    let annotations = object(&outcome, "Subscription home/etcd")["metadata"]["annotations"].clone();
    let claim = annotations.fields().iter().find(|(key, _)| key.ends_with("/request")).unwrap();
    assert_eq!(claim.0.split(['.', '/']).map(str::len).collect::<Vec<_>>(), [4, 14, 14, 7]);
    run(&objects, &[delete("OperandRequest team/*"), expect("OperandRequest */*: absent, Subscription */*: absent")]);
}

#[test]
fn a_request_is_not_held_by_the_claim_of_one_whose_name_continues_its_own() {
    let steps = [apply(&request("team/app.two", "{name: etcd}")), delete(APP)];
    let outcome =
        installed(&[&steps[..], &[expect("OperandRequest team/app: absent, Widget home/etcd: present")]].concat());
    assert_eq!(object(&outcome, "Subscription home/etcd").annotation("team.app.two.etcd/request"), Some("v1"));
}

#[test]
fn what_operands_publish_of_their_health_is_listed_and_leaves_the_phase_alone() {
    let publish = |status: &str| {
        let managed = format!("[{{objectName: pod, kind: Pod, status: {status}}}]");
        patch(
            "Widget home/etcd",
            &format!("status: {{service: {{objectName: etcd, status: Ready, managedResources: {managed}}}}}"),
        )
    };
    let listed = |status: &str| {
        expect(&format!(
            "{APP}: {{status: {{phase: Running, services: [{{operatorName: etcd, namespace: home, status: {status}}}]}}}}"
        ))
    };
    installed(&[publish("NotReady"), listed("NotReady"), publish("Ready"), listed("Ready")]);
}

#[test]
fn a_feature_that_is_not_built_is_named_and_nothing_of_it_is_applied() {
    for (fields, feature) in [("userManaged: true", "userManaged"), ("operatorConfig: small", "operatorConfig")] {
        let objects = [registry(&[entry("etcd", fields), entry("kafka", "")]), request("team/app", BOTH)];
        let outcome = run(&objects, &[expect("Subscription home/etcd: absent")]);
        assert_fails_with(&outcome, APP, feature);
        assert_eq!(members(&outcome, APP), ["etcd Failed/", "kafka Running/Running"]);
    }
    let plain = "{apiVersion: v1, kind: ConfigMap, name: plain}";
    for (resource, feature) in [
        ("{apiVersion: v1, kind: ConfigMap, name: b, optionalFields: [{path: .data}]}", "optionalFields"),
        ("{apiVersion: route.openshift.io/v1, kind: Route, name: b}", "a Route resource"),
    ] {
        let config = config(&format!("{{name: etcd, spec: {{widget: {{}}}}, resources: [{plain}, {resource}]}}"));
        let outcome = run(&[etcd(""), config, app()], &[expect("ConfigMap home/*: absent, Widget */*: absent")]);
        assert_fails_with(&outcome, APP, feature);
    }
    let outcome = run(&[etcd(""), request("team/app", "{name: etcd, bindings: {public: {route: r}}}")], &[]);
    assert_fails_with(&outcome, APP, "a route binding");
    let outcome = play(&cluster_with("WATCH_NAMESPACE: '', NO_OLM: 'true'", &[etcd(""), app()], &[]));
    assert_fails_with(&outcome, APP, "NO_OLM");
    assert_eq!(lives(&outcome), [""; 0]);
}

#[test]
fn only_watched_namespaces_are_served_and_one_that_is_needed_is_named() {
    let objects = [
        registry(&[entry("etcd", ""), entry("kafka", "installMode: cluster")]),
        request("team/app", BOTH),
        request("far/app", BOTH),
    ];
    let outcome = play(&cluster_with(
        "WATCH_NAMESPACE: 'home,team'",
        &objects,
        &[expect("OperandRequest far/app: {status: null}")],
    ));
    assert_eq!(members(&outcome, APP), ["etcd Running/Running", "kafka Failed/"]);
    assert_fails_with(&outcome, APP, "namespace openshift-operators is not watched");
}

#[test]
fn an_idle_operator_makes_no_request() {
    let entries =
        |steps: &[String]| installed(steps).world.timeline().entries.iter().filter(|it| it.actor == "operands").count();
    assert_eq!(entries(&["- wait: 2h".into()]), entries(&[]));
}

#[test]
fn nothing_is_said_to_hold_up_a_running_request() {
    let decisions = installed(&[]).world.rehearse();
    let actions: Vec<&Action> = decisions.iter().flat_map(|(_, actions)| actions).collect();
    assert!(!actions.is_empty() && actions.iter().all(|action| action.is_routine), "{actions:?}");
}

#[test]
fn a_short_outage_of_a_watch_fails_no_request() {
    let outcome =
        installed(&["- fault: {unserve: {kind: Subscription, code: 503, seconds: 40}}".into(), PATIENCE.into()]);
    assert!(!outcome.world.timeline().changes().any(|(_, it)| it.object()["status"]["phase"] == "Failed"));
}
