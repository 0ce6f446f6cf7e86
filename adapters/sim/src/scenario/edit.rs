//! What a user does to objects.

use std::fmt;

use evenkeel_core::prelude::*;

use super::Target;
use crate::actors::Stage;

const REASON: &str = "the user asked for it";

/// A change made by a user. A `status` in it is written too, so that a scenario can speak for an absent controller.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Creates an object, and its namespace if need be, or merges it into the one that exists.
    Apply(Object),
    /// Merges a patch into objects that exist.
    Patch(Target, Json),
    /// Deletes objects that exist.
    Delete(Target),
}

impl Edit {
    /// Makes the change, or says why the server would not have it.
    pub fn make(&self, stage: &mut Stage<'_>) -> Result<(), String> {
        let result = match self {
            Self::Apply(object) => apply(stage, object),
            Self::Patch(target, patch) => {
                existing(stage, target)?.iter().try_for_each(|object| merge(stage, object.key(), patch))
            }
            Self::Delete(target) => existing(stage, target)?.iter().try_for_each(|object| {
                let call =
                    Call::Delete { key: object.key().clone(), guard: None, propagation: Propagation::Background };
                stage.cluster.execute(&call, REASON).map(drop)
            }),
        };
        result.map_err(|error| format!("cannot {self}: {error}"))
    }
}

fn existing(stage: &mut Stage<'_>, target: &Target) -> Result<Vec<Object>, String> {
    Some(target.find(stage)).filter(|found| !found.is_empty()).ok_or_else(|| format!("there is no {target}"))
}

fn apply(stage: &mut Stage<'_>, object: &Object) -> Result<(), ApiError> {
    let object = with_owner_uids(stage, object);
    if stage.get(object.key()).is_some() {
        return merge(stage, object.key(), &object);
    }
    let namespace = kinds::NAMESPACE.cluster_key(object.namespace());
    if !namespace.name.is_empty() && stage.get(&namespace).is_none() {
        stage.cluster.execute(&Call::Create(Object::named(namespace, Json::Null)), REASON)?;
    }
    stage.cluster.execute(&Call::Create(object.clone()), REASON)?;
    merge_status(stage, object.key(), &object)
}

/// Drops what a server once stamped on a pasted object, and lets an owner be given by name alone.
fn with_owner_uids(stage: &mut Stage<'_>, object: &Object) -> Object {
    object.edited(|json| {
        ["resourceVersion", "uid", "creationTimestamp", "managedFields"]
            .iter()
            .for_each(|field| drop(json["metadata"].remove(field)));
        for (at, reference) in object.owners().iter().enumerate().filter(|(_, reference)| reference["uid"].is_empty()) {
            if let Some(owner) = stage.owner_key(reference, object).and_then(|key| stage.get(&key)) {
                json["metadata"]["ownerReferences"].items_mut()[at]["uid"] = owner.uid().into();
            }
        }
    })
}

fn merge(stage: &mut Stage<'_>, key: &Key, patch: &Json) -> Result<(), ApiError> {
    stage.cluster.execute(&Call::Patch { key: key.clone(), part: Part::Main, patch: patch.clone() }, REASON)?;
    merge_status(stage, key, patch)
}

fn merge_status(stage: &mut Stage<'_>, key: &Key, patch: &Json) -> Result<(), ApiError> {
    if patch["status"].is_empty() || !stage.cluster.rules(&key.kind).is_some_and(|rules| rules.status_subresource) {
        return Ok(());
    }
    let patch = [("status", patch["status"].clone())].into_iter().collect();
    stage.cluster.execute(&Call::Patch { key: key.clone(), part: Part::Status, patch }, REASON).map(drop)
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Apply(object) => write!(f, "apply {}", object.key()),
            Self::Patch(target, _) => write!(f, "patch {target}"),
            Self::Delete(target) => write!(f, "delete {target}"),
        }
    }
}
