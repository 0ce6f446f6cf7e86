//! A whole cluster as one value: the API server, the operator, the other actors and a virtual clock.
//!
//! Everything takes time, and the next thing due happens next. A seed varies the delays and nothing else is left to
//! chance, so a seed and a list of faults replay exactly.

mod desk;
mod fault;
mod operator;
mod oversight;
mod requests;
mod striking;
mod timeline;

use std::collections::BTreeMap;
use std::sync::Arc;

use desk::Desk;
use evenkeel_core::engine::{Engine, Outgoing, RequestId, WatchId};
use evenkeel_core::prelude::*;
pub use fault::Fault;
use operator::Process;
pub use oversight::Sight;
pub use striking::Moment;
pub use timeline::{Entry, Happening, Lives, NetChange, Timeline};

use crate::actors::{Cast, Cluster, Stage};
use crate::api::{ApiServer, Change};
use crate::check::{Invariant, Rest, Verdict, Violation};
use crate::systems::{System, actors_of, server_for};

/// Something on its way.
#[derive(Clone)]
enum Pending {
    /// A request reaches the server.
    Request(u32, Outgoing),
    /// A write that its sender has given up on reaches the server.
    Stray(Outgoing),
    /// A reply reaches the operator.
    Reply(u32, RequestId, Result<Reply, ApiError>),
    /// A watch has something to deliver.
    Feed(u32, WatchId),
    /// The operator starts.
    Start,
    /// A process ends.
    Exit(u32),
    /// An outage ends. Without this the clock would run on to the next timer, however far.
    Recovery,
}

/// Whose turn it is. At one moment they go in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Pending,
    Operator(u32),
    Actor(&'static str),
}

/// A cluster with an operator in it.
#[derive(Clone)]
pub struct World {
    now: Time,
    server: ApiServer,
    cast: Cast,
    /// What the operator runs when it next starts.
    setup: Arc<Setup>,
    processes: BTreeMap<u32, Process>,
    started: u32,
    /// How many processes run. More than one elect a leader.
    replicas: u32,
    /// Whether they write nothing.
    is_dry_run: bool,
    sight: Sight,
    agenda: BTreeMap<(Time, u64), Pending>,
    scheduled: u64,
    /// Varies the delays; without it they are all the same.
    jitter: Option<fastrand::Rng>,
    /// The faults that lie in wait for a request.
    armed: Vec<Fault>,
    /// The kinds that the operator cannot reach, with the status that it gets and until when.
    unserved: BTreeMap<Text, (u16, Time)>,
    /// When a passing fault last made something fail. That failure says nothing of whether a retry will work.
    last_blow: Time,
    meddled: bool,
    clock_jumped: bool,
    invariants: Vec<Box<dyn Invariant>>,
    violation: Option<Violation>,
    timeline: Timeline,
    /// The last change that a controller made, and how many it has made.
    operator_changes: (u64, Option<Key>),
}

impl World {
    /// An empty cluster that serves the systems' kinds. The operator is not running yet.
    pub fn new(systems: &[System], facts: Facts, now: Time, seed: u64) -> Self {
        let controllers = systems.iter().flat_map(|system| system.bundle.controllers.clone()).collect();
        Self {
            now,
            server: server_for(systems),
            cast: Cast::new(actors_of(systems)),
            setup: Arc::new(Setup { controllers, facts }),
            processes: BTreeMap::new(),
            started: 0,
            replicas: 1,
            is_dry_run: false,
            sight: Sight::default(),
            agenda: BTreeMap::new(),
            scheduled: 0,
            jitter: (seed != 0).then(|| fastrand::Rng::with_seed(seed)),
            armed: Vec::new(),
            unserved: BTreeMap::new(),
            last_blow: Time::default(),
            meddled: false,
            clock_jumped: false,
            invariants: systems.iter().flat_map(|system| system.invariants.clone()).collect(),
            violation: None,
            timeline: Timeline::default(),
            operator_changes: (0, None),
        }
    }

    /// The true time.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The true state of the cluster.
    pub fn server(&self) -> &ApiServer {
        &self.server
    }

    /// The other actors.
    pub fn cast(&self) -> &Cast {
        &self.cast
    }

    /// The other actors, to stop or hinder them.
    pub fn cast_mut(&mut self) -> &mut Cast {
        &mut self.cast
    }

    /// What has happened so far.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// What has happened, to strike out what is not to count among the net changes.
    pub fn timeline_mut(&mut self) -> &mut Timeline {
        &mut self.timeline
    }

    /// The controllers that the operator runs.
    pub fn controllers(&self) -> &[Arc<dyn Controller>] {
        &self.setup.controllers
    }

    /// What the operator knows about itself.
    pub fn facts(&self) -> &Facts {
        &self.setup.facts
    }

    /// The first promise that was broken.
    pub fn violation(&self) -> Option<&Violation> {
        self.violation.as_ref()
    }

    /// The operator, if it is running.
    pub fn engine(&self) -> Option<&Engine> {
        self.leader().map(|(_, process)| &process.engine)
    }

    /// The process that leads, or else the oldest.
    fn leader(&self) -> Option<(&u32, &Process)> {
        self.processes.iter().find(|(_, process)| process.leads(self.now)).or(self.processes.first_key_value())
    }

    /// Sets how many processes the operator next starts with.
    pub fn set_replicas(&mut self, replicas: u32) {
        self.replicas = replicas;
    }

    /// Has the operator write nothing from its next start on.
    pub fn in_dry_run(self) -> Self {
        Self { is_dry_run: true, ..self }
    }

    /// Checks none of the systems' invariants from now on.
    pub fn unchecked(self) -> Self {
        Self { invariants: Vec::new(), ..self }
    }

    /// What is known of a cluster that comes from a dump, and what the operator has asked of it.
    pub fn sight(&mut self) -> &mut Sight {
        &mut self.sight
    }

    /// Stops serving a kind.
    pub fn unserve(&mut self, kind: &Kind) {
        self.server.unserve(kind);
    }

    /// What the operator would decide about each of its subjects now.
    pub fn rehearse(&self) -> Vec<(Event, Vec<Action>)> {
        self.leader().into_iter().flat_map(|(_, process)| process.engine.rehearse(self.now + process.skew)).collect()
    }

    /// How many changes the operator has made to stored objects, Events and Leases aside, and to which one last.
    pub fn operator_changes(&self) -> &(u64, Option<Key>) {
        &self.operator_changes
    }

    /// Stores an object as a dump has it. Actors learn of it as of something that was always there.
    pub fn restore(&mut self, object: &Object) {
        let stored = self.server.restore(object);
        self.server.take_changes();
        let change = Change { old: Some(stored.clone()), version: stored.version(), new: Some(stored) };
        self.invariants.iter_mut().for_each(|invariant| invariant.changed(&change));
        self.cast.notify(&change, self.now);
    }

    /// Starts to serve a kind.
    pub fn serve(&mut self, rules: crate::api::KindRules) {
        self.server.serve(rules);
    }

    /// Lets someone other than the operator and the cast use the cluster.
    pub fn act_as<T>(&mut self, actor: &'static str, act: impl FnOnce(&mut Stage<'_>) -> T) -> T {
        let now = self.now;
        self.at_desk(actor, |desk, cast| act(&mut Stage::new(desk, cast.broken(), now))).0
    }

    /// Adds a line to the timeline.
    pub fn note(&mut self, actor: &'static str, happening: Happening, reason: impl Into<Text>) {
        self.timeline.entries.push(Entry { time: self.now, actor, happening, reason: reason.into() });
    }

    /// Whether anyone has work in hand. Waits do not count, nor failures that have persisted since `since`.
    pub fn is_busy(&self, since: Time) -> bool {
        !self.agenda.is_empty()
            || self.cast.is_busy()
            || self.leader().is_some_and(|(_, process)| !self.is_dry_run && !process.leads(self.now))
            || self.processes.values().any(|process| {
                process.has_news
                    || self.now < process.paused_until
                    || process.engine.is_busy(since.max(self.healed_at()) + process.skew)
            })
    }

    fn healed_at(&self) -> Time {
        self.unserved.values().map(|(_, until)| *until).fold(self.last_blow, Time::max)
    }

    fn next_turn(&self) -> Option<(Time, Turn)> {
        let pending = self.agenda.first_key_value().map(|((time, _), _)| (*time, Turn::Pending));
        let operators =
            self.processes.iter().filter_map(|(id, process)| Some((process.due(self.now)?, Turn::Operator(*id))));
        let actor = self.cast.next_step().map(|(time, actor)| (time, Turn::Actor(actor)));
        pending.into_iter().chain(operators).chain(actor).map(|(time, turn)| (time.max(self.now), turn)).min()
    }

    /// Has the next thing happen, if it is due by `limit`. Otherwise moves the clock there and returns false.
    pub fn step(&mut self, limit: Time) -> bool {
        let Some((time, turn)) = self.next_turn().filter(|(time, _)| *time <= limit) else {
            self.now = self.now.max(limit);
            return false;
        };
        self.now = time;
        match turn {
            Turn::Pending => self.deliver_next(),
            Turn::Operator(id) => self.drive(id),
            Turn::Actor(actor) => drop(self.at_desk(actor, |desk, cast| cast.step(desk, time))),
        }
        true
    }

    /// Checks what the invariants promise of a cluster at rest, and that the operator has slept through nothing.
    pub fn check_at_rest(&self, timers_ran_out: bool) -> Verdict {
        let Some((id, process)) = self.leader() else { return Ok(()) };
        let (engine, now) = (&process.engine, self.now + process.skew);
        for action in engine.rehearse(now).flat_map(|(_, actions)| actions) {
            let is_due = process.due(self.now).is_some_and(|due| due <= self.now);
            if action.write().is_some_and(|write| engine.failure(write.key()).is_none()) && !is_due {
                return Err(Violation::new("whatever is to be written wakes its subject", action));
            }
        }
        let healthy = self.cast.is_healthy();
        let rest = Rest { server: &self.server, engine, process: *id, now, timers_ran_out, healthy };
        self.invariants.iter().try_for_each(|invariant| invariant.at_rest(&rest))
    }

    fn deliver_next(&mut self) {
        match self.agenda.pop_first().map(|(_, pending)| pending) {
            Some(Pending::Request(process, outgoing)) => self.receive(process, outgoing),
            Some(Pending::Stray(outgoing)) => drop(self.serve_request(&outgoing)),
            Some(Pending::Reply(process, request, result)) => self.reply(process, request, result),
            Some(Pending::Feed(process, watch)) => self.feed(process, watch),
            Some(Pending::Start) => _ = self.start_process(self.replicas > 1),
            Some(Pending::Exit(process)) => drop(self.processes.remove(&process)),
            Some(Pending::Recovery) | None => {}
        }
    }

    fn schedule(&mut self, time: Time, pending: Pending) {
        self.scheduled += 1;
        self.agenda.insert((time, self.scheduled), pending);
    }

    /// When something sent now arrives.
    fn arrival(&mut self) -> Time {
        self.now + Duration::milliseconds(self.jitter.as_mut().map_or(2, |jitter| 1 << jitter.u32(0..7)))
    }

    /// Gives one party the API server, then tells everyone what they changed. Returns those changes too.
    fn at_desk<T>(
        &mut self,
        actor: &'static str,
        act: impl FnOnce(&mut dyn Cluster, &mut Cast) -> T,
    ) -> (T, Vec<Change>) {
        let mut desk =
            Desk { server: &mut self.server, broken: self.cast.broken().clone(), now: self.now, changes: Vec::new() };
        let result = act(&mut desk, &mut self.cast);
        let changes = desk.changes;
        let announce = |(change, reason): (Change, Text)| {
            self.invariants.iter_mut().for_each(|invariant| invariant.changed(&change));
            self.cast.notify(&change, self.now);
            self.fan_out(&change);
            if !is_renewal(&change) {
                self.note(actor, Happening::Changed(change.clone()), reason);
            }
            change
        };
        (result, changes.into_iter().map(announce).collect())
    }

    fn judge(&mut self, verdict: Verdict) {
        if self.violation.is_none() {
            self.violation = verdict.err();
        }
    }
}

fn is_renewal(change: &Change) -> bool {
    let holder = |side: &Option<Object>| side.as_ref().map(|lease| lease["spec"]["holderIdentity"].text());
    *change.object().kind() == kinds::LEASE && holder(&change.old) == holder(&change.new)
}
