use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use super::{Actor, Stage};
use crate::api::Change;

const FOREGROUND: &str = "foregroundDeletion";
const ORPHAN: &str = "orphan";

/// Follows owner references.
#[derive(Clone, Default)]
pub(super) struct GarbageCollector {
    /// Each owner's UID, with each of its dependents.
    edges: BTreeSet<(Text, Key)>,
    /// The owners that are waiting for their dependents to go, by UID.
    in_foreground: BTreeSet<(Text, Key)>,
}

fn under<'a>(pairs: &'a BTreeSet<(Text, Key)>, uid: &'a str) -> impl Iterator<Item = Key> + 'a {
    let first = (Text::from(uid), Kind::new("", "", "").cluster_key(""));
    pairs.range(first..).take_while(move |(owner, _)| owner == uid).map(|(_, key)| key.clone())
}

fn is_in_foreground(object: &Object) -> bool {
    object.is_terminating() && object.has_finalizer(FOREGROUND)
}

impl Actor for GarbageCollector {
    fn name(&self) -> &'static str {
        "garbage-collector"
    }

    fn role(&self) -> &'static str {
        "deletes objects whose owners are all gone"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let object = change.object();
        let [old, new] = [&change.old, &change.new].map(|side| side.as_ref().map_or(&[][..], Object::owners));
        let mut subjects = Vec::new();
        for owner in old.iter().filter(|_| old != new) {
            self.edges.remove(&(owner["uid"].text(), object.key().clone()));
            subjects.extend(under(&self.in_foreground, owner["uid"].str()));
        }
        self.edges.extend(new.iter().map(|owner| (owner["uid"].text(), object.key().clone())));
        let holds_dependents =
            object.is_terminating() && (object.has_finalizer(FOREGROUND) || object.has_finalizer(ORPHAN));
        if change.new.is_some() && (holds_dependents || (old != new && !new.is_empty())) {
            subjects.push(object.key().clone());
        }
        if change.new.is_none() || is_in_foreground(object) {
            subjects.extend(under(&self.edges, object.uid()));
            let entry = (object.uid().into(), object.key().clone());
            let _changed =
                if change.new.is_some() { self.in_foreground.insert(entry) } else { self.in_foreground.remove(&entry) };
        }
        subjects
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let Some(object) = stage.get(subject) else { return };
        if object.is_terminating() { self.release_owner(&object, stage) } else { self.collect(&object, stage) }
    }
}

impl GarbageCollector {
    fn dependents(&self, owner: &Object, stage: &mut Stage<'_>) -> Vec<Object> {
        under(&self.edges, owner.uid()).filter_map(|key| stage.get(&key)).collect()
    }

    fn release_owner(&self, owner: &Object, stage: &mut Stage<'_>) {
        let dependents = self.dependents(owner, stage);
        let names_owner = |reference: &Json| reference["uid"] == owner.uid();
        for dependent in dependents.iter().filter(|_| owner.has_finalizer(ORPHAN)) {
            stage.perform(without_owners(dependent, "its owner was deleted without it", names_owner));
        }
        let blocks = |reference: &Json| names_owner(reference) && reference["blockOwnerDeletion"].is_true();
        let blocked = dependents.iter().any(|dependent| dependent.owners().iter().any(blocks));
        stage.perform(Action::update(owner, "its dependents are dealt with", |json| {
            retain_finalizers(json, |finalizer| finalizer != ORPHAN && (finalizer != FOREGROUND || blocked));
        }));
    }

    fn collect(&self, object: &Object, stage: &mut Stage<'_>) {
        let (mut lapsed, mut awaited) = (Vec::new(), false);
        for reference in object.owners() {
            // An owner that cannot be looked up is never taken for absent.
            let Some(key) = stage.owner_key(reference, object) else { return };
            let owner = stage.get(&key).filter(|owner| reference["uid"] == owner.uid());
            if owner.as_ref().is_none_or(is_in_foreground) {
                lapsed.push(reference);
                awaited |= owner.is_some();
            }
        }
        if lapsed.len() < object.owners().len() {
            stage.perform(without_owners(object, "one of its owners is gone", |reference| lapsed.contains(&reference)));
        } else if !lapsed.is_empty() {
            let has_dependents = under(&self.edges, object.uid()).next().is_some();
            let propagation = if awaited && has_dependents { Propagation::Foreground } else { Propagation::Background };
            stage.perform(Action::delete(object, propagation, "its owners are gone"));
        }
    }
}

fn without_owners(object: &Object, reason: &str, unwanted: impl Fn(&Json) -> bool) -> Option<Action> {
    let kept: Json = object.owners().iter().filter(|reference| !unwanted(reference)).cloned().collect();
    Action::update(object, reason, |json| json["metadata"].set_or_omit("ownerReferences", kept))
}
