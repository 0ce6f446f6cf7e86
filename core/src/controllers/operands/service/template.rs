//! `templatingValueFrom`: fields whose values come from other objects.

use std::cmp::Ordering;

use super::compare::{compare, plain};
use super::json_path;
use crate::controllers::operands::hold::{Held, Hold};
use crate::controllers::operands::names::*;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::is_data;
use crate::controllers::operands::views::text_or;
use crate::prelude::*;

/// Renders the templates of one object, and remembers what they read.
pub(super) struct Renderer<'a> {
    scene: Scene<'a>,
    config: &'a Object,
    target: Key,
    /// The field being rendered, for errors.
    path: Vec<Text>,
    inputs: Vec<&'a Object>,
    /// The objects that were looked for and do not exist.
    pub(super) missed: Vec<Key>,
    /// Whether a Secret was read.
    pub(super) is_sensitive: bool,
}

impl<'a> Renderer<'a> {
    pub(super) fn new(scene: Scene<'a>, config: &'a Object, target: &Key) -> Self {
        let (path, inputs, missed) = Default::default();
        Self { scene, config, target: target.clone(), path, inputs, missed, is_sensitive: false }
    }

    /// Replaces each field that is a template. An item of a list is never one.
    pub(super) fn render(&mut self, json: &Json) -> Held<Json> {
        if !json.is_object() {
            let Json::Array(items) = json else { return Ok(json.clone()) };
            return items.iter().map(|item| self.render(item)).collect();
        }
        if json.get("templatingValueFrom").is_some() {
            return Ok(json.clone());
        }
        let mut fields = Vec::new();
        for (name, value) in json.fields() {
            self.path.push(name.clone());
            let rendered = match value.get("templatingValueFrom") {
                Some(template) => typed(self.evaluate(template)?),
                None => Some(self.render(value)?),
            };
            self.path.pop();
            fields.extend(rendered.map(|value| (name.clone(), value)));
        }
        Ok(fields.into_iter().collect())
    }

    /// Labels the Secrets and ConfigMaps that were read, after which they need no watch of their own.
    pub(super) fn marks(&self) -> impl Iterator<Item = Action> {
        let reader = format!("OperandConfig.{}.{}", self.config.namespace(), self.config.name());
        let inputs = self.inputs.iter().filter(|input| is_data(input.kind()) && self.scene.watches(input.namespace()));
        inputs.filter_map(move |input| {
            Action::update(input, format!("a template of {} reads it", self.config.key()), |json| {
                json["metadata"]["labels"][WATCHED_LABEL] = "true".into();
                if input.annotation(REFERENCED_ANNOTATION).is_none() {
                    json["metadata"]["annotations"][REFERENCED_ANNOTATION] = reader.as_str().into();
                }
            })
        })
    }

    fn error(&self, cause: &str) -> Hold {
        let blocker = self.missed.last().unwrap_or(self.config.key());
        Hold::failed(blocker, format!("the template for {} of {}: {cause}", self.path.join("."), self.target))
    }

    fn evaluate(&mut self, template: &Json) -> Held<String> {
        if let Json::Bool(truth) = template["boolean"] {
            return Ok(truth.to_string());
        }
        if let Some(conditional) = template.get("conditional") {
            let branch = if self.holds(&conditional["expression"])? { "then" } else { "else" };
            return self.value(&conditional[branch]);
        }
        for references in [template, &template["default"]] {
            for form in REFERENCES.into_iter().filter(|form| references[*form].is_object()) {
                let text = self.follow(form, &references[form])?;
                if !text.is_empty() {
                    return Ok(text);
                }
            }
        }
        self.required(template, plain(&template["default"]["defaultValue"]))
    }

    fn required(&self, holder: &Json, text: String) -> Held<String> {
        if text.is_empty() && holder["required"].is_true() {
            Err(self.error("it is required, and empty"))
        } else {
            Ok(text)
        }
    }

    /// A branch, an item of an array, or a compared value.
    fn value(&mut self, value: &Json) -> Held<String> {
        let text = match (&value["boolean"], plain(&value["literal"])) {
            (Json::Bool(truth), _) => truth.to_string(),
            (_, literal) if !literal.is_empty() => literal,
            _ if !value["array"].is_null() => self.array(&value["array"])?.to_string(),
            _ => match REFERENCES.into_iter().find(|form| value[*form].is_object()) {
                Some(form) => self.follow(form, &value[form])?,
                None => String::new(),
            },
        };
        self.required(value, text)
    }

    fn array(&mut self, items: &Json) -> Held<Json> {
        let mut array = Vec::new();
        for item in items.items() {
            let Some(map) = item.get("map") else {
                array.extend(self.element(item)?);
                continue;
            };
            let mut fields = Vec::new();
            for (name, field) in map.fields() {
                let value = if field.is_object() { self.element(field)? } else { Some(field.clone()) };
                fields.extend(value.map(|value| (name.clone(), value)));
            }
            array.push(fields.into_iter().collect());
        }
        Ok(array.into())
    }

    /// Within an array, text stays text.
    fn element(&mut self, value: &Json) -> Held<Option<Json>> {
        let text = self.value(value)?;
        let is_typed = !value["boolean"].is_null() || !value["array"].is_null();
        Ok(if is_typed || text.is_empty() { typed(text) } else { Some(text.into()) })
    }

    fn holds(&mut self, expression: &Json) -> Held<bool> {
        let comparisons = [
            ("equal", Ordering::is_eq as fn(Ordering) -> bool),
            ("notEqual", Ordering::is_ne),
            ("greaterThan", Ordering::is_gt),
            ("lessThan", Ordering::is_lt),
        ];
        if let Some((sides, test)) =
            comparisons.into_iter().find_map(|(form, test)| Some((expression.get(form)?, test)))
        {
            return Ok(test(compare(&self.value(&sides["left"])?, &self.value(&sides["right"])?)));
        }
        for (form, decisive) in [("and", false), ("or", true)] {
            if !expression[form].is_empty() {
                for term in expression[form].items() {
                    if self.holds(term)? == decisive {
                        return Ok(decisive);
                    }
                }
                return Ok(!decisive);
            }
        }
        match (expression.get("not"), expression.get("value")) {
            (Some(term), _) => Ok(!self.holds(term)?),
            (_, Some(value)) => Ok(!matches!(self.value(value)?.to_lowercase().as_str(), "" | "0" | "false")),
            _ => Err(self.error("an expression is empty")),
        }
    }

    fn follow(&mut self, form: &str, reference: &Json) -> Held<String> {
        let kind = match form {
            "objectRef" => Kind::of(reference),
            "secretKeyRef" => kinds::SECRET,
            _ => kinds::CONFIG_MAP,
        };
        let key = kind.key(text_or(&reference["namespace"], self.config.namespace()), reference["name"].text());
        // Templates test for kinds that a cluster may lack, such as OpenShift's.
        let found = self
            .scene
            .peek(&key)
            .or_else(|hold| if hold.is_not_served() && hold.has_lapsed() { Ok(None) } else { Err(hold) });
        let Some(object) = found? else {
            self.missed.push(key);
            return Ok(String::new());
        };
        self.inputs.push(object);
        self.is_sensitive |= kind == kinds::SECRET;
        let stored = object["data"][reference["key"].str()].str();
        match form {
            "objectRef" => json_path::evaluate(reference["path"].str(), object).map_err(|cause| self.error(&cause)),
            "secretKeyRef" => {
                let text = secret_text(stored);
                text.ok_or_else(|| self.error(&format!("key {} of {key} is not text", reference["key"].str())))
            }
            _ => Ok(stored.into()),
        }
    }
}

/// The forms of reference, in the order in which they are tried.
const REFERENCES: [&str; 3] = ["objectRef", "secretKeyRef", "configMapKeyRef"];

/// The field that a template's text becomes; `None` drops it.
fn typed(text: String) -> Option<Json> {
    match text.as_str() {
        "" => None,
        "true" | "false" => Some((text == "true").into()),
        _ => {
            Some(serde_json::from_str(&text).ok().filter(|json| matches!(json, Json::Array(_))).unwrap_or(text.into()))
        }
    }
}
