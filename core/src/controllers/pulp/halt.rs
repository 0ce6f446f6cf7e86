//! Why a decision ends before it has a plan.

use crate::prelude::*;

pub(crate) type Step<T> = Result<T, Halt>;

pub(crate) enum Halt {
    /// A source cannot be read.
    Unavailable(Unavailable),
    /// Something has to be found out first.
    Asking(Vec<Action>),
    /// Only a person can mend this.
    Refused(Box<Refusal>),
}

pub(crate) struct Refusal {
    /// The reason of the finished condition.
    pub(crate) reason: &'static str,
    pub(crate) message: String,
    /// The object that has to change, if that is not the Pulp.
    pub(crate) blocker: Option<Key>,
    pub(crate) advice: &'static str,
}

impl From<Unavailable> for Halt {
    fn from(source: Unavailable) -> Self {
        Self::Unavailable(source)
    }
}

impl Halt {
    /// A mistake in a field of the spec.
    pub(crate) fn invalid(field: &str, cause: impl std::fmt::Display) -> Self {
        Self::refused("InvalidSpec", format!("spec.{field}: {cause}"), None, "correct the Pulp's spec")
    }

    /// An object that a field names is absent, or lacks a key.
    pub(crate) fn missing(field: &str, object: &Key, cause: impl std::fmt::Display) -> Self {
        Self::about("MissingReference", field, object, cause, "supply it, or name another in the Pulp's spec")
    }

    /// An object that a field names holds something unusable. The cause must not quote it.
    pub(crate) fn unusable(field: &str, object: &Key, cause: impl std::fmt::Display) -> Self {
        Self::about("InvalidSpec", field, object, cause, "correct it, or name another in the Pulp's spec")
    }

    pub(crate) fn about(
        reason: &'static str,
        field: &str,
        object: &Key,
        cause: impl std::fmt::Display,
        advice: &'static str,
    ) -> Self {
        let message = format!("spec.{field}: {} {} {cause}", object.kind, object.name);
        Self::refused(reason, message, Some(object.clone()), advice)
    }

    pub(crate) fn refused(reason: &'static str, message: String, blocker: Option<Key>, advice: &'static str) -> Self {
        Self::Refused(Box::new(Refusal { reason, message, blocker, advice }))
    }
}

/// Refuses the spec unless `holds`.
pub(crate) fn require(holds: bool, field: &str, cause: &str) -> Step<()> {
    holds.ok_or_else(|| Halt::invalid(field, cause))
}
