use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::key::split_api_version;
use super::{DecodeError, Json, Key, Kind, Text, Time, parse_time};

/// The annotation in which kubectl keeps a copy of a whole manifest.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// One version of a Kubernetes object: immutable, free to clone, and holding every field, known or not.
///
/// It dereferences to its [`Json`], so `object["spec"]["replicas"]` reads a field.
#[derive(Clone)]
pub struct Object(Arc<Stored>);

struct Stored {
    key: Key,
    version: u128,
    json: Json,
    /// Read most often by far, so kept a step nearer.
    metadata: Json,
    views: Views,
}

/// A list that can grow behind a shared reference, with one entry per type that the object was read as.
#[derive(Default)]
struct Views(OnceLock<Box<(Box<dyn Any + Send + Sync>, Views)>>);

/// Searching a list of up to this many items costs less than an index would.
const LONGEST_SCANNED: usize = 16;

/// Where in a list each value of one field first comes.
struct ListIndex {
    path: [&'static str; 2],
    field: &'static str,
    positions: HashMap<Text, usize>,
}

/// A JSON value lacks one of the strings that identify an object.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is missing or not a string")]
pub struct InvalidObject(pub &'static str);

impl Object {
    /// Takes a manifest, which must have an `apiVersion`, a `kind` and a name.
    pub fn new(json: Json) -> Result<Self, InvalidObject> {
        let meta = &json["metadata"];
        let identity = [("apiVersion", &json["apiVersion"]), ("kind", &json["kind"]), ("metadata.name", &meta["name"])];
        if let Some((field, _)) = identity.iter().find(|(_, value)| value.str().is_empty()) {
            return Err(InvalidObject(field));
        }
        let kind = Kind::of(&json);
        Ok(Self::named(kind.key(meta["namespace"].text(), meta["name"].text()), json))
    }

    /// Takes `json` as the object of that key, and writes the key into it.
    pub fn named(key: Key, mut json: Json) -> Self {
        if split_api_version(json["apiVersion"].str()) != (key.kind.group(), key.kind.version()) {
            json["apiVersion"] = key.kind.api_version().into();
        }
        if json["kind"] != key.kind.name() {
            json["kind"] = key.kind.name().into();
        }
        for (field, value) in [("name", &key.name), ("namespace", &key.namespace)] {
            if json["metadata"][field].str() != value.as_str() {
                json["metadata"].set_or_omit(field, value.clone());
            }
        }
        let metadata = json["metadata"].clone();
        let version = metadata["resourceVersion"].str().parse().unwrap_or_default();
        Self(Arc::new(Stored { key, version, json, metadata, views: Views::default() }))
    }

    /// A copy with an edit made.
    pub fn edited(&self, edit: impl FnOnce(&mut Json)) -> Self {
        let mut json = self.0.json.clone();
        edit(&mut json);
        Self::named(self.0.key.clone(), json)
    }

    /// The whole object.
    pub fn json(&self) -> &Json {
        &self.0.json
    }

    /// The object as a typed value. It is decoded once, however often it is asked for.
    pub fn view<T: DeserializeOwned + Send + Sync + 'static>(&self) -> Result<&T, &DecodeError> {
        self.derived(|object| object.decode::<T>()).as_ref()
    }

    /// A value worked out from the object, once for each type `T`. `derive` must not ask this object for another,
    /// as [`view`](Self::view) and [`find_in`](Self::find_in) do.
    pub fn derived<T: Send + Sync + 'static>(&self, derive: impl Fn(&Object) -> T) -> &T {
        self.derived_where(|_| true, derive)
    }

    fn derived_where<T: Send + Sync + 'static>(&self, fits: impl Fn(&T) -> bool, derive: impl Fn(&Object) -> T) -> &T {
        let mut views = &self.0.views;
        loop {
            let (view, rest) = &**views.0.get_or_init(|| Box::new((Box::new(derive(self)), Views::default())));
            match view.downcast_ref::<T>().filter(|derived| fits(derived)) {
                Some(derived) => return derived,
                None => views = rest,
            }
        }
    }

    /// [`Json::find`] in the list at `path`, for a list that is searched often: a long one is indexed once. The index
    /// is a [derived](Self::derived) value.
    ///
    /// ```
    /// # use evenkeel_core::prelude::*;
    /// let service = Object::named(kinds::SERVICE.key("shop", "web"), json!({"spec": {"ports": [{"name": "http"}]}}));
    /// assert!(service.find_in(["spec", "ports"], "name", "http").is_some());
    /// ```
    pub fn find_in(&self, path: [&'static str; 2], field: &'static str, value: &str) -> Option<&Json> {
        let list = &self[path[0]][path[1]];
        if list.items().len() <= LONGEST_SCANNED {
            return list.find(field, value);
        }
        let index = |_: &Object| {
            let keyed = list.items().iter().enumerate().filter(|(_, item)| item[field].as_str().is_some());
            ListIndex { path, field, positions: keyed.rev().map(|(at, item)| (item[field].text(), at)).collect() }
        };
        let index = self.derived_where(|index: &ListIndex| index.path == path && index.field == field, index);
        list.items().get(*index.positions.get(value)?)
    }

    /// Its kind, namespace and name.
    pub fn key(&self) -> &Key {
        &self.0.key
    }

    /// Its type.
    pub fn kind(&self) -> &Kind {
        &self.0.key.kind
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.key.name
    }

    /// Its namespace; empty if it is cluster-scoped.
    pub fn namespace(&self) -> &str {
        &self.0.key.namespace
    }

    /// Its UID; empty if it was never stored.
    pub fn uid(&self) -> &str {
        self.0.metadata["uid"].str()
    }

    /// Its `resourceVersion`, which orders the versions of objects of one kind. 0 if it was never stored.
    pub fn version(&self) -> u128 {
        self.0.version
    }

    /// Its `metadata.generation`, or 0.
    pub fn generation(&self) -> i64 {
        self.0.metadata["generation"].as_i64().unwrap_or_default()
    }

    /// The value of a label.
    pub fn label(&self, name: &str) -> Option<&str> {
        self.0.metadata["labels"][name].as_str()
    }

    /// The value of an annotation.
    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.0.metadata["annotations"][name].as_str()
    }

    /// Its finalizers, in order.
    pub fn finalizers(&self) -> impl Iterator<Item = &str> {
        self.0.metadata["finalizers"].items().iter().map(Json::str)
    }

    /// Whether it carries this finalizer.
    pub fn has_finalizer(&self, name: &str) -> bool {
        self.finalizers().any(|finalizer| finalizer == name)
    }

    /// Its owner references.
    pub fn owners(&self) -> &[Json] {
        self.0.metadata["ownerReferences"].items()
    }

    /// Whether one of its owner references is to this very object.
    pub fn is_owned_by(&self, owner: &Object) -> bool {
        self.owners().iter().any(|reference| reference["uid"] == owner.uid())
    }

    /// Whether it has been deleted and is waiting for its finalizers.
    pub fn is_terminating(&self) -> bool {
        !self.0.metadata["deletionTimestamp"].is_null()
    }

    /// When it was deleted.
    pub fn deleted_at(&self) -> Option<Time> {
        parse_time(&self.0.metadata["deletionTimestamp"])
    }

    /// Whether nothing holds this deleted object any longer. The reply to the write that frees an object still shows
    /// it, in this state.
    pub fn is_released(&self) -> bool {
        self.is_terminating()
            && self.0.metadata["finalizers"].is_empty()
            && self.0.metadata["deletionGracePeriodSeconds"].as_i64().unwrap_or_default() == 0
            && (*self.kind() != super::kinds::NAMESPACE || self["spec"]["finalizers"].is_empty())
    }

    /// The first entry of `status.conditions` with this type.
    pub fn condition(&self, kind: &str) -> Option<&Json> {
        self["status"]["conditions"].find("type", kind)
    }

    /// Whether that condition is present and `True`.
    pub fn condition_is_true(&self, kind: &str) -> bool {
        self.condition(kind).is_some_and(|condition| condition["status"] == "True")
    }

    /// The object as a metadata-only watch shows it, less the annotation that repeats all the rest.
    pub fn metadata_only(&self) -> Self {
        let kept = self.fields().iter().filter(|(name, _)| matches!(name.as_str(), "apiVersion" | "kind" | "metadata"));
        let mut json: Json = kept.cloned().collect();
        if self.annotation(LAST_APPLIED).is_some() {
            json["metadata"]["annotations"].remove(LAST_APPLIED);
        }
        Self::named(self.0.key.clone(), json)
    }

    /// Whether the two differ in nothing but status and version.
    pub fn same_apart_from_status(&self, other: &Object) -> bool {
        fn without<'a>(json: &'a Json, skipped: &'a [&str]) -> impl Iterator<Item = &'a (Text, Json)> {
            json.fields().iter().filter(|(name, _)| !skipped.contains(&name.as_str()))
        }
        without(self, &["status", "metadata"]).eq(without(other, &["status", "metadata"]))
            && without(&self.0.metadata, &["resourceVersion"]).eq(without(&other.0.metadata, &["resourceVersion"]))
    }
}

/// One value of a Secret's `data`, if it is text.
pub fn secret_text(stored: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(stored).ok()?).ok()
}

impl Deref for Object {
    type Target = Json;

    fn deref(&self) -> &Json {
        &self.0.json
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.0.json == other.0.json
    }
}

impl Eq for Object {}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(out)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::new(Json::deserialize(input)?).map_err(serde::de::Error::custom)
    }
}

/// Only the name and version, since the rest may be secret.
impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.key(), self.version())
    }
}
