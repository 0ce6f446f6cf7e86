//! Scenarios as tests.

use std::fmt::Write;

use evenkeel_core::prelude::*;
use evenkeel_files::SnapshotHeader;
use evenkeel_sim::check::EndState;
use evenkeel_sim::explore::{Explorer, Search};
use evenkeel_sim::scenario::{Choices, Outcome, Play, Rigour, Scenario, Target};
use evenkeel_sim::systems::shipped;
use evenkeel_sim::world::Happening;

use crate::checkout;

/// Reads a scenario written inline. Content paths are relative to `scenarios/`.
#[track_caller]
pub fn scenario(text: &str) -> Scenario {
    let content = |name: &str| {
        evenkeel_files::read_content(&checkout().join("scenarios").join(name)).map_err(|error| error.to_string())
    };
    Scenario::parse(text, &shipped(), &content).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// `scenarios/NAME.yaml`.
pub fn shipped_scenario(name: &str) -> Scenario {
    Scenario::read(&checkout().join(format!("scenarios/{name}.yaml")), &shipped()).expect("a valid scenario")
}

/// The shipped scenarios whose names start with `prefix`. There is at least one.
pub fn shipped_scenarios(prefix: &str) -> Vec<Scenario> {
    let files = std::fs::read_dir(checkout().join("scenarios")).expect("the scenarios folder").flatten();
    let mut names: Vec<String> =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".yaml")?.to_owned())).collect();
    names.retain(|name| name.starts_with(prefix));
    names.sort();
    assert!(!names.is_empty(), "no scenario starts with {prefix}");
    names.iter().map(|name| shipped_scenario(name)).collect()
}

/// Plays a scenario, and fails with its timeline unless every expectation and invariant holds.
#[track_caller]
pub fn play(scenario: &Scenario) -> Outcome {
    let outcome = Play::new(scenario, &Choices::default(), Rigour::AsWritten).finish();
    if let Some(problem) = &outcome.problem {
        panic!("{}\n{}", timeline(&outcome), problem.violation());
    }
    outcome
}

/// Reads and [`play`]s a scenario written inline.
#[track_caller]
pub fn story(text: &str) -> Outcome {
    play(&scenario(text))
}

/// Fails unless the scenario survives every single fault and this many random mixes.
#[track_caller]
pub fn assert_survives_faults(scenario: &Scenario, mixes: u64) {
    assert_survives(scenario, &Search { single_faults: true, seeds: 1..1 + mixes });
}

/// Fails unless the scenario survives this search.
#[track_caller]
pub fn assert_survives(scenario: &Scenario, search: &Search) {
    let explorer = Explorer::new(scenario);
    if let Some(finding) = explorer.explore(search, &|| ()).findings.first() {
        panic!("{}\n{}: {}", timeline(&explorer.replay(&finding.choices).0), scenario.title, finding.violation);
    }
}

/// The object that `Kind namespace/name` names at the end of a run.
#[track_caller]
pub fn object(outcome: &Outcome, target: &str) -> Object {
    let parsed = Target::parse(target, outcome.world.server()).expect("a valid target");
    outcome
        .world
        .clone()
        .act_as("user", |stage| parsed.find(stage))
        .pop()
        .unwrap_or_else(|| panic!("there is no {target}"))
}

/// The end of a run, without UIDs, times and other generated values.
pub fn end_state(scenario: &Scenario, outcome: &Outcome) -> EndState {
    EndState::of(outcome.world.server().objects(), &scenario.systems)
}

/// A snapshot of the whole cluster as a run has left it, with real secret values.
pub fn dump_of(outcome: &Outcome) -> Json {
    let (world, variables) = (&outcome.world, outcome.world.facts().variables.clone());
    let listed = world.server().kinds().map(|rules| (&Source::all(rules.kind.clone())).into()).collect();
    let header = SnapshotHeader { taken_at: world.now(), listed, variables, ..SnapshotHeader::default() };
    header.wrap(world.server().objects().cloned())
}

/// The changes that one controller or actor made, in order, like `create Kind namespace/name`.
pub fn writes(outcome: &Outcome, actor: &str) -> Vec<String> {
    let changes = outcome.world.timeline().changes().filter(|(entry, _)| entry.actor == actor);
    changes.map(|(_, change)| format!("{} {}", change.verb(), change.object().key())).collect()
}

/// Everything that the operator decides on seeing this cluster, with reasons and bodies, for a snapshot.
pub fn decisions(outcome: &Outcome) -> String {
    let mut world = outcome.world.clone();
    world.restart_operator(|_| {});
    let writes = |actions: &[(Event, Vec<Action>)]| {
        actions.iter().flat_map(|(_, actions)| actions).any(|action| action.write().is_some())
    };
    let is_listing = |world: &evenkeel_sim::world::World| {
        world.engine().is_some_and(|engine| engine.unsynced().any(|(_, failure)| failure.is_none()))
    };
    let since = world.now();
    while (is_listing(&world) || !writes(&world.rehearse())) && world.is_busy(since) {
        world.step(since + Duration::hours(1));
    }
    let mut text = String::new();
    for action in world.rehearse().into_iter().flat_map(|(_, actions)| actions) {
        let body = match action.write().map(evenkeel_core::decision::Write::call) {
            Some(Call::Create(object) | Call::Generate(object, _)) => format!("{:#}\n", serde_json::json!(object)),
            Some(Call::Patch { patch, .. }) => format!("{:#}\n", serde_json::json!(patch)),
            _ => String::new(),
        };
        write!(text, "{action}\n{body}").expect("a string takes anything");
    }
    text
}

fn timeline(outcome: &Outcome) -> String {
    let entries = &outcome.world.timeline().entries;
    let line = |entry: &evenkeel_sim::world::Entry| {
        let what = match &entry.happening {
            Happening::Changed(change) => format!("{} {}", change.verb(), change.object().key()),
            other => format!("{other:?}"),
        };
        format!("{} {}: {what} ({})\n", entry.time.time(), entry.actor, entry.reason)
    };
    entries[entries.len().saturating_sub(80)..].iter().map(line).collect()
}
