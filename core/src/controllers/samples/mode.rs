//! What the Config allows the other subjects to do at present.

use super::names::*;
use super::shipped::Shipped;
use super::views::{ConfigView, Settings, State};
use super::{removal, validation};
use crate::prelude::*;

pub(super) enum Mode<'a> {
    /// Keep the wanted samples current.
    Manage(Wanted<'a>),
    /// Delete what is ours.
    Clean(&'a Settings),
    /// Write nothing. The Config's own decision says why.
    HandsOff,
}

/// A valid Managed spec, and what it selects from.
pub(super) struct Wanted<'a> {
    pub(super) spec: &'a Settings,
    pub(super) shipped: Shipped<'a>,
    pub(super) release: &'a Text,
}

impl<'a> Wanted<'a> {
    pub(super) fn of(facts: &'a Facts, spec: &'a Settings) -> Result<Self, ContentError> {
        Ok(Self { spec, shipped: Shipped::of(facts, &spec.architectures_on(facts))?, release: &facts.release })
    }

    /// The file of a sample that is shipped and not skipped.
    pub(super) fn file(&self, key: &Key) -> Option<&'a Object> {
        self.shipped.get(key).filter(|_| !self.spec.skips(key))
    }
}

impl<'a> Mode<'a> {
    pub(super) fn observe(observed: &'a Observed<'_>) -> Result<Self, Unavailable> {
        let Some(config) = observed.only(&config_key())? else { return Ok(Self::HandsOff) };
        let Ok(view) = config.view::<ConfigView>() else { return Ok(Self::HandsOff) };
        // Each mode starts only once the Config shows it, so a crash never leaves work that nothing records.
        Ok(match view.spec.management_state {
            _ if config.is_terminating() => Self::Clean(&view.spec),
            State::Removed if removal::is_owed(config) && config.condition_is_true(REMOVE_PENDING) => {
                Self::Clean(&view.spec)
            }
            State::Removed | State::Unmanaged => Self::HandsOff,
            _ if view.status.management_state != State::Managed || !config.has_finalizer(FINALIZER) => Self::HandsOff,
            _ if validation::problem(observed, config, view)?.is_some() => Self::HandsOff,
            _ => Wanted::of(observed.facts(), &view.spec).map_or(Self::HandsOff, Self::Manage),
        })
    }
}
