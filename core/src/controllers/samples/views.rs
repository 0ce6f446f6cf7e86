use schemars::JsonSchema;
use serde::Deserialize;

use super::names::IMAGE_STREAM;
use crate::prelude::*;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct ConfigView {
    pub(super) spec: Settings,
    /// The last settings that were applied in full.
    pub(super) status: Settings,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Settings {
    pub(super) management_state: State,
    pub(super) samples_registry: Text,
    pub(super) architectures: Vec<Text>,
    pub(super) skipped_imagestreams: Vec<Text>,
    pub(super) skipped_templates: Vec<Text>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    #[serde(rename = "")]
    Unset,
    Managed,
    Force,
    Unmanaged,
    Removed,
}

impl Settings {
    pub(super) fn skips(&self, sample: &Key) -> bool {
        let list = if sample.kind == IMAGE_STREAM { &self.skipped_imagestreams } else { &self.skipped_templates };
        list.contains(&sample.name)
    }

    /// The architectures named, or else the host's.
    pub(super) fn architectures_on(&self, facts: &Facts) -> Vec<Text> {
        match (&self.architectures[..], facts.architecture.as_str()) {
            ([], "amd64") => vec!["x86_64".into()],
            ([], host) => vec![host.into()],
            (named, _) => named.to_vec(),
        }
    }
}
