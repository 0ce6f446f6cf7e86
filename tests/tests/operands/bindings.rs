//! Copies of Secrets and ConfigMaps.

use super::*;

const INFO: &str = "OperandBindInfo home/info";
const WAITING: &str = "Waiting for Bindable resource from provider. One of: Secret, ConfigMap, Route, or Service";

fn info_at(path: &str, bindings: &str) -> String {
    manifest(
        "OperandBindInfo",
        path,
        &format!("spec: {{operand: etcd, registry: common, registryNamespace: home, bindings: {{{bindings}}}}}"),
    )
}

fn sources(name: &str) -> [String; 2] {
    ["Secret", "ConfigMap"]
        .map(|kind| labelled(&manifest(kind, &format!("home/{name}"), "data: {k: dmFsdWU=}"), "tier: gold"))
}

fn both(key: &str, name: &str) -> String {
    format!("{key}: {{secret: {name}, configmap: {name}}}")
}

fn naming(path: &str, bindings: &str) -> String {
    request(path, &format!("{{name: etcd, bindings: {{{bindings}}}}}"))
}

/// Sources under each kind of key, named like it, and these requests.
fn sharing(requests: &[String], steps: &[String]) -> Outcome {
    let keys = ["public", "protected", "private", "other"];
    let info = info_at("home/info", &keys.map(|key| both(key, key)).join(", "));
    run(&[&keys.map(sources).concat()[..], &[etcd(""), info], requests].concat(), steps)
}

/// The names that a namespace has both a Secret and a ConfigMap of.
fn held(outcome: &Outcome, namespace: &str) -> Vec<String> {
    let names = |kind| outcome.world.server().list(&kind, namespace).map(|it| it.name().to_owned()).collect::<Vec<_>>();
    assert_eq!(names(kinds::SECRET), names(kinds::CONFIG_MAP));
    names(kinds::SECRET)
}

#[test]
fn a_request_that_names_the_public_copies_gets_only_those() {
    let completed = expect(&format!("{INFO}: {{status: {{phase: Completed, requestNamespaces: [team]}}}}"));
    let outcome = sharing(&[naming("team/app", &both("public", "mine"))], &[completed]);
    let copy = object(&outcome, "Secret team/mine");
    assert_eq!(
        (held(&outcome, "team"), copy.owners()),
        (vec!["mine".to_owned()], &[owner_reference(&object(&outcome, APP))][..])
    );
    assert_eq!(
        copy["metadata"]["labels"],
        json!({"tier": "gold", "home.info/bindinfo": "true", WATCHED_LABEL: "true", ROLE_LABEL: "copy"})
    );
    assert_eq!(object(&outcome, "Secret home/public").label(ROLE_LABEL), Some("original"));
}

#[test]
fn protected_copies_go_where_they_are_named_and_private_ones_never_leave() {
    let all = ["protected", "private", "other"].map(|key| both(key, &format!("my-{key}"))).join(", ");
    let outcome = sharing(&[naming("team/app", &all), naming("home/app", &all)], &[]);
    assert_eq!(held(&outcome, "team"), ["info-public", "my-protected"]);
    assert_eq!(
        held(&outcome, "home"),
        ["info-public", "my-private", "my-protected", "other", "private", "protected", "public"]
    );
}

#[test]
fn a_request_that_is_out_of_scope_gets_no_copy() {
    let outcome = sharing(&[], &[apply(&etcd("scope: private")), apply(&app()), phase(INFO, "Initialized")]);
    assert_eq!(held(&outcome, "team"), [""; 0]);
}

#[test]
fn a_bind_info_outside_the_providers_namespaces_copies_nothing() {
    let outcome = sharing(&[app(), info_at("team/grab", &both("public", "private"))], &[]);
    assert_fails_with(&outcome, "OperandBindInfo team/grab", "has to be in the namespace of");
    assert_eq!(held(&outcome, "team"), ["info-public"]);
}

#[test]
fn missing_sources_are_waited_for_and_copies_outlast_a_source() {
    let waiting = expect(&format!("{INFO}: {{status: {{phase: '{WAITING}', requestNamespaces: [team]}}}}"));
    run(
        &[etcd(""), info_at("home/info", &both("public", "public")), app()],
        &[waiting.clone(), expect("Secret */*: absent")],
    );
    sharing(&[app()], &[delete("Secret home/public"), waiting, expect("Secret team/info-public: present")]);
}

#[test]
fn someones_data_at_the_target_is_kept_until_it_is_emptied_or_labelled() {
    let theirs = ["Secret", "ConfigMap"].map(|kind| manifest(kind, "team/info-public", "data: {k: bWluZQ==}"));
    let objects = [&theirs[..], &[etcd(""), info_at("home/info", &both("public", "public")), app()]].concat();
    let holding = |data: &str| {
        expect(&format!("Secret team/*: {{data: {{k: {data}}}}}, ConfigMap team/*: {{data: {{k: {data}}}}}"))
    };
    let blocked = [&sources("public").map(|it| apply(&it))[..], &[holding("bWluZQ==")]].concat();
    let outcome = run(&objects, &blocked);
    assert_fails_with(&outcome, INFO, "empty it or label it operator.ibm.com/managedBy-opbi=copy");
    assert!(events(&outcome).contains(&"Warning BindingFailed".into()));
    let opt_in =
        [patch("Secret team/info-public", "data: null"), label("ConfigMap team/info-public", ROLE_LABEL, "copy")];
    run(&objects, &[&blocked[..], &opt_in, &[holding("dmFsdWU="), phase(INFO, "Completed")]].concat());
}

#[test]
fn a_copy_never_overwrites_another_bindings_source() {
    let outcome = sharing(&[naming("home/app", &both("public", "private"))], &[]);
    assert_fails_with(&outcome, INFO, "is the source of a binding");
}

#[test]
fn copies_follow_a_repointed_binding_and_go_when_nobody_needs_them() {
    let repoint = patch(INFO, "spec: {bindings: {public: {configmap: other}}}");
    let followed = expect("ConfigMap team/info-other: present, ConfigMap team/info-public: absent");
    let outcome = sharing(&[app()], &[repoint, followed, apply(&request("team/app", ""))]);
    assert_eq!(held(&outcome, "team"), [""; 0]);
    assert_eq!(held(&sharing(&[app()], &[delete("OperandRegistry home/common")]), "team"), ["info-public"]);
}

#[test]
fn a_copy_has_each_request_that_uses_it_as_an_owner_and_is_repaired() {
    let steps = [
        patch("Secret team/info-public", "data: {k: eA==, extra: eA==}"),
        expect("Secret team/*: {data: {k: dmFsdWU=, extra: null}}"),
    ];
    let requests = [app(), request("team/two", "{name: etcd}")];
    assert_eq!(object(&sharing(&requests, &steps), "Secret team/info-public").owners().len(), 2);
    assert_eq!(
        object(&sharing(&requests, &[apply(&request("team/app", ""))]), "Secret team/info-public").owners().len(),
        1
    );
}

#[test]
fn deleting_a_bind_info_deletes_its_copies_and_never_the_originals() {
    let intact = expect(
        "Secret home/public: {data: {k: dmFsdWU=}, metadata: {labels: {home.info/bindinfo: null}}}, OperandBindInfo */*: absent",
    );
    let outcome = sharing(&[app()], &[delete(INFO), intact]);
    assert_eq!((held(&outcome, "team").len(), held(&outcome, "home").len()), (0, 4));
}

#[test]
fn a_copy_that_two_bind_infos_use_stays_for_the_second_and_rivals_do_not_fight() {
    let objects =
        |source: &str| [naming("team/app", &both("public", "mine")), info_at("home/second", &both("public", source))];
    assert_eq!(held(&sharing(&objects("public"), &[delete(INFO)]), "team"), ["mine"]);
    let outcome = sharing(
        &objects("other"),
        &[patch("Secret home/other", "data: {k: eA==}"), expect("Secret team/mine: {data: {k: dmFsdWU=}}")],
    );
    assert_fails_with(&outcome, "OperandBindInfo home/second", "is to be a copy of both");
}

#[test]
fn workloads_restart_once_for_each_change_of_content_and_for_nothing_else() {
    let workload = |kind: &str, uses: &str| {
        let marks =
            format!("labels: {{{REFRESH_LABEL}: enabled}}, annotations: {{bindinfoRefresh/configmap: 'x, {uses}'}}");
        format!(
            "{{apiVersion: apps/v1, kind: {kind}, metadata: {{name: w, namespace: team, {marks}}}, spec: {{template: {{}}}}}}"
        )
    };
    let objects = [app(), workload("StatefulSet", "info-public"), workload("DaemonSet", "unrelated")];
    let change = |value: &str| patch("ConfigMap home/public", &format!("data: {{k: {value}}}"));
    let generation = |count: u8| {
        expect(&format!(
            "StatefulSet team/w: {{metadata: {{generation: {count}}}}}, DaemonSet team/w: {{metadata: {{generation: 1}}}}"
        ))
    };
    let relabelled =
        [label("ConfigMap home/public", "tier", "tin"), expect("ConfigMap team/*: {metadata: {labels: {tier: tin}}}")];
    sharing(&objects, &[&relabelled[..], &[generation(1), change("a"), change("b"), generation(3)]].concat());
}

#[test]
fn a_route_binding_is_named_as_unsupported_and_nothing_is_copied() {
    let info = info_at("home/info", "public: {secret: public}, public-route: {route: {name: r}}");
    let outcome = run(&[&sources("public")[..], &[etcd(""), info, app()]].concat(), &[expect("Secret team/*: absent")]);
    assert_fails_with(&outcome, INFO, "a route binding");
}

#[test]
fn unrelated_secrets_are_never_cached() {
    let outcome = sharing(&[app(), manifest("Secret", "team/unrelated", "data: {k: eA==}")], &[]);
    let engine = outcome.world.engine().unwrap();
    assert!(engine.cached(&kinds::SECRET.key("team", "info-public")).is_some());
    assert!(engine.cached(&kinds::SECRET.key("team", "unrelated")).is_none());
}

#[test]
fn copies_stay_for_as_long_as_the_requests_cannot_be_read() {
    for code in [403, 404, 503] {
        let outage = format!("- fault: {{unserve: {{kind: OperandRequest, code: {code}, seconds: 600}}}}");
        let outcome = sharing(&[app()], &[outage, "- wait: 15m".into()]);
        assert!(!lives(&outcome).iter().any(|write| write.starts_with("delete")), "{code}: {:?}", lives(&outcome));
    }
}
