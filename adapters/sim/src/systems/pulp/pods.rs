//! The simulated pods. One stands for all the replicas of a template.

use base64::prelude::{BASE64_STANDARD, Engine};
use evenkeel_core::controllers::pulp::names::*;
use evenkeel_core::prelude::*;

use super::roster::Roster;
use crate::actors::Stage;
use crate::api::Change;

/// A Pulp, by namespace and name.
pub(super) type Installation = (Text, Text);

pub(super) fn installation(object: &Object) -> Installation {
    let name = if *object.kind() == PULP { object.name() } else { object.label(PULP_LABEL).unwrap_or_default() };
    (object.namespace().into(), name.into())
}

pub(super) fn pulp_of(object: &Object) -> Key {
    let (namespace, name) = installation(object);
    PULP.key(namespace, name)
}

pub(super) fn component(object: &Object) -> &str {
    object.label(COMPONENT_LABEL).unwrap_or_default()
}

/// Whether a change only shows an object that a dump brought along.
pub(super) fn is_restored(change: &Change) -> bool {
    change.old.as_ref().is_some_and(|old| old.version() == change.version)
}

/// The image of a pod, or of a pod template.
pub(super) fn image(pod: &Json) -> &str {
    pod["spec"]["containers"][0]["image"].str()
}

pub(super) fn phase(pod: &Object) -> &str {
    pod["status"]["phase"].as_str().unwrap_or("Pending")
}

pub(super) fn is_finished(job: &Object) -> bool {
    job.condition_is_true("Complete") || job.condition_is_true("Failed")
}

pub(super) fn hash(value: &Json) -> String {
    format!("{:08x}", stable_hash(&value.to_string()) >> 32)
}

pub(super) fn decoded(value: &Json) -> String {
    String::from_utf8_lossy_owned(BASE64_STANDARD.decode(value.str()).unwrap_or_default())
}

/// The workload or Job that a change is about, if it is a Pulp's and of one of these kinds. Notes its pods.
pub(super) fn owner_concerned(change: &Change, wanted: &[Kind], pods: &mut Roster) -> Vec<Key> {
    let object = change.object();
    let key = match object.owners().first().filter(|_| *object.kind() == kinds::POD) {
        Some(owner) => Kind::of(owner).key(object.namespace(), owner["name"].text()),
        None => object.key().clone(),
    };
    if object.label(PULP_LABEL).is_none() || !wanted.contains(&key.kind) {
        return Vec::new();
    }
    if *object.kind() == kinds::POD {
        pods.note(&key, change);
    }
    vec![key]
}

pub(super) fn owned_by(owner: &Object, roster: &Roster, stage: &mut Stage<'_>) -> Vec<Object> {
    let mut pods = roster.members(owner.key(), &kinds::POD, stage);
    pods.retain(|pod| pod.owners().iter().any(|reference| reference["uid"] == owner.uid()));
    pods
}

pub(super) fn from_template(owner: &Object, name: &str) -> Object {
    let mut pod = owner["spec"]["template"].clone();
    pod["metadata"]["ownerReferences"] = vec![controller_reference(owner)].into();
    Object::named(kinds::POD.key(owner.namespace(), name), pod)
}

/// The files in a pod's volumes, by name and as stored. `None` if a Secret, ConfigMap, key or claim is missing.
pub(super) fn files(pod: &Object, mut get: impl FnMut(&Key) -> Option<Object>) -> Option<Json> {
    let mut files = Json::object();
    for volume in pod["spec"]["volumes"].items() {
        if let Some(claim) = volume["persistentVolumeClaim"].get("claimName") {
            get(&kinds::PERSISTENT_VOLUME_CLAIM.key(pod.namespace(), claim.text()))?;
        }
        for (kind, source, name) in [(kinds::SECRET, "secret", "secretName"), (kinds::CONFIG_MAP, "configMap", "name")]
        {
            let Some(source) = volume.get(source) else { continue };
            let holder = get(&kind.key(pod.namespace(), source[name].text()))?;
            if source["items"].is_empty() {
                files.merge(&holder["data"].fields().iter().cloned().collect());
            }
            for item in source["items"].items() {
                files[item["path"].str()] = holder["data"].get(item["key"].str())?.clone();
            }
        }
    }
    Some(files)
}

/// What a pod's `status.message` says of the files that it started with: a hash of each.
pub(super) fn receipt(files: &Json) -> Json {
    files.fields().iter().map(|(name, content)| (name.clone(), hash(content).into())).collect()
}

/// The [`receipt`] of a pod that the simulated kubelet started.
pub(super) fn started_with(pod: &Object) -> Option<Json> {
    serde_json::from_str(pod["status"]["message"].str()).ok()
}

pub(super) fn mark_running(status: &mut Json) {
    status.merge(&json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}));
}
