//! JSON merge patches (RFC 7386): objects merge, `null` removes, and anything else is replaced whole.

use super::Json;

impl Json {
    /// Applies a merge patch.
    pub fn merge(&mut self, patch: &Json) {
        if patch.is_object() {
            self.edit_along(patch, |_, field, change| field.merge(change));
        } else {
            self.clone_from(patch);
        }
    }

    /// The smallest merge patch that turns this into `edited`, or `None` if they do not differ. A `null` field is the
    /// same as an absent one.
    pub fn patch_to(&self, edited: &Json) -> Option<Json> {
        if self == edited {
            return None;
        }
        if !(self.is_object() && edited.is_object()) {
            return Some(edited.clone());
        }
        let removed = self.fields().iter().filter(|(name, value)| !value.is_null() && edited.get(name).is_none());
        let changed =
            edited.fields().iter().filter_map(|(name, new)| Some((name.clone(), self[name.as_str()].patch_to(new)?)));
        let patch: Json = removed.map(|(name, _)| (name.clone(), Json::Null)).chain(changed).collect();
        (!patch.is_empty()).then_some(patch)
    }
}
