//! Why an object waits, from the waits that the controllers' own decisions return.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::prelude::*;
use serde::Serialize;

use super::redaction::is_owed_from;
use super::{Gap, Named, Rehearsal};
use crate::scenario::Outcome;
use crate::systems::System;
use crate::world::World;

/// One step of the way from an object to what blocks it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    /// How many steps lie before it.
    pub depth: usize,
    /// Like `waits for Kind namespace/name`.
    pub waits: String,
    /// Why.
    pub reason: Text,
    /// The finalizers on the awaited object, if it is being deleted.
    pub finalizers: Vec<String>,
    /// The safe next step.
    pub advice: Option<Text>,
}

/// Why an object waits.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// The object.
    pub object: Key,
    /// Its own finalizers, if it is being deleted.
    pub finalizers: Vec<String>,
    /// What it waits for, and what that waits for, depth first.
    pub chain: Vec<Link>,
    /// What the operator would do at once about it, or about what it waits for.
    pub overdue: Vec<String>,
    /// The redacted Secrets whose real values could hold it up too.
    pub unverified: BTreeSet<Key>,
}

impl Explanation {
    /// Whether anything is holding the object up.
    pub fn is_waiting(&self) -> bool {
        !(self.chain.is_empty() && self.overdue.is_empty() && self.finalizers.is_empty())
    }
}

fn holds_on(object: Option<&Object>) -> Vec<String> {
    object.filter(|object| object.is_terminating()).into_iter().flat_map(Object::finalizers).map(Into::into).collect()
}

impl Rehearsal<'_> {
    /// Has the operator decide on the dump as it is, and reads off what it waits for. There is no explanation of an
    /// object that the dump did not look for.
    pub fn why(&mut self, named: &Named) -> Result<(Option<Explanation>, Vec<Gap>), String> {
        let object = match self.find(named)? {
            Ok(object) => object,
            Err(gap) => return Ok((None, vec![gap])),
        };
        let scenario = self.scenario(&["all".into()], Vec::new(), Vec::new())?;
        let mut outcome = self.play(&scenario, World::in_dry_run);
        let finalizers = holds_on(outcome.world.server().get(&object));
        let (chain, overdue, unverified) = Default::default();
        let mut tracer = Tracer::new(
            &outcome,
            &self.systems,
            Explanation { object: object.clone(), finalizers, chain, overdue, unverified },
        );
        tracer.subjects_for(&object).iter().for_each(|subject| tracer.start_at(subject));
        let Tracer { found, mut gaps, .. } = tracer;
        gaps.extend(self.gaps(&mut outcome));
        Ok((Some(found), gaps))
    }
}

struct Tracer<'a> {
    outcome: &'a Outcome,
    systems: &'a [System],
    decisions: BTreeMap<Key, Vec<Action>>,
    visited: BTreeSet<Key>,
    found: Explanation,
    gaps: Vec<Gap>,
}

impl<'a> Tracer<'a> {
    fn new(outcome: &'a Outcome, systems: &'a [System], found: Explanation) -> Self {
        let mut decisions = BTreeMap::<Key, Vec<Action>>::new();
        for (event, actions) in outcome.world.rehearse() {
            decisions.entry(event.subject).or_default().extend(actions);
        }
        Self { outcome, systems, decisions, visited: BTreeSet::new(), found, gaps: Vec::new() }
    }

    /// The object itself if it is a subject, and otherwise those that it belongs to.
    fn subjects_for(&self, key: &Key) -> Vec<Key> {
        let Some(object) = self.outcome.world.server().get(key).filter(|_| !self.decisions.contains_key(key)) else {
            return vec![key.clone()];
        };
        let controllers = self.outcome.world.engine().into_iter().flat_map(|engine| &engine.setup().controllers);
        let owner = |reference: &Json| {
            self.outcome.world.server().rules(&Kind::of(reference)).ok().map(|rules| rules.owner_key(reference, object))
        };
        let awaiting = self
            .decisions
            .iter()
            .filter(|(_, actions)| actions.iter().any(|action| action.wait() == Some(&Wait::For(key.clone()))));
        let named = controllers
            .flat_map(|controller| controller.subjects(object))
            .chain(object.owners().iter().filter_map(owner));
        named.chain(awaiting.map(|(subject, _)| subject.clone())).collect()
    }

    fn start_at(&mut self, subject: &Key) {
        let (is_other, at) = (*subject != self.found.object, self.found.chain.len());
        self.follow(subject, is_other.into());
        if is_other && self.found.chain.len() > at {
            let (waits, reason) =
                (format!("belongs to {subject}"), "the operator decides about the two together".into());
            self.found.chain.insert(at, Link { depth: 0, waits, reason, finalizers: Vec::new(), advice: None });
        }
    }

    fn follow(&mut self, subject: &Key, depth: usize) {
        if !self.visited.insert(subject.clone()) {
            return;
        }
        let actions = self.decisions.get(subject).cloned().unwrap_or_default();
        let reports = actions.iter().filter_map(Action::write).any(|write| write.verb() == Verb::UpdateStatus);
        for action in actions {
            if let Some(secret) = self.outcome.redacted_in(&action) {
                // If a placeholder changes the status, the decision got no further than that.
                let is_gap = reports || is_owed_from(self.systems, self.outcome.world.server(), subject, secret);
                self.gaps.extend(is_gap.then(|| Gap::values_of(secret)));
                self.found.unverified.insert(secret.clone());
            } else if action.write().is_some_and(|write| write.verb() != Verb::UpdateStatus) {
                self.found.overdue.push(action.to_string());
            } else if action.wait().is_some() && !action.is_routine {
                self.add_link(subject, action, depth);
            }
        }
    }

    fn add_link(&mut self, subject: &Key, action: Action, depth: usize) {
        let awaited = if let Some(Wait::For(key)) = action.wait() { Some(key.clone()) } else { None };
        let waits = match awaited.as_ref() == Some(subject) {
            true => "waits for a change to itself".into(),
            false => action.effect.to_string().replacen("wait", "waits", 1),
        };
        let finalizers = holds_on(awaited.as_ref().and_then(|key| self.outcome.world.server().get(key)));
        self.found.chain.push(Link { depth, waits, reason: action.reason, finalizers, advice: action.advice });
        awaited.iter().for_each(|key| self.follow(key, depth + 1));
    }
}
