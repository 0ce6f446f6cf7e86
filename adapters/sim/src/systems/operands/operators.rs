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
    /// The CSVs that have an example of each kind.
    running: BTreeMap<Kind, BTreeSet<Key>>,
    /// The objects created during the run that have no finalizer yet. Those of a dump have their real ones.
    unheld: BTreeSet<Key>,
    terminating: BTreeSet<Key>,
}

impl Operators {
    fn serves(&self, kind: &Kind) -> bool {
        self.running.get(kind).is_some_and(|csvs| !csvs.is_empty())
    }

    /// Takes in a change to a CSV, and returns the deleted objects that it has begun to serve.
    fn note_csv(&mut self, change: &Change) -> Vec<Key> {
        let kinds = |csv: &Object| BTreeSet::from_iter(examples(csv).iter().map(Kind::of).filter(|it| *it != REQUEST));
        let (key, [before, after]) =
            (change.object().key(), [&change.old, &change.new].map(|it| it.as_ref().map_or_default(kinds)));
        for kind in before.difference(&after) {
            self.running.entry(kind.clone()).or_default().remove(key);
        }
        let mut served = Vec::new();
        for kind in after {
            if self.running.entry(kind.clone()).or_default().insert(key.clone()) {
                served.extend(self.terminating.range(kind.key("", "")..).take_while(|it| it.kind == kind).cloned());
            }
        }
        served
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
            return self.note_csv(change);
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
