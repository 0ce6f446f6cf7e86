//! Playing a story on a dump, and finding out what the dump lacks for it.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::prelude::*;

use super::redaction::made_consistent;
use super::{Gap, Rehearsal};
use crate::scenario::{Choices, Deed, Edit, Outcome, Play, Rigour, Scenario, Step};
use crate::world::{Sight, World};

/// Long enough for the controllers' deadlines to pass.
pub(super) const WAIT: Duration = Duration::minutes(11);

impl Rehearsal<'_> {
    /// A story of edits made before the operator starts, and of steps after it.
    pub(super) fn scenario(&self, without: &[String], edits: Vec<Edit>, steps: Vec<Deed>) -> Result<Scenario, String> {
        let cast = crate::systems::actors_of(&self.systems);
        let names: Vec<&str> = cast.iter().map(|actor| actor.name()).collect();
        if let Some(unknown) = without.iter().find(|name| *name != "all" && !names.contains(&name.as_str())) {
            return Err(format!("unknown actor {unknown:?}: choose from all, {}", names.join(", ")));
        }
        let stopped =
            names.into_iter().filter(|name| without.iter().any(|unwanted| unwanted == "all" || unwanted == name));
        // The edits are steps, to be among the changes, but the operator starts only after them.
        let opening = if edits.is_empty() {
            Vec::new()
        } else {
            vec![Deed::Edit(edits), Deed::SetRunning("operator".into(), true)]
        };
        let stopped = stopped.chain((!opening.is_empty()).then_some("operator"));
        let preparation = stopped.map(|name| Deed::SetRunning(name.into(), false));
        let step = |deed| Step { line: 0, deed };
        Ok(Scenario {
            title: String::new(),
            systems: self.systems.clone(),
            facts: self.facts.clone(),
            replicas: 1,
            preparation: preparation.map(step).collect(),
            steps: opening.into_iter().chain(steps).map(step).collect(),
            ends_stuck: false,
            source: String::new(),
            contents: BTreeMap::new(),
        })
    }

    /// Plays a story, with the operator writing or not, on the dump as it was collected.
    pub(super) fn play(&mut self, scenario: &Scenario, role: fn(World) -> World) -> Outcome {
        let mut outcome = self.play_until_read(scenario, |this| role(this.world(0, false)));
        if !outcome.world.sight().has_read_redacted {
            return outcome;
        }
        self.allow_for_placeholders();
        self.play_until_read(scenario, |this| role(this.world(0, false)))
    }

    /// See [`redaction`](super::redaction).
    fn allow_for_placeholders(&mut self) {
        let Ok(settling) = self.scenario(&[], Vec::new(), vec![Deed::Wait(WAIT)]) else { return };
        let [own, other] = [false, true].map(|other| {
            let trial = |this: &Self| {
                let afresh =
                    |object| this.systems.iter().fold(object, |object, system| (system.without_digests)(&object));
                // These repairs would never be made, so they need keep no promise.
                this.world_of(0, this.dumped(other).map(afresh)).unchecked()
            };
            self.play_until_read(&settling, trial).world
        });
        self.consistent = [(false, &own, &other), (true, &other, &own)]
            .map(|(which, own, other)| made_consistent(self.dumped(which), own.server(), other.server()));
    }

    /// Plays again and again, until the story asks for nothing that has not been looked for in the dump.
    fn play_until_read(&mut self, scenario: &Scenario, world: impl Fn(&Self) -> World) -> Outcome {
        loop {
            let mut outcome = Play::in_world(world(self), scenario, &Choices::default(), Rigour::Open).finish();
            let Sight { asked, overreach, .. } = outcome.world.sight().clone();
            if self.require(asked.iter().cloned()) {
                continue;
            }
            // Creating something is a guess if the dump never looked where it goes.
            let changes = outcome.world.timeline().changes();
            let created = changes.filter(|(entry, change)| change.old.is_none() && self.is_operator(entry.actor));
            let guessed: BTreeSet<&Key> = created
                .map(|(_, change)| change.object().key())
                .filter(|key| key.kind != kinds::EVENT && !self.selection.coverage.would_show(key))
                .collect();
            let before = self.distrusted.len();
            self.distrusted.extend(asked.into_iter().filter(|source| guessed.iter().any(|key| source.covers(key))));
            self.distrusted.extend(overreach);
            if self.distrusted.len() == before {
                return outcome;
            }
        }
    }

    /// What a run needed and the dump or the proposal lacked.
    pub(super) fn gaps(&self, outcome: &mut Outcome) -> Vec<Gap> {
        let mut gaps: BTreeSet<Gap> = outcome.world.sight().blind_spots.iter().map(Gap::uncollected).collect();
        if outcome.unfinished().iter().any(|(_, action)| action.wait() == Some(&Wait::Content)) {
            gaps.insert(Gap::content());
        }
        gaps.into_iter().collect()
    }
}
