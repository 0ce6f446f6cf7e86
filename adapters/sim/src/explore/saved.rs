//! A failure as a file that needs no other.

use std::collections::BTreeMap;
use std::path::Path;

use evenkeel_core::prelude::*;
use evenkeel_files::{FileError, read_text};
use serde::{Deserialize, Serialize};

use super::Finding;
use crate::check::Violation;
use crate::scenario::{Choices, Scenario, ScenarioError};
use crate::systems::System;

const FORMAT: &str = "evenkeel-failure/1";

type Folders = BTreeMap<Text, Result<Vec<Object>, ContentError>>;

/// A scenario, its content, and the choices under which it breaks a promise.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedFailure {
    format: Text,
    /// The promise.
    pub violation: Violation,
    /// How to break it.
    pub choices: Choices,
    scenario: String,
    contents: BTreeMap<String, Folders>,
}

impl SavedFailure {
    /// Packs a finding with all that it takes to play it again.
    pub fn new(scenario: &Scenario, finding: &Finding) -> Self {
        let folders = |content: &Content| -> Folders {
            content
                .folders()
                .map(|(name, inventory)| {
                    (name.clone(), inventory.clone().map(|objects| objects.into_values().collect()))
                })
                .collect()
        };
        Self {
            format: FORMAT.into(),
            violation: finding.violation.clone(),
            choices: finding.choices.clone(),
            scenario: scenario.source.clone(),
            contents: scenario.contents.iter().map(|(name, content)| (name.clone(), folders(content))).collect(),
        }
    }

    /// Reads a saved failure.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let json: Json = serde_json::from_str(&read_text(path)?).map_err(|error| FileError::new(path, error))?;
        if json["format"] != FORMAT {
            return Err(FileError::new(
                path,
                format!("format is {}, and this version reads {FORMAT:?}", json["format"]),
            ));
        }
        serde_json::from_str(&json.to_string()).map_err(|error| FileError::new(path, error))
    }

    /// The scenario in it.
    pub fn scenario(&self, known: &[System]) -> Result<Scenario, ScenarioError> {
        let inventory =
            |objects: Vec<Object>| objects.into_iter().map(|object| (object.key().clone(), object)).collect();
        Scenario::parse(&self.scenario, known, &|name| {
            let folders = self.contents.get(name).ok_or(format!("the file does not hold content {name}"))?;
            Ok(folders.iter().map(|(folder, objects)| (folder.clone(), objects.clone().map(inventory))).collect())
        })
    }
}
