//! The managers of all add-ons. An add-on's finalizers say whether it has a pre-delete hook, and whether it is hosted.

use evenkeel_core::controllers::works::names::*;
use evenkeel_core::prelude::*;

use super::{cluster_of, delete, host_of, let_go};
use crate::actors::{Actor, Stage};
use crate::api::Change;

#[derive(Clone)]
pub(super) struct AddOnManager;

pub(super) fn is_hook_finalizer(finalizer: &str) -> bool {
    finalizer.ends_with(".open-cluster-management.io/addon-pre-delete")
}

impl Actor for AddOnManager {
    fn name(&self) -> &'static str {
        "addon-manager"
    }

    fn role(&self) -> &'static str {
        "keeps each add-on's works, and releases a deleted add-on once its hook has run and its hosted works are gone"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let object = change.object();
        match object.label(HOSTED_LABEL) {
            _ if *object.kind() == WORK && object.label(ADDON_LABEL).is_none() => Vec::new(),
            Some(guest) => vec![CLUSTER.cluster_key(guest)],
            None => cluster_of(change, &[ADDON, WORK]),
        }
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        // Without its cluster, a manager does not even release an add-on.
        let Some(cluster) = stage.get(subject) else { return };
        for addon in stage.list(Source::within(ADDON, cluster.name())) {
            let is_hosted = addon.finalizers().any(|finalizer| HOSTING_FINALIZERS.contains(&finalizer));
            let name = format!("addon-{}-deploy-hosting-{}-0", addon.name(), cluster.name());
            let on_host = host_of(&cluster).filter(|_| is_hosted).map(|host| WORK.key(host, name));
            if addon.is_terminating() {
                release(stage, &addon, on_host);
            } else if !cluster.is_terminating() {
                keep(stage, &addon, WORK.key(cluster.name(), format!("addon-{}-deploy-0", addon.name())));
                let is_live = |host: Object| !host.is_terminating();
                if let Some(key) =
                    on_host.filter(|key| stage.get(&CLUSTER.cluster_key(key.namespace.clone())).is_some_and(is_live))
                {
                    keep(stage, &addon, key);
                }
            }
        }
    }
}

fn keep(stage: &mut Stage<'_>, addon: &Object, key: Key) -> Option<Object> {
    stage.get(&key).or_else(|| {
        let payload = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": key.name, "namespace": "default"}});
        let mut work = json!({"metadata": {"labels": {ADDON_LABEL: addon.name()}}, "spec": {"workload": {"manifests": [payload]}}});
        if key.namespace == addon.namespace() {
            work["metadata"]["ownerReferences"] = vec![controller_reference(addon)].into();
        } else {
            work["metadata"]["labels"][HOSTED_LABEL] = addon.namespace().into();
        }
        stage.perform(Action::create(Object::named(key, work), "the add-on needs it"))
    })
}

fn release(stage: &mut Stage<'_>, addon: &Object, on_host: Option<Key>) {
    if addon.finalizers().any(is_hook_finalizer) {
        let hook = keep(stage, addon, WORK.key(addon.namespace(), format!("addon-{}-pre-delete", addon.name())));
        if hook.is_some_and(|hook| hook.condition_is_true("Available")) {
            let_go(stage, addon, "its pre-delete hook has run", is_hook_finalizer);
        }
    } else if let Some(work) = on_host.and_then(|key| stage.get(&key)) {
        delete(stage, &work, "its add-on is deleted");
    } else {
        let_go(stage, addon, "nothing of it is left on a host", |finalizer| HOSTING_FINALIZERS.contains(&finalizer));
    }
}
