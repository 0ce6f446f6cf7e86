//! Shared operands, instances and extra resources.

use super::*;

fn with_resources(resources: &str) -> String {
    config(&format!("{{name: etcd, resources: [{resources}]}}"))
}

fn config_map(name: &str, fields: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, name: {name}, {fields}}}")
}

#[test]
fn the_service_is_merged_over_the_example() {
    let example = json!([{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "db", "namespace": "elsewhere"}, "spec": {
        "nested": {"a": 1, "b": 1}, "scalars": [1, 2, 3], "objects": [{"a": 1}, {"a": 2}], "mixed": [{"a": 1}], "kept": "x", "on": true,
    }}, {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "no-spec"}}]);
    let over =
        "nested: {b: 2, c: 9007199254740993}, scalars: [4], objects: [{b: 1}], mixed: [5], kept: null, 'on': false";
    let objects = [
        offer_with("db", "main", &["v1"], &example.to_string()),
        registry(&[entry("db", "")]),
        config(&format!("{{name: db, spec: {{WIDGET: {{{over}}}, gadget: {{}}}}}}")),
        request("team/app", "{name: db}"),
    ];
    assert_eq!(
        object(&run(&objects, &[expect("Widget */*: 1")]), "Widget home/db")["spec"],
        json!({"nested": {"a": 1, "b": 2, "c": 9_007_199_254_740_993_u64}, "scalars": [4], "objects": [{"a": 1, "b": 1}], "mixed": [5], "kept": "x", "on": false})
    );
}

#[test]
fn the_live_operand_follows_the_named_service_and_keeps_other_hand_edits() {
    let sized = |size: u8| {
        config(&format!(
            "{{name: etcd, spec: {{widget: {{size: 0}}}}}}, {{name: big, spec: {{widget: {{size: {size}}}}}}}"
        ))
    };
    let edit = patch("Widget home/etcd", "spec: {size: 2, colour: blue}");
    let is = |size: u8| expect(&format!("Widget home/etcd: {{spec: {{size: {size}, colour: blue}}}}"));
    run(&[etcd("configName: big"), sized(7), app()], &[edit, is(7), apply(&sized(8)), is(8)]);
}

#[test]
fn an_object_that_is_not_owned_counts_as_done_and_outlives_the_request() {
    let theirs =
        [manifest("Widget", "home/etcd", "spec: {size: 9}"), manifest("ConfigMap", "home/etcd", "data: {port: '1'}")];
    let untouched = expect("Widget home/etcd: {spec: {size: 9}}, ConfigMap home/etcd: {data: {port: '1'}}");
    run(
        &[&theirs[..], &[etcd(""), config(&service("etcd")), app()]].concat(),
        &[phase(APP, "Running"), delete(APP), untouched],
    );
}

#[test]
fn of_two_configs_that_describe_one_operand_the_first_wins() {
    let next = config("{name: etcd, spec: {widget: {size: 5}}}").replace("name: common", "name: next");
    let steps = [
        apply(&registry_at("home/next", &[entry("etcd", "")])),
        apply(&next),
        apply(&request_through("other/app", "home/next", "{name: etcd}")),
    ];
    let size = |size: u8| expect(&format!("Widget home/etcd: {{spec: {{size: {size}}}}}"));
    installed(&[&steps[..], &[size(3), phase("OperandRequest other/app", "Running"), delete(APP), size(5)]].concat());
}

#[test]
fn the_operand_phase_is_running_without_a_config_and_unset_without_a_service() {
    assert_eq!(members(&run(&[etcd(""), app()], &[]), APP), ["etcd Running/Running"]);
    assert_eq!(members(&run(&[etcd(""), config(""), app()], &[]), APP), ["etcd Running/"]);
}

#[test]
fn instances_are_named_as_the_go_operator_names_them_and_go_with_their_request() {
    let jaeger = "name: etcd, apiVersion: jaegertracing.io/v1, kind: Jaeger";
    let crd = KindRules::custom(Kind::parse("jaegertracing.io/v1", "Jaeger")).definition().to_string();
    let objects = [
        crd,
        etcd(""),
        request("team/app", &format!("{{{jaeger}, instanceName: mine, spec: {{a: 1}}}}, {{{jaeger}}}")),
    ];
    let outcome = run(&objects, &[expect("Jaeger team/mine: {spec: {a: 1}}, Jaeger team/app-0715f3fa1417cd: present")]);
    assert_eq!(object(&outcome, APP)["status"]["members"][0]["operandCRList"].items().len(), 2);
    assert_eq!(object(&outcome, "Jaeger team/mine").owners(), [owner_reference(&object(&outcome, APP))]);
    run(
        &objects,
        &[delete(APP), expect("Jaeger */*: absent, ClusterServiceVersion */*: absent, Subscription */*: absent")],
    );
}

#[test]
fn an_instance_that_is_no_longer_described_is_deleted_and_leaves_the_list() {
    let named = |name: &str| request("team/app", &instance("etcd", &format!("instanceName: {name}")));
    let outcome =
        run(&[etcd(""), named("a")], &[apply(&named("b")), expect("Widget team/a: absent, Widget team/b: present")]);
    let list = json!([{"name": "b", "kind": "Widget", "apiVersion": "example.com/v1"}]);
    assert_eq!(object(&outcome, APP)["status"]["members"][0]["operandCRList"], list);
}

#[test]
fn an_instance_that_two_requests_describe_follows_the_first_and_stays_for_the_second() {
    let sized =
        |path: &str, size: u8| request(path, &instance("etcd", &format!("instanceName: both, spec: {{size: {size}}}")));
    let size = |size: u8| expect(&format!("Widget team/both: {{spec: {{size: {size}}}}}"));
    let outcome = run(&[etcd(""), sized("team/app", 1), sized("team/two", 2)], &[size(1), delete(APP), size(2)]);
    assert_eq!(lives(&outcome).iter().filter(|it| it.contains("Widget")).count(), 1);
}

#[test]
fn a_kind_that_is_not_served_fails_its_member_until_it_is() {
    let crd = KindRules::custom(Kind::parse("example.com/v1", "Late")).definition().to_string();
    let objects =
        [etcd(""), request("team/app", "{name: etcd, apiVersion: example.com/v1, kind: Late, instanceName: x}")];
    assert_fails_with(&run(&objects, &[]), APP, "does not serve example.com/v1 Late");
    run(&objects, &[apply(&crd), "- wait: 30s".into(), phase(APP, "Running"), expect("Late team/x: present")]);
    run(&objects, &[delete(APP), expect("OperandRequest */*: absent")]);
}

#[test]
fn a_bad_item_fails_its_own_member_with_the_cause() {
    for (fields, cause) in [
        ("kind: Widget", "has no apiVersion"),
        ("apiVersion: a/b/../c, kind: Widget", "is not a valid apiVersion"),
        ("apiVersion: v1, kind: Secret, instanceName: 'a,b=c'", "is not a valid name"),
        ("apiVersion: example.com/v1, kind: Widget, instanceName: UPPER", "cannot create Widget team/UPPER"),
    ] {
        let operands = format!("{{name: etcd, {fields}}}, {{name: kafka}}, {}", instance("etcd", "instanceName: good"));
        let outcome = run(
            &[registry(&[entry("etcd", ""), entry("kafka", "")]), request("team/app", &operands)],
            &[expect("Widget team/good: present")],
        );
        assert_fails_with(&outcome, APP, cause);
        assert_eq!(members(&outcome, APP), ["etcd Running/Failed", "kafka Running/Running"]);
    }
}

#[test]
fn bad_examples_fail_their_own_member_with_the_cause() {
    for (examples, cause) in
        [("[{", "alm-examples: EOF"), ("{}", "is not a list"), ("[1]", "alm-examples[0] is not an object")]
    {
        let objects = [
            offer_with("db", "main", &["v1"], examples),
            registry(&[entry("db", ""), entry("etcd", "")]),
            config(&[service("db"), service("etcd")].join(", ")),
            request("team/app", "{name: db}, {name: etcd}"),
        ];
        let outcome = run(&objects, &[]);
        assert_fails_with(&outcome, APP, cause);
        assert_eq!(members(&outcome, APP), ["db Running/Failed", "etcd Running/Running"]);
    }
}

#[test]
fn a_resource_is_hashed_as_the_go_operator_hashes_it() {
    let hash = |data: &str| {
        let outcome =
            run(&[etcd(""), with_resources(&config_map("a", &format!("data: {{data: {data}}}"))), app()], &[]);
        object(&outcome, "ConfigMap home/a").annotation(HASH_ANNOTATION).unwrap().to_owned()
    };
    assert_eq!(hash("{port: '8081'}"), "3785a684b2abd0");
    // SHA-256 of {"data":{"a":"\u003c\u0026\u003e"}}
    assert_eq!(hash("{a: '<&>'}"), "5e04d967915d59");
}

#[test]
fn a_changed_resource_is_replaced_and_an_unchanged_one_repaired() {
    installed(&[
        patch("ConfigMap home/etcd", "data: {port: '1', extra: x}"),
        expect("ConfigMap home/etcd: {data: {port: '8081', extra: x}}"),
        apply(&with_resources(&config_map(
            "etcd",
            "labels: {a: b}, data: {metadata: {labels: {c: d}}, data: {host: h}}",
        ))),
        expect("ConfigMap home/etcd: {metadata: {labels: {a: b, c: d}}, data: {host: h, port: null, extra: null}}"),
        apply(&with_resources(&config_map("etcd", "force: false, data: {data: {host: other}}"))),
        expect("ConfigMap home/etcd: {data: {host: h}}"),
    ]);
}

#[test]
fn a_resource_whose_labels_say_so_adopts_what_has_its_name() {
    let adopting =
        with_resources(&config_map("a", "labels: {operator.ibm.com/opreq-control: 'true'}, data: {data: {k: ours}}"));
    run(
        &[manifest("ConfigMap", "home/a", "data: {k: theirs}"), etcd(""), adopting, app()],
        &[expect("ConfigMap home/a: {data: {k: ours}}")],
    );
}

#[test]
fn a_job_runs_again_only_when_its_description_changes() {
    let job = |image: &str| {
        with_resources(&format!("{{apiVersion: batch/v1, kind: Job, name: init, data: {{spec: {{image: {image}}}}}}}"))
    };
    let steps = [
        patch("Job home/init", "spec: {image: edited}"),
        "- restart:".into(),
        apply(&job("b")),
        expect("Job home/init: {spec: {image: b}}"),
    ];
    let mut lives = lives(&run(&[etcd(""), job("a"), app()], &steps));
    lives.retain(|it| it.contains("Job"));
    assert_eq!(lives, ["create Job home/init", "delete Job home/init", "create Job home/init"]);
}

#[test]
fn the_way_that_kubernetes_stores_a_value_is_not_drift() {
    let pod = "{apiVersion: v1, kind: Pod, name: p, data: {spec: {hostPID: false, resources: {limits: {cpu: '0.5'}}}}}";
    let secret = "{apiVersion: v1, kind: Secret, name: s, data: {stringData: {k: v}}}";
    let stored = patch("Pod home/p", "spec: {hostPID: null, resources: {limits: {cpu: 500m}}}");
    let outcome = run(
        &[etcd(""), with_resources(&format!("{pod}, {secret}")), app()],
        &[stored, expect("Secret home/s: {data: {k: dg==}, stringData: null}")],
    );
    assert!(!evenkeel_tests::writes(&outcome, "operands").contains(&"update Pod home/p".into()));
}

#[test]
fn only_the_controller_among_a_resources_owners_blocks_deletion() {
    let owner = |name: &str, fields: &str| config_map(name, fields);
    let owners =
        format!("ownerReferences: [{}, {}]", owner("a", "controller: true"), owner("b", "blockOwnerDeletion: true"));
    let outcome = run(
        &[etcd(""), with_resources(&[config_map("c", &owners), owner("a", ""), owner("b", "")].join(", ")), app()],
        &[],
    );
    let [a, b, c] = ["a", "b", "c"].map(|name| object(&outcome, &format!("ConfigMap home/{name}")));
    assert_eq!(c.owners(), [controller_reference(&a), owner_reference(&b)]);
    assert_fails_with(
        &run(&[etcd(""), with_resources(&config_map("c", &owners)), app()], &[]),
        APP,
        "the owner of ConfigMap home/c",
    );
}

#[test]
fn a_dropped_resource_is_pruned_unless_it_is_kept_and_a_dropped_kind_stays() {
    let dropped = apply(&with_resources(&config_map("etcd", "namespace: team")));
    installed(&[
        dropped.clone(),
        expect("ConfigMap home/etcd: absent, ConfigMap team/etcd: present, Widget home/etcd: present"),
    ]);
    installed(&[label("ConfigMap home/etcd", KEEP_LABEL, "true"), dropped, expect("ConfigMap */etcd: 2")]);
}

#[test]
fn a_forbidden_resource_is_skipped_with_a_warning() {
    let forbid = KindRules::custom(Kind::parse("example.com/v1", "Guarded"))
        .admitting(|_, _| Err(ApiError::new(403, "Forbidden", "no")));
    let guarded = "{name: etcd, spec: {widget: {}}, resources: [{apiVersion: example.com/v1, kind: Guarded, name: g}]}";
    let mut story = cluster(&[etcd(""), config(guarded), app()], &[]);
    story.systems[0].kinds.push(forbid);
    let outcome = play(&story);
    assert_eq!(
        (members(&outcome, APP), events(&outcome)),
        (vec!["etcd Running/Running".to_owned()], vec!["Warning Forbidden".to_owned()])
    );
}

#[test]
fn a_resource_without_data_gets_no_hash_and_keeps_its_annotations() {
    let bare = config("{name: etcd, resources: [{apiVersion: v1, kind: ServiceAccount, name: bare}]}");
    let outcome =
        run(&[etcd(""), bare, app()], &[patch("ServiceAccount home/bare", "metadata: {annotations: {a: b}}")]);
    assert_eq!(object(&outcome, "ServiceAccount home/bare")["metadata"]["annotations"], json!({"a": "b"}));
}
