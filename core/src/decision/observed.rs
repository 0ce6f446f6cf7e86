use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Action, Answer, Ask, Attempt, Facts, Failure, Setup, Verb};
use crate::engine::{Attempts, Cache, Name, Notes, Read, Reads, Slice, WatchId, Watches};
use crate::model::{Index, Key, Object, Source, Text};

/// Everything that a decision may depend on, besides the time.
///
/// Each read is noted, misses and lists included, and the subject is decided again when what it read changes.
pub struct Observed<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) watches: &'a Watches,
    pub(crate) attempts: &'a Attempts,
    pub(crate) being_written: &'a BTreeSet<Key>,
    pub(crate) notes: &'a Notes,
    pub(crate) reads: RefCell<Reads>,
}

/// A source cannot be read. This never means that it is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unavailable {
    /// The source.
    pub source: Box<Source>,
    /// Why not; `None` while its first list is under way.
    pub failure: Option<Box<Failure>>,
}

impl Unavailable {
    /// Whether the server does not know the kind.
    pub fn is_not_served(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.error.is_not_served())
    }
}

impl From<Unavailable> for Action {
    fn from(unavailable: Unavailable) -> Self {
        let reason = unavailable.failure.map_or(Text::new_static("not listed yet"), |failure| failure.error.message);
        Action::wait_for_source(*unavailable.source, reason)
    }
}

impl Observed<'_> {
    pub(super) fn setup(&self) -> &Setup {
        self.setup
    }

    fn note(&self, read: Read) {
        self.reads.borrow_mut().shared.push(read);
    }

    /// What the process knows about itself.
    pub fn facts(&self) -> &Facts {
        &self.setup.facts
    }

    /// The objects of a source. Reading one that is not watched yet starts its watch.
    pub fn read(&self, source: &Source) -> Result<Objects<'_>, Unavailable> {
        let unavailable = |failure: Option<&Failure>| Unavailable {
            source: Box::new(source.clone()),
            failure: failure.cloned().map(Box::new),
        };
        let Some((id, watch)) = self.watches.find(source) else {
            self.reads.borrow_mut().unwatched.push(source.clone());
            return Err(unavailable(None));
        };
        self.note(Read::Cache(id, Slice::State));
        if !watch.synced {
            return Err(unavailable(watch.failure.as_ref()));
        }
        Ok(Objects { id, cache: &watch.cache, reads: &self.reads })
    }

    /// One object, through a watch on that name alone.
    pub fn only(&self, key: &Key) -> Result<Option<&Object>, Unavailable> {
        Ok(self.read(&Source::only(key))?.get(&key.namespace, &key.name))
    }

    /// How the last such write ended. It is remembered while the subject that made it repeats it or reads this.
    pub fn attempt(&self, key: &Key, verb: Verb) -> Option<&Attempt> {
        self.note(Read::Attempts(key.clone()));
        self.attempts.get(key, verb)
    }

    /// Why writes to this object, by any subject, are failing.
    pub fn failure(&self, key: &Key) -> Option<&Failure> {
        self.note(Read::Attempts(key.clone()));
        self.attempts.failure(key)
    }

    /// Whether another subject's write to this object is on its way.
    pub fn is_being_written(&self, key: &Key) -> bool {
        let in_flight = self.being_written.contains(key);
        if in_flight {
            self.note(Read::Attempts(key.clone()));
        }
        in_flight
    }

    /// The answer to a question that this subject asked. It is remembered while the subject's decisions read it.
    pub fn answer(&self, ask: &Ask) -> Option<&Answer> {
        self.reads.borrow_mut().answers.insert(ask.clone());
        self.notes.answers.get(ask)
    }

    /// The subject's own object as last seen, if this process saw it disappear and has not seen it come back.
    pub fn vanished(&self) -> Option<&Object> {
        self.notes.vanished.as_ref()
    }
}

/// The objects of a synced source, ordered by namespace and name. The narrower the read, the fewer the wake-ups.
#[derive(Clone, Copy)]
pub struct Objects<'a> {
    id: WatchId,
    cache: &'a Cache,
    reads: &'a RefCell<Reads>,
}

impl<'a> Objects<'a> {
    fn note(self, slice: Slice) {
        self.reads.borrow_mut().shared.push(Read::Cache(self.id, slice));
    }

    /// One object. The namespace of a cluster-scoped one is `""`.
    pub fn get(self, namespace: &str, name: &str) -> Option<&'a Object> {
        let name = Name::new(namespace, name);
        let found = self.cache.get(&name);
        self.note(Slice::Object(name));
        found
    }

    /// Like [`get`](Self::get) for a reader that neither looks at the status nor writes the object, and so need not
    /// be woken when only the status changes.
    pub fn get_ignoring_status(self, namespace: &str, name: &str) -> Option<&'a Object> {
        let name = Name::new(namespace, name);
        let found = self.cache.get(&name);
        self.note(Slice::Spec(name));
        found
    }

    /// Every object.
    pub fn all(self) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.note(Slice::All);
        self.cache.all()
    }

    /// Every object in one namespace.
    pub fn in_namespace(self, namespace: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.note(Slice::Namespace(namespace.into()));
        self.cache.in_namespace(namespace.into())
    }

    /// The objects that one of the source's indexes has under a value.
    pub fn indexed(self, index: Index, value: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.note(Slice::Indexed(index.name, value.into()));
        self.look_up(index, value)
    }

    /// Like [`indexed`](Self::indexed), where neither the reader nor the index looks at the status.
    pub fn indexed_ignoring_status(self, index: Index, value: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.note(Slice::IndexedSpec(index.name, value.into()));
        self.look_up(index, value)
    }

    fn look_up(self, index: Index, value: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
        debug_assert!(self.cache.source().indexes.contains(&index), "the source has no index {}", index.name);
        self.cache.indexed(index.name, value.into())
    }
}
