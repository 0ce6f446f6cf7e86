//! Who read what, and so who is woken by a change.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Name, SubjectId, WatchId};
use crate::decision::Ask;
use crate::model::{Key, Source, Text};

/// Something that several subjects may depend on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Read {
    Cache(WatchId, Slice),
    Attempts(Key),
}

/// A part of a cache.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Slice {
    /// Whether it can be read at all. Every other slice is read along with this one.
    State,
    All,
    Namespace(Text),
    Object(Name),
    Spec(Name),
    Indexed(&'static str, Text),
    IndexedSpec(&'static str, Text),
}

/// What one decision looked at.
#[derive(Default)]
pub(crate) struct Reads {
    pub(crate) shared: Vec<Read>,
    pub(crate) answers: BTreeSet<Ask>,
    pub(crate) unwatched: Vec<Source>,
}

#[derive(Clone, Default)]
pub(super) struct Readers(HashMap<Read, BTreeSet<SubjectId>>);

impl Readers {
    pub(super) fn of(&self, read: &Read) -> impl Iterator<Item = SubjectId> + use<'_> {
        self.0.get(read).into_iter().flatten().copied()
    }

    /// Replaces a subject's reads, and returns the watches that nobody reads any longer. Both lists are sorted.
    pub(super) fn replace(&mut self, subject: SubjectId, old: &[Read], new: &[Read]) -> Vec<WatchId> {
        let mut unread = Vec::new();
        if old == new {
            return unread;
        }
        for read in new.iter().filter(|read| old.binary_search(read).is_err()) {
            self.0.entry(read.clone()).or_default().insert(subject);
        }
        for read in old.iter().filter(|read| new.binary_search(read).is_err()) {
            if self.0.get_mut(read).is_some_and(|readers| readers.remove(&subject) && readers.is_empty()) {
                self.0.remove(read);
                if let Read::Cache(watch, Slice::State) = read {
                    unread.push(*watch);
                }
            }
        }
        unread
    }
}
