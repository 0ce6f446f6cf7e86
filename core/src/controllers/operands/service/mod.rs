//! One OperandConfig: the shared operands and extra resources of its services, and its status.

pub(super) mod apply;
mod compare;
mod json_path;
pub(super) mod removal;
mod resource;
mod template;
mod usage;

use std::collections::{BTreeMap, BTreeSet};

use usage::{Used, used_services};

use super::hold::{Grade, Held};
use super::progress::Progress;
use super::scene::Scene;
use super::views::{self, entry};
use super::wants::asking;
use crate::prelude::*;

pub(super) fn decide(scene: Scene<'_>, config: &Object) -> Held<Vec<Action>> {
    let used = used_services(scene, config)?;
    let mut taken = usage::described_around(scene, config.key(), |other| other.key() < config.key())?;
    let (mut progress, mut records) = (Progress::default(), BTreeMap::<&str, Json>::new());
    for service in &used {
        let keys = service.keys();
        if let Some(csv) = service.csv {
            let is_taken = |key: &Key| taken.contains(key) || usage::is_an_instance(scene, key);
            progress.absorb(apply::apply(scene, service.service, csv, &is_taken));
            taken.extend(keys);
        }
        records.insert(service.entry.name(), record(scene, service));
    }
    for (operand, recorded) in config["status"]["serviceStatus"].fields() {
        let carried = prune(scene, config, operand, &recorded["customResourceStatus"], &mut progress)?;
        if !carried.is_empty() {
            records.entry(operand).or_default().merge(&carried);
        }
    }
    let has = |phase: &&str| records.values().flat_map(Json::fields).any(|(_, value)| value == phase);
    let phase = ["Failed", "Creating", "Running"].into_iter().find(has).unwrap_or("Initialized");
    let wrapped =
        |record: Json| Some(("customResourceStatus", record)).into_iter().filter(|it| !it.1.is_empty()).collect();
    let services: Json = records.into_iter().map(|(operand, record)| (operand, wrapped(record))).collect();
    progress.actions.extend(Action::update_status(config, format!("its services are {phase}"), |status| {
        status["phase"] = phase.into();
        status.set_or_omit("serviceStatus", services);
    }));
    Ok(progress.into_actions())
}

fn record_name(key: &Key) -> String {
    format!("{}@{}@{}@{}", key.kind.api_version(), key.kind, key.namespace, key.name)
}

fn recorded_key(name: &str) -> Option<Key> {
    let [api_version, kind, namespace, name] = name.split('@').collect::<Vec<_>>()[..] else { return None };
    Some(Kind::parse(api_version, kind).key(namespace, name))
}

/// The phase of each resource of a service, and the worst of each kind of operand.
fn record(scene: Scene<'_>, used: &Used<'_>) -> Json {
    const PHASES: [&str; 3] = ["Running", "Creating", "Failed"];
    let stored = &used.service.config["status"]["serviceStatus"][used.entry.name()]["customResourceStatus"];
    let mut worst = BTreeMap::<String, usize>::new();
    let resources = used.service.resources().map(|(key, _)| (record_name(&key), key));
    for (name, key) in resources.chain(used.operands().map(|key| (key.kind.name().to_owned(), key))) {
        let rank = match scene.peek(&key) {
            Ok(Some(_)) => 0,
            Ok(None) => 1,
            // Until the first list is in, what is on record stands.
            Err(hold) if hold.grade == Grade::Passing => {
                PHASES.iter().position(|it| stored[name.as_str()] == *it).unwrap_or(1)
            }
            Err(_) => 2,
        };
        worst.entry(name).and_modify(|worst| *worst = rank.max(*worst)).or_insert(rank);
    }
    worst.into_iter().map(|(name, rank)| (name, PHASES[rank].into())).collect()
}

/// Deletes the resources on record that the service no longer has, and returns the part of the record that stays.
fn prune<'a>(
    scene: Scene<'a>,
    config: &Object,
    operand: &'a str,
    recorded: &Json,
    progress: &mut Progress<'a>,
) -> Held<Json> {
    let registry_key = usage::registry_key(config.key());
    let registry = scene.get_ignoring_status(&registry_key)?;
    let Some(entry) = registry.and_then(|registry| entry(registry, operand)) else {
        // Without its entry there is no telling which service is meant, so nothing changes while it is asked for.
        return Ok(if asking(scene, &registry_key, operand)?.next().is_some() { recorded.clone() } else { Json::Null });
    };
    let service = views::service(config, entry.config_name(), operand);
    let described: BTreeSet<Key> = service.into_iter().flat_map(|it| it.resources()).map(|(key, _)| key).collect();
    let mut staying = Json::Null;
    for (name, phase) in recorded.fields() {
        let Some(key) = recorded_key(name).filter(|key| !described.contains(key)) else { continue };
        let mut removal = Progress::default();
        if !usage::is_in_use(scene, config.key(), &key)? {
            removal.remove(scene, &key, &format!("{} no longer lists it", config.key()));
        }
        if !removal.is_done() {
            staying[name.as_str()] = phase.clone();
        }
        progress.absorb(removal);
    }
    Ok(staying)
}
