//! The objects in one text: single manifests and lists, as YAML documents or JSON values.

use std::borrow::Cow;

use evenkeel_core::model::yaml::{self, YamlError};
use evenkeel_core::prelude::*;

use crate::SnapshotHeader;

#[derive(Default)]
pub(super) struct Manifests {
    pub(super) objects: Vec<Object>,
    /// The kinds of which it has a typed list with no items.
    pub(super) empty_lists: Vec<Kind>,
    pub(super) has_list: bool,
    pub(super) snapshots: Vec<SnapshotHeader>,
}

impl Manifests {
    /// With `is_strict`, a document that is no Kubernetes object is an error, and not something else that was dumped.
    pub(super) fn parse(text: &str, is_strict: bool) -> Result<Self, YamlError> {
        let mut manifests = Self::default();
        for (line, document) in documents(&without_logs(text))? {
            if is_strict || document.get("apiVersion").is_some() {
                manifests.take(document).map_err(|cause| YamlError { line, cause })?;
            }
        }
        Ok(manifests)
    }

    fn take(&mut self, mut document: Json) -> Result<(), String> {
        self.snapshots.extend(SnapshotHeader::of(&document)?);
        let item_kind = document["kind"]
            .str()
            .strip_suffix("List")
            .filter(|_| document["metadata"]["name"].is_null())
            .map(Text::from);
        let Some(item_kind) = item_kind else {
            // kubectl writes a list's kind after its items.
            if document["kind"].is_null() && document.get("items").is_some() {
                return Err("a list has no kind: is the file cut short?".into());
            }
            document["metadata"].remove("managedFields");
            self.objects.push(Object::new(document).map_err(|error| error.to_string())?);
            return Ok(());
        };
        self.has_list = true;
        let items = std::mem::take(document["items"].items_mut());
        if items.is_empty() && !item_kind.is_empty() {
            self.empty_lists.push(Kind::parse(document["apiVersion"].str(), &item_kind));
        }
        for (at, mut item) in items.into_iter().enumerate() {
            if item["kind"].is_empty() && item.is_object() {
                (item["kind"], item["apiVersion"]) = (item_kind.clone().into(), document["apiVersion"].clone());
            }
            self.take(item).map_err(|cause| format!("items[{at}]: {cause}"))?;
        }
        Ok(())
    }
}

/// As for kubectl, a text that starts with a brace is a run of JSON values, unless it is only YAML that looks so.
fn documents(text: &str) -> Result<Vec<(u64, Json)>, YamlError> {
    if !text.trim_start().starts_with('{') {
        return yaml::numbered_documents(text);
    }
    let (mut values, mut documents, mut line, mut counted) =
        (serde_json::Deserializer::from_str(text).into_iter(), Vec::new(), 1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u64;
        match values.next() {
            None => return Ok(documents),
            Some(Ok(value)) => documents.push((line, value)),
            Some(Err(error)) => {
                let cause = error.to_string().split(" at line ").next().unwrap_or_default().into();
                return yaml::numbered_documents(text).map_err(|_| YamlError { line: error.line() as u64, cause });
            }
        }
    }
}

/// Blanks the logs that `kubectl cluster-info dump` puts between its lists. Lines keep their numbers.
fn without_logs(text: &str) -> Cow<'_, str> {
    if !text.contains("==== START logs") {
        return text.into();
    }
    let (mut in_logs, separator) = (false, if text.trim_start().starts_with('{') { "\n" } else { "---\n" });
    let kept = |line: &'_ str| {
        in_logs |= line.starts_with("==== START logs");
        let is_log = in_logs;
        in_logs &= !line.contains("==== END logs");
        if is_log { separator.to_owned() } else { line.to_owned() }
    };
    text.split_inclusive('\n').map(kept).collect::<String>().into()
}
