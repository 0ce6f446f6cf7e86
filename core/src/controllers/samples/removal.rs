//! Telling when cleanup is owed, and when it is complete.

use super::names::*;
use super::progress::Progress;
use super::sources::{own_config_maps, samples_of};
use super::views::Settings;
use super::{imports, sample};
use crate::prelude::*;

/// Once removal is recorded, whatever an admin adds is left alone.
pub(super) fn is_owed(config: &Object) -> bool {
    config["status"]["managementState"] != "Removed"
        || config.condition(SAMPLES_EXIST).is_some_and(|condition| condition["status"] != "False")
}

/// What is left to delete. No waits means nothing, as confirmed past the cache.
pub(super) fn progress(observed: &Observed<'_>, config: &Object, spec: &Settings, now: Time) -> Progress {
    let facts = observed.facts();
    let is_left = |object: &&Object| match object.kind() {
        kind if *kind == kinds::CONFIG_MAP => imports::is_ours(object, facts, spec),
        _ => sample::is_removable(object, spec),
    };
    let mut progress = Progress::default();
    let sources = [samples_of(IMAGE_STREAM), samples_of(TEMPLATE), own_config_maps()];
    for source in &sources {
        let Some(objects) = progress.read(observed, source) else { continue };
        objects.all().filter(is_left).for_each(|left| progress.awaits(observed, left.key(), "it has yet to go"));
    }
    // A creation that was decided under Managed may still be on its way, or have landed unseen.
    let shipped = facts.content.objects().flat_map(|file| [file.key().clone(), error_record_key(file.name())]);
    shipped
        .filter(|key| observed.is_being_written(key))
        .for_each(|key| progress.awaits(observed, &key, "it is being written"));
    if !progress.waits.is_empty() {
        return progress;
    }
    for source in sources {
        let source = if source.kind == kinds::CONFIG_MAP { source } else { source.metadata() };
        let confirmation = Question::List(source).on(config["metadata"]["resourceVersion"].text());
        progress.note(observed.answer(&confirmation).and_then(|answer| answer.result.as_ref().err()));
        let is_clean = |reply: &Reply| !reply.objects().iter().any(|object| is_left(&object));
        progress.waits.extend(confirm(observed, confirmation, now, "confirm that nothing is left to remove", is_clean));
    }
    progress
}
