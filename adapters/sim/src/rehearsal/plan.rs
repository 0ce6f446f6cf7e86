//! What a proposal would do.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use evenkeel_core::prelude::*;
use serde::Serialize;

use super::{Gap, Rehearsal};
use crate::api::Change;
use crate::explore::Explorer;
use crate::scenario::{Choices, Deed, Edit, Ending, Outcome, Play, Problem, Rigour, Scenario};
use crate::world::{Entry, Happening};

/// Long enough for the controllers' deadlines to pass.
const WAIT: Duration = Duration::minutes(11);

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
    pub unverified: Vec<Key>,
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
        for named in &proposal.delete {
            edits.push(Edit::Delete(self.find(named)?.into()));
        }
        let mut scenario = self.scenario(&proposal.without, edits.clone(), vec![Deed::Wait(WAIT)])?;
        let mut outcome = self.play(&scenario);
        // Placeholders differ from the real values, and the operator would "repair" that. It is left to do so before
        // the proposal is made, so that those repairs can be set aside.
        let is_tainted = !outcome.world.sight().tainted.is_empty();
        if is_tainted {
            scenario = self.scenario(
                &proposal.without,
                Vec::new(),
                vec![Deed::Wait(Duration::zero()), Deed::Edit(edits), Deed::Wait(WAIT)],
            )?;
            outcome = self.play(&scenario);
        }
        if let Some(Problem::Mistake(mistake)) = &outcome.problem {
            return Err(mistake.cause.clone());
        }
        let (mut gaps, mut unverified) = (self.gaps(&mut outcome), BTreeSet::new());
        let mut uncertain = BTreeSet::new();
        if is_tainted {
            unverified = self.set_repairs_aside(&mut outcome);
            uncertain = self.hanging_on_secrets(&scenario, &outcome);
            // A subject that cannot do without a real value is a gap only if the proposal concerns it.
            let changes = outcome.world.timeline().net_changes();
            let changed: BTreeSet<&Key> = changes.iter().map(|change| &change.key).collect();
            for (Event { subject, .. }, action) in outcome.actions() {
                match outcome.redacted_in(&action) {
                    Some(secret) if changed.contains(&subject) => gaps.push(Gap::values_of(secret)),
                    Some(_) => drop(unverified.insert(subject)),
                    None => {}
                }
            }
        }
        let ending = match outcome.ending() {
            Ending::Violation => Ending::Violation,
            _ if !gaps.is_empty() => Ending::CannotTell,
            ending => ending,
        };
        outcome.world.timeline_mut().entries.retain(|entry| match &entry.happening {
            Happening::Changed(change) => self.is_real(entry.actor, change.object().key()),
            _ => true,
        });
        let timeline = outcome.world.timeline();
        Ok(Plan {
            uncertain,
            hazards: self.hazards(timeline.changes()),
            assumptions: self.assumptions(&outcome),
            unverified: unverified.into_iter().collect(),
            outcome,
            ending,
            gaps,
            scenario,
        })
    }

    /// The plan's story under faults.
    pub fn explorer<'p>(&'p self, plan: &'p Plan) -> Explorer<'p> {
        Explorer::starting(&self.systems, |choices| {
            Play::in_world(self.world(choices.seed, Object::clone), &plan.scenario, choices, Rigour::Thorough)
        })
    }

    /// Drops from the timeline what was done for the placeholders' sake, and returns the objects concerned.
    fn set_repairs_aside(&self, outcome: &mut Outcome) -> BTreeSet<Key> {
        let tainted = outcome.world.sight().tainted.clone();
        let (mut steps, mut repaired) = (0, BTreeSet::new());
        outcome.world.timeline_mut().entries.retain(|entry| match &entry.happening {
            Happening::Step(_) => {
                steps += 1;
                true
            }
            Happening::Changed(change) if steps < 2 && self.is_operator(entry.actor) => {
                let key = change.object().key();
                repaired.extend(tainted.get(key).cloned());
                !tainted.contains(key)
            }
            // The rest of the cluster reacts to those repairs.
            _ => steps >= 2 || repaired.is_empty(),
        });
        repaired
    }

    /// The objects that change in another way when the placeholders are different.
    fn hanging_on_secrets(&self, scenario: &Scenario, outcome: &Outcome) -> BTreeSet<Key> {
        let mut other =
            Play::in_world(self.world(0, with_other_placeholders), scenario, &Choices::default(), Rigour::Open)
                .finish();
        self.set_repairs_aside(&mut other);
        let patches = |outcome: &Outcome| -> BTreeMap<Key, Option<Json>> {
            let side = |object: &Option<Object>| {
                object
                    .as_ref()
                    .map(|object| object.edited(|json| drop(json["metadata"].remove("resourceVersion"))).json().clone())
                    .unwrap_or_default()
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
                Some(if object.label("app.kubernetes.io/component") == Some("migration") { "migration" } else { "job" })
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
        let general =
            "the API server accepts every valid write: no webhook, quota or lack of rights refuses one".to_owned();
        std::iter::once(general).chain(outcome.world.cast().actors().map(assumption)).collect()
    }
}

fn with_other_placeholders(object: &Object) -> Object {
    if !is_redacted(object) {
        return object.clone();
    }
    let other = |value: &Json| {
        BASE64_STANDARD.encode([b"1", &BASE64_STANDARD.decode(value.str()).unwrap_or_default()[..]].concat())
    };
    object.edited(|json| {
        json["data"] = object["data"].fields().iter().map(|(name, value)| (name.clone(), other(value).into())).collect()
    })
}
