//! The ManifestWork lifecycle of an Open Cluster Management hub: import, ordered detach and forced detach.
//!
//! Its subjects are ManagedClusters, present or not. Each decides about its own namespace, and about its own works in
//! its hosting cluster's.

mod apply;
mod cluster;
mod compare;
mod finalizer;
mod hosted;
mod import;
pub mod names;
mod order;
mod removal;
mod rights;
mod sources;
mod teardown;
mod views;

use std::sync::Arc;

use cluster::Cluster;
use names::*;
use sources::{
    addons, all_works, auto_import_secrets, clusters, hosted_works, import_secrets, klusterlet_works, role_bindings,
};

use crate::prelude::*;

/// The works controller.
pub struct Works;

/// `works`: this controller alone.
pub fn bundle() -> Bundle {
    Bundle { name: "works", controllers: vec![Arc::new(Works)] }
}

impl Controller for Works {
    fn name(&self) -> &'static str {
        "works"
    }

    fn watches(&self, _: &Facts) -> Vec<Source> {
        let works = [all_works(), klusterlet_works(), hosted_works()];
        [&works[..], &[clusters(), addons(), role_bindings(), import_secrets(), auto_import_secrets()]].concat()
    }

    /// Only what a sweep removes names a cluster, so that having seen one vanish is forgotten once the sweep is done.
    fn subjects(&self, object: &Object) -> Vec<Key> {
        match object.key() {
            key if key.kind == CLUSTER => vec![key.clone()],
            key if key.kind == WORK || key.kind == ADDON || *key == role_binding_key(&key.namespace) => {
                vec![CLUSTER.cluster_key(key.namespace.clone())]
            }
            _ => Vec::new(),
        }
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        let Some(object) = observed.read(&clusters())?.get("", &event.subject.name) else {
            return teardown::sweep(observed, event);
        };
        let cluster = Cluster { object, observed, now: event.now };
        match (object.is_terminating(), cluster.is_hosted()) {
            (true, _) => teardown::decide(cluster),
            (false, true) => hosted::decide(cluster),
            (false, false) => import::decide(cluster),
        }
    }

    fn access(&self, _: &Facts) -> Vec<Access> {
        rights::needed()
    }

    fn lease(&self) -> Text {
        "managedcluster-import-controller.open-cluster-management.io".into()
    }
}
