//! Watches in: starting and stopping them, and turning what they report into wake-ups.

use super::cache::Delta;
use super::{Engine, Output, Read, Slice, Timer, WatchEvent, WatchId};
use crate::decision::Failure;
use crate::model::{ApiError, Duration, Listing, Object, Source, Time};

/// How long an unread watch is kept, in case the decision that read it was only interrupted.
pub(super) const LINGER: Duration = Duration::minutes(1);
/// A watch that lasted this long had recovered, so its next failure starts a new run.
const RECOVERED_AFTER: Duration = Duration::seconds(5);

impl Engine {
    /// Takes in the whole content of a source.
    pub fn handle_listing(&mut self, id: WatchId, listing: Listing) {
        let Some(watch) = self.watches.get_mut(id) else { return };
        let was_synced = std::mem::replace(&mut watch.synced, true);
        let deltas = watch.cache.replace(listing);
        if !was_synced {
            self.wake_readers(&Read::Cache(id, Slice::State));
        }
        for delta in deltas {
            self.absorb(id, &delta);
        }
    }

    /// Takes in a change to one object.
    pub fn handle_watch_event(&mut self, id: WatchId, event: WatchEvent) {
        if let Some(delta) = self.watches.get_mut(id).and_then(|watch| watch.cache.apply(event)) {
            self.absorb(id, &delta);
        }
    }

    /// Takes in that a list or watch failed. The source cannot be read until a retry has listed it.
    pub fn handle_watch_failure(&mut self, id: WatchId, error: ApiError, now: Time) {
        let Some(watch) = self.watches.get_mut(id) else { return };
        let was_synced = std::mem::replace(&mut watch.synced, false);
        let earlier =
            watch.failure.as_ref().filter(|earlier| !was_synced || now < earlier.retry_at() + RECOVERED_AFTER);
        let failure = Failure::after(earlier, error, now);
        self.timers.set(Timer::Rewatch(id), Some(failure.retry_at()));
        watch.failure = Some(failure);
        self.wake_readers(&Read::Cache(id, Slice::State));
    }

    pub(super) fn watch(&mut self, source: Source) -> WatchId {
        if let Some((id, _)) = self.watches.find(&source) {
            return id;
        }
        let id = self.watches.add(source);
        self.start_watch(id);
        id
    }

    pub(super) fn start_watch(&mut self, id: WatchId) {
        if let Some(watch) = self.watches.get(id) {
            self.outputs.push_back(Output::StartWatch(id, watch.cache.source().clone()));
        }
    }

    pub(super) fn stop_watch_if_unread(&mut self, id: WatchId) {
        let undeclared = self.watches.get(id).is_some_and(|watch| watch.declared_by.is_empty());
        if undeclared && self.readers.of(&Read::Cache(id, Slice::State)).next().is_none() {
            self.watches.remove(id);
            self.timers.set(Timer::Rewatch(id), None);
            self.outputs.push_back(Output::StopWatch(id));
        }
    }

    /// Wakes whoever read what changed, and keeps count of the subjects that the object names.
    pub(super) fn absorb(&mut self, id: WatchId, delta: &Delta) {
        let Some(watch) = self.watches.get(id) else { return };
        for slice in watch.cache.slices_of(delta) {
            for subject in self.readers.of(&Read::Cache(id, slice)) {
                self.subjects.wake(subject);
            }
        }
        for &index in &watch.declared_by {
            let named = |object: &Option<Object>| {
                object.as_ref().map_or_default(|object| self.setup.controllers[index].subjects(object))
            };
            let (old, new) = (named(&delta.old), named(&delta.new));
            if old == new {
                continue;
            }
            new.into_iter().for_each(|key| self.subjects.name(index, key));
            old.iter().for_each(|key| self.subjects.unname(index, key));
            if let Some(object) = delta.new.as_ref().or(delta.old.as_ref())
                && let Some(subject) = self.subjects.find(index, object.key()).and_then(|id| self.subjects.get_mut(id))
            {
                subject.notes.vanished = delta.new.is_none().then(|| object.clone());
            }
        }
    }
}
