//! The sources being watched.

use std::collections::BTreeMap;

use super::Cache;
use crate::decision::Failure;
use crate::model::{Key, Kind, Source};

/// Names one watch for as long as the engine wants it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WatchId(u64);

#[derive(Clone)]
pub(crate) struct Watch {
    pub(crate) cache: Cache,
    pub(crate) synced: bool,
    /// Outlasts a successful list, so that a server that lists but refuses to watch is not asked in a tight loop.
    pub(crate) failure: Option<Failure>,
    /// The controllers that declared it. Without any, it lasts only while decisions read it.
    pub(super) declared_by: Vec<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Watches {
    ids: BTreeMap<Source, WatchId>,
    watches: BTreeMap<WatchId, Watch>,
    started: u64,
}

impl Watches {
    pub(crate) fn find(&self, source: &Source) -> Option<(WatchId, &Watch)> {
        let id = *self.ids.get(source)?;
        Some((id, self.watches.get(&id)?))
    }

    pub(super) fn get(&self, id: WatchId) -> Option<&Watch> {
        self.watches.get(&id)
    }

    pub(super) fn get_mut(&mut self, id: WatchId) -> Option<&mut Watch> {
        self.watches.get_mut(&id)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Watch> {
        self.watches.values()
    }

    pub(super) fn of_kind(&self, kind: &Kind) -> impl Iterator<Item = &Watch> {
        let following = self.ids.range(Source::all(kind.clone())..);
        following.take_while(move |(source, _)| source.kind == *kind).filter_map(|(_, id)| self.get(*id))
    }

    /// The watches that could hold an object of this key.
    pub(super) fn covering(&self, key: &Key) -> Vec<WatchId> {
        let mut found = Vec::new();
        let namespaces = [key.namespace.as_str(), ""];
        for namespace in &namespaces[usize::from(key.namespace.is_empty())..] {
            for name in [key.name.as_str(), ""] {
                let first = Source::within(key.kind.clone(), *namespace).named(name);
                let alike =
                    |source: &Source| source.kind == key.kind && source.namespace == *namespace && source.name == name;
                found.extend(self.ids.range(first..).take_while(|(source, _)| alike(source)).map(|(_, id)| *id));
            }
        }
        found
    }

    pub(super) fn add(&mut self, source: Source) -> WatchId {
        self.started += 1;
        let id = WatchId(self.started);
        let cache = Cache::new(source.clone());
        self.watches.insert(id, Watch { cache, synced: false, failure: None, declared_by: Vec::new() });
        self.ids.insert(source, id);
        id
    }

    pub(super) fn remove(&mut self, id: WatchId) {
        if let Some(watch) = self.watches.remove(&id) {
            self.ids.remove(watch.cache.source());
        }
    }
}
