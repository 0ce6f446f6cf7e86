//! From the parser's events to values.

use std::collections::BTreeMap;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::{MAX_ALIASED_VALUES, MAX_DEPTH, YamlError, scalar};
use crate::model::{Json, Text};

/// Every document of a text that is not empty, each with the line on which it starts.
pub fn numbered_documents(text: &str) -> Result<Vec<(u64, Json)>, YamlError> {
    let mut builder = Builder::default();
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| YamlError { line: error.marker().line() as u64, cause: error.info() })?;
        let line = span.start.line() as u64;
        builder.take(event, line).map_err(|cause| YamlError { line, cause })?;
    }
    Ok(builder.documents)
}

/// Every document of a text that is not empty.
pub fn documents(text: &str) -> Result<Vec<Json>, YamlError> {
    Ok(numbered_documents(text)?.into_iter().map(|(_, document)| document).collect())
}

/// How many values something holds, and how deep it goes, aliases expanded.
#[derive(Clone, Copy, Default)]
struct Bulk {
    values: usize,
    depth: usize,
}

/// A list or mapping that has yet to end. A mapping's items are its keys and values in turn.
struct Open {
    items: Vec<Json>,
    anchor: usize,
    bulk: Bulk,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: BTreeMap<usize, (Json, Bulk)>,
    aliased: usize,
    first_line: u64,
    documents: Vec<(u64, Json)>,
}

impl Builder {
    fn take(&mut self, event: Event<'_>, line: u64) -> Result<(), String> {
        if self.open.is_empty() {
            self.first_line = line;
        }
        let (value, anchor, bulk) = match event {
            Event::Scalar { value: word, style, anchor_id, tag, .. } => {
                let is_typed = tag.map_or(matches!(style, ScalarStyle::Plain { .. }), |tag| {
                    matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null"))
                });
                let value = if is_typed { scalar::resolve(&word) } else { Json::from(&*word) };
                (value, anchor_id, Bulk { values: 1, depth: 0 })
            }
            Event::Alias { anchor_id, .. } => {
                let (value, bulk) = self.anchors.get(&anchor_id).cloned().ok_or("an alias refers to what holds it")?;
                self.aliased += bulk.values;
                (value, 0, bulk)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.open.push(Open { items: Vec::new(), anchor: anchor_id, bulk: Bulk::default() });
                return self.check_limits(0);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { items, anchor, bulk }) = self.open.pop() else { return Ok(()) };
                let value = if matches!(event, Event::SequenceEnd { .. }) { items.into() } else { mapping(items)? };
                (value, anchor, Bulk { values: bulk.values + 1, depth: bulk.depth + 1 })
            }
            _ => return Ok(()),
        };
        self.check_limits(bulk.depth)?;
        if anchor != 0 {
            self.anchors.insert(anchor, (value.clone(), bulk));
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.bulk =
                    Bulk { values: parent.bulk.values + bulk.values, depth: parent.bulk.depth.max(bulk.depth) };
                parent.items.push(value);
            }
            None if value.is_null() => {}
            None => self.documents.push((self.first_line, value)),
        }
        Ok(())
    }

    fn check_limits(&self, depth_below: usize) -> Result<(), String> {
        if self.open.len() + depth_below > MAX_DEPTH {
            return Err(format!("nested deeper than the limit of {MAX_DEPTH}"));
        }
        if self.aliased > MAX_ALIASED_VALUES {
            return Err(format!("aliases expand to more than the limit of {MAX_ALIASED_VALUES} values"));
        }
        Ok(())
    }
}

fn mapping(items: Vec<Json>) -> Result<Json, String> {
    let (mut merged, mut fields) = (Vec::<(Text, Json)>::new(), Vec::with_capacity(items.len() / 2));
    let mut items = items.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        match key {
            Json::String(name) if name == "<<" => {
                let sources = if value.is_object() { std::slice::from_ref(&value) } else { value.items() };
                merged.extend(sources.iter().rev().flat_map(Json::fields).cloned());
            }
            Json::String(name) => fields.push((name, value)),
            Json::Array(_) | Json::Object(_) => return Err("a key is a list or a mapping".into()),
            scalar => fields.push((scalar.to_string().into(), value)),
        }
    }
    Ok(merged.into_iter().chain(fields).collect())
}
