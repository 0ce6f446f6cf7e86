//! What must hold: each system's invariants, and the comparison of a faulty run with a calm one.

mod discretion;
mod end_state;

pub(crate) use discretion::Discretion;
use dyn_clone::DynClone;
pub use end_state::EndState;
use evenkeel_core::engine::Engine;
use evenkeel_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::api::{ApiServer, Change};

/// A broken promise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// The promise, as a sentence without particulars. Shrinking keeps this the same.
    pub rule: Text,
    /// What broke it.
    pub detail: String,
}

impl Violation {
    /// A violation with its particulars.
    pub fn new(rule: &str, detail: impl ToString) -> Self {
        Self { rule: rule.into(), detail: detail.to_string() }
    }

    /// Adds particulars, after those it has.
    pub fn about(self, detail: impl std::fmt::Display) -> Self {
        let separator = if self.detail.is_empty() { "" } else { "; " };
        Self { detail: format!("{}{separator}{detail}", self.detail), ..self }
    }
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "broken promise: {}", self.rule)?;
        if self.detail.is_empty() { Ok(()) } else { write!(f, " ({})", self.detail) }
    }
}

/// Whether a check passed.
pub type Verdict = Result<(), Violation>;

/// Passes if `holds`.
pub fn require(holds: bool, rule: &str) -> Verdict {
    holds.ok_or_else(|| Violation::new(rule, ""))
}

/// A promise that a controller makes. Write it without the controller's code, or it will share its mistakes.
pub trait Invariant: DynClone + Send + Sync {
    /// Judges a write by what the operator had observed when it decided on it.
    fn decided(&mut self, _decided: &Decided<'_>) -> Verdict {
        Ok(())
    }

    /// Judges a change that one of the operator's writes has just made, by the true state of the cluster.
    fn landed(&mut self, _change: &Change, _server: &ApiServer) -> Verdict {
        Ok(())
    }

    /// Is told of every change, whoever made it.
    fn changed(&mut self, _change: &Change) {}

    /// Judges the cluster once it has come to rest.
    fn at_rest(&self, _rest: &Rest<'_>) -> Verdict {
        Ok(())
    }
}

dyn_clone::clone_trait_object!(Invariant);

/// A write that has just been decided on.
pub struct Decided<'a> {
    /// The write.
    pub write: &'a Write,
    /// The object as the write would leave it; `None` for a deletion.
    pub after: Option<Object>,
    /// Who decided, about what, and when by their own clock.
    pub event: &'a Event,
    /// What they had observed.
    pub engine: &'a Engine,
    /// Which operator process it was. Each start takes a new number.
    pub process: u32,
    /// Whether a clock has jumped, so that times by it do not compare.
    pub clock_jumped: bool,
    /// The true state of the cluster, which may be ahead of what was observed.
    pub server: &'a ApiServer,
}

impl Decided<'_> {
    /// What the process knows about itself.
    pub fn facts(&self) -> &Facts {
        &self.engine.setup().facts
    }
}

/// A cluster in which nobody has work in hand.
pub struct Rest<'a> {
    /// The cluster.
    pub server: &'a ApiServer,
    /// The running operator.
    pub engine: &'a Engine,
    /// Its process number.
    pub process: u32,
    /// The time by its clock.
    pub now: Time,
    /// Whether enough time has passed for every deadline. If not, the operator may still be waiting for one.
    pub timers_ran_out: bool,
    /// Whether every actor is running and nothing is broken.
    pub healthy: bool,
}

impl Rest<'_> {
    /// What the process knows about itself.
    pub fn facts(&self) -> &Facts {
        &self.engine.setup().facts
    }
}
