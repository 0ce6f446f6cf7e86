use evenkeel_core::prelude::*;
use fastrand::Rng;

use super::lockstep::{Guard, Lockstep, Op};
use super::{GADGET, WIDGET, sequences};

const KINDS: [Kind; 3] = [WIDGET, GADGET, kinds::CONFIG_MAP];

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Mostly valid values for a few fields of an object.
fn fields(rng: &mut Rng, kind: &Kind) -> Json {
    let (mut body, custom) = (Json::object(), *kind != kinds::CONFIG_MAP);
    let owner =
        |uid| json!({"apiVersion": "example.com/v1", "kind": "Absent", "name": "o", "uid": uid, "controller": true});
    for _ in 0..rng.usize(0..3) {
        let map = pick(
            rng,
            &[json!({"a": "1"}), json!({"a": "2"}), json!({"b": ""}), json!({}), json!({"a": null}), Json::Null],
        );
        match rng.u32(0..16) {
            0..=2 => body["metadata"]["labels"] = map,
            3 => body["metadata"]["annotations"] = map,
            4..=7 => {
                body["metadata"]["finalizers"] =
                    pick(rng, &[json!(["x.io/a"]), json!(["x.io/a", "x.io/b"]), json!([]), Json::Null])
            }
            8..=11 => body[if custom { "spec" } else { "data" }] = map,
            12 | 13 if custom => body["status"] = map,
            14 => {
                body["metadata"]["ownerReferences"] =
                    pick(rng, &[json!([owner("1")]), json!([owner("1"), owner("2")]), json!([owner("")]), json!([])])
            }
            _ => body["metadata"].merge(&pick(
                rng,
                &[
                    json!({"labels": {"-bad": "1"}}),
                    json!({"labels": {"a": "x".repeat(64)}}),
                    json!({"annotations": {"a/b/c": ""}}),
                    json!({"annotations": {"Upper.Case/ok": ""}}),
                    json!({"finalizers": ["bare"]}),
                    json!({"finalizers": ["not valid"]}),
                ],
            )),
        }
    }
    body
}

fn op(rng: &mut Rng, kind: &Kind, namespace: &str) -> Op {
    let key = kind.key(namespace, pick(rng, &["a", "a", "a", "b"]));
    let guard = pick(
        rng,
        &[Guard::None, Guard::None, Guard::Latest, Guard::Latest, Guard::Latest, Guard::First, Guard::WrongUid],
    );
    // A null means "remove" in a patch, and has no place in a new object.
    let manifest = |rng: &mut Rng| Object::named(key.clone(), Json::Null).edited(|json| json.merge(&fields(rng, kind)));
    match rng.u32(0..40) {
        0..=8 => Op(Call::Create(manifest(rng)), Guard::None),
        9 => Op(Call::Create(manifest(rng)), Guard::Latest),
        10 => Op(
            Call::Create(Object::named(kind.key(namespace, pick(rng, &["Upper", "a_b", "a.b", "a-"])), Json::Null)),
            Guard::None,
        ),
        11..=24 => Op(Call::Patch { key, part: Part::Main, patch: fields(rng, kind) }, guard),
        25..=28 if *kind == WIDGET => {
            // Metadata sent here is ignored, yet recorded in `managedFields`, which the model leaves out. That takes a
            // version, so such a patch changes the status as well.
            let mut patch = fields(rng, kind);
            if !patch["metadata"].is_null() {
                patch["status"]["turn"] = rng.u32(..).into();
            }
            Op(Call::Patch { key, part: Part::Status, patch }, guard)
        }
        25..=35 => {
            let propagation = pick(
                rng,
                &[Propagation::Background, Propagation::Background, Propagation::Foreground, Propagation::Orphan],
            );
            Op(Call::Delete { key, guard: None, propagation }, guard)
        }
        36 | 37 => Op(Call::Get(key), Guard::None),
        _ => {
            let rule = pick(
                rng,
                &[
                    LabelRule::Present("a".into()),
                    LabelRule::Absent("a".into()),
                    LabelRule::Equals("a".into(), "2".into()),
                ],
            );
            Op(Call::List(Source::within(kind.clone(), namespace).labelled(rule)), Guard::None)
        }
    }
}

#[test]
fn generated_sequences_get_the_same_replies_objects_and_watch_events() {
    let selected = |kind| Source::all(kind).labelled(LabelRule::Equals("a".into(), "1".into())).metadata();
    let Some(mut servers) = Lockstep::start(&[KINDS.map(Source::all), KINDS.map(selected)].concat()) else { return };
    for seed in 0..sequences() {
        let (mut rng, namespace) = (Rng::with_seed(seed), format!("seed-{seed}"));
        let kind = pick(&mut rng, &KINDS);
        let mut ops: Vec<Op> = (0..rng.usize(8..24)).map(|_| op(&mut rng, &kind, &namespace)).collect();
        ops.push(Op(Call::List(Source::within(kind, &*namespace)), Guard::None));
        servers.assert_agree(&namespace, &ops);
    }
}

#[test]
fn absent_and_terminating_namespaces_and_unserved_kinds_refuse_alike() {
    let Some(mut servers) = Lockstep::start(&[]) else { return };
    let create = |key| Op(Call::Create(Object::named(key, Json::Null)), Guard::None);
    let delete = |key| Op(Call::Delete { key, guard: None, propagation: Propagation::Background }, Guard::None);
    let unserved = Kind::new("example.com", "v1", "Unserved");
    let mut ops = vec![
        create(WIDGET.key("nowhere", "a")),
        Op(Call::List(Source::within(WIDGET, "nowhere")), Guard::None),
        create(unserved.key("doomed", "a")),
        Op(Call::List(Source::all(Kind::new("nothing.example.com", "v1", "Widget"))), Guard::None),
        create(WIDGET.key("doomed", "a")),
        delete(kinds::NAMESPACE.cluster_key("doomed")),
    ];
    // The real server learns of the deletion through a watch of its own.
    ops.extend(vec![Op(Call::Get(kinds::NAMESPACE.cluster_key("doomed")), Guard::None); 50]);
    ops.extend([
        create(WIDGET.key("doomed", "b")),
        Op(Call::Patch { key: WIDGET.key("doomed", "a"), part: Part::Main, patch: json!({"spec": 1}) }, Guard::Latest),
        delete(WIDGET.key("doomed", "a")),
    ]);
    servers.assert_agree("doomed", &ops);
}
