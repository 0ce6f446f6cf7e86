//! The hub's registration controller, and the collector that newer hubs run with it.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::controllers::works::names::*;
use evenkeel_core::prelude::*;

use super::agent::is_silent;
use super::{cluster_of, delete, hold, host_of, is_accepted, let_go, report};
use crate::actors::{Actor, Stage};
use crate::api::Change;

const REGISTRATION_FINALIZER: &str = "cluster.open-cluster-management.io/api-resource-cleanup";
const COLLECTOR_FINALIZER: &str = "cluster.open-cluster-management.io/resource-cleanup";
const MISSED_RENEWALS: i64 = 5;

#[derive(Clone, Default)]
pub(super) struct Registration {
    /// When each silent agent last renewed its lease, by its cluster's UID.
    silent_since: BTreeMap<Text, Time>,
    /// The clusters that it has marked unavailable. One that was so from the start stays so.
    lapsed: BTreeSet<Text>,
}

impl Actor for Registration {
    fn name(&self) -> &'static str {
        "registration"
    }

    fn role(&self) -> &'static str {
        "keeps each accepted cluster's work RoleBinding, and marks a cluster unavailable when its lease lapses"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let guest = change.object().label(HOSTED_LABEL).map(|guest| CLUSTER.cluster_key(guest));
        cluster_of(change, &[WORK, kinds::ROLE_BINDING, kinds::LEASE]).into_iter().chain(guest).collect()
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let cluster = match stage.get(subject) {
            Some(cluster) if is_accepted(&cluster) && !cluster.is_terminating() => admit(stage, &cluster),
            Some(cluster) => {
                revoke(stage, &cluster);
                stage.get(subject)
            }
            None => None,
        };
        if let Some(cluster) = cluster.filter(is_accepted) {
            self.follow_lease(stage, &cluster);
        }
    }
}

impl Registration {
    fn follow_lease(&mut self, stage: &mut Stage<'_>, cluster: &Object) {
        if !is_silent(stage, cluster) {
            self.silent_since.remove(cluster.uid());
            let (name, is_new) = (cluster.name(), cluster.condition(CLUSTER_AVAILABLE).is_none());
            let installer =
                host_of(cluster).map_or_else(|| klusterlet_key(name), |host| hosted_kubeconfig_key(name, host));
            if self.lapsed.remove(cluster.uid()) || (is_new && stage.get(&installer).is_some()) {
                let available = (CLUSTER_AVAILABLE, Truth::True, "ManagedClusterAvailable");
                report(stage, cluster, "its agent renews the lease", &[available]);
            }
        } else if cluster.condition_is_true(CLUSTER_AVAILABLE) {
            let period = cluster["spec"]["leaseDurationSeconds"].as_i64().filter(|period| *period > 0).unwrap_or(60);
            let since = *self.silent_since.entry(cluster.uid().into()).or_insert(stage.now);
            let lapse = since + Duration::seconds(MISSED_RENEWALS * period.min(i32::MAX.into()));
            if stage.now < lapse {
                return stage.remind_at(lapse);
            }
            self.lapsed.insert(cluster.uid().into());
            let unknown = (CLUSTER_AVAILABLE, Truth::Unknown, "ManagedClusterLeaseUpdateStopped");
            report(stage, cluster, "its lease has lapsed", &[unknown]);
        }
    }
}

fn admit(stage: &mut Stage<'_>, cluster: &Object) -> Option<Object> {
    let reason = "the cluster is accepted";
    let (namespace, binding) = (kinds::NAMESPACE.cluster_key(cluster.name()), role_binding_key(cluster.name()));
    if stage.get(&namespace).is_none() {
        stage.perform(Action::create(Object::named(namespace, Json::Null), reason));
    }
    if stage.get(&binding).is_none() {
        let role = "open-cluster-management:managedcluster:work";
        let body = json!({
            "metadata": {"finalizers": [AGENT_FINALIZER]},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role},
        });
        stage.perform(Action::create(Object::named(binding, body), reason));
    }
    hold(stage, cluster, REGISTRATION_FINALIZER, reason)
}

fn revoke(stage: &mut Stage<'_>, cluster: &Object) {
    match stage.get(&role_binding_key(cluster.name())) {
        Some(binding) if !binding.is_terminating() => delete(stage, &binding, "its cluster is deleted or denied"),
        Some(binding) if stage.list(Source::within(WORK, cluster.name())).is_empty() => {
            let_go(stage, &binding, "no work is left", |finalizer| finalizer == AGENT_FINALIZER);
        }
        None if cluster.is_terminating() => {
            let_go(stage, cluster, "its agent has no rights left", |finalizer| finalizer == REGISTRATION_FINALIZER);
        }
        _ => {}
    }
}

/// A cluster shows that its hub runs the collector by carrying the collector's finalizer.
#[derive(Clone)]
pub(super) struct Collector;

impl Actor for Collector {
    fn name(&self) -> &'static str {
        "registration-collector"
    }

    fn role(&self) -> &'static str {
        "deletes the add-ons and then the works of a deleted cluster that has the resource-cleanup finalizer"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        cluster_of(change, &[WORK, ADDON])
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let is_due = |cluster: &Object| cluster.is_terminating() && cluster.has_finalizer(COLLECTOR_FINALIZER);
        let Some(cluster) = stage.get(subject).filter(is_due) else { return };
        let mut next = stage.list(Source::within(ADDON, cluster.name()));
        if next.is_empty() {
            next = stage.list(Source::within(WORK, cluster.name()));
            let lowest = next.iter().map(super::invariants::priority).min();
            next.retain(|work| Some(super::invariants::priority(work)) == lowest);
        }
        next.iter().for_each(|object| delete(stage, object, "its cluster is deleted"));
        if next.is_empty() {
            let_go(stage, &cluster, "nothing is left to collect", |finalizer| finalizer == COLLECTOR_FINALIZER);
        }
    }
}
