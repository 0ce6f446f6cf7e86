//! What stands between the samples and the state that the Config asks for.

use super::mode::Wanted;
use super::names::*;
use super::sample::{self, Standing};
use super::sources::samples_of;
use crate::prelude::*;

/// Unfinished work, and the errors that keep it so.
#[derive(Default)]
pub(super) struct Progress {
    /// Waits on the first few things that are unfinished.
    pub(super) waits: Vec<Action>,
    /// An error that has lasted and will not pass by itself.
    pub(super) hard_error: Option<ApiError>,
    /// The server's objection to the content of a sample.
    pub(super) refusal: Option<ApiError>,
    /// Shipped names that the admin's own objects have taken.
    pub(super) foreign: Vec<Object>,
}

const MOST_WAITS: usize = 5;

impl Progress {
    pub(super) fn of_install(observed: &Observed<'_>, wanted: &Wanted<'_>) -> Self {
        let mut progress = Self::default();
        for (kind, skipped) in
            [(IMAGE_STREAM, &wanted.spec.skipped_imagestreams), (TEMPLATE, &wanted.spec.skipped_templates)]
        {
            let Some(samples) = progress.read(observed, &samples_of(kind.clone())) else { continue };
            let shipped = wanted.shipped.all().filter(|file| *file.kind() == kind).map(|file| file.key().clone());
            for key in shipped.chain(skipped.iter().map(|name| kind.key(SAMPLES_NAMESPACE, name.clone()))) {
                let live = samples.get_ignoring_status(SAMPLES_NAMESPACE, &key.name);
                match sample::standing(&key, live, wanted) {
                    Standing::Settled => {}
                    Standing::Foreign => progress.foreign.extend(live.cloned()),
                    _ => progress.awaits(observed, &key, "it is not yet as the Config wants it"),
                }
            }
        }
        progress
    }

    pub(super) fn read<'a>(&mut self, observed: &'a Observed<'_>, source: &Source) -> Option<Objects<'a>> {
        let unavailable = match observed.read(source) {
            Ok(objects) => return Some(objects),
            Err(unavailable) => unavailable,
        };
        self.note(unavailable.failure.as_deref());
        self.waits.push(unavailable.into());
        None
    }

    pub(super) fn awaits(&mut self, observed: &Observed<'_>, key: &Key, reason: &'static str) {
        let failure = observed.failure(key);
        self.note(failure);
        if self.waits.len() < MOST_WAITS {
            self.waits.push(Action::wait_for(key.clone(), Text::new_static(reason)));
        }
    }

    pub(super) fn note(&mut self, failure: Option<&Failure>) {
        match failure {
            Some(Failure { error: error @ ApiError { code: 422, .. }, .. }) => {
                self.refusal.get_or_insert_with(|| error.clone())
            }
            Some(failure) if failure.is_standing() && !failure.error.is_transient() && failure.error.code >= 400 => {
                self.hard_error.get_or_insert_with(|| failure.error.clone())
            }
            _ => return,
        };
    }

    /// `SamplesExist` while a hard error stands.
    pub(super) fn unknown(&self, message: impl FnOnce(&ApiError) -> String) -> Option<Condition> {
        let error = self.hard_error.as_ref()?;
        let reason = if error.is_not_served() { "NotFound" } else { &error.reason };
        Some(Condition::new(SAMPLES_EXIST, Truth::Unknown).because(format!("APIServer{reason}Error"), message(error)))
    }
}
