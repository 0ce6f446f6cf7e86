//! A live cluster in default mode: its klusterlet works, and the import condition that follows from them.

use super::apply::{self, OnDelete, is_available};
use super::cluster::{Cluster, Phase};
use super::compare::same_configs;
use super::finalizer;
use super::names::*;
use super::sources::{all_works, klusterlet_works};
use super::views::{ImportSecret, wait_for_secret, wait_for_valid_secret};
use crate::prelude::*;

pub(super) fn decide(cluster: Cluster<'_>) -> Decision {
    let (name, observed) = (cluster.name(), cluster.observed);
    let whole = observed.read(&klusterlet_works())?;
    let own: Vec<&Object> = whole.in_namespace(name).collect();
    let keys = [crds_key(name), klusterlet_key(name)];
    let [crds, klusterlet] = keys.each_ref().map(|key| whole.get(name, &key.name));
    let (mut actions, mut wanted) = (Vec::new(), Vec::new());

    let is_frozen = is_read_only(cluster) && !own.is_empty();
    if is_frozen {
        actions.extend(crds.into_iter().chain(klusterlet).filter_map(|work| make_read_only(cluster, work)));
    }
    // A CRD work that was born read-only, and is alone, is the first half of a pair that is still to be completed.
    let is_half_made = |crds: &Object| crds.generation() == 1 && !crds["spec"]["manifestConfigs"].is_empty();
    if !is_frozen || (own.len() == 1 && crds.is_some_and(is_half_made)) {
        match ImportSecret::of(observed, name)?.map(|secret| render(cluster, secret)) {
            Some(Ok(works)) => wanted = works,
            Some(Err(cause)) => actions.push(wait_for_valid_secret(name, cause)),
            None if klusterlet.is_none() && !is_imported(cluster) => actions.push(wait_for_secret(name)),
            None => {}
        }
        wanted.retain(|work| !is_frozen || *work.key() != keys[0]);
    }

    actions.extend(finalizer::maintain(cluster, !own.is_empty(), wanted.first()));
    if cluster.object.has_finalizer(FINALIZER) {
        let lacks_crds = wanted.len() > 1 && crds.is_none_or(Object::is_terminating);
        for work in wanted.iter().take(if lacks_crds && klusterlet.is_none() { 1 } else { 2 }) {
            actions.extend(apply::apply(cluster, whole, work)?);
        }
    }

    let has_crds = crds.is_some() || observed.read(&all_works())?.get(name, &keys[0].name).is_some();
    if let Some(first) = cluster.report_if_new() {
        actions.push(first);
    } else if is_available(klusterlet) && (is_available(crds) || !has_crds) {
        actions.extend(complete(cluster));
    } else if !is_imported(cluster) {
        let pending = crds.into_iter().chain(klusterlet).filter(|work| !is_available(Some(work)));
        actions.extend(pending.map(|work| apply::wait_until_available(work.key().clone())));
    }
    Ok(actions)
}

fn is_imported(cluster: Cluster<'_>) -> bool {
    cluster.object.condition_is_true(IMPORT_SUCCEEDED)
}

fn is_read_only(cluster: Cluster<'_>) -> bool {
    cluster.object.annotation(DISABLE_IMPORT_ANNOTATION).is_some()
}

fn complete(cluster: Cluster<'_>) -> Option<Action> {
    if cluster.object.annotation(IMMEDIATE_IMPORT_ANNOTATION) != Some("") {
        return cluster.report(Phase::Imported, "Import succeeded");
    }
    Action::update(cluster.object, "the immediate import has succeeded", |json| {
        json["metadata"]["annotations"][IMMEDIATE_IMPORT_ANNOTATION] = "Completed".into();
    })
}

/// The works in the order of their creation.
fn render<'a>(cluster: Cluster<'_>, secret: &'a ImportSecret) -> Result<Vec<Object>, &'a String> {
    let (import, crds) = (secret.import.as_ref()?, secret.crds_for(cluster.object).as_ref()?);
    let work = |key: fn(&str) -> Key, manifests: &Json, on_delete| {
        let configs = if is_read_only(cluster) { read_only_configs(manifests) } else { Json::Null };
        apply::render(cluster, key(cluster.name()), manifests.clone(), on_delete, configs)
    };
    Ok(match crds.is_empty() {
        true => vec![work(klusterlet_key, import, OnDelete::Uninstall(Some("Foreground")))],
        false => vec![work(crds_key, crds, OnDelete::Uninstall(None)), work(klusterlet_key, import, OnDelete::Orphan)],
    })
}

fn make_read_only(cluster: Cluster<'_>, work: &Object) -> Option<Action> {
    let configs = read_only_configs(&work["spec"]["workload"]["manifests"]);
    if work.is_terminating() || same_configs(&work["spec"]["manifestConfigs"], &configs) {
        return None;
    }
    let reason = "auto-import is disabled, so the agent must not apply it";
    apply::update(cluster, work, reason, |json| json["spec"].set_or_omit("manifestConfigs", configs))
}

fn read_only_configs(manifests: &Json) -> Json {
    let config = |manifest: &Json| {
        let (kind, meta) = (Kind::of(manifest), &manifest["metadata"]);
        let identifier = apply::identifier(&kind.key(meta["namespace"].text(), meta["name"].text()));
        json!({"resourceIdentifier": identifier, "updateStrategy": {"type": "ReadOnly"}})
    };
    manifests.items().iter().map(config).collect()
}
