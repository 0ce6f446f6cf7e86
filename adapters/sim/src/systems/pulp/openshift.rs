//! What OpenShift adds to other people's objects. A cluster is one if it serves `config.openshift.io`.

use evenkeel_core::controllers::pulp::names::*;
use evenkeel_core::prelude::*;

use crate::actors::{Actor, Stage};
use crate::api::Change;

#[derive(Clone)]
pub(super) struct OpenShift;

impl Actor for OpenShift {
    fn name(&self) -> &'static str {
        "openshift"
    }

    fn role(&self) -> &'static str {
        "on OpenShift, adds a pull secret to a Pulp's account and fills its ConfigMap of trusted authorities"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let object = change.object();
        let is_account =
            *object.kind() == kinds::SERVICE_ACCOUNT && object.owners().iter().any(|owner| owner["kind"] == "Pulp");
        let wants_bundle = object.label("config.openshift.io/inject-trusted-cabundle").and(object.label(PULP_LABEL));
        if is_account || wants_bundle.is_some() { vec![object.key().clone()] } else { Vec::new() }
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let is_openshift = stage.cluster.kinds().iter().any(|rules| rules.kind.group() == OPENSHIFT_CONFIG.group());
        let Some(object) = stage.get(subject).filter(|_| is_openshift) else { return };
        let pull_secret = format!("{}-dockercfg-", object.name());
        let has_pull_secret =
            object["imagePullSecrets"].items().iter().any(|entry| entry["name"].str().starts_with(&pull_secret));
        stage.perform(Action::update(&object, "OpenShift adds its own", |json| {
            if subject.kind == kinds::CONFIG_MAP && object["data"].is_empty() {
                json["data"]["ca-bundle.crt"] = "the cluster's authorities".into();
            } else if subject.kind == kinds::SERVICE_ACCOUNT && !has_pull_secret {
                json["imagePullSecrets"].items_mut().push(json!({"name": pull_secret + "x7k2p"}));
            }
        }));
    }
}
