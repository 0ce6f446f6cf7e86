//! The commands, as users call them.

mod dumps;
mod installed;
mod plans;
mod report;
mod scenarios;
mod why;

use std::process::Output;

use evenkeel_core::prelude::*;
use evenkeel_tests::{checkout, dump_of, evenkeel, play, shipped_scenario, story};

/// What a command printed, and its exit status.
struct Said {
    status: i32,
    out: String,
    error: String,
}

impl From<Output> for Said {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), error: text(output.stderr) }
    }
}

impl Said {
    #[track_caller]
    fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.error))
    }
}

fn call(arguments: &[&str]) -> Said {
    evenkeel().args(arguments).output().unwrap().into()
}

/// Runs a command on a file with this content. `FILE` in the arguments and the output stands for it.
fn call_on(content: impl AsRef<[u8]>, arguments: &[&str]) -> Said {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let path = file.path().to_str().unwrap();
    let said =
        call(&arguments.iter().map(|argument| if *argument == "FILE" { path } else { argument }).collect::<Vec<_>>());
    Said { status: said.status, out: said.out.replace(path, "FILE"), error: said.error.replace(path, "FILE") }
}

/// A snapshot of the cluster after the first steps of a shipped scenario.
fn dump_after(name: &str, steps: usize) -> Json {
    let mut scenario = shipped_scenario(name);
    scenario.steps.truncate(steps);
    dump_of(&play(&scenario))
}

fn redacted(mut dump: Json) -> Json {
    let redactor = Redactor::new(&[], []);
    let hide = |json: &mut Json| *json = redactor.object(&Object::new(json.clone()).unwrap()).json().clone();
    dump["items"].items_mut().iter_mut().for_each(hide);
    dump
}

#[test]
fn the_core_and_the_offline_tool_depend_on_no_runtime_or_http_client() {
    for (package, banned) in [
        ("evenkeel-core", &["tokio", "hyper", "http", "rand", "getrandom", "fastrand"][..]),
        ("evenkeel", &["tokio", "hyper", "http", "kube", "reqwest", "ureq"]),
        ("evenkeel-operator", &["evenkeel-sim"]),
    ] {
        let arguments = ["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package", package];
        let tree = Said::from(
            std::process::Command::new(env!("CARGO")).args(arguments).current_dir(checkout()).output().unwrap(),
        );
        let names: Vec<&str> = tree.out.lines().filter_map(|line| line.split(' ').next()).collect();
        assert!(names.contains(&"serde"), "{}", tree.error);
        assert!(!banned.iter().any(|name| names.contains(name)), "{package}: {names:?}");
    }
}
