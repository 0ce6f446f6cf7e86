//! One ImageStream or Template.

use super::mode::{Mode, Wanted};
use super::names::*;
use super::registry;
use super::sources::samples_of;
use super::tags::{self, Tags};
use super::views::Settings;
use crate::prelude::*;

/// How a sample compares with what is wanted of it.
pub(super) enum Standing<'a> {
    /// As it should be, or not our concern.
    Settled,
    /// Shipped, but the name is taken by an object of the admin's.
    Foreign,
    Absent {
        file: &'a Object,
    },
    Outdated {
        file: &'a Object,
        live: &'a Object,
    },
    /// Skipped, and still labelled as managed.
    NewlySkipped {
        live: &'a Object,
    },
}

pub(super) fn decide(observed: &Observed<'_>, key: &Key) -> Decision {
    let live = || Ok(observed.read(&samples_of(key.kind.clone()))?.get(SAMPLES_NAMESPACE, &key.name));
    let action = match Mode::observe(observed)? {
        Mode::HandsOff => None,
        Mode::Clean(spec) => live()?
            .filter(|live| is_removable(live, spec))
            .and_then(|live| Action::delete(live, Propagation::Background, "the samples are being removed")),
        Mode::Manage(wanted) => match standing(key, live()?, &wanted) {
            Standing::Settled | Standing::Foreign => None,
            Standing::Absent { file } => {
                Some(Action::create(desired(file, &wanted), format!("release {} ships it", wanted.release)))
            }
            Standing::Outdated { file, live } => {
                Action::update(live, why_outdated(live, &wanted), |json| overwrite(json, &desired(file, &wanted)))
            }
            Standing::NewlySkipped { live } => Action::update(live, "the Config skips it", |json| {
                json["metadata"]["labels"][MANAGED_LABEL] = "false".into();
            }),
        },
    };
    Ok(action.into_iter().collect())
}

pub(super) fn is_managed(live: &Object) -> bool {
    live.label(MANAGED_LABEL) == Some("true")
}

pub(super) fn is_removable(live: &Object, spec: &Settings) -> bool {
    is_managed(live) && !spec.skips(live.key())
}

pub(super) fn standing<'a>(key: &Key, live: Option<&'a Object>, wanted: &Wanted<'a>) -> Standing<'a> {
    match (wanted.file(key), live) {
        (Some(file), None) => Standing::Absent { file },
        (Some(_), Some(live)) if live.label(MANAGED_LABEL).or(live.annotation(VERSION_ANNOTATION)).is_none() => {
            Standing::Foreign
        }
        (Some(file), Some(live)) if !is_current(live, file, wanted) => Standing::Outdated { file, live },
        (None, Some(live)) if is_managed(live) && wanted.spec.skips(key) => Standing::NewlySkipped { live },
        _ => Standing::Settled,
    }
}

/// Whole objects are never compared: the server adds defaults, and admins' other edits are allowed to stay.
fn is_current(live: &Object, file: &Object, wanted: &Wanted<'_>) -> bool {
    let registry = &wanted.spec.samples_registry;
    let has_tags = || {
        let present = Tags::of(live);
        Tags::of(file).all().all(|(name, tag)| {
            present.get(name).is_some_and(|live| live.kind == tag.kind && live.source == tag.source_in(registry))
        })
    };
    let repository = registry::repository(file, registry);
    is_managed(live)
        && live.annotation(VERSION_ANNOTATION) == Some(wanted.release)
        && has_tags()
        && (repository.is_empty() || live["spec"]["dockerImageRepository"] == repository.as_str())
}

fn why_outdated(live: &Object, wanted: &Wanted<'_>) -> String {
    match (live.annotation(VERSION_ANNOTATION), wanted.spec.samples_registry.as_str()) {
        (Some(version), _) if version != wanted.release => {
            format!("it is from release {version}, not {}", wanted.release)
        }
        (None, _) => "it does not say which release it is from".into(),
        _ if !is_managed(live) => "the Config no longer skips it".into(),
        (_, "") => "its tags differ from the shipped ones".into(),
        (_, registry) => format!("its images should come from {registry}"),
    }
}

fn desired(file: &Object, wanted: &Wanted<'_>) -> Object {
    let registry = &wanted.spec.samples_registry;
    file.edited(|json| {
        json.remove("status");
        let kept = ["labels", "annotations"].map(|field| (field, file["metadata"][field].clone()));
        json["metadata"] = kept.into_iter().collect();
        json["metadata"]["labels"][MANAGED_LABEL] = "true".into();
        json["metadata"]["annotations"][VERSION_ANNOTATION] = wanted.release.clone().into();
        if *file.kind() == IMAGE_STREAM {
            json["spec"].set_or_omit("tags", tags::relocated(file, registry));
            json["spec"].set_or_omit("dockerImageRepository", registry::repository(file, registry));
        }
    })
}

/// Replaces the body, but keeps others' labels and annotations, and the tags that are no longer shipped: builds
/// may still use them.
fn overwrite(json: &mut Json, desired: &Object) {
    let live = std::mem::replace(json, desired.json().clone());
    json["metadata"] = live["metadata"].clone();
    json["metadata"].merge(&desired["metadata"]);
    json.set_or_omit("status", live["status"].clone());
    for tag in live["spec"]["tags"].items() {
        if Tags::of(desired).get(tag["name"].str()).is_none() {
            json["spec"]["tags"].items_mut().push(tag.clone());
        }
    }
}
