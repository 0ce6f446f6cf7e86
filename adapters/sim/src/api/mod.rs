//! An in-memory API server. The conformance tests hold it to a real one.

mod builtin;
mod rules;
mod validation;
mod writes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use builtin::CLAIM_PROTECTION;
use evenkeel_core::prelude::*;
pub use rules::{Admission, Generation, KindRules};

/// One stored change. At least one side is present.
#[derive(Clone, Debug)]
pub struct Change {
    /// The object before; `None` if it was created.
    pub old: Option<Object>,
    /// The object after; `None` if it is gone.
    pub new: Option<Object>,
    /// The version that the change took.
    pub version: u128,
}

impl Change {
    /// The object after the change, or as it last was.
    pub fn object(&self) -> &Object {
        self.new.as_ref().or(self.old.as_ref()).expect("a change has at least one side")
    }

    /// What happened to the object, in a word or two.
    pub fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "create",
            (Some(old), None) if old.is_terminating() => "release",
            (_, None) => "delete",
            (Some(old), Some(new)) if new.is_terminating() && !old.is_terminating() => "start deleting",
            (Some(old), Some(new)) if old["status"] != new["status"] => "update status of",
            _ => "update",
        }
    }

    /// What a watch on `source` is told. An object that leaves is shown as it last was, at the new version.
    pub fn event_for(&self, source: &Source) -> Option<evenkeel_core::engine::WatchEvent> {
        use evenkeel_core::engine::WatchEvent;
        if let Some(new) = self.new.as_ref().filter(|new| source.selects(new)) {
            return Some(WatchEvent::Applied(source.present(new)));
        }
        let old = source.present(self.old.as_ref().filter(|old| source.selects(old))?);
        Some(WatchEvent::Deleted(
            old.edited(|json| json["metadata"]["resourceVersion"] = self.version.to_string().into()),
        ))
    }
}

#[derive(Clone)]
struct Table {
    rules: Arc<KindRules>,
    objects: BTreeMap<Place, Object>,
    indexed: BTreeSet<(Text, Place)>,
}

/// A namespace and a name.
type Place = (Text, Text);

impl Table {
    /// Stores or removes an object, and returns what was there.
    fn put(&mut self, key: &Key, new: Option<&Object>) -> Option<Object> {
        let place = (key.namespace.clone(), key.name.clone());
        let old = match new {
            Some(new) => self.objects.insert(place.clone(), new.clone()),
            None => self.objects.remove(&place),
        };
        if let Some(index) = self.rules.index {
            for value in old.iter().flat_map(index.values) {
                self.indexed.remove(&(value, place.clone()));
            }
            self.indexed.extend(new.into_iter().flat_map(index.values).map(|value| (value, place.clone())));
        }
        old
    }
}

/// The stored objects, and the rules for changing them.
#[derive(Clone)]
pub struct ApiServer {
    tables: BTreeMap<Kind, Table>,
    version: u128,
    uids: u64,
    /// How often each Secret has been generated.
    generated: BTreeMap<Key, u64>,
    changes: Vec<Change>,
}

impl Default for ApiServer {
    /// A server with Kubernetes' own kinds and no objects.
    fn default() -> Self {
        let mut server =
            Self { tables: BTreeMap::new(), version: 0, uids: 0, generated: BTreeMap::new(), changes: Vec::new() };
        builtin::rules().into_iter().for_each(|rules| server.serve(rules));
        server
    }
}

impl ApiServer {
    /// Starts to serve a kind, unless it already does.
    pub fn serve(&mut self, rules: KindRules) {
        self.tables.entry(rules.kind.clone()).or_insert_with(|| Table {
            rules: Arc::new(rules),
            objects: BTreeMap::new(),
            indexed: BTreeSet::new(),
        });
    }

    /// Forgets a kind, and its objects with it.
    pub fn unserve(&mut self, kind: &Kind) {
        self.tables.remove(kind);
    }

    /// The rules of every kind served.
    pub fn kinds(&self) -> impl Iterator<Item = &KindRules> {
        self.tables.values().map(|table| &*table.rules)
    }

    /// The rules of one kind.
    pub fn rules(&self, kind: &Kind) -> Result<&Arc<KindRules>, ApiError> {
        self.tables.get(kind).map(|table| &table.rules).ok_or_else(|| ApiError::not_served(kind))
    }

    /// The kind that a person means by `Deployment`, `deployments`, `deploy` or `deployment.apps`.
    pub fn resolve(&self, name: &str) -> Result<&KindRules, String> {
        let (stem, group) = name.split_once('.').map_or((name, None), |(stem, group)| (stem, Some(group)));
        let is_meant = |kind: &Kind| {
            (kind.name().eq_ignore_ascii_case(stem) || kind.plural().eq_ignore_ascii_case(stem))
                && group.is_none_or(|group| group == kind.group())
        };
        match self.kinds().filter(|rules| is_meant(&rules.kind)).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => self.kind_called(name).ok_or_else(|| format!("unknown kind {name}")),
            [first, ..] => Err(format!("several groups have a {stem}: write it like {stem}.{}", first.kind.group())),
        }
    }

    pub(crate) fn kind_called(&self, short_name: &str) -> Option<&KindRules> {
        self.kinds().find(|rules| rules.short_names.iter().any(|known| known == short_name))
    }

    /// One object.
    pub fn get(&self, key: &Key) -> Option<&Object> {
        self.tables.get(&key.kind)?.objects.get(&(key.namespace.clone(), key.name.clone()))
    }

    /// The objects of a kind in one namespace, or in all if that is empty.
    pub fn list<'a>(&'a self, kind: &Kind, namespace: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
        let namespace = Text::from(namespace);
        let from = (namespace.clone(), Text::default());
        let objects = self.tables.get(kind).map_or_default(|table| table.objects.range(from..));
        objects
            .map(|(_, object)| object)
            .take_while(move |object| namespace.is_empty() || object.namespace() == namespace)
    }

    /// The objects of a kind that its [index](KindRules::index) has under a value.
    pub fn indexed<'a>(&'a self, kind: &Kind, value: &'a Text) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.tables.get(kind).into_iter().flat_map(move |table| {
            let entries = table.indexed.range((value.clone(), Place::default())..);
            entries.take_while(move |entry| entry.0 == *value).filter_map(|(_, place)| table.objects.get(place))
        })
    }

    /// Every object, in order.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.tables.values().flat_map(|table| table.objects.values())
    }

    /// How many objects there are.
    pub fn size(&self) -> usize {
        self.tables.values().map(|table| table.objects.len()).sum()
    }

    /// The version of the latest change.
    pub fn version(&self) -> u128 {
        self.version
    }

    /// Answers one request.
    pub fn execute(&mut self, call: &Call, now: Time) -> Result<Reply, ApiError> {
        let rules = self.rules(call.kind())?.clone();
        match call {
            Call::Get(key) => self.find(key).cloned().map(Reply::Object),
            Call::List(source) => {
                let objects = rules.list.map_or_else(|| self.select(source), |list| list(self, source));
                Ok(Reply::List(Listing { objects, version: self.version }))
            }
            Call::Create(object) => self.create(&rules, object, now).map(Reply::Object),
            Call::Generate(secret, recipes) => self.generate(&rules, secret, recipes, now).map(Reply::Object),
            Call::Patch { key, part, patch } => self.patch(&rules, key, *part, patch, now).map(Reply::after_write),
            Call::Delete { key, guard, propagation } => self.delete(key, guard.as_ref(), *propagation, now),
        }
    }

    /// Stores an object just as a dump has it, past admission, and serves its kind if need be.
    pub fn restore(&mut self, object: &Object) -> Object {
        let rules = KindRules::custom(object.kind().clone());
        self.serve(if object.namespace().is_empty() { rules.cluster_scoped() } else { rules });
        let mut json = object.json().clone();
        if object.uid().is_empty() {
            json["metadata"]["uid"] = self.next_uid();
        }
        self.store(object.key(), json)
    }

    /// The changes since this was last called, oldest first.
    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    fn select(&self, source: &Source) -> Vec<Object> {
        let shown = |object: &Object| source.selects(object).then(|| source.present(object));
        if source.name.is_empty() || source.namespace.is_empty() {
            return self.list(&source.kind, &source.namespace).filter_map(shown).collect();
        }
        self.get(&source.kind.key(source.namespace.clone(), source.name.clone())).and_then(shown).into_iter().collect()
    }

    fn find(&self, key: &Key) -> Result<&Object, ApiError> {
        self.get(key)
            .ok_or_else(|| ApiError::new(404, "NotFound", format!("{} {:?} not found", key.kind.plural(), key.name)))
    }

    fn next_uid(&mut self) -> Json {
        self.uids += 1;
        format!("uid-{}", self.uids).into()
    }

    fn store(&mut self, key: &Key, mut json: Json) -> Object {
        self.version += 1;
        json["metadata"]["resourceVersion"] = self.version.to_string().into();
        let new = Object::named(key.clone(), json);
        let old = self.tables.get_mut(&key.kind).and_then(|table| table.put(key, Some(&new)));
        if key.kind == kinds::CRD {
            self.serve(KindRules::defined_by(&new));
        }
        self.changes.push(Change { old, new: Some(new.clone()), version: self.version });
        new
    }

    fn remove(&mut self, key: &Key) {
        let Some(old) = self.tables.get_mut(&key.kind).and_then(|table| table.put(key, None)) else { return };
        if key.kind == kinds::CRD {
            let defined = KindRules::defined_by(&old).kind;
            self.list(&defined, "").cloned().collect::<Vec<_>>().iter().for_each(|object| self.remove(object.key()));
            self.tables.remove(&defined);
        }
        self.version += 1;
        self.changes.push(Change { old: Some(old), new: None, version: self.version });
    }
}
