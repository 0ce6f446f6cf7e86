//! OLM's catalog operator: from a Subscription to an InstallPlan, and from that to CRDs and a CSV. One write a step.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use super::catalog::{Head, resolve};
use super::reading::examples;
use crate::actors::{Actor, Stage};
use crate::api::{Change, KindRules};

#[derive(Clone, Default)]
pub(super) struct Olm {
    /// The Subscriptions that have resolved to each CSV and InstallPlan.
    followers: BTreeMap<Key, BTreeSet<Key>>,
}

impl Actor for Olm {
    fn name(&self) -> &'static str {
        "olm"
    }

    fn role(&self) -> &'static str {
        "installs what Subscriptions ask for from the PackageManifests, and puts back a CSV that is deleted"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        match change.object().key() {
            key if key.kind == SUBSCRIPTION => vec![key.clone()],
            key if key.kind == INSTALL_PLAN || (key.kind == CSV && change.new.is_none()) => {
                self.followers.get(key).into_iter().flatten().cloned().collect()
            }
            key if key.kind == PACKAGE_MANIFEST => vec![SUBSCRIPTION.key("", "")],
            _ => Vec::new(),
        }
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        for subscription in stage.list(Source::only(subject)) {
            let Some(head) = resolve(&subscription, stage) else {
                report_unresolved(&subscription, stage);
                continue;
            };
            for key in keys_for(&subscription, &head) {
                self.followers.entry(key).or_default().insert(subscription.key().clone());
            }
            advance(&subscription, &head, stage);
        }
    }
}

/// The CSV that a Subscription resolves to, and its InstallPlan.
fn keys_for(subscription: &Object, head: &Head) -> [Key; 2] {
    let namespace = subscription.namespace();
    [CSV.key(namespace, head.name.clone()), INSTALL_PLAN.key(namespace, format!("install-{}", head.name))]
}

fn report_unresolved(subscription: &Object, stage: &mut Stage<'_>) {
    // A dump may hold an installed operator and no catalog.
    if subscription["status"]["installedCSV"].is_empty() {
        let failed = json!([{"type": "ResolutionFailed", "status": "True"}]);
        report(subscription, stage, "no catalog has its channel", |status| status["conditions"] = failed);
    }
}

fn advance(subscription: &Object, head: &Head, stage: &mut Stage<'_>) {
    let (namespace, installed) = (subscription.namespace(), &subscription["status"]["installedCSV"]);
    let [csv_key, plan_key] = keys_for(subscription, head);
    let csv = stage.get(&csv_key);
    if csv.is_some() && *installed == head.name.as_str() {
        return;
    }
    let Some(plan) = stage.get(&plan_key) else {
        let approval = subscription["spec"]["installPlanApproval"].as_str().unwrap_or("Automatic");
        let plan = json!({
            "metadata": {"ownerReferences": [owner_reference(subscription)]},
            "spec": {"approval": approval, "approved": approval != "Manual", "clusterServiceVersionNames": [head.name]},
        });
        stage.perform(Action::create(Object::named(plan_key, plan), "its Subscription resolves"));
        return;
    };
    if subscription["status"]["installPlanRef"]["uid"] != plan.uid() {
        return report(subscription, stage, "it has a plan", |status| {
            let (api_version, name) = (INSTALL_PLAN.api_version(), plan.name());
            status.merge(&json!({
                "installPlanRef": {"apiVersion": api_version, "kind": "InstallPlan", "name": name, "namespace": namespace, "uid": plan.uid()},
                "installplan": {"apiVersion": api_version, "kind": "InstallPlan", "name": name, "uuid": plan.uid()},
                "currentCSV": head.name, "state": "UpgradePending", "conditions": null,
            }));
        });
    }
    let phase = match plan["status"]["phase"].str() {
        "" => "Planning",
        "Complete" if csv.is_none() => {
            stage.perform(Action::delete(&plan, Propagation::Background, "its CSV is gone, so a new plan is due"));
            return;
        }
        "Complete" => {
            let done = json!({"installedCSV": head.name, "state": "AtLatestKnown"});
            return report(subscription, stage, "its plan is complete", |status| status.merge(&done));
        }
        _ if !plan["spec"]["approved"].is_true() => "RequiresApproval",
        "Installing" | "Failed" if stage.is_broken("install-plans") => "Failed",
        "Installing" => install(subscription, head, csv.is_some(), stage),
        _ => "Installing",
    };
    stage.perform(Action::update_status(&plan, "the plan advances", |status| {
        status["phase"] = phase.into();
        status["catalogSources"] = vec![subscription["spec"]["source"].clone()].into();
    }));
}

fn report(subscription: &Object, stage: &mut Stage<'_>, reason: &str, edit: impl FnOnce(&mut Json)) {
    let now = stage.now;
    stage.perform(Action::update_status(subscription, reason, |status| {
        edit(status);
        if *status != subscription["status"] {
            status["lastUpdated"] = timestamp(now);
        }
    }));
}

/// Creates the CRDs and the CSV, and returns the plan's next phase.
fn install(subscription: &Object, head: &Head, exists: bool, stage: &mut Stage<'_>) -> &'static str {
    if exists {
        return "Complete";
    }
    let mut json =
        json!({"spec": {"displayName": subscription["spec"]["name"], "install": {"strategy": "deployment"}}});
    json["metadata"].set_or_omit("annotations", head.annotations.clone());
    let installed = &subscription["status"]["installedCSV"];
    if *installed != head.name.as_str() {
        json["spec"].set_or_omit("replaces", installed.clone());
    }
    let csv = Object::named(CSV.key(subscription.namespace(), head.name.clone()), json);
    for kind in examples(&csv).iter().map(Kind::of).filter(|kind| kind.group().contains('.')) {
        if stage.cluster.rules(&kind).is_none() {
            stage.perform(Action::create(KindRules::custom(kind).definition(), "the operator owns it"));
        }
    }
    if stage.perform(Action::create(csv, "its plan is running")).is_some() {
        stage.resume_in(Duration::milliseconds(50));
    }
    "Installing"
}
