//! What a scenario expects of objects.

use evenkeel_core::prelude::*;

use super::Target;
use crate::actors::Stage;

/// A claim about the objects that fit a target.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// Where the file makes it.
    pub line: u64,
    target: Target,
    claim: Claim,
}

#[derive(Clone, Debug)]
enum Claim {
    Count(usize),
    /// There is at least one, and each has these fields.
    Fields(Json),
}

impl Expectation {
    /// Reads `present`, `absent`, a count, or some of an object's fields.
    pub fn new(line: u64, target: Target, value: Json) -> Result<Self, String> {
        let claim = match (value.as_str(), value.as_i64().map(usize::try_from)) {
            (Some("present"), _) => Claim::Fields(Json::object()),
            (Some("absent"), _) => Claim::Count(0),
            (_, Some(Ok(count))) => Claim::Count(count),
            _ if value.is_object() => Claim::Fields(value),
            _ => return Err(format!("expect `present`, `absent`, a count or some fields of {target}")),
        };
        Ok(Self { line, target, claim })
    }

    /// Says how the cluster differs from the claim.
    pub fn check(&self, stage: &mut Stage<'_>) -> Result<(), String> {
        let (target, found) = (&self.target, self.target.find(stage));
        match &self.claim {
            Claim::Count(count) if *count == found.len() => Ok(()),
            Claim::Count(0) => Err(format!("{} should be absent", found[0].key())),
            Claim::Count(count) => Err(format!("expected {count} of {target}, found {}", found.len())),
            Claim::Fields(_) if found.is_empty() => Err(format!("{target} should exist")),
            Claim::Fields(fields) => found.iter().try_for_each(|object| {
                let Some((path, expected, actual)) = mismatch(fields, object) else { return Ok(()) };
                let path = path.trim_start_matches('.');
                // What was found may be secret, unless it is in a status or in metadata.
                let is_shown =
                    ["status", "metadata.labels", "metadata.finalizers"].iter().any(|part| path.starts_with(part))
                        || !matches!(actual, Json::Object(_) | Json::Array(_)) && *object.kind() != kinds::SECRET;
                let actual = if is_shown { actual.to_string() } else { "something else".into() };
                Err(format!("{}: {path} should be {expected}, but is {actual}", object.key()))
            }),
        }
    }
}

/// The first place where `actual` lacks something of `expected`, with both values.
fn mismatch<'a>(expected: &'a Json, actual: &'a Json) -> Option<(String, &'a Json, &'a Json)> {
    let below = |step: String, (path, expected, actual): (String, _, _)| (step + &path, expected, actual);
    let fits = match expected {
        Json::Object(_) => {
            let mut fields = expected.fields().iter();
            return fields
                .find_map(|(name, value)| Some(below(format!(".{name}"), mismatch(value, &actual[name.as_str()])?)));
        }
        Json::Array(items) if !items.is_empty() => {
            let unmet =
                items.iter().find(|item| actual.items().iter().all(|candidate| mismatch(item, candidate).is_some()))?;
            // The item of the same name is the one that was meant, so its difference is the one to show.
            let mut names =
                ["type", "name", "tag"].into_iter().filter_map(|field| Some((field, unmet[field].as_str()?)));
            match names.find_map(|(field, name)| Some((name, actual.find(field, name)?))) {
                Some((name, meant)) => return Some(below(format!("[{name}]"), mismatch(unmet, meant)?)),
                None => false,
            }
        }
        Json::Null | Json::Array(_) => actual.is_empty(),
        // An unquoted True is a boolean to YAML, and nobody means one in a condition or a label.
        Json::Bool(truth) => expected == actual || actual.str().eq_ignore_ascii_case(&truth.to_string()),
        Json::String(text) => match text.strip_circumfix('*', '*') {
            Some(part) => actual.as_str().is_some_and(|actual| actual.contains(part)),
            None => text == actual.str() && (actual.is_null() || actual.as_str().is_some()),
        },
        Json::Number(_) => expected == actual,
    };
    (!fits).then(|| (String::new(), expected, actual))
}
