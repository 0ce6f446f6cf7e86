//! Using a control plane in the words of a scenario.

use std::collections::BTreeSet;

use evenkeel_core::prelude::*;
use evenkeel_sim::actors::{Cluster, Stage};
use evenkeel_sim::api::KindRules;
use evenkeel_sim::scenario::{Deed, Scenario, Step};

use super::{ControlPlane, eventually};

impl Cluster for &ControlPlane {
    fn execute(&mut self, call: &Call, _: &str) -> Result<Reply, ApiError> {
        self.call(call)
    }

    fn kinds(&self) -> Vec<&KindRules> {
        self.kinds.kinds().collect()
    }
}

impl ControlPlane {
    /// Starts one that serves the kinds of these shipped controllers, and holds what any cluster of theirs does.
    pub fn start_for(controllers: &str) -> Option<Self> {
        let mut plane = Self::start()?;
        plane.prepare(&crate::scenario(&format!("controllers: [{controllers}]")));
        Some(plane)
    }

    /// Serves kinds through CRDs that have no schema.
    pub fn define(&mut self, kinds: impl IntoIterator<Item = KindRules>) {
        let kinds: Vec<KindRules> = kinds.into_iter().collect();
        for rules in &kinds {
            let mut definition = rules.definition().json().clone();
            definition["metadata"]["annotations"]["api-approved.kubernetes.io"] = "unapproved, for tests".into();
            self.call(&Call::Create(Object::new(definition).expect("a manifest"))).expect("a valid definition");
            self.kinds.serve(rules.clone());
        }
        kinds
            .into_iter()
            .for_each(|rules| drop(eventually(|| self.call(&Call::List(Source::all(rules.kind.clone()))))));
    }

    /// Makes one request as the administrator.
    pub fn call(&self, call: &Call) -> Result<Reply, ApiError> {
        self.runtime.block_on(self.client.execute(call))
    }

    /// Lends the administrator's connection as an actor has it.
    pub fn act<T>(&self, act: impl FnOnce(&mut Stage<'_>) -> T) -> T {
        act(&mut Stage::new(&mut &*self, &BTreeSet::new(), chrono::Utc::now()))
    }

    /// Every object of these kinds.
    pub fn objects_of<'a>(&self, kinds: impl Iterator<Item = &'a KindRules>) -> Vec<Object> {
        kinds.flat_map(|rules| self.act(|stage| stage.list(Source::all(rules.kind.clone())))).collect()
    }

    /// Every object of the kinds that the simulator knows, and of every custom kind.
    pub fn objects(&self) -> Vec<Object> {
        let mut kinds = self.kinds.clone();
        let definitions = self.act(|stage| stage.list(Source::all(kinds::CRD)));
        definitions.iter().for_each(|definition| kinds.serve(KindRules::defined_by(definition)));
        self.objects_of(kinds.kinds())
    }

    /// Serves what a scenario needs, and creates the objects that it starts with.
    pub fn prepare(&mut self, scenario: &Scenario) {
        let kinds = scenario.systems.iter().flat_map(|system| system.kinds.clone());
        self.define(kinds.filter(|rules| self.kinds.rules(&rules.kind).is_err()).collect::<Vec<_>>());
        self.create(scenario);
    }

    /// Creates the objects that a scenario starts with.
    pub fn create(&self, scenario: &Scenario) {
        let edits = scenario.preparation.iter().filter(|step| matches!(step.deed, Deed::Edit(_)));
        self.take(&edits.cloned().collect::<Vec<_>>());
    }

    /// Takes steps written as in a scenario: `apply`, `patch`, `delete`, and `expect`, which waits until it is met.
    #[track_caller]
    pub fn steps(&self, steps: &str) {
        let names: Vec<&str> = evenkeel_sim::systems::shipped().iter().map(|system| system.bundle.name).collect();
        self.take(&crate::scenario(&format!("controllers: [{}]\nsteps:\n{steps}", names.join(", "))).steps);
    }

    /// Like [`steps`](Self::steps), for steps that have been read already.
    #[track_caller]
    pub fn take(&self, steps: &[Step]) {
        for step in steps {
            match &step.deed {
                Deed::Edit(edits) => {
                    self.act(|stage| edits.iter().try_for_each(|edit| edit.make(stage))).expect("the server takes it")
                }
                Deed::Expect(claims) => {
                    eventually(|| self.act(|stage| claims.iter().try_for_each(|claim| claim.check(stage))))
                }
                other => panic!("only a simulator can {other}"),
            }
        }
    }

    /// The requests of everyone but the administrator so far, Leases aside, like `patch configs`.
    pub fn operator_requests(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.folder().join("audit.log")).unwrap_or_default();
        let events = log.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok());
        let counts = |event: &Json| {
            event["stage"] == if event["verb"] == "watch" { "ResponseStarted" } else { "ResponseComplete" }
                && event["objectRef"]["resource"] != "leases"
        };
        events
            .filter(counts)
            .map(|event| format!("{} {}", event["verb"].str(), event["objectRef"]["resource"].str()))
            .collect()
    }

    /// Those of the [`operator_requests`](Self::operator_requests) that are writes.
    pub fn operator_writes(&self) -> Vec<String> {
        self.operator_requests()
            .into_iter()
            .filter(|request| !["get ", "list ", "watch "].iter().any(|read| request.starts_with(read)))
            .collect()
    }

    /// Waits until the operator has started a watch, and has then made no request for a second.
    pub fn await_silence(&self, since_request: usize) {
        let mut seen = 0;
        eventually(|| {
            std::thread::sleep(std::time::Duration::from_secs(1));
            let requests = self.operator_requests();
            let is_silent = std::mem::replace(&mut seen, requests.len()) == requests.len();
            (is_silent && requests[since_request..].iter().any(|request| request.starts_with("watch")))
                .then_some(())
                .ok_or("the operator is not silent")
        });
    }
}
