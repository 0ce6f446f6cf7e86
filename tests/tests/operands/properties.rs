//! What holds for any input.

use evenkeel_sim::check::EndState;
use evenkeel_sim::scenario::{Choices, Play, Problem, Rigour};
use evenkeel_tests::check_property;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

use super::*;

fn info() -> String {
    manifest(
        "OperandBindInfo",
        "home/info",
        "spec: {operand: etcd, registry: common, bindings: {public: {secret: s}, protected: {secret: s}}}",
    )
}

fn platform() -> Vec<String> {
    let entries =
        [entry("etcd", ""), entry("kafka", "scope: private"), entry("old", "packageName: etcd, configName: etcd")];
    let secret = manifest("Secret", "home/s", "data: {k: dmFsdWU=}");
    vec![registry(&entries), config(&[service("etcd"), service("kafka")].join(", ")), secret, info()]
}

/// The same three requests, each with some of these operands.
fn requests() -> impl Strategy<Value = Vec<String>> {
    let items = vec![
        "{name: etcd}".to_owned(),
        "{name: old}".into(),
        "{name: kafka}".into(),
        "{name: unknown}".into(),
        instance("etcd", "instanceName: own, bindings: {protected: {secret: mine}}"),
        instance("kafka", ""),
    ];
    let one = move |path: &'static str| {
        subsequence(items.clone(), 0..=3).prop_map(move |items| request(path, &items.join(", ")))
    };
    ["team/app", "team/app.two", "home/app"].map(one).prop_map(Vec::from)
}

#[test]
fn a_settled_cluster_gets_no_write_even_after_a_restart() {
    check_property("operands-settled", 60, (requests(), 1..1000_u64), |(requests, seed)| {
        let story = cluster(&[platform(), requests].concat(), &[]);
        assert_eq!(Play::new(&story, &Choices { seed, faults: Vec::new() }, Rigour::Thorough).finish().problem, None);
    });
}

#[test]
fn going_from_some_requests_to_others_ends_where_a_fresh_install_does() {
    check_property("operands-path", 100, (requests(), requests()), |(first, second)| {
        // Groups and marks are never removed, and an instance-only want keeps shared operands that it would not make.
        let is_shared = |name: &str| {
            second.iter().any(|it| {
                it.contains(&format!("{{name: {name}}}")) && (name != "kafka" || it.contains("namespace: home"))
            })
        };
        let is_kept_for_an_instance = |it: &Object| {
            it.namespace() == "home"
                && ["etcd", "kafka"].contains(&it.name())
                && !is_shared(it.name())
                && second.iter().any(|request| request.contains(&format!("{{name: {}, apiVersion", it.name())))
        };
        let end = |story: Scenario| {
            let outcome = play(&story);
            let counts = |it: &&Object| match it.kind().name() {
                "OperatorGroup" => false,
                "Secret" => it.name() != "s",
                "Widget" | "ConfigMap" => !is_kept_for_an_instance(it),
                _ => true,
            };
            EndState::of(outcome.world.server().objects().filter(counts), &story.systems)
        };
        let travelled = end(cluster(&[platform(), first].concat(), &[apply(&format!("[{}]", second.join(", ")))]));
        assert_eq!(travelled.matches(&end(cluster(&[platform(), second.clone()].concat(), &[])), "same end"), Ok(()));
    });
}

/// Replaces the value that comes after `skip` others in a walk of the tree.
fn replace(json: &Json, skip: &mut usize, junk: &Json) -> Json {
    *skip = skip.wrapping_sub(1);
    match json {
        _ if *skip == usize::MAX => junk.clone(),
        Json::Object(_) => {
            json.fields().iter().map(|(name, value)| (name.clone(), replace(value, skip, junk))).collect()
        }
        Json::Array(items) => items.iter().map(|item| replace(item, skip, junk)).collect(),
        other => other.clone(),
    }
}

#[test]
fn no_spec_makes_a_decision_panic_or_the_operator_restless() {
    let template = "{templatingValueFrom: {conditional: {expression: {lessThan: {left: {literal: 1Gi}, right: {literal: '2'}}}, \
                    else: {objectRef: {apiVersion: v1, kind: Secret, name: s, path: .metadata.name}}}}}";
    let resource =
        format!("{{apiVersion: v1, kind: ConfigMap, name: c, labels: {{a: b}}, data: {{data: {{k: {template}}}}}}}");
    let valid = [
        etcd("fallbackChannels: [v2], namespace: home, targetNamespaces: [team]"),
        config(&format!("{{name: etcd, spec: {{widget: {{k: [{{v: {template}}}]}}}}, resources: [{resource}]}}")),
        info(),
        request("team/app", &format!("{{name: etcd}}, {}", instance("etcd", "instanceName: own, spec: {a: 1}"))),
    ];
    let junk =
        json!([null, "", "é/..", ".", ".[", "1e999Ei", "a".repeat(300), -1, true, [], [null], [[1]], {}, {"name": {}}]);
    check_property(
        "operands-junk",
        400,
        (0..valid.len(), any::<Index>(), select(junk.items().to_vec())),
        |(victim, place, junk)| {
            let (mut objects, mut json): (_, Json) = (valid.to_vec(), yaml::parse(&valid[victim]).unwrap());
            let mut uncounted = usize::MAX - 1;
            replace(&json["spec"], &mut uncounted, &junk);
            json["spec"] = replace(&json["spec"], &mut place.index(usize::MAX - 1 - uncounted), &junk);
            objects[victim] = json.to_string();
            objects.push(manifest("Secret", "home/s", "data: {k: dmFsdWU=}"));
            let story = cluster(&objects, &[delete(APP), PATIENCE.into(), expect("OperandRequest */*: absent")]);
            let problem = Play::new(&story, &Choices::default(), Rigour::AsWritten).finish().problem;
            assert_eq!(problem.as_ref().map(Problem::violation), None, "{json}");
        },
    );
}
