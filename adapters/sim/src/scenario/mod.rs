//! Scenario files: a starting cluster, steps, and expectations.

mod edit;
mod expect;
mod file;
mod load;
mod outcome;
mod play;
mod target;

use std::collections::BTreeMap;

pub use edit::Edit;
use evenkeel_core::prelude::*;
pub use expect::Expectation;
pub use load::{ContentReader, ScenarioError};
pub use outcome::{Ending, Outcome, Problem};
pub(crate) use play::START;
pub use play::{Choices, Play, Rigour};
pub use target::Target;

use crate::systems::System;
use crate::world::Fault;

/// A story to play.
#[derive(Clone)]
pub struct Scenario {
    /// What it shows.
    pub title: String,
    /// The controllers that run, and their surroundings.
    pub systems: Vec<System>,
    /// What the operator first starts with.
    pub facts: Facts,
    /// How many processes it runs as. More than one elect a leader.
    pub replicas: u32,
    /// What is done before it starts.
    pub preparation: Vec<Step>,
    /// What is done afterwards. The cluster comes to rest before each.
    pub steps: Vec<Step>,
    /// Whether it is meant to end with something that cannot finish.
    pub ends_stuck: bool,
    /// The text that it was read from.
    pub source: String,
    /// The content folders that the text names.
    pub contents: BTreeMap<String, Content>,
}

/// One step, and its place in the file.
#[derive(Clone, Debug)]
pub struct Step {
    /// Counted from 1; 0 for what the file did not say itself.
    pub line: u64,
    /// What is done.
    pub deed: Deed,
}

/// What a step does.
#[derive(Clone, Debug)]
pub enum Deed {
    /// Changes objects, all at one moment.
    Edit(Vec<Edit>),
    /// Starts the operator afresh.
    Restart(Restart),
    /// Lets time pass.
    Wait(Duration),
    /// Breaks (`true`) or fixes something that actors depend on.
    SetBroken(Text, bool),
    /// Starts (`true`) or stops an actor, or `operator`.
    SetRunning(Text, bool),
    /// Has a fault strike, without waiting for the cluster to rest afterwards.
    Fault(Fault),
    /// Checks objects.
    Expect(Vec<Expectation>),
}

/// What is different about the operator after a restart.
#[derive(Clone, Debug, Default)]
pub struct Restart {
    /// Its release version.
    pub release: Option<Text>,
    /// Its sample content.
    pub content: Option<Content>,
    /// Variables to set.
    pub variables: BTreeMap<Text, Text>,
}

impl Restart {
    /// Makes the changes.
    pub fn apply(&self, facts: &mut Facts) {
        facts.release = self.release.as_ref().unwrap_or(&facts.release).clone();
        facts.content = self.content.as_ref().unwrap_or(&facts.content).clone();
        facts.variables.extend(self.variables.clone());
    }
}

impl std::fmt::Display for Deed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Edit(edits) => match &edits[..] {
                [] => write!(f, "change nothing"),
                [only] => write!(f, "{only}"),
                [first, rest @ ..] => write!(f, "{first}, and {} more", rest.len()),
            },
            Self::Restart(Restart { release: Some(release), .. }) => {
                write!(f, "restart the operator as release {release}")
            }
            Self::Restart(_) => write!(f, "restart the operator"),
            Self::Wait(span) => write!(f, "wait {}", humantime::format_duration(span.to_std().unwrap_or_default())),
            Self::SetBroken(name, broken) => write!(f, "{} {name}", if *broken { "break" } else { "fix" }),
            Self::SetRunning(name, running) => write!(f, "{} {name}", if *running { "start" } else { "stop" }),
            Self::Fault(_) => write!(f, "a fault strikes"),
            Self::Expect(expectations) => write!(f, "check {} expectations", expectations.len()),
        }
    }
}
