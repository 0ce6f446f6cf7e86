//! Create, patch and delete.

use evenkeel_core::prelude::*;

use super::validation::check_metadata;
use super::{Admission, ApiServer, Generation, KindRules};

/// The fields of `metadata` that only the server sets.
const SERVER_FIELDS: [&str; 6] =
    ["uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"];

fn conflict(key: &Key) -> ApiError {
    ApiError::new(409, "Conflict", format!("{key} has been modified since it was read"))
}

impl ApiServer {
    pub(super) fn create(&mut self, rules: &KindRules, object: &Object, now: Time) -> Result<Object, ApiError> {
        let key = object.key();
        if rules.namespaced == key.namespace.is_empty() {
            let scope = if rules.namespaced { "needs a namespace" } else { "takes no namespace" };
            return Err(ApiError::new(400, "BadRequest", format!("a {} {scope}", key.kind)));
        }
        if rules.namespaced && self.find(&kinds::NAMESPACE.cluster_key(key.namespace.clone()))?.is_terminating() {
            return Err(ApiError::new(403, "Forbidden", format!("namespace {} is being terminated", key.namespace)));
        }
        let mut json = object.json().clone();
        SERVER_FIELDS.iter().for_each(|field| drop(json["metadata"].remove(field)));
        json["metadata"]["uid"] = self.next_uid();
        json["metadata"]["creationTimestamp"] = timestamp(now);
        if rules.generation != Generation::Absent {
            json["metadata"]["generation"] = 1.into();
        }
        if rules.status_subresource {
            json.remove("status");
        }
        self.admit(rules, None, Part::Main, &mut json, now)?;
        if object.version() != 0 {
            return Err(ApiError::new(500, "", "resourceVersion should not be set on objects to be created"));
        }
        if self.get(key).is_some() {
            return Err(ApiError::new(409, "AlreadyExists", format!("{key} already exists")));
        }
        Ok(self.store(key, json))
    }

    /// The values depend only on the name and on how many came before, so runs compare and a second generation shows.
    pub(super) fn generate(
        &mut self,
        rules: &KindRules,
        secret: &Object,
        recipes: &[Recipe],
        now: Time,
    ) -> Result<Object, ApiError> {
        let earlier = self.generated.get(secret.key()).unwrap_or(&0);
        let seed = stable_hash(&format!("{}/{}/{earlier}", secret.namespace(), secret.name()));
        let mut generator = fastrand::Rng::with_seed(seed);
        let filled = Recipe::fill(recipes, secret, &mut |bytes| {
            generator.fill(bytes);
            Ok(())
        })?;
        let stored = self.create(rules, &filled, now)?;
        *self.generated.entry(secret.key().clone()).or_default() += 1;
        Ok(stored)
    }

    pub(super) fn patch(
        &mut self,
        rules: &KindRules,
        key: &Key,
        part: Part,
        patch: &Json,
        now: Time,
    ) -> Result<Object, ApiError> {
        if part == Part::Status && !rules.status_subresource {
            return Err(ApiError::new(404, "NotFound", format!("a {} has no status subresource", key.kind)));
        }
        let old = self.find(key)?.clone();
        let mut json = old.json().clone();
        json.merge(patch);
        if ["name", "namespace"].iter().any(|field| json["metadata"][*field] != old["metadata"][*field]) {
            return Err(ApiError::new(400, "BadRequest", "the name in the body differs from the one in the URL"));
        }
        let differs =
            |field: &str| !json["metadata"][field].is_empty() && json["metadata"][field] != old["metadata"][field];
        if differs("resourceVersion") {
            return Err(conflict(key));
        }
        if differs("uid") && !(part == Part::Status && rules.custom) {
            return Err(ApiError::invalid(format!("{key} is invalid: metadata.uid: field is immutable")));
        }
        if part == Part::Status {
            let status = json.remove("status").unwrap_or_default();
            json = old.json().clone();
            put(&mut json, "status", status);
        } else if rules.status_subresource {
            put(&mut json, "status", old["status"].clone());
        }
        SERVER_FIELDS.iter().for_each(|field| put(&mut json["metadata"], field, old["metadata"][*field].clone()));
        self.admit(rules, Some(&old), part, &mut json, now)?;
        if moves_generation(rules, &old, &json) {
            json["metadata"]["generation"] = (old.generation() + 1).into();
        }
        let new = Object::named(old.key().clone(), json);
        if new.is_released() {
            self.remove(key);
            return Ok(new);
        }
        Ok(if new == old { old } else { self.store(old.key(), new.json().clone()) })
    }

    pub(super) fn delete(
        &mut self,
        key: &Key,
        guard: Option<&(Text, u128)>,
        propagation: Propagation,
        now: Time,
    ) -> Result<Reply, ApiError> {
        let old = self.find(key)?.clone();
        if guard.is_some_and(|(uid, version)| uid != old.uid() || *version != old.version()) {
            return Err(conflict(key));
        }
        let marked = old.edited(|json| {
            for (policy, finalizer) in
                [(Propagation::Orphan, "orphan"), (Propagation::Foreground, "foregroundDeletion")]
            {
                match policy == propagation {
                    true => add_finalizer(json, finalizer),
                    false => retain_finalizers(json, |present| present != finalizer),
                }
            }
            if old.is_terminating() {
                return;
            }
            json["metadata"]["deletionTimestamp"] = timestamp(now);
            if key.kind == kinds::NAMESPACE {
                json["status"]["phase"] = "Terminating".into();
            } else {
                json["metadata"]["deletionGracePeriodSeconds"] = 0.into();
            }
            if old.generation() > 0 {
                json["metadata"]["generation"] = (old.generation() + 1).into();
            }
        });
        if marked.is_released() {
            // The real server trips over its own guard when this drops the collector's finalizer.
            if guard.is_some() && old.finalizers().next().is_some() {
                return Err(conflict(key));
            }
            self.remove(key);
            return Ok(Reply::Gone);
        }
        Ok(Reply::Object(if marked == old { old } else { self.store(old.key(), marked.json().clone()) }))
    }

    fn admit(
        &self,
        rules: &KindRules,
        old: Option<&Object>,
        part: Part,
        json: &mut Json,
        now: Time,
    ) -> Result<(), ApiError> {
        for field in ["labels", "annotations", "finalizers", "ownerReferences"] {
            if (*json)["metadata"].get(field).is_some_and(Json::is_empty) {
                json["metadata"].remove(field);
            }
        }
        (rules.admit)(&Admission { old, part, server: self, now }, json)?;
        if old.is_some_and(|old| old["metadata"] == (*json)["metadata"]) {
            Ok(())
        } else {
            check_metadata(rules, old, json)
        }
    }
}

/// Sets a field, or removes it for `null`.
fn put(json: &mut Json, field: &str, value: Json) {
    if value.is_null() {
        json.remove(field);
    } else if (*json)[field] != value {
        json[field] = value;
    }
}

fn moves_generation(rules: &KindRules, old: &Json, new: &Json) -> bool {
    let counts = |(field, _): &&(Text, Json)| field != "metadata" && !(rules.status_subresource && field == "status");
    let spec_changed = || old.fields().iter().filter(counts).ne(new.fields().iter().filter(counts));
    match rules.generation {
        Generation::Absent => false,
        Generation::Spec => spec_changed(),
        Generation::SpecAndAnnotations => {
            spec_changed() || old["metadata"]["annotations"] != new["metadata"]["annotations"]
        }
    }
}
