//! The samples that this release ships for the configured architectures.

use crate::prelude::*;

/// Each accepted architecture and its content folder.
pub(super) const ARCHITECTURES: [(&str, &str); 5] =
    [("x86_64", "x86_64"), ("amd64", "x86_64"), ("arm64", "aarch64"), ("ppc64le", "ppc64le"), ("s390x", "s390x")];

pub(crate) fn content_folder(architecture: &str) -> Option<&'static str> {
    ARCHITECTURES.iter().find(|(name, _)| *name == architecture).map(|(_, folder)| *folder)
}

/// Of two architectures that ship one name, the later wins.
pub(super) struct Shipped<'a>(Vec<&'a Inventory>);

impl<'a> Shipped<'a> {
    pub(super) fn of(facts: &'a Facts, architectures: &[Text]) -> Result<Self, ContentError> {
        let inventory =
            |architecture: &Text| facts.content.inventory(content_folder(architecture).unwrap_or(architecture));
        architectures.iter().map(inventory).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn get(&self, key: &Key) -> Option<&'a Object> {
        self.0.iter().rev().find_map(|inventory| inventory.get(key))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'a Object> {
        self.0.iter().enumerate().flat_map(|(at, inventory)| {
            let later = &self.0[at + 1..];
            inventory.values().filter(move |sample| !later.iter().any(|other| other.contains_key(sample.key())))
        })
    }
}
