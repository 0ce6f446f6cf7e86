//! Looking into an engine without changing it: for health checks, explanations and the simulator's checks.

use super::{Cache, Engine, Name, Notes, Read, Slice};
use crate::decision::{Action, Event, Failure, Metric, Setup, decide};
use crate::model::{Key, Kind, Object, Source, Text, Time};

impl Engine {
    /// What it runs.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// How many decisions and requests are waiting for their turn.
    pub fn queue_depth(&self) -> usize {
        self.subjects.queue_depth() + self.outbox.len()
    }

    /// How many of one controller's subjects are waiting to be decided.
    pub fn queue_depth_of(&self, controller: &str) -> usize {
        self.subjects
            .all()
            .filter(|subject| subject.queued && self.setup.controllers[subject.controller].name() == controller)
            .count()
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
            || self.has_put_off()
            || failures.any(|failure| !failure.persists_since(since))
    }

    /// Whether a subject has news, and will be decided once it has rested.
    pub fn has_put_off(&self) -> bool {
        self.subjects.all().any(|subject| subject.is_put_off)
    }

    /// Every source being watched.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.watches.all().map(|watch| watch.cache.source())
    }

    /// Each source that has been listed, or has failed to be, with its objects or the failure.
    pub fn contents(&self) -> impl Iterator<Item = (&Source, Result<Vec<Object>, &Failure>)> {
        self.watches.all().filter_map(|watch| {
            let content =
                if watch.synced { Ok(watch.cache.all().cloned().collect()) } else { Err(watch.failure.as_ref()?) };
            Some((watch.cache.source(), content))
        })
    }

    /// The sources that cannot be read, and why; `None` while the first list is under way.
    pub fn unsynced(&self) -> impl Iterator<Item = (&Source, Option<&Failure>)> {
        self.watches.all().filter(|watch| !watch.synced).map(|watch| (watch.cache.source(), watch.failure.as_ref()))
    }

    /// The newest and fullest copy of an object in any cache.
    pub fn cached(&self, key: &Key) -> Option<&Object> {
        self.copies_of(key).max_by_key(|object| (object.version(), object.fields().len()))
    }

    /// An object as each cache that holds it has it.
    pub fn copies_of(&self, key: &Key) -> impl Iterator<Item = &Object> + use<'_> {
        let name = Name::of(key);
        self.watches.covering(key).into_iter().filter_map(move |id| self.watches.get(id)?.cache.get(&name))
    }

    /// The cached objects of a kind in one namespace, or in all if that is empty. An object that several sources
    /// select comes once from each.
    pub fn cached_in(&self, kind: &Kind, namespace: &str) -> Vec<&Object> {
        let caches = self.watches.of_kind(kind).map(|watch| &watch.cache);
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

    fn slices_read(&self, event: &Event) -> impl Iterator<Item = (&Cache, &Slice)> {
        let controller = self.setup.controllers.iter().position(|controller| controller.name() == event.controller);
        let subject =
            controller.and_then(|controller| self.subjects.get(self.subjects.find(controller, &event.subject)?));
        subject.into_iter().flat_map(|subject| &subject.reads).filter_map(|read| match read {
            Read::Cache(id, slice) => Some((&self.watches.get(*id)?.cache, slice)),
            Read::Attempts(_) => None,
        })
    }

    /// The cached objects that the last decision about this event's subject looked at.
    pub fn objects_read(&self, event: &Event) -> impl Iterator<Item = &Object> {
        self.slices_read(event).flat_map(|(cache, slice)| cache.slice(slice))
    }

    /// Each source that it looked into, with the namespace in which it did.
    pub fn namespaces_read(&self, event: &Event) -> impl Iterator<Item = (&Source, &Text)> {
        self.slices_read(event).filter_map(|(cache, slice)| match slice {
            Slice::Namespace(namespace) => Some((cache.source(), namespace)),
            Slice::Object(name) | Slice::Spec(name) => Some((cache.source(), name.namespace())),
            _ => None,
        })
    }

    /// Whether every source that a controller declares can be read.
    pub fn is_ready(&self) -> bool {
        self.watches.all().all(|watch| watch.synced || watch.declared_by.is_empty())
    }

    /// The controllers' own metrics.
    pub fn metrics(&self) -> Vec<Metric> {
        let notes = Notes::default();
        let metrics = self.setup.controllers.iter().flat_map(|controller| controller.metrics(&self.observed(&notes)));
        let counted = |metric: Metric| {
            let count = self.counts.get(&(metric.name, metric.label.clone())).copied().unwrap_or_default();
            Metric { value: metric.value + count, ..metric }
        };
        metrics.map(counted).collect()
    }
}
