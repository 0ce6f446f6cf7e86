//! What a proposal would do.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::prelude::*;
use serde::Serialize;

use super::playing::WAIT;
use super::redaction::is_owed_from;
use super::{Gap, Rehearsal};
use crate::api::Change;
use crate::explore::Explorer;
use crate::scenario::{Choices, Deed, Edit, Ending, Outcome, Play, Problem, Rigour, Scenario};
use crate::world::{Entry, Happening};

/// A change that destroys something or disturbs what is running.
#[derive(Clone, Debug, Serialize)]
pub struct Hazard {
    /// `deletion`, `stripped finalizer`, `pod restart`, `migration` or `job`.
    pub hazard: &'static str,
    /// The object.
    #[serde(flatten)]
    pub key: Key,
    /// Why it happens.
    pub reason: Text,
}

/// The outcome of a rehearsal.
pub struct Plan {
    /// The run.
    pub outcome: Outcome,
    /// The verdict.
    pub ending: Ending,
    /// The objects whose change depends on a redacted value.
    pub uncertain: BTreeSet<Key>,
    /// Objects that are made from redacted values, so that there is no telling whether they are right already.
    pub unverified: BTreeSet<Key>,
    /// What is destructive or disruptive, even if it leaves no trace in the end.
    pub hazards: Vec<Hazard>,
    /// What is needed and not known.
    pub gaps: Vec<Gap>,
    /// What the rest of the cluster was taken to do.
    pub assumptions: Vec<String>,
    scenario: Scenario,
}

impl Rehearsal<'_> {
    /// Makes the proposed change and plays to rest. The error is a mistake in the proposal.
    pub fn plan(&mut self) -> Result<Plan, String> {
        let proposal = self.proposal;
        let mut edits: Vec<Edit> = self.applied().into_iter().map(Edit::Apply).collect();
        let mut gaps = Vec::new();
        for named in &proposal.delete {
            match self.find(named)? {
                Ok(key) => edits.push(Edit::Delete(key.into())),
                Err(gap) => gaps.push(gap),
            }
        }
        let scenario = self.scenario(&proposal.without, edits, vec![Deed::Wait(WAIT)])?;
        let mut outcome = self.play(&scenario, |world| world);
        if let Some(Problem::Mistake(mistake)) = &outcome.problem {
            return Err(mistake.cause.clone());
        }
        gaps.extend(self.gaps(&mut outcome));
        let (mut uncertain, mut halted) = (BTreeSet::new(), BTreeSet::new());
        if outcome.world.sight().has_read_redacted {
            uncertain = self.hanging_on_secrets(&scenario, &outcome);
            // A subject that cannot do without a real value is a gap only if the proposal concerns it, or it has work to do.
            let edits = outcome.world.timeline().changes().filter(|(entry, _)| entry.actor == "user");
            let edited: BTreeSet<&Key> = edits.map(|(_, change)| change.object().key()).collect();
            for (Event { subject, .. }, action) in outcome.actions() {
                let Some(secret) = outcome.redacted_in(&action) else { continue };
                let is_owed = is_owed_from(&self.systems, outcome.world.server(), &subject, secret);
                gaps.extend((is_owed || edited.contains(&subject)).then(|| Gap::values_of(secret)));
                halted.insert(subject);
            }
        }
        let ending = match outcome.ending() {
            Ending::Violation => Ending::Violation,
            _ if !gaps.is_empty() => Ending::CannotTell,
            ending => ending,
        };
        outcome.world.timeline_mut().entries.retain(|entry| match &entry.happening {
            // What the operator reports of a placeholder is no news.
            Happening::Changed(change)
                if halted.contains(change.object().key()) && change.verb() == "update status of" =>
            {
                false
            }
            Happening::Changed(change) => self.is_real(entry.actor, change.object().key()),
            _ => true,
        });
        let timeline = outcome.world.timeline();
        Ok(Plan {
            uncertain,
            hazards: self.hazards(timeline.changes()),
            assumptions: self.assumptions(&outcome),
            unverified: self.consistent[0].keys().cloned().chain(halted).collect(),
            outcome,
            ending,
            gaps,
            scenario,
        })
    }

    /// The plan's story under faults.
    pub fn explorer<'p>(&'p self, plan: &'p Plan) -> Explorer<'p> {
        Explorer::starting(&self.systems, |choices| {
            Play::in_world(self.world(choices.seed, false), &plan.scenario, choices, Rigour::Thorough)
        })
    }

    /// The objects that change in another way when the placeholders are different.
    fn hanging_on_secrets(&self, scenario: &Scenario, outcome: &Outcome) -> BTreeSet<Key> {
        let other = Play::in_world(self.world(0, true), scenario, &Choices::default(), Rigour::Open).finish();
        let patches = |outcome: &Outcome| -> BTreeMap<Key, Option<Json>> {
            let side = |object: &Option<Object>| {
                object.as_ref().map_or_default(|object| {
                    object.edited(|json| drop(json["metadata"].remove("resourceVersion"))).json().clone()
                })
            };
            let changes = outcome.world.timeline().net_changes().into_iter();
            changes.map(|change| (change.key.clone(), side(&change.before).patch_to(&side(&change.after)))).collect()
        };
        let others = patches(&other);
        patches(outcome).into_iter().filter(|(key, patch)| others.get(key) != Some(patch)).map(|(key, _)| key).collect()
    }

    fn hazards<'e>(&self, changes: impl Iterator<Item = (&'e Entry, &'e Change)>) -> Vec<Hazard> {
        let mut seen = BTreeSet::new();
        let hazard = |(entry, change): (&Entry, &Change)| {
            let (hazard, key) = (self.hazard_of(entry, change)?, change.object().key().clone());
            seen.insert((hazard, key.clone())).then(|| Hazard { hazard, key, reason: entry.reason.clone() })
        };
        let mut hazards: Vec<Hazard> = changes.filter_map(hazard).collect();
        hazards.sort_by(|a, b| (a.hazard, &a.key).cmp(&(b.hazard, &b.key)));
        hazards
    }

    fn hazard_of(&self, entry: &Entry, change: &Change) -> Option<&'static str> {
        let (object, by_operator) = (change.object(), self.is_operator(entry.actor));
        let is_root = self.systems.iter().any(|system| system.roots.contains(object.kind()));
        let is_workload = [kinds::DEPLOYMENT, kinds::STATEFUL_SET, kinds::DAEMON_SET].contains(object.kind());
        match (&change.old, &change.new) {
            // Finished Jobs go by themselves.
            _ if !by_operator && entry.actor != "user" && *object.kind() == kinds::JOB => None,
            (None, _) if *object.kind() == kinds::JOB => {
                Some(self.systems.iter().find_map(|system| (system.job_hazard)(object)).unwrap_or("job"))
            }
            (None, _) => None,
            (Some(old), new) if !old.is_terminating() && new.as_ref().is_none_or(Object::is_terminating) => {
                Some("deletion")
            }
            (Some(old), new)
                if by_operator
                    && !is_root
                    && old.finalizers().any(|held| new.as_ref().is_none_or(|new| !new.has_finalizer(held))) =>
            {
                Some("stripped finalizer")
            }
            (Some(old), Some(new)) if is_workload && old["spec"]["template"] != new["spec"]["template"] => {
                Some("pod restart")
            }
            _ => None,
        }
    }

    fn assumptions(&self, outcome: &Outcome) -> Vec<String> {
        let without = &self.proposal.without;
        let assumption =
            |actor: &dyn crate::actors::Actor| match without.iter().any(|name| name == "all" || name == actor.name()) {
                true => format!("{} does nothing", actor.name()),
                false => format!("{} {}", actor.name(), actor.role()),
            };
        let Facts { release, namespace, architecture, .. } = &self.facts;
        let watched = Some(self.facts.watched_namespaces("").join(",")).filter(|names| !names.is_empty());
        let process = [
            ("release", release.as_str()),
            ("namespace", namespace),
            ("watching", watched.as_deref().unwrap_or("all namespaces")),
            ("architecture", architecture),
        ];
        let process: Vec<String> = process
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{name} {value}"))
            .collect();
        let general = [
            format!("the operator starts at {}: {}", self.now().format("%F %T UTC"), process.join(", ")),
            "the API server accepts every valid write: no webhook, quota or lack of rights refuses one".into(),
        ];
        let empty = self
            .selection
            .coverage
            .taken_as_empty()
            .map(|kind| format!("the empty list of {} is of all namespaces", kind.plural()));
        general.into_iter().chain(empty).chain(outcome.world.cast().actors().map(assumption)).collect()
    }
}
