//! What the simulator knows of the world around each bundle of controllers.

mod operands;
mod pulp;
mod samples;
mod works;

use evenkeel_core::prelude::*;

use crate::actors::Actor;
use crate::api::{ApiServer, KindRules};
use crate::check::Invariant;

/// A bundle of controllers, and the model of its surroundings.
#[derive(Clone)]
pub struct System {
    /// The controllers.
    pub bundle: Bundle,
    /// The kinds that they need beyond Kubernetes' own.
    pub kinds: Vec<KindRules>,
    /// The kinds that users write to ask something of them. A dump that holds one is about this system.
    pub roots: Vec<Kind>,
    /// The release that a cluster says it runs, for controllers that care.
    pub release_in: fn(&Object) -> Option<Text>,
    /// Takes out of a dumped object what would keep the controllers from recording a digest of secret values afresh.
    pub without_digests: fn(&Object) -> Object,
    /// What a subject makes from a Secret. If that is redacted and one of them is missing, a rehearsal has a gap.
    pub made_from: fn(&Object, &Object) -> Vec<Key>,
    /// What a plan calls the hazard of a new Job.
    pub job_hazard: fn(&Object) -> Option<&'static str>,
    /// The objects that any cluster they run in has.
    pub objects: Vec<Object>,
    /// The namespace that the operator runs in, unless a scenario says otherwise.
    pub namespace: &'static str,
    /// How long they may rightly miss a change to something that cannot be watched.
    pub blind_for: Duration,
    /// Their neighbours.
    pub actors: Vec<Box<dyn Actor>>,
    /// What they promise.
    pub invariants: Vec<Box<dyn Invariant>>,
    /// Takes out of an object whatever may rightly differ between two runs, or with `None` the whole object. UIDs,
    /// versions, generations and times are already gone. Each exemption needs a comment that says why.
    pub normalise: fn(Object) -> Option<Object>,
    /// Whether an object may rightly be created or deleted more often after a fault. Each exemption needs its reason.
    pub uncounted: fn(&Key) -> bool,
}

impl System {
    /// Controllers in a cluster that serves the kinds that they define, and has no other actor or invariant yet.
    pub fn new(bundle: Bundle) -> Self {
        let (objects, actors, invariants) = Default::default();
        let defined: Vec<Definition> =
            bundle.controllers.iter().flat_map(|controller| controller.definitions()).collect();
        Self {
            bundle,
            kinds: defined.iter().map(|definition| KindRules::defined_by(&definition.crd())).collect(),
            roots: defined.into_iter().map(|definition| definition.kind).collect(),
            release_in: |_| None,
            without_digests: Object::clone,
            made_from: |_, _| Vec::new(),
            job_hazard: |_| None,
            objects,
            namespace: "default",
            blind_for: Duration::zero(),
            actors,
            invariants,
            normalise: Some,
            uncounted: |_| false,
        }
    }
}

/// An empty server with these systems' kinds.
pub(crate) fn server_for(systems: &[System]) -> ApiServer {
    let mut server = ApiServer::default();
    systems.iter().flat_map(|system| &system.kinds).for_each(|rules| server.serve(rules.clone()));
    server
}

/// Everyone but the operator in a cluster with these systems.
pub(crate) fn actors_of(systems: &[System]) -> Vec<Box<dyn Actor>> {
    crate::actors::builtin().into_iter().chain(systems.iter().flat_map(|system| system.actors.clone())).collect()
}

/// The systems of every bundle that evenkeel ships.
pub fn shipped() -> Vec<System> {
    vec![samples::system(), works::system(), operands::system(), pulp::system()]
}
