use evenkeel_sim::scenario::{Choices, Play, Rigour};
use evenkeel_tests::{check_property, end_state};
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

fn any_object() -> impl Strategy<Value = Json> {
    select(vec![
        cluster("c").annotated(MODE_ANNOTATION, "Default"),
        unavailable("c"),
        unaccepted("c"),
        cluster("c").hosted_on("h"),
        cluster("c").annotated(DISABLE_IMPORT_ANNOTATION, ""),
        valid_secret("c"),
        import_secret("c", &[("import.yaml", "[")]),
        auto_import_secret("c", "kubeconfig"),
        work("c", "plain"),
        work("c", "late").annotated(POSTPONE_ANNOTATION, ""),
        work("c", "ranked").annotated(PRIORITY_ANNOTATION, "5"),
        work("c", "addon-x-deploy"),
        addon("hooked", &[HOOK_FINALIZER]),
        addon("hosted", &HOSTING_FINALIZERS[..1]),
    ])
}

fn any_step() -> impl Strategy<Value = String> {
    let others = ["- break: agent/c", "- fix: agent/c", "- wait: 6m", "- restart:", "- delete: ManagedCluster h"];
    prop_oneof![3 => any_object().prop_map(apply), 1 => select(others.to_vec()).prop_map(String::from)]
}

#[test]
fn any_history_keeps_the_invariants_and_ends_in_silence() {
    let histories = (prop::collection::vec(any_step(), 0..8), any::<bool>(), any::<u64>());
    check_property("works-histories", 400, histories, |(mut steps, detach, seed)| {
        let mut deletions = 0;
        steps.retain(|step| !step.contains("delete:") || std::mem::replace(&mut deletions, 1) == 0);
        steps.extend(detach.then(|| DETACH.to_owned()));
        let steps: Vec<&str> = steps.iter().map(String::as_str).collect();
        let scenario = hub("", &[cluster("h"), valid_secret("h"), cluster("c")], &steps);
        assert_eq!(
            Play::new(&scenario, &Choices { seed, faults: Vec::new() }, Rigour::Thorough).finish().problem,
            None
        );
    });
}

fn manifests() -> impl Strategy<Value = String> {
    let fields = ["data: {a: null}", "spec: {ratio: 1.0}", "metadata: {name: b, labels: {}}", "metadata: {name: a}"];
    let manifest = select(fields.to_vec()).prop_map(|field| format!("{{apiVersion: v1, kind: Thing, {field}}}"));
    prop::collection::vec(manifest, 1..3).prop_map(|documents| documents.join("\n---\n"))
}

#[test]
fn going_from_one_secret_to_another_ends_where_a_fresh_import_does() {
    let inputs = (manifests(), prop::option::of(manifests()), manifests(), manifests(), any::<bool>());
    check_property("works-path", 100, inputs, |(first, first_crds, second, crds, hosted)| {
        let first = import_secret("c", &[("import.yaml", &first), ("crds.yaml", &first_crds.unwrap_or_default())]);
        let second = import_secret("c", &[("import.yaml", &second), ("crds.yaml", &crds)]);
        let cluster_c = if hosted { cluster("c").hosted_on("h") } else { cluster("c") };
        let end = |secret: &Json, steps: &[&str]| {
            let scenario = hub("", &[cluster("h"), cluster_c.clone(), secret.clone()], steps);
            let outcome = play(&scenario);
            assert!(outcome.unfinished().iter().all(|(_, action)| action.write().is_none()));
            end_state(&scenario, &outcome)
        };
        assert_eq!(end(&first, &[&apply(second.clone())]).matches(&end(&second, &[]), "same end"), Ok(()));
    });
}

fn junk() -> impl Strategy<Value = Json> {
    let words = [
        "conditions",
        "type",
        "status",
        "True",
        "workload",
        "manifests",
        "kubeconfig",
        "import.yaml",
        "Hosted",
        "e30=",
        "",
    ];
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<i64>().prop_map(Json::from),
        select(words.to_vec()).prop_map(Json::from),
        ".{0,8}".prop_map(Json::from)
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        let fields = prop::collection::vec((select(words.to_vec()), inner.clone()), 0..3);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Json::from), fields.prop_map(Json::from_iter)]
    })
}

#[test]
fn no_content_makes_a_decision_panic() {
    let annotations = [MODE_ANNOTATION, HOST_ANNOTATION, PRIORITY_ANNOTATION, DISABLE_IMPORT_ANNOTATION];
    let damage = (
        any::<prop::sample::Index>(),
        select(vec!["spec", "status", "data"]),
        junk(),
        select(annotations.to_vec()),
        junk(),
    );
    let objects = [
        cluster("h"),
        valid_secret("h"),
        cluster("c").hosted_on("h"),
        valid_secret("c"),
        auto_import_secret("c", "token"),
    ];
    let healthy = run(&objects, &[]).world;
    check_property("works-junk", 500, (prop::collection::vec(damage, 1..5), any::<bool>()), |(damage, deleted)| {
        let mut world = healthy.clone();
        let targets: Vec<Object> =
            [CLUSTER, WORK, kinds::SECRET].iter().flat_map(|kind| healthy.server().list(kind, "")).cloned().collect();
        for (target, field, value, annotation, text) in damage {
            world.restore(&target.get(&targets).edited(|json| {
                if deleted {
                    json["metadata"]["deletionTimestamp"] = text.clone();
                }
                (json[field], json["metadata"]["annotations"][annotation]) = (value, text);
            }));
        }
        world.restart_operator(|_| {});
        let limit = world.now() + Duration::seconds(1);
        while world.step(limit) {}
        assert!(world.violation().is_none_or(|violation| violation.rule != "no decision panics"));
        assert!(!world.rehearse().is_empty());
    });
}

#[test]
fn any_text_in_the_import_secret_gives_works_or_a_cause() {
    check_property(
        "works-secret",
        300,
        "(apiVersion: v1\n|kind: A\n|---\n|[-:&*!{}\\[\\]'\" \ta]|\\PC){0,12}",
        |text| {
            let outcome = alone(&[cluster("c"), import_secret("c", &[("import.yaml", &text)])], &[]);
            assert_ne!(works_in(&outcome, "c").len() == 1, blockers(&outcome).contains("the import secret is invalid"));
        },
    );
}
