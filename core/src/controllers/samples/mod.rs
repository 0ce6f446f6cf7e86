//! OpenShift's samples operator: keeps the shipped ImageStreams and Templates in namespace `openshift`.
//!
//! Its subjects are the Config, each sample, each stream's error ConfigMap, and the list of images to mirror.

mod bootstrap;
mod config;
mod imports;
mod metrics;
mod mirror_list;
mod mode;
pub mod names;
mod policy;
mod progress;
mod registry;
mod removal;
mod rights;
mod sample;
mod shipped;
mod sources;
mod tags;
mod validation;
mod views;

use std::sync::Arc;

pub(super) use bootstrap::is_registry_inaccessible;
pub(super) use imports::failing_streams;
use names::*;
pub(super) use shipped::content_folder;
pub(super) use sources::own_config_maps;
use sources::samples_of;
pub(super) use validation::is_installed;

use crate::prelude::*;

/// The samples controller.
pub struct Samples;

/// `samples`: this controller and the one that reports its ClusterOperator.
pub fn bundle() -> Bundle {
    Bundle { name: "samples", controllers: vec![Arc::new(Samples), Arc::new(super::cluster_operator::ClusterOperator)] }
}

impl Controller for Samples {
    fn name(&self) -> &'static str {
        "samples"
    }

    fn check(&self, facts: &Facts) -> Result<(), String> {
        if facts.release.is_empty() { Err("RELEASE_VERSION is not set".into()) } else { Ok(()) }
    }

    fn watches(&self, facts: &Facts) -> Vec<Source> {
        let singletons = [config_key(), cluster_operator_key(), image_policy_key()].map(|key| Source::only(&key));
        let for_metrics = Vec::from_iter(facts.serves_metrics.then(|| Source::only(&pull_secret_key())));
        [&singletons[..], &SAMPLE_KINDS.map(samples_of), &[own_config_maps()], &for_metrics].concat()
    }

    fn standing_subjects(&self, facts: &Facts) -> Vec<Key> {
        let shipped = facts.content.objects().map(|sample| sample.key().clone());
        [config_key(), mirror_list_key()].into_iter().chain(shipped).collect()
    }

    fn subjects(&self, object: &Object) -> Vec<Key> {
        match object.key() {
            key if key.kind == IMAGE_STREAM => vec![key.clone(), error_record_key(&key.name)],
            key if key.kind == TEMPLATE || key.kind == kinds::CONFIG_MAP => vec![key.clone()],
            _ => Vec::new(),
        }
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        match &event.subject {
            key if SAMPLE_KINDS.contains(&key.kind) => sample::decide(observed, key),
            key if key.kind == CONFIG => config::decide(observed, event.now),
            key if key.name == MIRROR_LIST => mirror_list::decide(observed),
            key => imports::decide(observed, &key.name, event.now),
        }
    }

    fn access(&self, _: &Facts) -> Vec<Access> {
        rights::needed()
    }

    fn definitions(&self) -> Vec<Definition> {
        let columns = &[("State", ".status.managementState"), ("Version", ".status.version")];
        vec![Definition { namespaced: false, columns, ..Definition::of::<views::ConfigView>(CONFIG) }]
    }

    fn metrics(&self, observed: &Observed<'_>) -> Vec<Metric> {
        metrics::of(observed).unwrap_or_default()
    }
}
