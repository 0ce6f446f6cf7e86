//! The journal of writes, and the backoff that follows from it.

use foldhash::HashMap;

use crate::decision::{Attempt, Failure, Verb, Write};
use crate::model::{ApiError, Key, Object, Time};

#[derive(Clone, Default)]
pub(crate) struct Attempts(HashMap<Key, Vec<Entry>>);

#[derive(Clone)]
struct Entry {
    verb: Verb,
    /// The version that guarded the write; 0 for a creation.
    guard: u128,
    attempt: Attempt,
}

fn guard(write: &Write) -> u128 {
    write.before().map_or(0, Object::version)
}

impl Attempts {
    fn entry(&self, key: &Key, verb: Verb) -> Option<&Entry> {
        self.0.get(key)?.iter().find(|entry| entry.verb == verb)
    }

    pub(crate) fn get(&self, key: &Key, verb: Verb) -> Option<&Attempt> {
        self.entry(key, verb).map(|entry| &entry.attempt)
    }

    pub(crate) fn failure(&self, key: &Key) -> Option<&Failure> {
        let failures = self.0.get(key)?.iter().filter_map(|entry| entry.attempt.failure.as_ref());
        failures.max_by_key(|failure| failure.latest)
    }

    /// The failure that holds a write back. A race lost on an older version of the object holds nothing back.
    pub(super) fn obstacle(&self, write: &Write) -> Option<&Failure> {
        let entry = self.entry(write.key(), write.verb())?;
        entry.attempt.failure.as_ref().filter(|failure| entry.guard == guard(write) || !failure.error.is_stale())
    }

    pub(super) fn record(&mut self, write: &Write, error: Option<ApiError>, now: Time) {
        let failure = error.map(|error| Failure::after(self.obstacle(write), error, now));
        let entries = self.0.entry(write.key().clone()).or_default();
        entries.retain(|entry| entry.verb != write.verb());
        entries.push(Entry { verb: write.verb(), guard: guard(write), attempt: Attempt { at: now, failure } });
    }

    pub(super) fn forget(&mut self, key: &Key, verb: Verb) {
        if let Some(entries) = self.0.get_mut(key) {
            entries.retain(|entry| entry.verb != verb);
            if entries.is_empty() {
                self.0.remove(key);
            }
        }
    }
}
