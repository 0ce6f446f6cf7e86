//! A scenario as it is written.

use std::collections::BTreeMap;
use std::fmt;

use evenkeel_core::prelude::*;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use crate::world::Fault;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScenarioFile {
    #[serde(default)]
    pub(super) title: String,
    pub(super) controllers: Spanned<Vec<Spanned<String>>>,
    #[serde(default)]
    pub(super) operator: OperatorFile,
    #[serde(default)]
    pub(super) objects: Vec<Spanned<Json>>,
    #[serde(default)]
    pub(super) broken: Vec<Text>,
    #[serde(default)]
    pub(super) stopped: Vec<Spanned<Text>>,
    #[serde(default)]
    pub(super) steps: Vec<Spanned<StepFile>>,
    #[serde(default)]
    pub(super) ends: Ends,
}

#[derive(Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ends {
    #[default]
    Converged,
    Stuck,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct OperatorFile {
    pub(super) release: Option<String>,
    pub(super) content: Option<Spanned<String>>,
    pub(super) namespace: Option<String>,
    pub(super) ipv6: bool,
    pub(super) replicas: Option<std::num::NonZeroU8>,
    pub(super) variables: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RestartFile {
    pub(super) release: Option<String>,
    pub(super) content: Option<Spanned<String>>,
    pub(super) variables: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum StepFile {
    Apply(Json),
    Patch(ByTarget),
    Delete(Json),
    Restart(Option<RestartFile>),
    Wait(String),
    Break(Text),
    Fix(Text),
    Stop(Text),
    Start(Text),
    Fault(Fault),
    Expect(ByTarget),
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
