//! The operator's shell, simulated: processes, and the watches that feed them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use evenkeel_core::engine::{Candidacy, Engine, Output, Role, WatchEvent, WatchId};
use evenkeel_core::prelude::*;
use foldhash::HashMap;

use super::oversight::key_of;
use super::{Pending, World};
use crate::api::Change;
use crate::check::{Decided, Violation};

#[derive(Clone)]
pub(super) struct Process {
    pub(super) engine: Engine,
    pub(super) feeds: BTreeMap<WatchId, Feed>,
    /// The feeds, by the kind, namespace and name that they select.
    watches_on: HashMap<Key, Vec<WatchId>>,
    /// How far its clock is ahead of the true one.
    pub(super) skew: Duration,
    /// Whether the engine has been handed something since it was last polled.
    pub(super) has_news: bool,
    pub(super) paused_until: Time,
    /// The rights that its controllers declare; `None` if one of them declares none.
    pub(super) access: Option<Arc<[Access]>>,
}

/// One watch, between the server and the engine.
#[derive(Clone)]
pub(super) struct Feed {
    pub(super) source: Source,
    /// `None` until it has listed.
    pub(super) events: Option<VecDeque<WatchEvent>>,
    pub(super) stalled_until: Time,
    is_scheduled: bool,
}

impl Process {
    pub(super) fn due(&self, now: Time) -> Option<Time> {
        let due =
            if self.has_news { Some(now) } else { self.engine.poll_deadline().map(|deadline| deadline - self.skew) };
        due.map(|due| due.max(self.paused_until))
    }

    fn close_feed(&mut self, watch: WatchId) -> Option<Feed> {
        let feed = self.feeds.remove(&watch)?;
        self.watches_on.entry(key_of(&feed.source)).or_default().retain(|other| *other != watch);
        Some(feed)
    }

    fn watches_covering(&self, key: &Key) -> BTreeSet<WatchId> {
        let (namespace, name) = (key.namespace.as_str(), key.name.as_str());
        let scopes = [("", ""), (namespace, ""), ("", name), (namespace, name)].into_iter();
        scopes
            .filter_map(|(namespace, name)| self.watches_on.get(&key.kind.key(namespace, name)))
            .flatten()
            .copied()
            .collect()
    }

    pub(super) fn leads(&self, now: Time) -> bool {
        self.engine.setup().controllers.iter().all(|controller| self.engine.leads(controller.name(), now + self.skew))
    }
}

impl World {
    /// Stops the operator at once. Requests that it has sent still land.
    pub fn stop_operator(&mut self) {
        self.processes.clear();
        self.agenda.retain(|_, pending| !matches!(pending, Pending::Start));
    }

    /// Starts the operator afresh, after any change to its facts.
    pub fn restart_operator(&mut self, change: impl FnOnce(&mut Facts)) {
        self.stop_operator();
        change(&mut Arc::make_mut(&mut self.setup).facts);
        for _ in 0..self.replicas {
            self.start_process(self.replicas > 1);
        }
    }

    pub(super) fn start_process(&mut self, elects: bool) -> u32 {
        self.started += 1;
        let Setup { controllers, facts } = &*self.setup;
        let candidacy =
            || Candidacy { identity: identity(self.started), namespace: facts.namespace.clone(), lease_name: None };
        let role = match (self.is_dry_run, elects) {
            (true, _) => Role::DryRun,
            (_, true) => Role::Candidate(candidacy()),
            _ => Role::Sole,
        };
        let engine = Engine::new(self.setup.clone()).in_role(role);
        let is_declared = controllers.iter().all(|controller| !controller.access(facts).is_empty());
        let access = is_declared
            .then(|| controllers.iter().flat_map(|controller| Access::needed_by(&**controller, facts)).collect());
        let (feeds, watches_on, skew) = Default::default();
        let process = Process { engine, feeds, watches_on, skew, has_news: true, paused_until: self.now, access };
        self.processes.insert(self.started, process);
        self.started
    }

    /// Polls a process's engine dry.
    pub(super) fn drive(&mut self, id: u32) {
        while let Some(process) = self.processes.get_mut(&id) {
            process.has_news = false;
            match process.engine.poll_output(self.now + process.skew) {
                None => return,
                Some(Output::StartWatch(watch, source)) => {
                    let verdict = process.check_watch(&source);
                    process.watches_on.entry(key_of(&source)).or_default().push(watch);
                    process
                        .feeds
                        .insert(watch, Feed { source, events: None, stalled_until: self.now, is_scheduled: false });
                    self.schedule_feed(id, watch);
                    self.judge(verdict);
                }
                Some(Output::StopWatch(watch)) => drop(process.close_feed(watch)),
                Some(Output::Withheld(..) | Output::Leading(..)) => {}
                Some(Output::Send(outgoing)) => {
                    self.judge(self.check_request(id, &outgoing));
                    let arrival = self.arrival();
                    self.schedule(arrival, Pending::Request(id, outgoing));
                }
                Some(Output::Decided(event, actions)) => self.check_decision(id, &event, &actions),
                Some(Output::Panicked(event)) => self.judge(Err(Violation::new("no decision panics", event.subject))),
            }
        }
    }

    fn check_decision(&mut self, process: u32, event: &Event, actions: &[Action]) {
        let engine = &self.processes[&process].engine;
        self.sight.note_decision(engine, event);
        let verdict = actions.iter().try_for_each(|action| {
            let Some(write) = action.write() else { return Ok(()) };
            let decided = Decided {
                write,
                after: write.after(),
                event,
                engine,
                process,
                clock_jumped: self.clock_jumped,
                server: &self.server,
            };
            let verdict = self.invariants.iter_mut().try_for_each(|invariant| invariant.decided(&decided));
            verdict.map_err(|violation| violation.about(format_args!("{} decided to {action}", event.controller)))
        });
        self.judge(verdict);
    }

    pub(super) fn fan_out(&mut self, change: &Change) {
        let mut fed = Vec::new();
        for (id, process) in &mut self.processes {
            for watch in process.watches_covering(change.object().key()) {
                if let Some(feed) = process.feeds.get_mut(&watch)
                    && let Some(events) = &mut feed.events
                    && let Some(event) = change.event_for(&feed.source)
                {
                    events.push_back(event);
                    fed.push((*id, watch));
                }
            }
        }
        fed.into_iter().for_each(|(id, watch)| self.schedule_feed(id, watch));
    }

    pub(super) fn schedule_feed(&mut self, id: u32, watch: WatchId) {
        let feed = self.processes.get_mut(&id).and_then(|process| process.feeds.get_mut(&watch));
        let Some(feed) = feed.filter(|feed| !feed.is_scheduled) else { return };
        feed.is_scheduled = true;
        let time = feed.stalled_until.max(self.arrival());
        self.schedule(time, Pending::Feed(id, watch));
    }

    /// Lists, or hands over waiting events: all of them, or under jitter only the first few.
    pub(super) fn feed(&mut self, id: u32, watch: WatchId) {
        let Some(feed) = self.processes.get_mut(&id).and_then(|process| process.feeds.get_mut(&watch)) else { return };
        feed.is_scheduled = false;
        if self.now < feed.stalled_until {
            return self.schedule_feed(id, watch);
        }
        let Some(events) = &mut feed.events else {
            let source = feed.source.clone();
            return self.list_for(id, watch, source);
        };
        let count = self.jitter.as_mut().map_or(events.len(), |jitter| jitter.usize(1..=events.len().max(1)));
        let batch: Vec<WatchEvent> = events.drain(..count.min(events.len())).collect();
        if !events.is_empty() {
            self.schedule_feed(id, watch);
        }
        self.hand_to(id, |engine, _| batch.into_iter().for_each(|event| engine.handle_watch_event(watch, event)));
    }

    fn list_for(&mut self, id: u32, watch: WatchId, source: Source) {
        let refusal = self.sight.blind_spot(&source).or_else(|| self.refusal(&source.kind));
        match refusal.map_or_else(|| self.server.execute(&Call::List(source), self.now), Err) {
            Ok(Reply::List(listing)) => {
                if let Some(feed) = self.processes.get_mut(&id).and_then(|process| process.feeds.get_mut(&watch)) {
                    feed.events = Some(VecDeque::new());
                }
                self.hand_to(id, |engine, _| engine.handle_listing(watch, listing));
            }
            Ok(_) => {}
            Err(error) => self.fail_watch(id, watch, error),
        }
    }

    pub(super) fn fail_watch(&mut self, id: u32, watch: WatchId, error: ApiError) {
        if let Some(feed) = self.processes.get_mut(&id).and_then(|process| process.close_feed(watch)) {
            if !super::Sight::is_blind_spot(&error) {
                self.note(
                    "operator",
                    super::Happening::Requested(format!("watch {}", feed.source), Err(error.clone())),
                    "",
                );
            }
            self.hand_to(id, |engine, now| engine.handle_watch_failure(watch, error, now));
        }
    }

    pub(super) fn hand_to(&mut self, id: u32, hand: impl FnOnce(&mut Engine, Time)) {
        if let Some(process) = self.processes.get_mut(&id) {
            hand(&mut process.engine, self.now + process.skew);
            process.has_news = true;
        }
    }
}

pub(super) fn identity(process: u32) -> Text {
    format!("operator-{process}").into()
}
