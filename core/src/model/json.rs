use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde_json::Number;

use super::Text;

/// A JSON value whose clones share their parts.
///
/// Caches, patches and copies of the simulated world all hold the same subtrees, and an edit copies only the path to
/// it. Reading a missing field gives `Null`; writing one creates it and its parents.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Json {
    /// `null`, or absent.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number; integers are exact.
    Number(Number),
    /// A string.
    String(Text),
    /// A list.
    Array(Arc<Vec<Json>>),
    /// An object.
    Object(Map),
}

/// The fields of a JSON object, sorted by name.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Map(Arc<Vec<(Text, Json)>>);

/// Builds a [`Json`] from a literal, like `serde_json::json!`.
#[macro_export]
macro_rules! json {
    ($($literal:tt)+) => { $crate::model::Json::from($crate::serde_json::json!($($literal)+)) };
}

impl Map {
    fn new(mut fields: Vec<(Text, Json)>) -> Self {
        if !fields.is_sorted_by(|a, b| a.0 < b.0) {
            fields.reverse();
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            fields.dedup_by(|a, b| a.0 == b.0);
        }
        fields.shrink_to_fit();
        Self(Arc::new(fields))
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(field, _)| field.as_str().cmp(name))
    }
}

impl Json {
    /// `{}`.
    pub fn object() -> Self {
        Self::Object(Map::default())
    }

    /// The field, if this is an object that has it.
    pub fn get(&self, name: &str) -> Option<&Json> {
        let Self::Object(map) = self else { return None };
        // Most objects are small, and a test for equality stops at the length.
        if map.0.len() <= 12 {
            return map.0.iter().find(|(field, _)| field.as_str() == name).map(|(_, value)| value);
        }
        map.position(name).ok().map(|at| &map.0[at].1)
    }

    /// Takes a field out.
    pub fn remove(&mut self, name: &str) -> Option<Json> {
        let Self::Object(map) = self else { return None };
        let at = map.position(name).ok()?;
        Some(Arc::make_mut(&mut map.0).remove(at).1)
    }

    /// Sets a field, or removes it if the value [is empty](Self::is_empty), as Go's `omitempty` does.
    pub fn set_or_omit(&mut self, name: &str, value: impl Into<Json>) {
        let value = value.into();
        if value.is_empty() {
            self.remove(name);
        } else {
            self[name] = value;
        }
    }

    /// Edits each field that `guide` has too, given its name and the guide's value. A missing field comes as `Null`,
    /// and one that is left `Null` goes. Anything but an object first becomes `{}`.
    ///
    /// Setting or removing one field moves all the later ones. This moves them once, however many it edits.
    pub(crate) fn edit_along(&mut self, guide: &Json, mut edit: impl FnMut(&str, &mut Json, &Json)) {
        let Self::Object(map) = self else {
            *self = Self::object();
            return self.edit_along(guide, edit);
        };
        let (mut added, mut is_thinned) = (Vec::new(), false);
        for (name, hint) in guide.fields() {
            if let Ok(at) = map.position(name) {
                let value = &mut Arc::make_mut(&mut map.0)[at].1;
                edit(name, value, hint);
                is_thinned |= value.is_null();
            } else {
                let mut value = Json::Null;
                edit(name, &mut value, hint);
                added.extend((!value.is_null()).then(|| (name.clone(), value)));
            }
        }
        if is_thinned {
            Arc::make_mut(&mut map.0).retain(|(name, value)| !value.is_null() || guide.get(name).is_none());
        }
        if !added.is_empty() {
            let fields = Arc::make_mut(&mut map.0);
            fields.reserve_exact(added.len());
            fields.append(&mut added);
            fields.sort_by(|a, b| a.0.cmp(&b.0));
        }
    }

    /// Whether this is `null`, `""`, `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Bool(_) | Self::Number(_) => false,
            Self::String(text) => text.is_empty(),
            Self::Array(items) => items.is_empty(),
            Self::Object(map) => map.0.is_empty(),
        }
    }

    /// Whether this is `null` or absent.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether this is the boolean `true`.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// Whether this is an object.
    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// The string, if this is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The string, or `""` for anything else.
    pub fn str(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The string as an owned value, or `""` for anything else.
    pub fn text(&self) -> Text {
        if let Self::String(text) = self { text.clone() } else { Text::default() }
    }

    /// The integer, if this is one.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Number(number) = self { number.as_i64() } else { None }
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Json] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    /// The fields of an object, by name; none for anything else.
    pub fn fields(&self) -> &[(Text, Json)] {
        if let Self::Object(map) = self { &map.0 } else { &[] }
    }

    /// The items of a list, for editing. Anything else first becomes `[]`.
    pub fn items_mut(&mut self) -> &mut Vec<Json> {
        match self {
            Self::Array(items) => Arc::make_mut(items),
            other => {
                *other = Self::Array(Arc::default());
                other.items_mut()
            }
        }
    }

    /// The first item of a list whose `field` is the string `value`.
    pub fn find(&self, field: &str, value: &str) -> Option<&Json> {
        self.items().iter().find(|item| item[field] == value)
    }

    /// Saves memory by sharing every part that `like` has in the same place. The value stays the same.
    ///
    /// ```
    /// # use evenkeel_core::json;
    /// let (web, mut api) = (json!({"name": "web", "ports": [80]}), json!({"name": "api", "ports": [80]}));
    /// api.share_with(&web);
    /// assert_eq!(api, json!({"name": "api", "ports": [80]}));
    /// assert!(std::ptr::eq(api["ports"].items(), web["ports"].items()));
    /// ```
    pub fn share_with(&mut self, like: &Json) {
        match (self, like) {
            (value, _) if value == like => *value = like.clone(),
            (Self::Array(items), Self::Array(others)) => {
                Arc::make_mut(items).iter_mut().zip(others.iter()).for_each(|(item, other)| item.share_with(other))
            }
            (Self::Object(map), Self::Object(others)) => {
                for (name, value) in Arc::make_mut(&mut map.0) {
                    let Ok(at) = others.position(name) else { continue };
                    *name = others.0[at].0.clone();
                    value.share_with(&others.0[at].1);
                }
            }
            _ => {}
        }
    }
}

static NULL: Json = Json::Null;

impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, name: &str) -> &Json {
        self.get(name).unwrap_or(&NULL)
    }
}

impl Index<usize> for Json {
    type Output = Json;

    fn index(&self, at: usize) -> &Json {
        self.items().get(at).unwrap_or(&NULL)
    }
}

impl IndexMut<&str> for Json {
    fn index_mut(&mut self, name: &str) -> &mut Json {
        match self {
            Self::Object(map) => {
                let position = map.position(name);
                let fields = Arc::make_mut(&mut map.0);
                let at = position.unwrap_or_else(|at| {
                    fields.insert(at, (name.into(), Json::Null));
                    at
                });
                &mut fields[at].1
            }
            other => {
                *other = Self::object();
                &mut other[name]
            }
        }
    }
}

impl FromIterator<Json> for Json {
    fn from_iter<I: IntoIterator<Item = Json>>(items: I) -> Self {
        let mut items = Vec::from_iter(items);
        items.shrink_to_fit();
        Self::Array(Arc::new(items))
    }
}

/// Of two fields with one name the later wins, as in Kubernetes.
impl<N: Into<Text>> FromIterator<(N, Json)> for Json {
    fn from_iter<I: IntoIterator<Item = (N, Json)>>(fields: I) -> Self {
        Self::Object(Map::new(fields.into_iter().map(|(name, value)| (name.into(), value)).collect()))
    }
}

macro_rules! json_from {
    ($variant:ident: $($source:ty),+) => {$(
        impl From<$source> for Json {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
json_from!(Bool: bool);
json_from!(Number: i32, i64, u32, u64, usize);
json_from!(String: &str, String, Text);

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().map(Into::into).collect()
    }
}

impl PartialEq<&str> for Json {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == Some(other)
    }
}

/// Compact JSON with sorted fields.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
