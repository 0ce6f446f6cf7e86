//! The objects of one source, with the replies to our own writes laid over what the watch has delivered.

use std::collections::{BTreeMap, BTreeSet};

use super::Slice;
use crate::model::{Key, Listing, Object, Source, Text};

/// An object's place within its kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name {
    namespace: Text,
    name: Text,
}

impl Name {
    pub(crate) fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    pub(super) fn namespace(&self) -> &Text {
        &self.namespace
    }

    pub(super) fn of(key: &Key) -> Self {
        Self { namespace: key.namespace.clone(), name: key.name.clone() }
    }
}

/// What a watch reports of one object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WatchEvent {
    /// It appeared or changed.
    Applied(Object),
    /// It was deleted, or no longer fits the source.
    Deleted(Object),
}

/// A change to a cache. At least one side is present.
pub(super) struct Delta {
    pub(super) old: Option<Object>,
    pub(super) new: Option<Object>,
}

/// What we know of an object that the watch has yet to tell us. Anything older from the watch is ignored.
#[derive(Clone, Default)]
struct Ahead {
    version: u128,
    /// A deletion's reply has no version, so it is remembered by UID.
    deleted_uid: Option<Text>,
}

#[derive(Clone)]
pub(crate) struct Cache {
    source: Source,
    objects: BTreeMap<Name, Object>,
    indexed: BTreeSet<(&'static str, Text, Name)>,
    /// How far the watch has come.
    version: u128,
    ahead: BTreeMap<Name, Ahead>,
}

impl Cache {
    pub(super) fn new(source: Source) -> Self {
        Self { source, objects: BTreeMap::new(), indexed: BTreeSet::new(), version: 0, ahead: BTreeMap::new() }
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn get(&self, name: &Name) -> Option<&Object> {
        self.objects.get(name)
    }

    pub(super) fn len(&self) -> usize {
        self.objects.len()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Object> {
        self.objects.values()
    }

    pub(crate) fn in_namespace(&self, namespace: Text) -> impl Iterator<Item = &Object> {
        let from = Name { namespace: namespace.clone(), name: Text::default() };
        self.objects.range(from..).take_while(move |(name, _)| name.namespace == namespace).map(|(_, object)| object)
    }

    pub(crate) fn indexed(&self, index: &'static str, value: Text) -> impl Iterator<Item = &Object> {
        let entries = self.indexed.range((index, value.clone(), Name::default())..);
        entries.take_while(move |entry| entry.0 == index && entry.1 == value).filter_map(|entry| self.get(&entry.2))
    }

    pub(super) fn slice(&self, slice: &Slice) -> Vec<&Object> {
        match slice {
            Slice::State => Vec::new(),
            Slice::All => self.all().collect(),
            Slice::Namespace(namespace) => self.in_namespace(namespace.clone()).collect(),
            Slice::Object(name) | Slice::Spec(name) => self.get(name).into_iter().collect(),
            Slice::Indexed(index, value) | Slice::IndexedSpec(index, value) => {
                self.indexed(index, value.clone()).collect()
            }
        }
    }

    /// The reads whose result a change may have altered.
    pub(super) fn slices_of(&self, delta: &Delta) -> Vec<Slice> {
        let Some(object) = delta.new.as_ref().or(delta.old.as_ref()) else { return Vec::new() };
        let name = Name::of(object.key());
        let mut slices = vec![Slice::Object(name.clone()), Slice::Namespace(name.namespace.clone()), Slice::All];
        let is_status = matches!((&delta.old, &delta.new), (Some(old), Some(new)) if old.same_apart_from_status(new));
        slices.extend((!is_status).then_some(Slice::Spec(name)));
        for (index, value) in delta.old.iter().chain(&delta.new).flat_map(|it| index_entries(&self.source, it)) {
            slices.extend((!is_status).then(|| Slice::IndexedSpec(index, value.clone())));
            slices.push(Slice::Indexed(index, value));
        }
        slices
    }

    /// Swaps in a fresh list, except where one of our writes is newer.
    pub(super) fn replace(&mut self, listing: Listing) -> Vec<Delta> {
        self.version = listing.version;
        let mut listed: BTreeMap<Name, Option<Object>> = self.objects.keys().map(|name| (name.clone(), None)).collect();
        listed.extend(listing.objects.into_iter().map(|object| (Name::of(object.key()), Some(object))));
        self.ahead.retain(|name, ahead| {
            let listed_uid = listed.get(name).and_then(Option::as_ref).map(Object::uid);
            ahead.version > listing.version || (listed_uid.is_some() && listed_uid == ahead.deleted_uid.as_deref())
        });
        listed.retain(|name, _| !self.ahead.contains_key(name));
        listed.into_iter().filter_map(|(name, object)| self.put(name, object)).collect()
    }

    pub(super) fn apply(&mut self, event: WatchEvent) -> Option<Delta> {
        let (object, exists) = match event {
            WatchEvent::Applied(object) => (object, true),
            WatchEvent::Deleted(object) => (object, false),
        };
        let name = Name::of(object.key());
        self.version = object.version();
        if let Some(ahead) = self.ahead.get(&name) {
            let deleted = exists && ahead.deleted_uid.as_deref() == Some(object.uid());
            if object.version() < ahead.version || deleted {
                return None;
            }
            self.ahead.remove(&name);
        }
        self.put(name, exists.then_some(object))
    }

    /// Takes in the reply to a write.
    pub(super) fn overlay_stored(&mut self, object: &Object) -> Option<Delta> {
        let name = Name::of(object.key());
        let (selected, cached) = (self.source.selects(object), self.objects.get(&name));
        let newest = self.version.max(cached.map_or(0, Object::version));
        if object.version() <= newest || !(selected || cached.is_some()) {
            return None;
        }
        self.ahead.insert(name.clone(), Ahead { version: object.version(), deleted_uid: None });
        self.put(name, selected.then(|| self.source.present(object)))
    }

    /// Takes in that a write made an object go.
    pub(super) fn overlay_gone(&mut self, gone: &Object) -> Option<Delta> {
        let name = Name::of(gone.key());
        self.objects.get(&name).filter(|cached| cached.uid() == gone.uid())?;
        self.ahead.entry(name.clone()).or_default().deleted_uid = Some(gone.uid().into());
        self.put(name, None)
    }

    fn put(&mut self, name: Name, new: Option<Object>) -> Option<Delta> {
        let identity = |object: &Object| object.version();
        if self.objects.get(&name).map(identity) == new.as_ref().map(identity) {
            return None;
        }
        let old = match &new {
            Some(object) => self.objects.insert(name.clone(), object.clone()),
            None => self.objects.remove(&name),
        };
        for (index, value) in old.iter().flat_map(|old| index_entries(&self.source, old)) {
            self.indexed.remove(&(index, value, name.clone()));
        }
        let entries = new.iter().flat_map(|new| index_entries(&self.source, new));
        self.indexed.extend(entries.map(|(index, value)| (index, value, name.clone())));
        Some(Delta { old, new })
    }
}

fn index_entries<'a>(source: &'a Source, object: &'a Object) -> impl Iterator<Item = (&'static str, Text)> + 'a {
    source.indexes.iter().flat_map(|index| (index.values)(object).into_iter().map(|value| (index.name, value)))
}
