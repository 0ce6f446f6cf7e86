use std::cmp::Ordering;
use std::fmt;

use super::{Key, Kind, Object, Text};

/// A set of objects to watch or list. Equal sources share one watch and one cache.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// Their type.
    pub kind: Kind,
    /// Their namespace; empty for all, and for a cluster-scoped kind.
    pub namespace: Text,
    /// The one name to select; empty for all.
    pub name: Text,
    /// What their labels must satisfy.
    pub labels: Vec<LabelRule>,
    /// Whether everything but `metadata` is left out.
    pub metadata_only: bool,
    /// The lookups that the cache maintains.
    pub indexes: Vec<Index>,
}

/// One term of a label selector.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelRule {
    /// The label has this value.
    Equals(Text, Text),
    /// The label is present.
    Present(Text),
    /// The label is absent.
    Absent(Text),
}

/// A way to look objects up by something other than their name. Indexes are told apart by name.
#[derive(Clone, Copy, Debug)]
pub struct Index {
    /// Unique among the indexes of a kind.
    pub name: &'static str,
    /// The values under which an object is found.
    pub values: fn(&Object) -> Vec<Text>,
}

impl Source {
    /// Every object of a kind.
    pub fn all(kind: Kind) -> Self {
        Self::within(kind, "")
    }

    /// Every object of a kind in one namespace, or in all if that is empty.
    pub fn within(kind: Kind, namespace: impl Into<Text>) -> Self {
        let namespace = namespace.into();
        Self { kind, namespace, name: Text::default(), labels: Vec::new(), metadata_only: false, indexes: Vec::new() }
    }

    /// One object.
    pub fn only(key: &Key) -> Self {
        Self::within(key.kind.clone(), key.namespace.clone()).named(key.name.clone())
    }

    /// Narrows to objects of this name.
    pub fn named(self, name: impl Into<Text>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Narrows by label.
    pub fn labelled(mut self, rule: LabelRule) -> Self {
        self.labels.push(rule);
        self
    }

    /// Leaves out everything but `metadata`.
    pub fn metadata(self) -> Self {
        Self { metadata_only: true, ..self }
    }

    /// Adds a lookup.
    pub fn indexed(mut self, index: Index) -> Self {
        self.indexes.push(index);
        self
    }

    /// Whether an object of this key could be selected, depending on its labels.
    pub fn covers(&self, key: &Key) -> bool {
        self.kind == key.kind
            && (self.namespace.is_empty() || self.namespace == key.namespace)
            && (self.name.is_empty() || self.name == key.name)
    }

    /// Whether the object is selected.
    pub fn selects(&self, object: &Object) -> bool {
        self.covers(object.key())
            && self.labels.iter().all(|rule| match rule {
                LabelRule::Equals(label, value) => object.label(label) == Some(value),
                LabelRule::Present(label) => object.label(label).is_some(),
                LabelRule::Absent(label) => object.label(label).is_none(),
            })
    }

    /// The object as this source shows it.
    pub fn present(&self, object: &Object) -> Object {
        if self.metadata_only { object.metadata_only() } else { object.clone() }
    }

    /// The label rules as the API server reads them.
    pub fn label_selector(&self) -> String {
        let term = |rule: &LabelRule| match rule {
            LabelRule::Equals(label, value) => format!("{label}={value}"),
            LabelRule::Present(label) => label.to_string(),
            LabelRule::Absent(label) => format!("!{label}"),
        };
        self.labels.iter().map(term).collect::<Vec<_>>().join(",")
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind.plural())?;
        for (lead, value) in [("named", &*self.name), ("in", &*self.namespace), ("labelled", &self.label_selector())] {
            if !value.is_empty() {
                write!(f, " {lead} {value}")?;
            }
        }
        Ok(())
    }
}

impl PartialEq for Index {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Index {}

impl Ord for Index {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(other.name)
    }
}

impl PartialOrd for Index {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
