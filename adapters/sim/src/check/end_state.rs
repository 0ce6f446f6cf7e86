//! A cluster with everything taken out that may rightly differ between two runs.

use std::collections::BTreeMap;

use evenkeel_core::prelude::*;

use super::{Verdict, Violation};
use crate::systems::System;

/// Fields whose values depend on how many writes there were, and in which order.
const COUNTERS: [&str; 5] = ["uid", "uuid", "resourceVersion", "generation", "observedGeneration"];
/// Lists whose order has no meaning.
const SETS: [&str; 3] = ["conditions", "finalizers", "ownerReferences"];

/// The objects of a cluster, in comparable form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EndState(BTreeMap<Key, Object>);

impl EndState {
    /// Events are best effort and Leases name a process, so both are left out.
    pub fn of<'a>(objects: impl Iterator<Item = &'a Object>, systems: &[System]) -> Self {
        let counted = objects.filter(|object| ![kinds::EVENT, kinds::LEASE].contains(object.kind()));
        let normalised = counted.filter_map(|object| {
            let plain = Object::named(object.key().clone(), without_generated(object));
            systems.iter().try_fold(plain, |object, system| (system.normalise)(object))
        });
        Self(normalised.map(|object| (object.key().clone(), object)).collect())
    }

    /// Passes if this is the same as `expected`, and otherwise names the first difference, but not its values.
    pub fn matches(&self, expected: &EndState, rule: &str) -> Verdict {
        let missing = expected.0.keys().find(|key| !self.0.contains_key(key)).map(|key| format!("{key} is missing"));
        let different = self.0.iter().find_map(|(key, object)| match expected.0.get(key) {
            None => Some(format!("{key} should not exist")),
            Some(expected) => first_difference(object, expected).map(|path| format!("{key} differs at {path}")),
        });
        missing.or(different).map_or(Ok(()), |detail| Err(Violation::new(rule, detail)))
    }
}

fn without_generated(json: &Json) -> Json {
    let field = |(name, value): &(Text, Json)| {
        let mut value = without_generated(value);
        if SETS.contains(&name.as_str()) && value.items().len() > 1 {
            value.items_mut().sort_by_cached_key(|item| {
                ["type", "message", "name"].map(|field| item.get(field).unwrap_or(item).text())
            });
        }
        (name.clone(), value)
    };
    match json {
        Json::Object(_) => json
            .fields()
            .iter()
            .filter(|(name, value)| !COUNTERS.contains(&name.as_str()) && !value.is_null())
            .map(field)
            .collect(),
        Json::Array(items) => items.iter().map(without_generated).collect(),
        Json::String(text) if text.ends_with('Z') && parse_time(json).is_some() => "<time>".into(),
        other => other.clone(),
    }
}

fn first_difference(a: &Json, b: &Json) -> Option<String> {
    match (a, b) {
        _ if a == b => None,
        (Json::Object(_), Json::Object(_)) => {
            let mut names = a.fields().iter().chain(b.fields()).map(|(name, _)| name.as_str());
            names.find_map(|name| Some(format!(".{name}{}", first_difference(&a[name], &b[name])?)))
        }
        (Json::Array(left), Json::Array(right)) if left.len() == right.len() => {
            (0..left.len()).find_map(|at| Some(format!("[{at}]{}", first_difference(&a[at], &b[at])?)))
        }
        _ => Some(String::new()),
    }
}
