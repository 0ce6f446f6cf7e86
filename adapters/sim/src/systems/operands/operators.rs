//! The operators that OLM has installed. Each holds its custom resources with a finalizer, and can clear that only
//! while its CSV exists.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use super::reading::examples;
use crate::actors::{Actor, Stage};
use crate::api::Change;

const FINALIZER: &str = "operand.example.com/cleanup";

#[derive(Clone, Default)]
pub(super) struct Operators {
    /// The kinds that each CSV has examples of.
    running: BTreeMap<Key, BTreeSet<Kind>>,
    /// The objects created during the run that have no finalizer yet. Those of a dump have their real ones.
    unheld: BTreeSet<Key>,
    terminating: BTreeSet<Key>,
}

impl Operators {
    fn serves(&self, kind: &Kind) -> bool {
        self.running.values().any(|kinds| kinds.contains(kind))
    }
}

impl Actor for Operators {
    fn name(&self) -> &'static str {
        "operand-operators"
    }

    fn role(&self) -> &'static str {
        "clears the finalizers of deleted operands, for as long as a CSV with an example of their kind exists"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let (object, key) = (change.object(), change.object().key());
        if key.kind == CSV && object.label(COPIED_CSV_LABEL).is_none() {
            if change.new.is_none() {
                self.running.remove(key);
            } else if !self.running.contains_key(key) {
                self.running
                    .insert(key.clone(), examples(object).iter().map(Kind::of).filter(|it| *it != REQUEST).collect());
                return self.terminating.iter().cloned().collect();
            }
        }
        if change.new.is_none() {
            self.terminating.remove(key);
        } else if object.is_terminating() && object.label(CONTROL_LABEL).is_some() {
            self.terminating.insert(key.clone());
            return vec![key.clone()];
        } else if change.old.is_none() && self.serves(&key.kind) {
            self.unheld.insert(key.clone());
            return vec![key.clone()];
        }
        Vec::new()
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let Some(object) = stage.get(subject).filter(|_| self.serves(&subject.kind)) else { return };
        if object.is_terminating() && !stage.is_broken("operand-cleanup") {
            stage.perform(Action::update(&object, "it is cleaned up", |json| retain_finalizers(json, |_| false)));
        } else if self.unheld.remove(subject) && object.label(CONTROL_LABEL).is_some() {
            stage.perform(Action::update(&object, "it will need cleaning up", |json| add_finalizer(json, FINALIZER)));
        }
    }
}
