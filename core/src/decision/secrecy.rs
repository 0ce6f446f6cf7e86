//! Keeping secret values out of everything that is shown or saved.

use std::collections::BTreeSet;
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use super::Controller;
use crate::model::{Json, LAST_APPLIED, Object, Text, kinds, secret_text};

/// What follows the length in a value that is withheld. It is the form that `oc adm must-gather` uses.
const WITHHELD: &str = " bytes long";
/// Shorter values occur by chance, so they are looked for only as whole strings.
const SHORTEST_PART: usize = 6;

/// Where an object may hold copies of secret values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    /// Nowhere.
    None,
    /// In the string at this path.
    Field(&'static [&'static str]),
    /// In any string outside its `metadata`, and in the values of its labels and annotations.
    Anywhere,
}

/// The one filter between objects and output.
pub struct Redactor<'a> {
    controllers: &'a [Arc<dyn Controller>],
    /// The values of the Secrets known, both encoded and decoded.
    values: BTreeSet<Text>,
}

fn is_placeholder(text: &str) -> bool {
    text.strip_suffix(WITHHELD).is_some_and(|length| length.parse::<u64>().is_ok())
}

fn placeholder(text: &str, length: usize) -> String {
    if is_placeholder(text) { text.into() } else { format!("{length}{WITHHELD}") }
}

/// Whether this is a Secret that has a placeholder for a value.
pub fn is_redacted(object: &Object) -> bool {
    *object.kind() == kinds::SECRET
        && object["data"]
            .fields()
            .iter()
            .any(|(_, value)| secret_text(value.str()).is_some_and(|text| is_placeholder(&text)))
}

impl<'a> Redactor<'a> {
    /// A redactor that knows these controllers' marks, and the values of the Secrets among these objects.
    pub fn new<'o>(controllers: &'a [Arc<dyn Controller>], objects: impl IntoIterator<Item = &'o Object>) -> Self {
        let objects: Vec<&Object> = objects.into_iter().collect();
        let secrets = objects.iter().filter(|object| *object.kind() == kinds::SECRET);
        let encoded = secrets.flat_map(|secret| secret["data"].fields()).map(|(_, value)| value.text());
        let values = encoded.flat_map(|value| [secret_text(&value).map_or_default(Text::from), value]);
        let copies = controllers.iter().flat_map(|controller| controller.secret_copies(&objects));
        Self { controllers, values: values.chain(copies).filter(|value| !value.is_empty()).collect() }
    }

    /// The object with a placeholder for each secret value.
    pub fn object(&self, object: &Object) -> Object {
        Object::named(object.key().clone(), self.hide(object, &mut Vec::new()))
    }

    /// A message about an object, without any of the object's secret values.
    pub fn message_about(&self, object: &Object, message: &str) -> String {
        let mut hidden = Vec::new();
        self.hide(object, &mut hidden);
        let quoted: Vec<Text> =
            hidden.iter().map(|value| Json::from(value.clone()).to_string().trim_matches('"').into()).collect();
        hidden.extend(quoted);
        hidden.sort_by_key(|value| std::cmp::Reverse(value.len()));
        hidden
            .iter()
            .filter(|value| !value.is_empty())
            .fold(message.to_owned(), |message, value| message.replace(value.as_str(), "(secret)"))
    }

    fn hide(&self, object: &Object, hidden: &mut Vec<Text>) -> Json {
        let mut json = hide_secrets(object, hidden);
        for controller in self.controllers {
            match controller.secrecy(object) {
                Secrecy::Field(path) if path.iter().fold(&json, |json, field| &json[*field]).as_str().is_some() => {
                    hide_string(path.iter().fold(&mut json, |json, field| &mut json[*field]), hidden);
                }
                Secrecy::Anywhere if *object.kind() != kinds::SECRET => {
                    let body = object
                        .fields()
                        .iter()
                        .filter(|(name, _)| !matches!(name.as_str(), "apiVersion" | "kind" | "metadata"));
                    body.for_each(|(name, _)| self.hide_copies(&mut json[name.as_str()], hidden));
                    for marks in ["labels", "annotations"] {
                        let copies =
                            object["metadata"][marks].fields().iter().filter(|it| self.is_quoted_in(it.1.str()));
                        copies.for_each(|(name, _)| hide_string(&mut json["metadata"][marks][name.as_str()], hidden));
                    }
                }
                _ => {}
            }
        }
        // It may hold a value that the object no longer does.
        if object.annotation(LAST_APPLIED).is_some() {
            json["metadata"]["annotations"].remove(LAST_APPLIED);
        }
        json
    }

    fn is_quoted_in(&self, text: &str) -> bool {
        self.values.iter().any(|value| value.len() >= SHORTEST_PART && text.contains(value.as_str()))
    }

    fn hide_copies(&self, json: &mut Json, hidden: &mut Vec<Text>) {
        let is_copy = |text: &str| self.values.contains(text) || self.is_quoted_in(text);
        match json {
            Json::String(text) if is_copy(text) => hide_string(json, hidden),
            // A template turns a value that looks like a JSON list into one.
            Json::Array(_)
                if self.values.iter().any(|value| {
                    value.starts_with('[') && serde_json::from_str(value).is_ok_and(|list: Json| list == *json)
                }) =>
            {
                *json = json.to_string().into();
                hide_string(json, hidden);
            }
            Json::Array(_) => json.items_mut().iter_mut().for_each(|item| self.hide_copies(item, hidden)),
            Json::Object(_) => {
                json.clone().fields().iter().for_each(|(name, _)| self.hide_copies(&mut json[name.as_str()], hidden))
            }
            _ => {}
        }
    }
}

fn hide_string(json: &mut Json, hidden: &mut Vec<Text>) {
    hidden.push(json.text());
    *json = placeholder(json.str(), json.str().len()).into();
}

/// Hides the values of every Secret at or below `json`.
fn hide_secrets(json: &Json, hidden: &mut Vec<Text>) -> Json {
    let mut json = match json {
        Json::Array(items) => items.iter().map(|item| hide_secrets(item, hidden)).collect(),
        Json::Object(_) => {
            json.fields().iter().map(|(name, value)| (name.clone(), hide_secrets(value, hidden))).collect()
        }
        other => other.clone(),
    };
    if json["kind"] != "Secret" {
        return json;
    }
    for (name, value) in json["data"].clone().fields() {
        let text = secret_text(value.str()).unwrap_or_default();
        let length = BASE64_STANDARD.decode(value.str()).map_or(value.str().len(), |bytes| bytes.len());
        json["data"][name.as_str()] = BASE64_STANDARD.encode(placeholder(&text, length)).into();
        hidden.extend([value.text(), text.into()]);
    }
    json["stringData"]
        .clone()
        .fields()
        .iter()
        .for_each(|(name, _)| hide_string(&mut json["stringData"][name.as_str()], hidden));
    // A misspelt `stringData` is as secret as the real one.
    for (name, value) in json.clone().fields() {
        if value.is_object()
            && !json["metadata"].is_null()
            && !["data", "metadata", "stringData"].contains(&name.as_str())
        {
            json[name.as_str()] = value.to_string().into();
            hide_string(&mut json[name.as_str()], hidden);
        }
    }
    if json["metadata"]["annotations"].is_object() {
        // OpenShift also copies a service account's token into an annotation.
        for annotation in [LAST_APPLIED, "openshift.io/token-secret.value"] {
            json["metadata"]["annotations"].remove(annotation);
        }
    }
    json
}
