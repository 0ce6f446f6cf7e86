//! A scenario as it is written.

use std::collections::BTreeMap;
use std::fmt;

use evenkeel_core::prelude::*;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use crate::world::Fault;

/// A story for evenkeel to play: a starting cluster, steps, and expectations.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "evenkeel scenario")]
pub(super) struct ScenarioFile {
    /// What it shows.
    #[serde(default)]
    pub(super) title: String,
    /// The controllers that run, such as `samples`, `works`, `operands` and `pulp`.
    #[schemars(with = "Vec<String>")]
    pub(super) controllers: Spanned<Vec<Spanned<String>>>,
    /// How the operator first starts.
    #[serde(default)]
    pub(super) operator: OperatorFile,
    /// What the cluster holds before that: manifests, and `{copies: N, of: MANIFESTS}`, in which `$n` is the number.
    #[serde(default)]
    #[schemars(with = "Vec<Json>")]
    pub(super) objects: Vec<Spanned<Json>>,
    /// What is out of order from the start, such as a registry.
    #[serde(default)]
    pub(super) broken: Vec<Text>,
    /// The actors that do not run from the start.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub(super) stopped: Vec<Spanned<Text>>,
    /// What happens then. The cluster comes to rest before each step.
    #[serde(default)]
    #[schemars(with = "Vec<StepFile>")]
    pub(super) steps: Vec<Spanned<StepFile>>,
    /// Whether everything is meant to finish.
    #[serde(default)]
    pub(super) ends: Ends,
}

#[derive(Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ends {
    #[default]
    Converged,
    Stuck,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct OperatorFile {
    /// Its release version.
    pub(super) release: Option<String>,
    /// Its sample content: a folder, relative to this file.
    #[schemars(with = "Option<String>")]
    pub(super) content: Option<Spanned<String>>,
    /// The namespace that it runs in.
    pub(super) namespace: Option<String>,
    /// Whether its host has only IPv6.
    pub(super) ipv6: bool,
    /// How many processes run. More than one elect a leader.
    pub(super) replicas: Option<std::num::NonZeroU8>,
    /// Its environment variables.
    pub(super) variables: BTreeMap<String, String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RestartFile {
    /// A new release version.
    pub(super) release: Option<String>,
    /// New sample content: a folder, relative to this file.
    #[schemars(with = "Option<String>")]
    pub(super) content: Option<Spanned<String>>,
    /// Environment variables to set.
    pub(super) variables: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) enum StepFile {
    /// Creates objects, or merges them into those that exist.
    Apply(Json),
    /// Merges a patch into each `Kind namespace/name`.
    Patch(#[schemars(with = "BTreeMap<String, Json>")] ByTarget),
    /// Deletes a `Kind namespace/name`, or a list of them.
    Delete(Json),
    /// Starts the operator afresh.
    Restart(Option<RestartFile>),
    /// Lets time pass, like `90s` or `10m`.
    Wait(String),
    /// Puts something that actors depend on out of order.
    Break(Text),
    /// Repairs it.
    Fix(Text),
    /// Stops an actor, or `operator`.
    Stop(Text),
    /// Starts it again.
    Start(Text),
    /// Has a fault meet the next step.
    Fault(Fault),
    /// Checks each `Kind namespace/name`: `present`, `absent`, a count, or some of its fields.
    Expect(#[schemars(with = "BTreeMap<String, Json>")] ByTarget),
}

impl super::Scenario {
    /// The JSON Schema of scenario files.
    pub fn schema() -> serde_json::Value {
        SchemaSettings::draft07().into_generator().into_root_schema_for::<ScenarioFile>().to_value()
    }
}

/// A mapping from `Kind namespace/name` to a value, in the order written.
pub(super) struct ByTarget(pub(super) Vec<(String, Spanned<Json>)>);

impl<'de> Deserialize<'de> for ByTarget {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(ByTarget(Vec::new()))
    }
}

impl<'de> Visitor<'de> for ByTarget {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping whose keys are like `Kind namespace/name`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}
