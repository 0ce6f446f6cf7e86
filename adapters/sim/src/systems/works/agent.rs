//! What runs on a managed cluster. `break: agent/NAME` cuts one cluster off from the hub, and
//! `break: deleting-condition` makes every agent one that is too old to report `Deleting`.

use std::collections::BTreeSet;

use evenkeel_core::controllers::works::names::*;
use evenkeel_core::prelude::*;

use super::{cluster_of, hold, is_accepted, is_ready, let_go, report};
use crate::actors::{Actor, Stage};
use crate::api::Change;

/// Renewals are not played. This Lease is written once, when a cluster's agent is uninstalled.
fn last_lease(cluster: &str) -> Key {
    kinds::LEASE.key(cluster, "uninstalled-agent")
}

/// Whether a cluster's agent has stopped talking to the hub, which may not have noticed yet.
pub(super) fn is_silent(stage: &mut Stage<'_>, cluster: &Object) -> bool {
    stage.is_broken(&["agent/", cluster.name()].concat())
        || stage.get(&last_lease(cluster.name())).is_some_and(|lease| lease["spec"]["holderIdentity"] == cluster.uid())
}

fn is_removed(work: &Object) -> bool {
    work.is_terminating() && work.condition("Applied").is_some_and(|applied| applied["reason"] == "ResourcesRemoved")
}

#[derive(Clone)]
pub(super) struct WorkAgent;

impl Actor for WorkAgent {
    fn name(&self) -> &'static str {
        "work-agent"
    }

    fn role(&self) -> &'static str {
        "applies and removes the works of each cluster that is available and has its work RoleBinding"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        match change.object().key() {
            key if key.kind == WORK => vec![key.clone()],
            _ => cluster_of(change, &[kinds::ROLE_BINDING]).into_iter().map(|it| WORK.key(it.name, "")).collect(),
        }
    }

    /// The subject is one work, or without a name all those of a cluster.
    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let Some(cluster) = stage.get(&CLUSTER.cluster_key(subject.namespace.clone())) else { return };
        let is_up =
            is_accepted(&cluster) && cluster.condition_is_true(CLUSTER_AVAILABLE) && !is_silent(stage, &cluster);
        if !is_up || stage.get(&role_binding_key(cluster.name())).is_none() {
            return;
        }
        for work in stage.list(Source::only(subject)) {
            if work.is_terminating() {
                remove(stage, &work);
            } else if let Some(work) = hold(stage, &work, AGENT_FINALIZER, "it is about to be applied") {
                let applied = [("Applied", Truth::True, "Applied"), ("Available", Truth::True, "ResourcesAvailable")];
                report(stage, &work, "its resources are on the cluster", &applied);
            }
        }
    }
}

/// Two steps, so that the agent can be uninstalled between them.
fn remove(stage: &mut Stage<'_>, work: &Object) {
    if !work.condition_is_true("Applied") {
        return let_go(stage, work, "the agent is done with it", |finalizer| finalizer == AGENT_FINALIZER);
    }
    let (word, reason) = match work["spec"]["deleteOption"]["propagationPolicy"].str() {
        "Orphan" => ("ResourcesOrphaned", "its resources stay on the cluster"),
        _ => ("ResourcesRemoved", "its resources are removed from the cluster"),
    };
    let conditions = [("Applied", Truth::False, word), ("Deleting", Truth::True, "WorkDeleting")];
    let reported = if stage.is_broken("deleting-condition") { 1 } else { 2 };
    report(stage, work, reason, &conditions[..reported]);
}

#[derive(Clone, Default)]
pub(super) struct KlusterletOperator {
    /// The clusters whose klusterlet has been removed, and whose agent still runs.
    uninstalling: BTreeSet<Key>,
}

impl Actor for KlusterletOperator {
    fn name(&self) -> &'static str {
        "klusterlet-operator"
    }

    fn role(&self) -> &'static str {
        "uninstalls an agent whose klusterlet is removed, and reports a hosted one ready once it has a kubeconfig"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let Some(work) = change.new.as_ref().filter(|object| *object.kind() == WORK) else { return Vec::new() };
        let namespace = work.namespace();
        if is_removed(work) && [crds_key(namespace), klusterlet_key(namespace)].contains(work.key()) {
            self.uninstalling.insert(CLUSTER.cluster_key(namespace));
            return vec![CLUSTER.cluster_key(namespace)];
        }
        work.label(HOSTED_LABEL).map(|guest| hosted_klusterlet_key(guest, namespace)).into_iter().collect()
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let is_uninstalling = self.uninstalling.remove(subject);
        match stage.get(subject) {
            Some(cluster) if is_uninstalling => {
                let lease =
                    Object::named(last_lease(cluster.name()), json!({"spec": {"holderIdentity": cluster.uid()}}));
                let earlier = stage.get(lease.key());
                stage.perform(ensure(earlier.as_ref(), lease, "the agent is uninstalled, and stops"));
            }
            Some(work) if subject.kind == WORK && work.condition_is_true("Applied") && !is_ready(&work) => {
                report_ready(stage, &work);
            }
            _ => {}
        }
    }
}

fn report_ready(stage: &mut Stage<'_>, work: &Object) {
    let guest = work.label(HOSTED_LABEL).unwrap_or_default();
    let kubeconfig = stage.get(&hosted_kubeconfig_key(guest, work.namespace()));
    if !kubeconfig.is_some_and(|kubeconfig| kubeconfig.condition_is_true("Applied")) {
        return;
    }
    let manifests = json!([{
        "resourceMeta": {"ordinal": 0, "group": KLUSTERLET.group(), "kind": KLUSTERLET.name(), "name": hosted_klusterlet_name(guest)},
        "conditions": [],
        "statusFeedback": {"values": [{"name": READY_FEEDBACK, "fieldValue": {"type": "String", "string": "True"}}]},
    }]);
    stage.perform(Action::update_status(work, "the klusterlet has its kubeconfig", |status| {
        status["resourceStatus"]["manifests"] = manifests;
    }));
}
