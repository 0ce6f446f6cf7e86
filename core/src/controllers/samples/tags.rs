//! A stream's tags, by name.

use std::collections::BTreeMap;

use super::registry;
use crate::prelude::*;

/// The server keeps tags by name, so of two with one name only the last counts.
pub(super) struct Tags(BTreeMap<Text, Tag>);

/// What a tag points to.
pub(super) struct Tag {
    pub(super) kind: Text,
    pub(super) source: Text,
    position: usize,
}

impl Tags {
    pub(super) fn of(stream: &Object) -> &Self {
        stream.derived(|stream| {
            let entry = |(position, tag): (usize, &Json)| {
                let from = &tag["from"];
                (tag["name"].text(), Tag { kind: from["kind"].text(), source: from["name"].text(), position })
            };
            Self(stream["spec"]["tags"].items().iter().enumerate().map(entry).collect())
        })
    }

    pub(super) fn get(&self, name: &str) -> Option<&Tag> {
        self.0.get(name)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&Text, &Tag)> {
        self.0.iter()
    }
}

impl Tag {
    /// The name that a shipped tag should point to. An empty `registry` leaves it as shipped.
    pub(super) fn source_in(&self, registry: &str) -> Text {
        if self.kind == "DockerImage" { registry::relocate(&self.source, registry) } else { self.source.clone() }
    }
}

/// A stream's whole entry for one tag.
pub(super) fn entry<'a>(stream: &'a Object, name: &str) -> Option<&'a Json> {
    Some(&stream["spec"]["tags"][Tags::of(stream).get(name)?.position])
}

/// The tags that a shipped stream should have, in the order of its file.
pub(super) fn relocated(stream: &Object, registry: &str) -> Json {
    let tags = Tags::of(stream);
    let relocate = |(position, json): (usize, &Json)| {
        let tag = tags.get(json["name"].str()).filter(|tag| tag.position == position)?;
        let (mut json, source) = (json.clone(), tag.source_in(registry));
        if source != tag.source {
            json["from"]["name"] = source.into();
        }
        Some(json)
    };
    stream["spec"]["tags"].items().iter().enumerate().filter_map(relocate).collect()
}
