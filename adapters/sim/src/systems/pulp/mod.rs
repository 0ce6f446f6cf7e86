//! A cluster that runs pods, as far as Pulp's operator can tell.

mod database;
mod invariants;
mod jobs;
mod kubelet;
mod openshift;
mod pods;
mod roster;
mod workloads;

use evenkeel_core::controllers::pulp::{self, names::*};
use evenkeel_core::prelude::*;

use super::System;
use crate::api::KindRules;

pub(super) fn system() -> System {
    System {
        kinds: [PULP, ROUTE].map(|kind| KindRules::custom(kind).with_status()).into(),
        roots: vec![PULP],
        without_digests,
        job_hazard: |job| (job.label("app.kubernetes.io/component") == Some("migration")).then_some("migration"),
        namespace: DEFAULT_NAMESPACE,
        actors: vec![
            Box::<workloads::Workloads>::default(),
            Box::<jobs::Jobs>::default(),
            Box::<kubelet::Kubelet>::default(),
            Box::new(openshift::OpenShift),
        ],
        invariants: invariants::all(),
        normalise,
        // How often a failing Job is retried depends on how long the failure lasts, and a pod is named after the time
        // of its restart. The invariants count what matters of both.
        uncounted: |key| [kinds::JOB, kinds::POD].contains(&key.kind),
        ..System::new(pulp::bundle())
    }
}

/// An adopted Deployment whose digest is off gets a new template instead. Without these it is adopted again.
fn without_digests(object: &Object) -> Object {
    match object.annotation(ADOPTED_AS) {
        Some(_) => object
            .edited(|json| json["metadata"]["annotations"].merge(&json!({ADOPTED_AS: null, FIELDS_ANNOTATION: null}))),
        None => object.clone(),
    }
}

fn normalise(object: Object) -> Option<Object> {
    if object.label(PULP_LABEL).is_none() {
        return Some(object);
    }
    // As for `uncounted`; besides, their names hold UIDs.
    if [kinds::JOB, kinds::POD].contains(object.kind()) {
        return None;
    }
    Some(object.edited(|json| {
        // These digests are salted with a UID.
        for record in [ADMIN_APPLIED, SIGNING_APPLIED].into_iter().filter(|record| object.annotation(record).is_some())
        {
            json["metadata"]["annotations"][record] = "<digest>".into();
        }
        // A real server picks addresses at random.
        if *object.kind() == kinds::SERVICE && object["spec"]["clusterIP"] != "None" {
            ["clusterIP", "clusterIPs"].iter().for_each(|field| drop(json["spec"].remove(field)));
        }
    }))
}
