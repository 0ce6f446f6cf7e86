//! The simulator, and the commands that use it.

use evenkeel_core::prelude::*;
use evenkeel_files::Dump;
use evenkeel_sim::scenario::{Choices, Play, Rigour, Scenario};
use evenkeel_tests::{Workload, dump_of, evenkeel, play};

use crate::{Figures, median_ms};

fn before_change(workload: &Workload) -> Scenario {
    Scenario { steps: workload.scenario.steps[..1].to_vec(), ..workload.scenario.clone() }
}

/// Without start-up and file loading.
pub(crate) fn simulator(name: &'static str, size: usize) -> Figures {
    let workload = Workload::new(name, size);
    let settled = play(&before_change(&workload)).world;
    let mut paused = Play::new(&workload.scenario, &Choices::default(), Rigour::AsWritten);
    while paused.world().server().version() < settled.server().version() && paused.advance() {}
    let finish = |play: Play<'_>| Some(play.finish()).filter(|outcome| outcome.problem.is_none()).expect("it passes");
    vec![
        ("the change, ms".into(), median_ms(|| paused.clone(), finish)),
        ("decide on everything, ms".into(), median_ms(|| (), |()| settled.rehearse())),
    ]
}

/// Unreachable clusters are stuck, so a problem may be found.
fn time_command(arguments: &[&str]) -> f64 {
    let run = |()| {
        let output = evenkeel().args(arguments).output().expect("it starts");
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{arguments:?}: {} {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
    };
    median_ms(|| (), run)
}

pub(crate) fn commands(name: &'static str, size: usize) -> Figures {
    let workload = Workload::new(name, size);
    let [story, dump, page] =
        ["scenario.yaml", "dump.yaml", "page.html"].map(|file| workload.file(file).display().to_string());
    let settled = play(&before_change(&workload));
    std::fs::write(&dump, yaml::write(&dump_of(&settled))).expect("the folder can be written");
    let roots = &workload.scenario.systems[0].roots;
    let root = settled.world.server().list(&roots[0], "").next().expect("the workload has one");
    let object = [root.kind().name(), root.namespace(), root.name()].join("/").replace("//", "/");
    let content = ["--content", &workload.content("1.0.0")];
    let change = match workload.next_release() {
        Some(release) => vec![format!("--release={release}"), format!("--content={}", workload.content(release))],
        None => vec![format!("--delete={object}")],
    };
    let plan: Vec<&str> = ["plan", &dump].into_iter().chain(change.iter().map(String::as_str)).collect();
    vec![
        ("run, ms".into(), time_command(&["run", &story])),
        ("run --report, ms".into(), time_command(&["run", &story, "--report", &page])),
        (
            "loading a YAML dump, ms".into(),
            median_ms(|| (), |()| Dump::open(&[dump.clone().into()], &|_| ()).expect("a dump")),
        ),
        ("plan, ms".into(), time_command(&plan)),
        (
            "why, ms".into(),
            time_command(&[&["why", &object, &dump][..], if name == "samples" { &content[..] } else { &[] }].concat()),
        ),
    ]
}

/// Random mixes only: the number of single faults grows with the story, so their cost is its square.
pub(crate) fn explore(name: &'static str, size: usize) -> Figures {
    let workload = Workload::new(name, size);
    let [story, folder] = ["scenario.yaml", ""].map(|file| workload.file(file).display().to_string());
    vec![("100 mixes, ms".into(), time_command(&["explore", &story, "--runs=100", "--shard=1", "--save", &folder]))]
}
