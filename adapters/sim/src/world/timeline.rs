//! The record of a run.

use std::collections::BTreeMap;

use evenkeel_core::prelude::*;

use super::Fault;
use crate::api::Change;

/// One line of a timeline.
#[derive(Clone, Debug)]
pub struct Entry {
    /// When.
    pub time: Time,
    /// Who: a controller, an actor, `user`, or `fault`.
    pub actor: &'static str,
    /// What.
    pub happening: Happening,
    /// Why.
    pub reason: Text,
}

/// What a timeline records.
#[derive(Clone, Debug)]
pub enum Happening {
    /// A scenario step began.
    Step(String),
    /// An object changed.
    Changed(Change),
    /// The operator made a request that changed nothing, and how it ended.
    Requested(String, Result<(), ApiError>),
    /// A fault struck.
    Struck(Fault),
}

/// How often an object has come and gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lives {
    /// How often it was created.
    pub created: u32,
    /// How often it disappeared.
    pub deleted: u32,
}

/// What happened, in order.
#[derive(Clone, Default)]
pub struct Timeline {
    /// Every entry, oldest first.
    pub entries: Vec<Entry>,
}

/// The net effect of a run on one object. At least one side is present, and they differ.
#[derive(Clone, Debug)]
pub struct NetChange {
    /// The object.
    pub key: Key,
    /// As it was.
    pub before: Option<Object>,
    /// As it is.
    pub after: Option<Object>,
    /// Who made the change that matters most.
    pub actor: &'static str,
    /// Their reason.
    pub reason: Text,
}

impl NetChange {
    /// `create`, `update` or `delete`.
    pub fn op(&self) -> &'static str {
        match (&self.before, &self.after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "update",
        }
    }
}

impl Timeline {
    /// The entries that changed an object.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = (&Entry, &Change)> {
        self.entries.iter().filter_map(|entry| {
            if let Happening::Changed(change) = &entry.happening { Some((entry, change)) } else { None }
        })
    }

    /// How often each object was created and deleted.
    pub fn lives(&self) -> BTreeMap<&Key, Lives> {
        let mut lives = BTreeMap::<_, Lives>::new();
        for (_, change) in self.changes().filter(|(_, change)| change.old.is_none() || change.new.is_none()) {
            let count = lives.entry(change.object().key()).or_default();
            *if change.old.is_none() { &mut count.created } else { &mut count.deleted } += 1;
        }
        lives
    }

    /// What is different at the end, Events aside. A creation or deletion gives the reason before an
    /// update does, and that before a change of status.
    pub fn net_changes(&self) -> Vec<NetChange> {
        let mut net: BTreeMap<&Key, (NetChange, u8)> = BTreeMap::new();
        for (entry, change) in self.changes().filter(|(_, change)| *change.object().kind() != kinds::EVENT) {
            let key = change.object().key();
            let weight = match (&change.old, &change.new) {
                (Some(old), _) if old.is_terminating() => 0,
                (Some(old), Some(new)) if !new.is_terminating() => 1 + u8::from(old["status"] == new["status"]),
                _ => 3,
            };
            let first = || NetChange {
                key: key.clone(),
                before: change.old.clone(),
                after: None,
                actor: "",
                reason: Text::default(),
            };
            let (summary, heaviest) = net.entry(key).or_insert_with(|| (first(), 0));
            summary.after.clone_from(&change.new);
            let is_new_and_leaving = summary.before.is_none() && change.verb() == "start deleting";
            if weight >= *heaviest && !is_new_and_leaving {
                (summary.actor, summary.reason, *heaviest) = (entry.actor, entry.reason.clone(), weight);
            }
        }
        let unversioned = |side: &Option<Object>| {
            side.as_ref().map(|object| object.edited(|json| drop(json["metadata"].remove("resourceVersion"))))
        };
        net.into_values()
            .map(|(summary, _)| summary)
            .filter(|summary| unversioned(&summary.before) != unversioned(&summary.after))
            .collect()
    }
}
