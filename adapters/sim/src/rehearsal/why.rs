//! Why an object waits, from the waits that the controllers' own decisions return.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::prelude::*;
use serde::Serialize;

use super::{Gap, Named, Rehearsal};
use crate::scenario::Outcome;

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
    /// What a running operator would already have done to it, or to what it waits for.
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
    /// Lets the operator do what it can with nobody's help, and reads off what it is left waiting for.
    pub fn why(&mut self, named: &Named) -> Result<(Explanation, Vec<Gap>), String> {
        let object = self.find(named)?;
        self.facts.explains_dump = true;
        let scenario = self.scenario(&["all".into()], Vec::new(), Vec::new())?;
        let mut outcome = self.play(&scenario);
        let mut tracer = Tracer::new(&outcome);
        let subjects = tracer.subjects_for(&object);
        subjects.iter().for_each(|subject| tracer.follow(subject, 0));
        let Tracer { chain, mut visited, unverified, .. } = tracer;
        visited.insert(object.clone());

        let tainted = outcome.world.sight().tainted.clone();
        let changes = outcome.world.timeline().net_changes().into_iter();
        let is_news = |change: &crate::world::NetChange| match (&change.before, &change.after) {
            (Some(before), Some(after)) => !before.same_apart_from_status(after),
            _ => true,
        };
        let overdue =
            changes.filter(|change| visited.contains(&change.key) && !tainted.contains(&change.key) && is_news(change));
        let overdue = overdue.map(|change| format!("{} {}: {}", change.op(), change.key, change.reason)).collect();
        let finalizers = holds_on(outcome.world.server().get(&object));
        Ok((Explanation { object, finalizers, chain, overdue, unverified }, self.gaps(&mut outcome)))
    }
}

struct Tracer<'a> {
    outcome: &'a Outcome,
    decisions: BTreeMap<Key, Vec<Action>>,
    visited: BTreeSet<Key>,
    chain: Vec<Link>,
    unverified: BTreeSet<Key>,
}

impl<'a> Tracer<'a> {
    fn new(outcome: &'a Outcome) -> Self {
        let mut decisions = BTreeMap::<Key, Vec<Action>>::new();
        outcome
            .world
            .rehearse()
            .into_iter()
            .for_each(|(event, actions)| decisions.entry(event.subject).or_default().extend(actions));
        Self { outcome, decisions, visited: BTreeSet::new(), chain: Vec::new(), unverified: BTreeSet::new() }
    }

    /// The object itself if it is a subject, and otherwise those that it belongs to.
    fn subjects_for(&self, key: &Key) -> Vec<Key> {
        let Some(object) = self.outcome.world.server().get(key).filter(|_| !self.decisions.contains_key(key)) else {
            return vec![key.clone()];
        };
        let controllers = self.outcome.world.engine().into_iter().flat_map(|engine| &engine.setup().controllers);
        let owner = |owner: &Json| {
            Kind::parse(owner["apiVersion"].str(), owner["kind"].str()).key(object.namespace(), owner["name"].text())
        };
        let awaiting = self
            .decisions
            .iter()
            .filter(|(_, actions)| actions.iter().any(|action| action.wait() == Some(&Wait::For(key.clone()))));
        let named =
            controllers.flat_map(|controller| controller.subjects(object)).chain(object.owners().iter().map(owner));
        named.chain(awaiting.map(|(subject, _)| subject.clone())).collect()
    }

    fn follow(&mut self, subject: &Key, depth: usize) {
        if !self.visited.insert(subject.clone()) {
            return;
        }
        let world = &self.outcome.world;
        for action in self.decisions.get(subject).cloned().unwrap_or_default() {
            if let Some(secret) = self.outcome.redacted_in(&action) {
                self.unverified.insert(secret.clone());
                continue;
            }
            let awaited = if let Some(Wait::For(key)) = action.wait() { Some(key.clone()) } else { None };
            let refusal = action.write().and_then(|write| world.engine()?.failure(write.key()));
            let (waits, reason) = match (&action.effect, refusal) {
                _ if action.is_routine => continue,
                (Effect::Wait(Wait::For(key)), _) if key == subject => {
                    ("waits for a change to itself".into(), action.reason)
                }
                (Effect::Wait(_), _) => (action.effect.to_string().replacen("wait", "waits", 1), action.reason),
                (_, Some(failure)) => (format!("cannot {}", action.effect), failure.error.message.clone()),
                _ => continue,
            };
            let finalizers = holds_on(awaited.as_ref().and_then(|key| world.server().get(key)));
            self.chain.push(Link { depth, waits, reason, finalizers, advice: action.advice });
            awaited.iter().for_each(|key| self.follow(key, depth + 1));
        }
    }
}
