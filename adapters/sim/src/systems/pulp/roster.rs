//! Which objects belong to each of an actor's subjects, so that a step need not look through a whole namespace.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::prelude::*;

use crate::actors::Stage;
use crate::api::Change;

#[derive(Clone, Default)]
pub(super) struct Roster(BTreeMap<Key, BTreeSet<Key>>);

impl Roster {
    pub(super) fn add(&mut self, subject: &Key, member: &Key) {
        self.0.entry(subject.clone()).or_default().insert(member.clone());
    }

    /// Takes in that one of a subject's objects has come, changed or gone.
    pub(super) fn note(&mut self, subject: &Key, change: &Change) {
        if let Some(member) = &change.new {
            self.add(subject, member.key());
        } else if let Some(members) = self.0.get_mut(subject) {
            members.remove(change.object().key());
            if members.is_empty() {
                self.0.remove(subject);
            }
        }
    }

    pub(super) fn members(&self, subject: &Key, kind: &Kind, stage: &mut Stage<'_>) -> Vec<Object> {
        let keys = self.0.get(subject).into_iter().flatten();
        keys.filter(|key| key.kind == *kind).filter_map(|key| stage.get(key)).collect()
    }

    /// Forgets a subject, and returns the names of its objects.
    pub(super) fn take(&mut self, subject: &Key) -> BTreeSet<Key> {
        self.0.remove(subject).unwrap_or_default()
    }
}
