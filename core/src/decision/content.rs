use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Key, Object, Text};

/// The objects shipped for one architecture.
pub type Inventory = BTreeMap<Key, Object>;

/// The objects that a release ships, by architecture folder. Free to clone.
#[derive(Clone, Debug, Default)]
pub struct Content {
    folders: Arc<BTreeMap<Text, Result<Inventory, ContentError>>>,
    is_unknown: bool,
}

/// Why an architecture's content cannot be used. Part of an inventory is never used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum ContentError {
    /// The architecture's folder cannot be listed.
    #[error("{0}")]
    Root(String),
    /// Something below it cannot be read or parsed.
    #[error("{0}")]
    Below(String),
    /// A rehearsal was not given the content, so nothing can be said of it.
    #[error("the content is not known")]
    Unknown,
}

impl Content {
    /// Content that exists, but is not at hand.
    pub fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }

    /// What is shipped in one architecture's folder, such as `x86_64`.
    pub fn inventory(&self, folder: &str) -> Result<&Inventory, ContentError> {
        if self.is_unknown {
            return Err(ContentError::Unknown);
        }
        let missing = || ContentError::Root(format!("the content has no folder {folder}"));
        self.folders.get(folder).ok_or_else(missing)?.as_ref().map_err(Clone::clone)
    }

    /// Each architecture's folder, and what it holds.
    pub fn folders(&self) -> impl Iterator<Item = (&Text, &Result<Inventory, ContentError>)> {
        self.folders.iter()
    }

    /// Every shipped object, of every architecture that could be read.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.folders.values().flatten().flat_map(Inventory::values)
    }

    /// What could not be read.
    pub fn errors(&self) -> impl Iterator<Item = &ContentError> {
        self.folders.values().filter_map(|inventory| inventory.as_ref().err())
    }
}

impl FromIterator<(Text, Result<Inventory, ContentError>)> for Content {
    fn from_iter<I: IntoIterator<Item = (Text, Result<Inventory, ContentError>)>>(folders: I) -> Self {
        Self { folders: Arc::new(folders.into_iter().collect()), is_unknown: false }
    }
}
