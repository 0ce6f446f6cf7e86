//! Looking into an engine without changing it: for health checks, explanations and the simulator's checks.

use super::{Engine, Name};
use crate::decision::{Action, Event, Failure, Observed, Setup, decide};
use crate::model::{Key, Kind, Object, Source, Time};

impl Engine {
    /// What it runs.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// How many decisions and requests are waiting for their turn.
    pub fn queue_depth(&self) -> usize {
        self.subjects.queue_depth() + self.outbox.len()
    }

    /// How many requests have no reply yet.
    pub fn in_flight(&self) -> usize {
        self.flights.len()
    }

    /// Whether it has work in hand, apart from waits. A failure stops counting once its retries have slowed as far as
    /// they will and one of them has failed after `since`.
    pub fn is_busy(&self, since: Time) -> bool {
        let watch_failures = self.unsynced().filter_map(|(_, failure)| failure);
        let mut failures = self.subjects.all().flat_map(|subject| &subject.held_back).chain(watch_failures);
        self.queue_depth() + self.in_flight() > 0
            || self.notices.due().is_some()
            || failures.any(|failure| !failure.persists_since(since))
    }

    /// Every source being watched.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.watches.all().map(|watch| watch.cache.source())
    }

    /// The sources that cannot be read, and why; `None` while the first list is under way.
    pub fn unsynced(&self) -> impl Iterator<Item = (&Source, Option<&Failure>)> {
        self.watches.all().filter(|watch| !watch.synced).map(|watch| (watch.cache.source(), watch.failure.as_ref()))
    }

    /// The newest and fullest copy of an object in any cache.
    pub fn cached(&self, key: &Key) -> Option<&Object> {
        let name = Name::of(key);
        let copies = self.watches.covering(key).into_iter().filter_map(|id| self.watches.get(id)?.cache.get(&name));
        copies.max_by_key(|object| (object.version(), object.fields().len()))
    }

    /// The cached objects of a kind in one namespace, or in all if that is empty. An object that several sources
    /// select comes once from each.
    pub fn cached_in(&self, kind: &Kind, namespace: &str) -> Vec<&Object> {
        let caches = self.watches.all().map(|watch| &watch.cache).filter(|cache| cache.source().kind == *kind);
        match namespace {
            "" => caches.flat_map(|cache| cache.all()).collect(),
            _ => caches.flat_map(|cache| cache.in_namespace(namespace.into())).collect(),
        }
    }

    /// Why writes to an object are failing.
    pub fn failure(&self, key: &Key) -> Option<&Failure> {
        self.attempts.failure(key)
    }

    /// What every subject would decide now. Nothing is sent.
    pub fn rehearse(&self, now: Time) -> impl Iterator<Item = (Event, Vec<Action>)> {
        self.subjects.all().map(move |subject| {
            let event = self.event(subject, now);
            let actions = decide(&self.observed(&subject.notes), &event);
            (event, actions)
        })
    }

    /// Reads the caches as a decision would, without being woken afterwards.
    pub fn observe<T>(&self, read: impl FnOnce(&Observed<'_>) -> T) -> T {
        read(&self.observed(&super::Notes::default()))
    }
}
