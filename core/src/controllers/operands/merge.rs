//! Laying one JSON value over another, as the Go operator does. Unlike a merge patch, this deletes nothing.

use crate::prelude::*;

/// Objects merge by key, and objects in lists by position. Otherwise `over` wins, unless it is absent.
pub(super) fn merge(base: &Json, over: &Json) -> Json {
    match over {
        Json::Null => base.clone(),
        Json::Object(_) => {
            let merged = over.fields().iter().map(|(name, value)| (name.clone(), merge(&base[name.as_str()], value)));
            let fields = base.fields().iter().cloned().chain(merged.filter(|(_, value)| !value.is_null()));
            fields.collect()
        }
        Json::Array(items) => {
            let base_at = |at: usize, item: &Json| if item.is_object() { base[at].clone() } else { Json::Null };
            items.iter().enumerate().map(|(at, item)| merge(&base_at(at, item), item)).collect()
        }
        _ => over.clone(),
    }
}
