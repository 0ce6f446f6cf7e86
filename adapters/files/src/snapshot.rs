//! What `evenkeel-operator snapshot` adds to a plain `List`, so that an empty set is known to be empty.

use std::collections::BTreeMap;

use evenkeel_core::prelude::*;
use serde::{Deserialize, Serialize};

/// The field of the `List` that holds the header.
const FIELD: &str = "evenkeel";
const FORMAT: &str = "evenkeel-snapshot/1";

/// How a snapshot was taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotHeader {
    /// When.
    pub taken_at: Time,
    /// For which bundles of controllers.
    pub controllers: Vec<Text>,
    /// The variables that decided what they read.
    pub variables: BTreeMap<Text, Text>,
    /// The sets of objects that it holds in full.
    pub listed: Vec<Listed>,
    /// The kinds that the server was found to serve. One with no name stands for its group.
    pub served: Vec<Kind>,
    /// The kinds that it was found not to.
    pub unserved: Vec<Kind>,
}

/// A set of objects. An empty field does not narrow it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    /// Their type.
    #[serde(flatten)]
    pub kind: Kind,
    /// Their namespace.
    pub namespace: Text,
    /// Their name.
    pub name: Text,
    /// What their labels satisfy.
    pub label_selector: Text,
}

impl From<&Source> for Listed {
    fn from(source: &Source) -> Self {
        let Source { kind, namespace, name, .. } = source.clone();
        Self { kind, namespace, name, label_selector: source.label_selector().into() }
    }
}

impl Listed {
    pub(crate) fn includes(&self, other: &Listed) -> bool {
        let within = |ours: &Text, theirs: &Text| ours.is_empty() || ours == theirs;
        self.kind == other.kind
            && within(&self.namespace, &other.namespace)
            && within(&self.name, &other.name)
            && within(&self.label_selector, &other.label_selector)
    }
}

impl SnapshotHeader {
    /// The whole snapshot.
    pub fn wrap(&self, objects: impl Iterator<Item = Object>) -> Json {
        let mut list = json!({"apiVersion": "v1", "kind": "List", FIELD: self});
        list[FIELD]["format"] = FORMAT.into();
        list["items"] = objects.map(|object| object.json().clone()).collect();
        list
    }

    /// The header of a document, if it is a snapshot.
    pub(crate) fn of(document: &Json) -> Result<Option<Self>, String> {
        let Some(header) = document.get(FIELD) else { return Ok(None) };
        if header["format"] != FORMAT {
            return Err(format!("{FIELD}.format is {}, and this version reads {FORMAT:?}", header["format"]));
        }
        header.decode().map(Some).map_err(|error| format!("{FIELD}.{error}"))
    }
}
