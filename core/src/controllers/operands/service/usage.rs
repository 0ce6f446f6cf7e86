//! Which services are in use, and so which objects are described by whom.

use std::collections::{BTreeMap, BTreeSet};

use super::apply::operands;
use crate::controllers::operands::hold::Held;
use crate::controllers::operands::names::*;
use crate::controllers::operands::operator::standing::{Standing, locate, standing};
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::{DESCRIBING, object_slot};
use crate::controllers::operands::views::{self, Entry, Service, entries, entries_called};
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
    let registry = scene.get_ignoring_status(&registry_key(config.key()))?;
    used_by(scene, config, registry.into_iter().flat_map(entries))
}

fn used_by<'a>(scene: Scene<'a>, config: &'a Object, entries: impl Iterator<Item = Entry<'a>>) -> Held<Vec<Used<'a>>> {
    let mut used = Vec::new();
    for entry in entries.filter(|entry| !entry.is_no_op()) {
        let Some(service) = views::service(config, entry.config_name(), entry.name()) else { continue };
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
    for rival in neighbours.chain(scene.find(&CONFIG, DESCRIBING, object_slot(key))?) {
        let Some(registry) = scene.get_ignoring_status(&registry_key(rival.key()))? else { continue };
        let entries = services_for(rival, key).flat_map(|name| entries_called(registry, "configName", name));
        if used_by(scene, rival, entries)?.iter().any(|used| used.keys().contains(key)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The names of the services that list this object, or configure its kind.
fn services_for<'a>(config: &'a Object, key: &Key) -> impl Iterator<Item = &'a Text> {
    struct ServicesByClue(BTreeMap<Text, Vec<Text>>);
    let ServicesByClue(services) = config.derived(|config| {
        let mut services = BTreeMap::<Text, Vec<Text>>::new();
        for service in views::services(config) {
            let kinds = service.json["spec"].fields().iter().map(|(kind, _)| kind.to_ascii_lowercase().into());
            for clue in kinds.chain(service.resources().map(|(key, _)| object_slot(&key))) {
                services.entry(clue).or_default().push(service.json["name"].text());
            }
        }
        ServicesByClue(services)
    });
    let clues = [key.kind.name().to_ascii_lowercase().into(), object_slot(key)];
    clues.into_iter().filter_map(|clue| services.get(&clue)).flatten()
}
