//! `templatingValueFrom`.

use super::*;

const PASSWORD: &str = "open-sesame";

fn rendering(template: &str) -> Outcome {
    let ports = "spec: {ports: [{name: web, port: 80}, {name: tls, port: 443}]}";
    let objects = [
        manifest(
            "ConfigMap",
            "home/in",
            "data: {text: hello, number: '8', flag: 'true', list: '[1, 2]', a.b-c: dotted}",
        ),
        manifest("Secret", "home/in", "data: {password: b3Blbi1zZXNhbWU=}"),
        manifest("Service", "team/in", ports),
        etcd(""),
        config(&format!(
            "{{name: etcd, spec: {{widget: {{list: [{{out: {{templatingValueFrom: {{{template}}}}}}}]}}}}}}"
        )),
        app(),
    ];
    run(&objects, &[])
}

#[track_caller]
fn value(template: &str) -> Json {
    object(&rendering(template), "Widget home/etcd")["spec"]["list"][0]["out"].clone()
}

fn key(name: &str) -> String {
    format!("configMapKeyRef: {{name: in, key: {name}}}")
}

fn path(path: &str) -> String {
    format!(
        "objectRef: {}",
        json!({"apiVersion": "v1", "kind": "Service", "name": "in", "namespace": "team", "path": path})
    )
}

fn when(expression: &str) -> String {
    format!("conditional: {{expression: {{{expression}}}, then: {{boolean: true}}, else: {{boolean: false}}}}")
}

fn then(branch: &str) -> String {
    format!("conditional: {{expression: {{value: {{literal: x}}}}, then: {{{branch}}}}}")
}

fn sides(form: &str, left: &str, right: &str) -> String {
    format!("{form}: {{left: {{literal: '{left}'}}, right: {{literal: '{right}'}}}}")
}

#[test]
fn references_give_text_unless_it_is_a_boolean_or_an_array() {
    let values = ["text", "number", "flag", "list", "missing"].map(|name| value(&key(name)));
    assert_eq!(Json::from(values.to_vec()), json!(["hello", "8", true, [1, 2], null]));
    assert_eq!(value("secretKeyRef: {name: in, key: password}"), PASSWORD);
}

#[test]
fn paths_are_kubernetes_json_paths_joined_with_text() {
    assert_eq!(
        value(&path("https://+.metadata.name+.+.metadata.namespace+:+.spec.ports[1].port")),
        "https://in.team:443"
    );
    assert_eq!(value(&path(r#".spec.ports[?(@.name=="web")].port"#)), "80");
    assert_eq!(value(&path(".spec.ports[*].name")), "web tls");
    assert_eq!(value(&path("https://+.spec.missing")), Json::Null);
    assert_eq!(value(r"objectRef: {apiVersion: v1, kind: ConfigMap, name: in, path: '.data.a\.b-c'}"), "dotted");
    assert_fails_with(&rendering(&path(".spec.ports[")), APP, r#"list.out of Widget home/etcd: path ".spec.ports[""#);
    assert_fails_with(&rendering(&path(&format!(".a{}", "[?(@.a".repeat(500)))), APP, "too many filters");
}

#[test]
fn the_first_source_that_is_not_empty_wins_and_a_boolean_overrides_all() {
    assert_eq!(value(&format!("{}, {}", key("text"), path(".metadata.name"))), "in");
    assert_eq!(value(&format!("{}, default: {{{}, defaultValue: last}}", key("missing"), key("text"))), "hello");
    assert_eq!(value(&format!("{}, default: {{defaultValue: last}}", key("missing"))), "last");
    assert_eq!(value(&format!("{}, boolean: false", key("text"))), Json::Bool(false));
}

#[test]
fn expressions_compare_quantities_numbers_and_text() {
    let (yes, no) = (sides("equal", "a", "a"), sides("equal", "a", "b"));
    for (expression, expected) in [
        (sides("equal", "1Gi", "1024Mi"), true),
        (sides("lessThan", "-1Gi", "-1G"), true),
        (sides("equal", "700m", "0.7"), true),
        (sides("greaterThan", "1Gi", "1G"), true),
        (sides("greaterThan", "10", "9"), true),
        (sides("lessThan", "1n", "9000000000000000000Ei"), true),
        (sides("notEqual", "9007199254740993", "9007199254740992"), true),
        (sides("lessThan", "b", "a"), false),
        (sides("equal", "m", "k"), false),
        (format!("and: [{{{yes}}}, {{{no}}}]"), false),
        (format!("or: [{{{no}}}, {{{yes}}}]"), true),
        (format!("not: {{{no}}}"), true),
        ("value: {literal: 'FALSE'}".into(), false),
        (format!("value: {{{}}}", key("text")), true),
    ] {
        assert_eq!(value(&when(&expression)), Json::Bool(expected), "{expression}");
    }
    assert_fails_with(&rendering(&when("")), APP, "an expression is empty");
}

#[test]
fn a_branch_is_a_literal_a_reference_or_an_array_of_them() {
    assert_eq!((value(&then("literal: plain")), value(&then(&key("text")))), (json!("plain"), json!("hello")));
    let array = format!("array: [{{literal: a}}, {{{0}}}, {{map: {{fixed: 1, read: {{{0}}}}}}}]", key("text"));
    assert_eq!(value(&then(&array)), json!(["a", "hello", {"fixed": 1, "read": "hello"}]));
    assert_eq!(value(&then(&key("missing"))), Json::Null);
    assert_fails_with(&rendering(&then(&format!("required: true, {}", key("missing")))), APP, "it is required");
}

#[test]
fn a_resource_feeds_a_required_template_in_any_order_and_changes_follow() {
    let read =
        |name: &str| format!("{{templatingValueFrom: {{required: true, configMapKeyRef: {{name: {name}, key: k}}}}}}");
    let chain = |first: &str| {
        let resource = |name: &str, value: &str| {
            format!("{{apiVersion: v1, kind: ConfigMap, name: {name}, data: {{data: {{k: {value}}}}}}}")
        };
        let resources = [resource("second", &read("first")), resource("first", first)].join(", ");
        config(&format!("{{name: etcd, spec: {{widget: {{k: {}}}}}, resources: [{resources}]}}", read("second")))
    };
    let outcome =
        run(&[etcd(""), chain("a"), app()], &[apply(&chain("b")), expect("Widget home/etcd: {spec: {k: b}}")]);
    assert_eq!(
        lives(&outcome)[2..],
        ["create ConfigMap home/first", "create ConfigMap home/second", "create Widget home/etcd"]
    );
    assert_eq!(
        object(&outcome, "ConfigMap home/first").annotation(REFERENCED_ANNOTATION),
        Some("OperandConfig.home.common")
    );
    assert!(
        !outcome
            .world
            .timeline()
            .changes()
            .any(|(_, it)| *it.object().kind() == REQUEST && it.object()["status"]["phase"] == "Failed")
    );
}

#[test]
fn a_refusal_that_quotes_a_secret_value_is_reported_without_it() {
    let picky = KindRules::custom(Kind::parse("example.com/v1", "Picky"))
        .admitting(|_, json| Err(ApiError::invalid(json["spec"].to_string())));
    let resource = "{apiVersion: example.com/v1, kind: Picky, name: p, data: {spec: {templatingValueFrom: {secretKeyRef: {name: in, key: k}}}}}";
    let objects = [
        manifest("Secret", "home/in", "data: {k: b3Blbi1zZXNhbWU=}"),
        etcd(""),
        config(&format!("{{name: etcd, resources: [{resource}]}}")),
        app(),
    ];
    let mut story = cluster(&objects, &[]);
    story.systems[0].kinds.push(picky);
    let outcome = play(&story);
    assert_fails_with(&outcome, APP, "cannot create Picky home/p: the server answered 422 Invalid");
    assert!(outcome.unfinished().iter().all(|(_, action)| !action.reason.contains(PASSWORD)));
}
