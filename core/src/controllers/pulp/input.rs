//! Reading the Secrets and ConfigMaps that a spec names.

use super::halt::{Halt, Step};
use crate::prelude::*;

/// A Secret or ConfigMap, and the field of the spec that leads to it.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) field: &'static str,
    pub(crate) object: &'a Object,
}

impl<'a> Input<'a> {
    pub(crate) fn keys(self) -> impl Iterator<Item = &'a str> {
        self.object["data"].fields().iter().map(|(key, _)| key.as_str())
    }

    pub(crate) fn optional(self, key: &str) -> Step<Option<String>> {
        let Some(stored) = self.object["data"].get(key).map(Json::str) else { return Ok(None) };
        if *self.object.kind() != kinds::SECRET {
            return Ok(Some(stored.into()));
        }
        let text = secret_text(stored);
        text.map(Some).ok_or_else(|| self.unusable(key, "is not UTF-8 text"))
    }

    pub(crate) fn required(self, key: &str) -> Step<String> {
        self.optional(key)?.ok_or_else(|| self.lacks(key))
    }

    /// Checks that a key is there, whatever it holds.
    pub(crate) fn has(self, key: &str) -> Step<()> {
        let is_there = ["data", "binaryData"].iter().any(|part| self.object[*part].get(key).is_some());
        is_there.ok_or_else(|| self.lacks(key))
    }

    pub(crate) fn lacks(self, key: &str) -> Halt {
        Halt::missing(self.field, self.object.key(), format_args!("lacks the key {key}"))
    }

    /// A dump has a placeholder for it. Either answer will do there, as the settings are not checked.
    pub(crate) fn truth(self, key: &str, value: &str) -> Step<bool> {
        let truth = super::python::truth(value).or(is_redacted(self.object).then_some(false));
        truth.ok_or_else(|| self.unusable(key, "is not true or false"))
    }

    pub(crate) fn unusable(self, key: &str, cause: &str) -> Halt {
        Halt::unusable(self.field, self.object.key(), format_args!("has a key {key} that {cause}"))
    }
}
