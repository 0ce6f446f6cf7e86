//! Nothing is deleted and created again on the strength of the same descriptions.

use std::collections::BTreeMap;

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use super::view::View;
use crate::check::{Verdict, require};

/// An object's UID, its generation, and how many finalizers it has.
type Description = (Text, i64, usize);

/// Each object that was to be deleted, with what the operator then knew.
#[derive(Clone, Default)]
pub(super) struct Deletions(BTreeMap<Key, (Object, Vec<Description>)>);

impl Deletions {
    pub(super) fn note(&mut self, view: View<'_>, old: &Object) {
        self.0.insert(old.key().clone(), (old.clone(), descriptions(view, old)));
    }

    pub(super) fn allow(&mut self, view: View<'_>, new: &Object) -> Verdict {
        let repeats = self.0.remove(new.key()).is_some_and(|(old, then)| {
            // What a template reads is part of a Job's description, and its source's type of a copy's.
            old.annotation(HASH_ANNOTATION) == new.annotation(HASH_ANNOTATION)
                && old["type"] == new["type"]
                && then == descriptions(view, &old)
        });
        require(!repeats, "nothing is recreated while its description is unchanged")
    }
}

/// The state of everything that has a say in an object.
fn descriptions(view: View<'_>, object: &Object) -> Vec<Description> {
    let is_local = object.owners().iter().any(|owner| owner["kind"] == REQUEST.name());
    let mut names = view.names_behind_local(object.key());
    if !is_local {
        names.extend(view.names_behind_shared(object.key()));
    }
    // Only the requests of its own namespace have a say in a copy or an instance.
    let scope = if is_local { object.namespace() } else { "" };
    let particular = [(REQUEST, scope), (BIND_INFO, ""), (CSV, "")];
    let particular = particular.iter().flat_map(|(kind, namespace)| view.mentioning(&names, kind, namespace));
    let all = [REGISTRY, CONFIG].into_iter().flat_map(|kind| view.all(&kind)).chain(particular);
    all.map(|it| (it["metadata"]["uid"].text(), it.generation(), it.finalizers().count())).collect()
}
