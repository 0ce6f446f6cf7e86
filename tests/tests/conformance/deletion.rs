use evenkeel_core::prelude::*;
use evenkeel_sim::actors::Stage;
use evenkeel_sim::check::EndState;
use evenkeel_sim::scenario::Edit;
use evenkeel_sim::world::World;
use evenkeel_tests::{ControlPlane, eventually};
use fastrand::Rng;

use super::{WIDGET, custom_kinds, sequences};

const OBJECTS: usize = 5;

/// Objects that each name some of the earlier ones as owners. Some have a finalizer.
fn family(rng: &mut Rng, namespace: &str) -> Vec<Edit> {
    let (mut any_is_held, mut lineages) = (false, Vec::<u32>::new());
    let member = |at: usize| {
        // Only the last may be passed over, and by no owner that lingers: else the real outcome depends on a race.
        let blocks = at + 1 < OBJECTS || any_is_held || rng.bool();
        let owner = |owner| json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": format!("w{owner}"), "blockOwnerDeletion": blocks});
        // Owners share no ancestor: of several that go in one cascade, the real collector meets either first.
        let mut lineage = 1 << at;
        let is_chosen = |earlier: &usize| {
            let is_chosen = rng.usize(0..=at) < 1 + at / 3 && lineage & lineages[*earlier] == 0;
            lineage |= if is_chosen { lineages[*earlier] } else { 0 };
            is_chosen
        };
        let owners: Json = (0..at).filter(is_chosen).map(owner).collect();
        lineages.push(lineage);
        let finalizers = if rng.u32(0..4) == 0 { json!(["x.io/hold"]) } else { Json::Null };
        any_is_held |= !finalizers.is_null();
        Edit::Apply(Object::named(
            WIDGET.key(namespace, format!("w{at}")),
            json!({"metadata": {"ownerReferences": owners, "finalizers": finalizers}}),
        ))
    };
    (0..OBJECTS).map(member).collect()
}

fn disturb(rng: &mut Rng, namespace: &str, is_last: bool) -> Call {
    let key = WIDGET.key(namespace, format!("w{}", rng.usize(0..OBJECTS - 1)));
    match rng.u32(0..8) {
        0 if is_last => Call::Delete {
            key: kinds::NAMESPACE.cluster_key(namespace),
            guard: None,
            propagation: Propagation::Background,
        },
        0 | 1 => Call::Patch { key, part: Part::Main, patch: json!({"metadata": {"finalizers": null}}) },
        choice => Call::Delete {
            key,
            guard: None,
            propagation: [Propagation::Background, Propagation::Foreground, Propagation::Orphan][choice as usize % 3],
        },
    }
}

/// When a namespace goes, the real collector drops those owners that it happens to see go first.
fn without_race(widget: Object) -> Object {
    if widget.is_terminating() {
        widget.edited(|json| drop(json["metadata"].remove("ownerReferences")))
    } else {
        widget
    }
}

/// The Widgets, and the namespaces by name only: the real controller also writes conditions on those.
fn state(stage: &mut Stage<'_>) -> EndState {
    let namespaces = stage
        .list(Source::all(kinds::NAMESPACE))
        .into_iter()
        .filter(|namespace| namespace.name().starts_with("family"));
    let objects: Vec<Object> = namespaces
        .map(|namespace| Object::named(namespace.key().clone(), Json::Null))
        .chain(stage.list(Source::all(WIDGET)).into_iter().map(without_race))
        .collect();
    EndState::of(objects.iter(), &[])
}

#[test]
fn generated_families_are_collected_as_the_real_collector_does_it() {
    let Some(mut plane) = ControlPlane::start() else { return };
    plane.define(custom_kinds());
    plane.start_garbage_collector();
    let mut world = World::new(&[], Facts::default(), Time::default(), 0);
    custom_kinds().into_iter().for_each(|rules| world.serve(rules));
    let (mut rng, namespaces) =
        (Rng::with_seed(1), Vec::from_iter((0..sequences() / 8).map(|at| format!("family-{at}"))));
    for edit in namespaces.iter().flat_map(|namespace| family(&mut rng, namespace)) {
        plane.act(|stage| edit.make(stage)).unwrap();
        world.act_as("user", |stage| edit.make(stage)).unwrap();
    }
    // The real collector must have seen the families whole before the first deletion, and this shows that it has.
    let stray = json!({"metadata": {"ownerReferences": [{"apiVersion": "example.com/v1", "kind": "Widget", "name": "gone", "uid": "1"}]}});
    plane.call(&Call::Create(Object::named(WIDGET.key("default", "stray"), stray))).unwrap();
    for round in 0..4 {
        while world.step(world.now() + Duration::hours(1)) {}
        let expected = world.act_as("user", state);
        eventually(|| plane.act(state).matches(&expected, &format!("the collectors agree after {round} rounds")));
        for namespace in namespaces.iter().filter(|_| round < 3) {
            let call = disturb(&mut rng, namespace, round == 2);
            assert_eq!(
                plane.call(&call).is_ok(),
                world.act_as("user", |stage| stage.cluster.execute(&call, "")).is_ok(),
                "{call}"
            );
        }
    }
}

#[test]
fn a_deleted_namespace_frees_an_owner_that_was_waiting_for_a_held_dependent() {
    let mut world = World::new(&[], Facts::default(), Time::default(), 0);
    custom_kinds().into_iter().for_each(|rules| world.serve(rules));
    let [owner, dependent] = ["owner", "dependent"].map(|name| WIDGET.key("family", name));
    let reference =
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": "owner", "blockOwnerDeletion": true});
    let held = json!({"metadata": {"ownerReferences": [reference], "finalizers": ["x.io/hold"]}});
    for object in [Object::named(owner.clone(), Json::Null), Object::named(dependent.clone(), held)] {
        world.act_as("user", |stage| Edit::Apply(object).make(stage)).unwrap();
    }
    let mut left_after = |key: Key, propagation| {
        world
            .act_as("user", |stage| stage.cluster.execute(&Call::Delete { key, guard: None, propagation }, ""))
            .unwrap();
        while world.step(world.now() + Duration::hours(1)) {}
        Vec::from_iter(world.server().list(&WIDGET, "").map(|widget| widget.key().clone()))
    };
    assert_eq!(left_after(owner.clone(), Propagation::Foreground), [dependent.clone(), owner]);
    assert_eq!(left_after(kinds::NAMESPACE.cluster_key("family"), Propagation::Background), [dependent]);
}
