//! An Open Cluster Management hub, and the agents on its managed clusters.

mod addon_manager;
mod agent;
mod completion;
mod invariants;
mod registration;

use evenkeel_core::controllers::works::{self, names::*};
use evenkeel_core::prelude::*;

use super::System;
use crate::actors::Stage;
use crate::api::{Admission, Change, KindRules};
use crate::check::Discretion;

/// The keys of import and auto-import Secrets that give access. Others hold such things as a server's address.
const CREDENTIALS: [&str; 3] = ["import.yaml", "kubeconfig", "token"];

pub(super) fn system() -> System {
    System {
        kinds: vec![
            KindRules::custom(CLUSTER).also_called("mcl").cluster_scoped().with_status(),
            KindRules::custom(WORK).with_status().admitting(admit_work),
            KindRules::custom(ADDON).with_status(),
        ],
        roots: vec![CLUSTER],
        made_from,
        namespace: "multicluster-engine",
        actors: vec![
            Box::<registration::Registration>::default(),
            Box::new(registration::Collector),
            Box::<agent::KlusterletOperator>::default(),
            Box::new(agent::WorkAgent),
            Box::new(addon_manager::AddOnManager),
        ],
        invariants: vec![
            Box::<invariants::Writes>::default(),
            Box::new(completion::Completion),
            Box::new(Discretion::new(&[CLUSTER], |key, _| CREDENTIALS.contains(&key))),
        ],
        // In a forced detach the add-on manager races the operator, and makes works for as long as an add-on lasts.
        uncounted: |key| key.kind == WORK && key.name.starts_with("addon-"),
        ..System::new(works::bundle())
    }
}

fn made_from(cluster: &Object, secret: &Object) -> Vec<Key> {
    let name = cluster.name();
    match host_of(cluster) {
        _ if *cluster.kind() != CLUSTER || *secret.key() != import_secret_key(name) => Vec::new(),
        Some(host) => vec![hosted_klusterlet_key(name, host)],
        None if secret["data"]["crds.yaml"].is_empty() => vec![klusterlet_key(name)],
        None => vec![crds_key(name), klusterlet_key(name)],
    }
}

/// The CRD's defaults, and the server's treatment of embedded manifests.
fn admit_work(_: &Admission<'_>, work: &mut Json) -> Result<(), ApiError> {
    let spec = work["spec"].clone();
    if spec["deleteOption"].is_object() && spec["deleteOption"]["propagationPolicy"].is_null() {
        work["spec"]["deleteOption"]["propagationPolicy"] = "Foreground".into();
    }
    for (at, config) in spec["manifestConfigs"].items().iter().enumerate() {
        if config["feedbackScrapeType"].is_null() {
            work["spec"]["manifestConfigs"].items_mut()[at]["feedbackScrapeType"] = "Poll".into();
        }
    }
    for (at, manifest) in spec["workload"]["manifests"].items().iter().enumerate() {
        if let Some(field) = ["apiVersion", "kind"].into_iter().find(|field| manifest[*field].is_empty()) {
            return Err(ApiError::invalid(format!("spec.workload.manifests[{at}].{field}: Required value")));
        }
        for (field, _) in manifest["metadata"].fields().iter().filter(|(_, value)| value.is_empty()) {
            work["spec"]["workload"]["manifests"].items_mut()[at]["metadata"].remove(field);
        }
    }
    Ok(())
}

/// The cluster that a change is about: itself, or the one whose namespace holds an object of these kinds.
fn cluster_of(change: &Change, kinds: &[Kind]) -> Vec<Key> {
    match change.object().key() {
        key if key.kind == CLUSTER => vec![key.clone()],
        key if kinds.contains(&key.kind) => vec![CLUSTER.cluster_key(key.namespace.clone())],
        _ => Vec::new(),
    }
}

fn is_accepted(cluster: &Object) -> bool {
    cluster["spec"]["hubAcceptsClient"].is_true()
}

/// The hosting cluster of one in hosted mode.
fn host_of(cluster: &Object) -> Option<&str> {
    cluster.annotation(HOST_ANNOTATION).filter(|host| is_hosted(cluster) && !host.is_empty())
}

fn is_hosted(cluster: &Object) -> bool {
    matches!(&*cluster.annotation(MODE_ANNOTATION).unwrap_or_default().to_lowercase(), "hosted" | "singletonhosted")
}

fn is_ready(work: &Object) -> bool {
    let manifests = work["status"]["resourceStatus"]["manifests"].items().iter();
    let mut feedback =
        manifests.filter_map(|manifest| manifest["statusFeedback"]["values"].find("name", READY_FEEDBACK));
    feedback.any(|value| value["fieldValue"]["string"].str().eq_ignore_ascii_case("true"))
}

fn hold(stage: &mut Stage<'_>, object: &Object, finalizer: &str, reason: &str) -> Option<Object> {
    match Action::update(object, reason, |json| add_finalizer(json, finalizer)) {
        Some(add) => stage.perform(add),
        None => Some(object.clone()),
    }
}

fn let_go(stage: &mut Stage<'_>, object: &Object, reason: &str, is_released: impl Fn(&str) -> bool) {
    stage.perform(Action::update(object, reason, |json| retain_finalizers(json, |finalizer| !is_released(finalizer))));
}

fn delete(stage: &mut Stage<'_>, object: &Object, reason: &str) {
    stage.perform(Action::delete(object, Propagation::Background, reason));
}

/// Sets the conditions whose status differs, and leaves the wording of the others alone.
fn report(stage: &mut Stage<'_>, object: &Object, reason: &str, conditions: &[(&str, Truth, &str)]) {
    let now = stage.now;
    stage.perform(Action::update_status(object, reason, |status| {
        for (kind, truth, word) in conditions {
            if object.condition(kind).is_none_or(|stated| stated["status"] != truth.as_str()) {
                Condition::new(*kind, *truth).because(*word, reason).set_in(status, ConditionStyle::STANDARD, now);
            }
        }
    }));
}
