//! Which services are in use, and so which objects are described by whom.

use std::collections::{BTreeMap, BTreeSet};

use super::apply::operands;
use crate::controllers::operands::hold::Held;
use crate::controllers::operands::names::*;
use crate::controllers::operands::operator::standing::{Standing, locate, standing};
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::{DESCRIBING, object_slot};
use crate::controllers::operands::views::{self, Entry, Service, entries};
use crate::controllers::operands::wants::{Want, wants};
use crate::prelude::*;

/// A service that some request wants.
pub(super) struct Used<'a> {
    pub(super) entry: Entry<'a>,
    pub(super) service: Service<'a>,
    /// The CSV, if the service is to be applied.
    pub(super) csv: Option<&'a Object>,
}

impl Used<'_> {
    pub(super) fn operands(&self) -> impl Iterator<Item = Key> + use<> {
        let found = self.csv.and_then(|csv| operands(self.service, csv).ok()).unwrap_or_default();
        found.into_iter().map(|operand| operand.key).collect::<Vec<_>>().into_iter()
    }

    pub(super) fn keys(&self) -> Vec<Key> {
        self.service.resources().map(|(key, _)| key).chain(self.operands()).collect()
    }
}

pub(super) fn registry_key(config: &Key) -> Key {
    REGISTRY.key(config.namespace.clone(), config.name.clone())
}

/// The wanted services of a config, in order of their entries' names.
pub(super) fn used_services<'a>(scene: Scene<'a>, config: &'a Object) -> Held<Vec<Used<'a>>> {
    used_among(scene, config, |_| true)
}

fn used_among<'a>(scene: Scene<'a>, config: &'a Object, counts: impl Fn(&Service<'a>) -> bool) -> Held<Vec<Used<'a>>> {
    let registry = scene.get_ignoring_status(&registry_key(config.key()))?;
    let mut used = Vec::new();
    for entry in registry.into_iter().flat_map(entries).filter(|entry| !entry.is_no_op()) {
        let Some(service) = views::service(config, entry.config_name(), entry.name()).filter(&counts) else { continue };
        let mut shared = wants(scene, entry)?.filter(|want| want.item.instance.is_none()).peekable();
        if shared.peek().is_some() {
            let csv = shared.filter(|want| want.is_secured()).find_map(|want| installed(scene, want).transpose());
            used.push(Used { entry, service, csv: csv.transpose()? });
        }
    }
    used.sort_by_key(|used| used.entry.name());
    Ok(used)
}

fn installed<'a>(scene: Scene<'a>, want: Want<'a>) -> Held<Option<&'a Object>> {
    match locate(scene, want).and_then(|found| found.map(|it| standing(scene, want, it)).transpose()) {
        Ok(standing) => Ok(standing.and_then(|Standing { csv, .. }| csv)),
        Err(hold) if hold.is_unreadable() && !hold.has_lapsed() => Err(hold),
        Err(_) => Ok(None),
    }
}

/// What is described by those of a config's possible rivals that `counts` accepts: the configs in its namespace, and
/// any that lists one of its resources.
pub(super) fn described_around(
    scene: Scene<'_>,
    config: &Key,
    counts: impl Fn(&Object) -> bool,
) -> Held<BTreeSet<Key>> {
    let configs = scene.covering(&CONFIG, &config.namespace)?;
    let mut rivals: BTreeMap<&Key, &Object> =
        configs.in_namespace(&config.namespace).map(|it| (it.key(), it)).collect();
    let own = rivals.get(config).copied();
    for (key, _) in own.into_iter().flat_map(views::services).flat_map(Service::resources) {
        rivals.extend(scene.find(&CONFIG, DESCRIBING, object_slot(&key))?.map(|it| (it.key(), it)));
    }
    let mut described = BTreeSet::new();
    for rival in rivals.into_values().filter(|rival| counts(rival)) {
        described.extend(used_services(scene, rival)?.iter().flat_map(Used::keys));
    }
    Ok(described)
}

/// Whether a live request has described this object as its own.
pub(super) fn is_an_instance(scene: Scene<'_>, key: &Key) -> bool {
    let requests = scene.find(&REQUEST, DESCRIBING, object_slot(key));
    requests.is_ok_and(|mut requests| requests.any(|request| !request.is_terminating()))
}

/// Whether an object that a config once described is still described by any wanted service.
pub(super) fn is_in_use(scene: Scene<'_>, config: &Key, key: &Key) -> Held<bool> {
    let neighbours = scene.covering(&CONFIG, &config.namespace)?.in_namespace(&config.namespace);
    let could_describe =
        |service: &Service<'_>| service.spec_for(&key.kind).is_some() || service.resources().any(|it| it.0 == *key);
    for rival in neighbours.chain(scene.find(&CONFIG, DESCRIBING, object_slot(key))?) {
        if used_among(scene, rival, could_describe)?.iter().any(|used| used.keys().contains(key)) {
            return Ok(true);
        }
    }
    Ok(false)
}
