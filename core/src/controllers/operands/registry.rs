//! The status of a registry: who asks it for what.

use std::collections::{BTreeMap, BTreeSet};

use super::hold::Held;
use super::names::REQUEST;
use super::scene::Scene;
use super::sources::{ASKING, registry_slot};
use super::views::items;
use crate::prelude::*;

pub(super) fn decide(scene: Scene<'_>, registry: &Object) -> Held<Vec<Action>> {
    let mut askers = BTreeMap::<&str, BTreeSet<(&str, &str)>>::new();
    for request in scene.find_ignoring_status(&REQUEST, ASKING, registry_slot(registry.key()))? {
        for item in items(request).iter().filter(|item| item.registry == *registry.key()) {
            askers.entry(&item.operand).or_default().insert((request.namespace(), request.name()));
        }
    }
    let reference =
        |(namespace, name): (&str, &str)| Json::from_iter([("name", name.into()), ("namespace", namespace.into())]);
    let listed =
        |requests: BTreeSet<_>| Json::from_iter([("reconcileRequests", requests.into_iter().map(reference).collect())]);
    let operators: Json = askers.into_iter().map(|(operand, requests)| (operand, listed(requests))).collect();
    let update = Action::update_status(registry, "the requests that use it have changed", |status| {
        status["phase"] = if operators.is_empty() { "Ready for Deployment" } else { "Running" }.into();
        status.set_or_omit("operatorsStatus", operators);
    });
    Ok(update.into_iter().collect())
}
