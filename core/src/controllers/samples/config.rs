//! The Config itself: its finalizer, and a status that reports what the other subjects have achieved.

use super::mode::Wanted;
use super::names::*;
use super::progress::Progress;
use super::views::{ConfigView, Settings, State};
use super::{bootstrap, imports, removal, validation};
use crate::prelude::*;

const STYLE: ConditionStyle = ConditionStyle { update_time: true, omit_empty: true, keyed_by_message: false };
/// What every kind of invalid spec is called on the wire.
const INVALID_REASON: &str = "GlobalImageStreamConfigRegistryMismatch";

/// The changes to make to the status, and what is still awaited.
#[derive(Default)]
struct Report {
    reason: Text,
    fields: Vec<(&'static str, Json)>,
    conditions: Vec<Condition>,
    notices: Vec<Notice>,
    waits: Vec<Action>,
}

pub(super) fn decide(observed: &Observed<'_>, now: Time) -> Decision {
    let Some(config) = observed.only(&config_key())? else { return bootstrap::decide(observed, now) };
    let view = match config.view::<ConfigView>() {
        Ok(view) => view,
        Err(error) => return Ok(invalid(error.to_string()).into_actions(config, now)),
    };
    if config.is_terminating() {
        return Ok(deleted(observed, config, &view.spec, now));
    }
    if let Some(update) = repair_metadata(observed, config, &view.spec) {
        return Ok(vec![update]);
    }
    let report = match view.spec.management_state {
        State::Removed => removed(observed, config, &view.spec, now),
        State::Unmanaged => Report::of_state("Unmanaged").at_release(observed),
        State::Managed | State::Force | State::Unset => managed(observed, config, view),
    };
    Ok(report.into_actions(config, now))
}

fn repair_metadata(observed: &Observed<'_>, config: &Object, spec: &Settings) -> Option<Action> {
    if !config.has_finalizer(FINALIZER) {
        return Action::update(config, "deleting it must remove the samples first", |json| {
            add_finalizer(json, FINALIZER)
        });
    }
    let reported = observed.only(&cluster_operator_key()).unwrap_or_default();
    (spec.management_state != State::Removed && bootstrap::is_marked(config, reported)).then_some(())?;
    Action::update(config, "the admin has overruled the choice made at bootstrap", |json| {
        json["metadata"]["annotations"][INACCESSIBLE_ANNOTATION] = "false".into();
    })
}

fn invalid(problem: String) -> Report {
    let advice = "correct the Config's spec, or the image policy if that is what refuses it";
    Report {
        reason: format!("the spec is invalid: {problem}").into(),
        conditions: vec![Condition::new(CONFIGURATION_VALID, false).because(INVALID_REASON, &*problem)],
        waits: vec![
            Action::wait_for(config_key(), format!("no sample is written while the spec is invalid: {problem}"))
                .advising(advice),
        ],
        ..Report::default()
    }
}

fn managed(observed: &Observed<'_>, config: &Object, view: &ConfigView) -> Report {
    let mut report = Report::of_state("Managed");
    match validation::problem(observed, config, view) {
        Ok(Some(problem)) => report.absorb(invalid(problem)),
        Ok(None) => {
            report.conditions.push(Condition::new(CONFIGURATION_VALID, true));
            report.absorb(installation(observed, config, &view.spec));
        }
        Err(unavailable) => report.waits.push(unavailable.into()),
    }
    match imports::failing_streams(observed) {
        Ok(failing) => {
            let condition = Condition::new(IMPORT_ERRORS_EXIST, !failing.is_empty()).because("", failing.join(","));
            if config.condition(IMPORT_ERRORS_EXIST).is_some_and(|stated| !condition.is_stated_by(stated)) {
                report.reason = format!("{} streams have failing imports", failing.len()).into();
            }
            report.conditions.push(condition);
        }
        Err(unavailable) => report.waits.push(unavailable.into()),
    }
    report
}

fn installation(observed: &Observed<'_>, config: &Object, spec: &Settings) -> Report {
    let wanted = match Wanted::of(observed.facts(), spec) {
        Ok(wanted) => wanted,
        Err(error) => return unreadable_content(&error),
    };
    let progress = Progress::of_install(observed, &wanted);
    if !progress.waits.is_empty() {
        let refused =
            |error| Condition::new(SAMPLES_EXIST, validation::is_installed(config)).because("", creation_failed(error));
        let condition = progress.unknown(creation_failed).or_else(|| progress.refusal.as_ref().map(refused));
        return Report::unfinished(condition, progress.waits);
    }
    let taken: Vec<String> =
        progress.foreign.iter().map(|object| format!("{} {}", object.kind(), object.name())).collect();
    let message = match taken.join(", ") {
        none if none.is_empty() => none,
        taken => format!("not installed, because objects that are not samples have their names: {taken}"),
    };
    let is_news = config.condition(SAMPLES_EXIST).is_none_or(|stated| stated["message"].str() != message);
    let warning = |object| {
        Notice::warning(
            object,
            "SampleNameTaken",
            "this object has the name of a sample, which is therefore not installed",
        )
    };
    let report = Report {
        reason: format!("every wanted sample is at release {}", wanted.release).into(),
        fields: vec![
            ("samplesRegistry", spec.samples_registry.clone().into()),
            ("architectures", spec.architectures_on(observed.facts()).into()),
            ("skippedImagestreams", spec.skipped_imagestreams.clone().into()),
            ("skippedTemplates", spec.skipped_templates.clone().into()),
        ],
        conditions: vec![Condition::new(SAMPLES_EXIST, true).because("", message)],
        notices: progress.foreign.iter().filter(|_| is_news).map(warning).collect(),
        waits: Vec::new(),
    };
    report.at_release(observed)
}

fn creation_failed(error: &ApiError) -> String {
    format!("error creating samples: {error}")
}

fn unreadable_content(error: &ContentError) -> Report {
    let message = match error {
        ContentError::Root(cause) => format!("error reading in content : {cause}"),
        ContentError::Below(cause) => format!("error processing content : {cause}"),
        ContentError::Unknown => return Report::unfinished(None, vec![Action::wait_for_content()]),
    };
    let wait = Action::wait_for(config_key(), &*message).advising("restart the operator with content that it can read");
    Report::unfinished(
        Some(Condition::new(SAMPLES_EXIST, Truth::Unknown).because("FileSystemError", message)),
        vec![wait],
    )
}

/// Removal shows in three steps: pending, done, no longer pending.
fn removed(observed: &Observed<'_>, config: &Object, spec: &Settings, now: Time) -> Report {
    if !removal::is_owed(config) {
        return Report::of_state("Removed").at_release(observed);
    }
    if !config.condition_is_true(REMOVE_PENDING) {
        let conditions = vec![Condition::new(REMOVE_PENDING, true)];
        return Report { reason: "the spec says Removed, so removal begins".into(), conditions, ..Report::default() };
    }
    let mut report = cleanup(observed, config, spec, now);
    if report.waits.is_empty() {
        report.fields.extend([("managementState", "Removed".into()), ("architectures", Json::Null)]);
        report = report.at_release(observed);
    }
    report
}

fn cleanup(observed: &Observed<'_>, config: &Object, spec: &Settings, now: Time) -> Report {
    let progress = removal::progress(observed, config, spec, now);
    if progress.waits.is_empty() {
        let conditions = [SAMPLES_EXIST, IMPORT_ERRORS_EXIST].map(|kind| Condition::new(kind, false)).into();
        return Report { reason: "the samples are gone".into(), conditions, ..Report::default() };
    }
    let message = |error: &ApiError| {
        format!("The error {error} during openshift namespace cleanup has left the samples in an unknown state")
    };
    Report::unfinished(progress.unknown(message), progress.waits)
}

fn deleted(observed: &Observed<'_>, config: &Object, spec: &Settings, now: Time) -> Vec<Action> {
    let actions = cleanup(observed, config, spec, now).into_actions(config, now);
    if !actions.is_empty() {
        return actions;
    }
    let release = |json: &mut Json| retain_finalizers(json, |finalizer| finalizer != FINALIZER);
    let held = || Action::wait_for(config_key(), "someone else's finalizer holds it");
    vec![Action::update(config, "the samples are gone, so it may go too", release).unwrap_or_else(held)]
}

impl Report {
    fn of_state(state: &'static str) -> Self {
        Self {
            reason: format!("the samples are {state}").into(),
            fields: vec![("managementState", state.into())],
            conditions: vec![Condition::new(REMOVE_PENDING, false)],
            ..Self::default()
        }
    }

    fn unfinished(condition: Option<Condition>, waits: Vec<Action>) -> Self {
        let reason = condition.as_ref().map_or_default(|condition| condition.message.clone());
        Self { reason, conditions: condition.into_iter().collect(), waits, ..Self::default() }
    }

    fn at_release(mut self, observed: &Observed<'_>) -> Self {
        self.fields.push(("version", observed.facts().release.clone().into()));
        self
    }

    fn absorb(&mut self, other: Self) {
        if !other.reason.is_empty() {
            self.reason = other.reason;
        }
        self.fields.extend(other.fields);
        self.conditions.extend(other.conditions);
        self.notices.extend(other.notices);
        self.waits.extend(other.waits);
    }

    fn into_actions(mut self, config: &Object, now: Time) -> Vec<Action> {
        let initial = [
            (SAMPLES_EXIST, false),
            (CONFIGURATION_VALID, true),
            (REMOVE_PENDING, false),
            (IMPORT_ERRORS_EXIST, false),
        ];
        for (kind, holds) in initial {
            if config.condition(kind).is_none() && !self.conditions.iter().any(|condition| condition.kind == kind) {
                self.conditions.push(Condition::new(kind, holds));
            }
        }
        let constant =
            [("ImportCredentialsExist", true), ("ImageChangesInProgress", false), ("MigrationInProgress", false)];
        self.conditions.extend(constant.map(|(kind, holds)| Condition::new(kind, holds)));
        let reason = if self.reason.is_empty() { "some conditions are missing".into() } else { self.reason };
        let update = Action::update_status(config, reason, |status| {
            self.fields.into_iter().for_each(|(field, value)| status.set_or_omit(field, value));
            self.conditions.iter().for_each(|condition| condition.set_in(status, STYLE, now));
        });
        update.map(|update| update.noting(self.notices)).into_iter().chain(self.waits).collect()
    }
}
