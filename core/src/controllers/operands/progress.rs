//! How far a group of objects is from what is described.

use super::hold::{Grade, Held, Hold};
use super::scene::Scene;
use super::views::{is_kept, is_owned};
use crate::prelude::*;

/// The writes that bring some objects up to date, and what holds them up. One subject makes the writes; others work
/// out the same progress only to report it.
#[derive(Default)]
pub(super) struct Progress<'a> {
    pub(super) actions: Vec<Action>,
    pub(super) holds: Vec<Hold>,
    /// Extra resources that the operator has no right to.
    pub(super) skipped: Vec<Hold>,
    /// The owned custom resources that exist.
    pub(super) operands: Vec<&'a Object>,
}

impl<'a> Progress<'a> {
    /// The value, or else `None` and a hold more.
    pub(super) fn note<T>(&mut self, result: Held<T>) -> Option<T> {
        result.map_err(|hold| self.holds.push(hold)).ok()
    }

    /// Adds a write. It is a hold if it is being refused, or while its object does not exist.
    pub(super) fn write(&mut self, scene: Scene<'_>, action: impl Into<Option<Action>>, sensitive: bool) {
        let Some(action) = action.into() else { return };
        self.holds.extend(action.write().and_then(|write| {
            let absent = || Hold::new(Grade::Passing, write.key(), "it is being created");
            scene.refusal(write.key(), write.verb(), sensitive).or_else(|| (write.verb() == Verb::Create).then(absent))
        }));
        self.actions.push(action);
    }

    /// Adds a write of a release, which is held until the write has landed or can never land.
    pub(super) fn write_and_wait(&mut self, scene: Scene<'_>, action: Option<Action>) {
        let Some((write, action)) = action.as_ref().and_then(|action| Some((action.write()?, action))) else { return };
        let refusal = scene.refusal(write.key(), write.verb(), false);
        if !refusal.as_ref().is_some_and(Hold::has_lapsed) {
            self.holds.push(refusal.unwrap_or_else(|| Hold::new(Grade::Passing, write.key(), action.reason.clone())));
            self.actions.push(action.clone());
        }
    }

    /// Deletes an object, and is held until it is observed gone.
    pub(super) fn delete(&mut self, scene: Scene<'_>, object: &Object, reason: &str) {
        self.write_and_wait(scene, Action::delete(object, Propagation::Background, reason));
        // A nested request may itself be waiting for this release.
        if object.is_terminating() && *object.kind() != super::names::REQUEST {
            self.holds.push(Hold::terminating(object));
        }
    }

    /// Deletes the object of that name, if it is ours to delete.
    pub(super) fn remove(&mut self, scene: Scene<'_>, key: &Key, reason: &str) {
        let found = self.note(scene.peek_for_removal(key)).flatten();
        if let Some(object) = found.filter(|object| is_owned(object) && !is_kept(object)) {
            self.delete(scene, object, reason);
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.holds.is_empty()
    }

    pub(super) fn worst(&self) -> Option<Grade> {
        self.holds.iter().map(|hold| hold.grade).max()
    }

    pub(super) fn absorb(&mut self, other: Progress<'a>) {
        self.actions.extend(other.actions);
        self.holds.extend(other.holds);
        self.skipped.extend(other.skipped);
        self.operands.extend(other.operands);
    }

    /// The same, for a subject that leaves the writes to another.
    pub(super) fn watched(self) -> Self {
        Self { actions: Vec::new(), ..self }
    }

    pub(super) fn into_actions(self) -> Vec<Action> {
        self.actions.into_iter().chain(self.holds.into_iter().map(Action::from)).collect()
    }
}
