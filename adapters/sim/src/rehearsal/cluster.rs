//! From a dump to a world, reading no more of it than the controllers turn out to need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::Datelike;
use evenkeel_core::prelude::*;
use evenkeel_files::{Dump, Need, Selection};

use super::Proposal;
use super::redaction::{Objects, with_other_placeholders};
use crate::api::{ApiServer, KindRules};
use crate::scenario::START;
use crate::systems::{System, server_for};
use crate::world::World;

/// A dump, and the controllers that it is about.
pub struct Rehearsal<'a> {
    pub(super) dump: &'a Dump,
    pub(super) proposal: &'a Proposal,
    /// The controllers, and their surroundings.
    pub systems: Vec<System>,
    /// The kinds of every system, chosen or not.
    pub(super) offered: ApiServer,
    pub(super) facts: Facts,
    needs: BTreeSet<Need>,
    /// What has been read of the dump.
    pub selection: Selection,
    /// The sources that seemed to be covered, until something was found missing where the dump had not looked.
    pub(super) distrusted: BTreeSet<Source>,
    /// What is made from redacted values, for the dump's own placeholders and for other ones.
    pub(super) consistent: [Objects; 2],
}

impl<'a> Rehearsal<'a> {
    /// Picks the controllers, and reads what they watch.
    pub fn new(dump: &'a Dump, known: &[System], proposal: &'a Proposal) -> Result<Self, String> {
        let roots = known.iter().flat_map(|system| &system.roots).map(|kind| (kind.clone(), Text::default()));
        let glance = dump.select(&roots.collect());
        let systems = choose(known, proposal, &glance)?;
        let mut variables = BTreeMap::from([("WATCH_NAMESPACE".into(), Text::default())]);
        variables.extend(
            glance.snapshots.iter().flat_map(|snapshot| snapshot.variables.clone()).chain(proposal.variables.clone()),
        );
        let reported =
            || glance.objects.values().find_map(|object| systems.iter().find_map(|system| (system.release_in)(object)));
        let set = Facts::from_variables(variables, "default");
        let set_release = Some(set.release.clone()).filter(|release| !release.is_empty());
        let facts = Facts {
            release: proposal.release.clone().or(set_release).or_else(reported).unwrap_or_default(),
            content: proposal.content.clone().unwrap_or_else(Content::unknown),
            architecture: "amd64".into(),
            ..set
        };
        // Without content, nothing is said of what a release would write.
        for controller in
            systems.iter().flat_map(|system| &system.bundle.controllers).filter(|_| proposal.content.is_some())
        {
            controller
                .check(&facts)
                .map_err(|problem| format!("{problem}: the dump does not tell, so give --release"))?;
        }
        let watches: Vec<Source> = systems
            .iter()
            .flat_map(|system| &system.bundle.controllers)
            .flat_map(|controller| controller.watches(&facts))
            .collect();
        let mut rehearsal = Self {
            dump,
            proposal,
            systems,
            offered: server_for(known),
            facts,
            needs: BTreeSet::new(),
            selection: glance,
            distrusted: BTreeSet::new(),
            consistent: Default::default(),
        };
        if rehearsal.proposal.at.iter().chain([&rehearsal.taken_at()]).any(|time| !(0..=9000).contains(&time.year())) {
            return Err("the time that is given, or that the dump shows, is past the year 9000".into());
        }
        let applied: Vec<Source> = rehearsal.applied().iter().map(|object| Source::only(object.key())).collect();
        let is_root = |source: &&Source| rehearsal.systems.iter().any(|system| system.roots.contains(&source.kind));
        let is_watched = |applied: &Source| {
            watches
                .iter()
                .any(|watch| watch.kind == applied.kind && ["", &*applied.namespace].contains(&&*watch.namespace))
        };
        if let Some(Source { kind, namespace, name, .. }) =
            applied.iter().filter(is_root).find(|applied| !is_watched(applied))
        {
            return Err(format!(
                "the operator does not watch {kind} {namespace}/{name}: give its namespace with -n, or set WATCH_NAMESPACE with --set"
            ));
        }
        rehearsal.require(watches.into_iter().chain(applied).chain([Source::all(kinds::NAMESPACE)]));
        Ok(rehearsal)
    }

    /// Reads more of the dump if these sources call for it, and says whether they did.
    pub(super) fn require(&mut self, sources: impl Iterator<Item = Source>) -> bool {
        let before = self.needs.len();
        for Source { kind, namespace, .. } in sources {
            if !self.needs.contains(&(kind.clone(), Text::default())) {
                self.needs.insert((kind, namespace));
            }
        }
        let has_grown = self.needs.len() > before;
        if has_grown {
            self.selection = self.dump.select(&self.needs);
        }
        has_grown
    }

    /// The objects to apply, each in the namespace that kubectl would put it in.
    pub(super) fn applied(&self) -> Vec<Object> {
        let (server, namespace) = (server_for(&self.systems), self.proposal.namespace.as_deref().unwrap_or("default"));
        let placed = |object: &Object| match server.rules(object.kind()) {
            Ok(rules) if rules.namespaced && object.namespace().is_empty() => {
                Object::named(object.kind().key(namespace, object.name()), object.json().clone())
            }
            _ => object.clone(),
        };
        self.proposal.apply.iter().map(placed).collect()
    }

    pub(super) fn is_operator(&self, actor: &str) -> bool {
        self.systems.iter().flat_map(|system| &system.bundle.controllers).any(|controller| controller.name() == actor)
    }

    /// Whether a change is one to the real cluster. Actors also keep objects that only stand for something, such as
    /// one pod for all of a Deployment's, and make up what the dump did not collect.
    pub(super) fn is_real(&self, actor: &str, key: &Key) -> bool {
        let is_read = self.needs.iter().any(|(kind, _)| *kind == key.kind) && key.kind != kinds::POD;
        (is_read && self.selection.coverage.would_show(key)) || actor == "user" || self.is_operator(actor)
    }

    /// The latest time that the dump shows.
    fn taken_at(&self) -> Time {
        let times_of = |object: &Object| {
            let stamps = ["creationTimestamp", "deletionTimestamp"].map(|field| &object["metadata"][field]);
            let transitions =
                object["status"]["conditions"].items().iter().map(|condition| &condition["lastTransitionTime"]);
            stamps.into_iter().chain(transitions).filter_map(parse_time).max()
        };
        let stated = self.selection.snapshots.iter().map(|snapshot| snapshot.taken_at).max();
        stated.or_else(|| self.selection.objects.values().filter_map(times_of).max()).unwrap_or(START)
    }

    pub(super) fn now(&self) -> Time {
        self.proposal.at.unwrap_or_else(|| self.taken_at())
    }

    /// The objects, with the dump's own placeholders or with `other` ones.
    pub(super) fn dumped(&self, other: bool) -> impl Iterator<Item = Object> {
        self.selection.objects.values().map(if other { with_other_placeholders } else { Object::clone })
    }

    /// The cluster as it was dumped.
    pub(super) fn world(&self, seed: u64, other: bool) -> World {
        let consistent = &self.consistent[usize::from(other)];
        self.world_of(seed, self.dumped(other).map(|object| consistent.get(object.key()).cloned().unwrap_or(object)))
    }

    pub(super) fn world_of(&self, seed: u64, restored: impl Iterator<Item = Object>) -> World {
        let mut world = World::new(&self.systems, self.facts.clone(), self.now(), seed);
        let Selection { objects, coverage, snapshots, .. } = &self.selection;
        let namespaces: BTreeSet<&str> = objects
            .keys()
            .map(|key| key.namespace.as_str())
            .chain(self.needs.iter().map(|(_, namespace)| namespace.as_str()))
            .collect();
        for key in namespaces
            .into_iter()
            .chain(["default", &self.facts.namespace])
            .filter(|name| !name.is_empty())
            .map(|name| kinds::NAMESPACE.cluster_key(name))
        {
            if !objects.contains_key(&key) {
                world.restore(&Object::named(key, json!({"spec": {"finalizers": ["kubernetes"]}})));
            }
        }
        restored.for_each(|object| world.restore(&object));
        let served =
            snapshots.iter().flat_map(|snapshot| &snapshot.served).chain(self.needs.iter().map(|(kind, _)| kind));
        served.for_each(|kind| world.serve(KindRules::custom(kind.clone())));
        snapshots.iter().flat_map(|snapshot| &snapshot.unserved).for_each(|kind| world.unserve(kind));
        world.sight().coverage = Some(Arc::new(coverage.clone()));
        world.sight().blind_spots = self.distrusted.clone();
        world
    }
}

fn choose(known: &[System], proposal: &Proposal, glance: &Selection) -> Result<Vec<System>, String> {
    let offered = known.iter().map(|system| &system.bundle);
    proposal.controllers.iter().try_for_each(|name| Bundle::check_name(name, offered.clone()))?;
    let is_about = |system: &&System| match &proposal.controllers[..] {
        [] => {
            glance.objects.values().chain(&proposal.apply).any(|object| system.roots.contains(object.kind()))
                || glance
                    .snapshots
                    .iter()
                    .any(|snapshot| snapshot.controllers.iter().any(|name| name == system.bundle.name))
        }
        named => named.iter().any(|name| name == system.bundle.name),
    };
    Ok(known.iter().filter(is_about).cloned().collect())
}
