//! How a run ended.

use std::fmt;

use evenkeel_core::prelude::*;
use serde::Serialize;

use super::ScenarioError;
use crate::check::Violation;
use crate::world::World;

/// Why a run failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The scenario asks for something that cannot be done.
    Mistake(ScenarioError),
    /// Expectations were not met.
    Unmet(Vec<ScenarioError>),
    /// A promise was broken.
    Violation(Violation),
    /// The cluster never came to rest. These objects were written most.
    Restless(Vec<Key>),
}

impl Problem {
    /// The problem as a broken promise.
    pub fn violation(&self) -> Violation {
        let joined = |parts: Vec<String>| parts.join("; ");
        match self {
            Self::Violation(violation) => violation.clone(),
            Self::Mistake(mistake) => Violation::new("every step can be taken", mistake),
            Self::Unmet(unmet) => {
                Violation::new("every expectation is met", joined(unmet.iter().map(ToString::to_string).collect()))
            }
            Self::Restless(keys) => {
                Violation::new("the cluster comes to rest", joined(keys.iter().map(ToString::to_string).collect()))
            }
        }
    }
}

/// The verdict on a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// Everything finished.
    Converges,
    /// Something cannot finish by itself.
    Stuck,
    /// A promise or an expectation was broken.
    Violation,
    /// Too little is known of the cluster.
    CannotTell,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Json::of(self).str())
    }
}

/// A finished run.
pub struct Outcome {
    /// The cluster at the end, with its timeline.
    pub world: World,
    /// Why it failed, if it did.
    pub problem: Option<Problem>,
}

impl Outcome {
    /// What the operator is still trying to do or waiting for, by subject. Timers do not count, nor does waiting for a
    /// Secret that may only look wrong because it is redacted.
    pub fn unfinished(&self) -> Vec<(Event, Action)> {
        let is_open = |action: &Action| {
            !matches!(action.effect, Effect::Wait(Wait::Until(_)) | Effect::Ask(_))
                && self.redacted_in(action).is_none()
        };
        self.actions().filter(|(_, action)| is_open(action)).collect()
    }

    /// What the operator would do now, by subject.
    pub(crate) fn actions(&self) -> impl Iterator<Item = (Event, Action)> {
        let decisions = self.world.rehearse().into_iter();
        decisions.flat_map(|(event, actions)| actions.into_iter().map(move |action| (event.clone(), action)))
    }

    /// The redacted Secret that an action waits for.
    pub(crate) fn redacted_in(&self, action: &Action) -> Option<&Key> {
        let Some(Wait::For(key)) = action.wait() else { return None };
        self.world.server().get(key).filter(|secret| is_redacted(secret)).map(Object::key)
    }

    /// The verdict.
    pub fn ending(&self) -> Ending {
        match self.problem {
            Some(Problem::Restless(_)) => Ending::Stuck,
            Some(_) => Ending::Violation,
            None if self.unfinished().is_empty() => Ending::Converges,
            None => Ending::Stuck,
        }
    }
}
