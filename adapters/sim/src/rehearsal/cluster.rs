//! From a dump to a world, reading no more of it than the controllers turn out to need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::Datelike;
use evenkeel_core::prelude::*;
use evenkeel_files::{Dump, Need, Selection};

use super::{Gap, Named, Proposal};
use crate::api::{ApiServer, KindRules};
use crate::scenario::{Choices, Deed, Edit, Outcome, Play, Rigour, START, Scenario, Step};
use crate::systems::System;
use crate::world::World;

/// A dump, and the controllers that it is about.
pub struct Rehearsal<'a> {
    dump: &'a Dump,
    pub(super) proposal: &'a Proposal,
    /// The controllers, and their surroundings.
    pub systems: Vec<System>,
    pub(super) facts: Facts,
    needs: BTreeSet<Need>,
    /// What has been read of the dump.
    pub selection: Selection,
    /// The sources that seemed to be covered, until something was found missing where the dump had not looked.
    distrusted: BTreeSet<Source>,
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
        let facts = Facts {
            release: proposal.release.clone().or_else(reported).unwrap_or_default(),
            namespace: variables.get("OPERATOR_NAMESPACE").cloned().unwrap_or_else(|| "default".into()),
            content: proposal.content.clone().unwrap_or_else(Content::unknown),
            architecture: "amd64".into(),
            variables,
            ..Facts::default()
        };
        let watches: Vec<Source> = systems
            .iter()
            .flat_map(|system| &system.bundle.controllers)
            .flat_map(|controller| controller.watches(&facts))
            .collect();
        let mut rehearsal = Self {
            dump,
            proposal,
            systems,
            facts,
            needs: BTreeSet::new(),
            selection: glance,
            distrusted: BTreeSet::new(),
        };
        if rehearsal.proposal.at.iter().chain([&rehearsal.taken_at()]).any(|time| !(0..=9000).contains(&time.year())) {
            return Err("the time that is given, or that the dump shows, is past the year 9000".into());
        }
        let applied: Vec<Source> = rehearsal.applied().iter().map(|object| Source::only(object.key())).collect();
        rehearsal.require(watches.into_iter().chain(applied).chain([Source::all(kinds::NAMESPACE)]));
        Ok(rehearsal)
    }

    /// Reads more of the dump if these sources call for it, and says whether they did.
    fn require(&mut self, sources: impl Iterator<Item = Source>) -> bool {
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

    fn known_kinds(&self) -> ApiServer {
        let mut server = ApiServer::default();
        self.systems.iter().flat_map(|system| system.kinds.clone()).for_each(|rules| server.serve(rules));
        server
    }

    /// The objects to apply, each in the namespace that kubectl would put it in.
    pub(super) fn applied(&self) -> Vec<Object> {
        let (server, namespace) = (self.known_kinds(), self.proposal.namespace.as_deref().unwrap_or("default"));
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
    /// one pod for all of a Deployment's.
    pub(super) fn is_real(&self, actor: &str, key: &Key) -> bool {
        let is_read = self.needs.iter().any(|(kind, _)| *kind == key.kind) && key.kind != kinds::POD;
        is_read || actor == "user" || self.is_operator(actor)
    }

    /// The object that a user means.
    pub(super) fn find(&mut self, named: &Named) -> Result<Key, String> {
        let (kind, namespace, name) = match named.path.split('/').collect::<Vec<_>>()[..] {
            [kind, name] => (kind, named.namespace.as_deref(), name),
            [kind, namespace, name] => (kind, Some(namespace), name),
            _ => return Err(format!("{:?} should be like KIND/NAME or KIND/NAMESPACE/NAME", named.path)),
        };
        let server = self.known_kinds();
        let rules = server.resolve(kind)?;
        let namespace = namespace.filter(|_| rules.namespaced);
        self.require([Source::within(rules.kind.clone(), namespace.unwrap_or_default())].into_iter());
        let fits = |key: &&Key| {
            key.kind == rules.kind && key.name == name && namespace.is_none_or(|namespace| key.namespace == namespace)
        };
        match self.selection.objects.keys().filter(fits).collect::<Vec<_>>()[..] {
            [only] => Ok(only.clone()),
            [] => Err(format!("the dump has no {}", rules.kind.key(namespace.unwrap_or_default(), name))),
            [first, second, ..] => Err(format!("there is {first} and {second}: say which namespace")),
        }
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

    /// The cluster as it was dumped, each object passed through `prepare`.
    pub(super) fn world(&self, seed: u64, prepare: fn(&Object) -> Object) -> World {
        let mut world =
            World::new(&self.systems, self.facts.clone(), self.proposal.at.unwrap_or_else(|| self.taken_at()), seed);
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
        objects.values().for_each(|object| world.restore(&prepare(object)));
        let served =
            snapshots.iter().flat_map(|snapshot| &snapshot.served).chain(self.needs.iter().map(|(kind, _)| kind));
        served.for_each(|kind| world.serve(KindRules::custom(kind.clone())));
        snapshots.iter().flat_map(|snapshot| &snapshot.unserved).for_each(|kind| world.unserve(kind));
        world.sight().coverage = Some(Arc::new(coverage.clone()));
        world.sight().blind_spots = self.distrusted.clone();
        world
    }

    /// A story of edits made before the operator starts, and of steps after it.
    pub(super) fn scenario(&self, without: &[String], edits: Vec<Edit>, steps: Vec<Deed>) -> Result<Scenario, String> {
        let cast: Vec<_> = crate::actors::builtin()
            .into_iter()
            .chain(self.systems.iter().flat_map(|system| system.actors.clone()))
            .collect();
        let names: Vec<&str> = cast.iter().map(|actor| actor.name()).collect();
        if let Some(unknown) = without.iter().find(|name| *name != "all" && !names.contains(&name.as_str())) {
            return Err(format!("unknown actor {unknown:?}: choose from all, {}", names.join(", ")));
        }
        let stopped =
            names.into_iter().filter(|name| without.iter().any(|unwanted| unwanted == "all" || unwanted == name));
        // The edits are steps, to be among the changes, but the operator starts only after them.
        let opening = if edits.is_empty() {
            Vec::new()
        } else {
            vec![Deed::Edit(edits), Deed::SetRunning("operator".into(), true)]
        };
        let stopped = stopped.chain((!opening.is_empty()).then_some("operator"));
        let preparation = stopped.map(|name| Deed::SetRunning(name.into(), false));
        let step = |deed| Step { line: 0, deed };
        Ok(Scenario {
            title: String::new(),
            systems: self.systems.clone(),
            facts: self.facts.clone(),
            replicas: 1,
            preparation: preparation.map(step).collect(),
            steps: opening.into_iter().chain(steps).map(step).collect(),
            ends_stuck: false,
            source: String::new(),
            contents: BTreeMap::new(),
        })
    }

    /// Plays a story, again and again until it asks for nothing that has not been looked for in the dump.
    pub(super) fn play(&mut self, scenario: &Scenario) -> Outcome {
        loop {
            let mut outcome =
                Play::in_world(self.world(0, Object::clone), scenario, &Choices::default(), Rigour::Open).finish();
            let asked = outcome.world.sight().asked.clone();
            if self.require(asked.iter().cloned()) {
                continue;
            }
            // Creating something is a guess if the dump never looked where it goes.
            let created = outcome
                .world
                .timeline()
                .changes()
                .filter(|(entry, change)| change.old.is_none() && self.is_operator(entry.actor));
            let guessed: BTreeSet<&Key> = created
                .map(|(_, change)| change.object().key())
                .filter(|key| !self.selection.coverage.would_show(key))
                .collect();
            let before = self.distrusted.len();
            self.distrusted.extend(asked.into_iter().filter(|source| guessed.iter().any(|key| source.covers(key))));
            if self.distrusted.len() == before {
                return outcome;
            }
        }
    }

    /// What a run needed and the dump or the proposal lacked.
    pub(super) fn gaps(&self, outcome: &mut Outcome) -> Vec<Gap> {
        let mut gaps: BTreeSet<Gap> = outcome.world.sight().blind_spots.iter().map(Gap::uncollected).collect();
        if outcome.unfinished().iter().any(|(_, action)| action.wait() == Some(&Wait::Content)) {
            gaps.insert(Gap::content());
        }
        gaps.into_iter().collect()
    }
}

fn choose(known: &[System], proposal: &Proposal, glance: &Selection) -> Result<Vec<System>, String> {
    let choices = known.iter().map(|system| system.bundle.name).collect::<Vec<_>>().join(", ");
    if let Some(unknown) =
        proposal.controllers.iter().find(|name| !known.iter().any(|system| system.bundle.name == *name))
    {
        return Err(format!("unknown controller {unknown:?}: choose from {choices}"));
    }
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
