//! Playing a scenario on a real control plane, with the simulator's actors and a clock that skips the waits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use evenkeel_core::engine::{Engine, Output, Request, WatchId};
use evenkeel_core::prelude::*;
use evenkeel_kube::Update;
use evenkeel_sim::actors::{Cast, Cluster, Stage};
use evenkeel_sim::check::EndState;
use evenkeel_sim::scenario::{Deed, Scenario, Step};
use tokio::task::JoinHandle;

use super::company::Company;
use super::{ControlPlane, eventually};

/// With no news for this long, the watches are taken to have caught up.
const QUIET: std::time::Duration = std::time::Duration::from_millis(40);

/// Fails unless the scenario meets its expectations on a real control plane, and ends there as in the simulator.
pub fn assert_plays_alike_for_real(scenario: &Scenario) {
    let Some(mut plane) = ControlPlane::start() else { return };
    plane.define(scenario.systems.iter().flat_map(|system| system.kinds.clone()));
    plane.start_garbage_collector();
    let simulated = crate::play(scenario);
    let mut live = Live::new(plane, scenario);
    let mut not_ours: BTreeSet<Key> = live.objects().iter().map(|object| object.key().clone()).collect();
    not_ours.retain(|key| simulated.world.server().get(key).is_none());
    scenario.preparation.iter().for_each(|step| live.take(step));
    live.restart();
    for step in &scenario.steps {
        live.settle(live.now());
        live.take(step);
    }
    // The real server adds much to a CRD, and keeps its own affairs in its own namespaces.
    let counts = |object: &&Object| {
        !not_ours.contains(object.key()) && *object.kind() != kinds::CRD && !object.namespace().starts_with("kube-")
    };
    let expected = EndState::of(simulated.world.server().objects().filter(counts), &scenario.systems);
    eventually(|| {
        live.settle(live.now());
        EndState::of(live.objects().iter().filter(counts), &scenario.systems).matches(&expected, &scenario.title)
    });
}

enum News {
    /// For the engine that was started this many starts in.
    Engine(u32, WatchId, Result<Update, ApiError>),
    Cast(Kind, Update),
}

struct Live {
    setup: Setup,
    engine: Option<Engine>,
    starts: u32,
    watches: BTreeMap<WatchId, JoinHandle<()>>,
    company: Company,
    news: (Sender<News>, Receiver<News>),
    plane: ControlPlane,
}

impl Live {
    fn new(plane: ControlPlane, scenario: &Scenario) -> Self {
        let controllers = scenario.systems.iter().flat_map(|system| system.bundle.controllers.clone()).collect();
        let cast = Cast::new(scenario.systems.iter().flat_map(|system| system.actors.clone()).collect());
        let (setup, news) = (Setup { controllers, facts: scenario.facts.clone() }, channel());
        let sender = news.0.clone();
        let company = Company::new(&plane, cast, move |kind, update| drop(sender.send(News::Cast(kind, update))));
        Self { setup, engine: None, starts: 0, watches: BTreeMap::new(), company, news, plane }
    }

    fn now(&self) -> Time {
        self.company.now()
    }

    fn objects(&mut self) -> Vec<Object> {
        self.company.act(|_, server, _| self.plane.objects_of(server.kinds.kinds()))
    }

    fn stop(&mut self) {
        std::mem::take(&mut self.watches).into_values().for_each(|watch| watch.abort());
        (self.engine, self.starts) = (None, self.starts + 1);
    }

    fn restart(&mut self) {
        self.stop();
        self.engine = Some(Engine::new(Arc::new(self.setup.clone())));
    }

    fn take(&mut self, step: &Step) {
        let now = self.now();
        match &step.deed {
            Deed::Edit(edits) => {
                for edit in edits {
                    eventually(|| {
                        self.company.act(|_, server, now| edit.make(&mut Stage::new(server, &BTreeSet::new(), now)))
                    });
                }
            }
            Deed::Restart(restart) => {
                restart.apply(&mut self.setup.facts);
                self.restart();
            }
            Deed::Wait(span) => self.settle(now + *span),
            Deed::SetBroken(name, broken) => self.company.cast.set_broken(name, *broken, now),
            Deed::SetRunning(name, true) if name == "operator" => self.restart(),
            Deed::SetRunning(name, false) if name == "operator" => self.stop(),
            Deed::SetRunning(name, running) => self.company.cast.set_running(name, *running, now),
            Deed::Fault(fault) => assert!(fault.is_benign(), "only a simulator can do this: {fault}"),
            Deed::Expect(claims) => eventually(|| {
                self.settle(self.now());
                self.plane.act(|stage| claims.iter().try_for_each(|claim| claim.check(stage)))
            }),
        }
    }

    /// Runs until the clock has reached `until` and nobody has work in hand.
    fn settle(&mut self, until: Time) {
        let since = self.now();
        loop {
            self.drive_engine();
            let now = self.now();
            if self.company.cast.next_step().is_some_and(|(time, _)| time <= now) {
                self.company.act(|cast, server, now| cast.step(server, now));
            } else if let Ok(news) = self.news.1.recv_timeout(QUIET) {
                self.take_in(news);
            } else if !self.engine.iter().flat_map(Engine::unsynced).any(|(_, failure)| failure.is_none()) {
                let is_busy =
                    self.company.cast.is_busy() || self.engine.as_ref().is_some_and(|engine| engine.is_busy(since));
                if !is_busy && until <= now {
                    return;
                }
                let deadlines = [
                    self.company.cast.next_step().map(|(time, _)| time),
                    self.engine.as_ref().and_then(Engine::poll_deadline),
                    (now < until).then_some(until),
                ];
                self.company.skip_to(deadlines.into_iter().flatten().min().unwrap_or(now));
            }
        }
    }

    fn drive_engine(&mut self) {
        loop {
            let now = self.now();
            let Some(engine) = &mut self.engine else { return };
            match engine.poll_output(now) {
                None => return,
                Some(Output::StartWatch(id, source)) => {
                    let (client, news, start) = (self.plane.client.clone(), self.news.0.clone(), self.starts);
                    let watch = self.plane.runtime.spawn(async move {
                        let Err(error) =
                            client.watch(&source, |update| drop(news.send(News::Engine(start, id, Ok(update))))).await;
                        drop(news.send(News::Engine(start, id, Err(error))));
                    });
                    self.watches.insert(id, watch);
                }
                Some(Output::StopWatch(id)) => self.watches.remove(&id).into_iter().for_each(|watch| watch.abort()),
                Some(Output::Send(outgoing)) => {
                    let result = match &outgoing.request {
                        Request::Write(call) => self.company.act(|_, server, _| server.execute(call, "")),
                        Request::Ask(Question::Get(_) | Question::List(_) | Question::Serves(_)) => {
                            self.plane.runtime.block_on(self.plane.client.perform(&outgoing.request))
                        }
                        Request::Ask(question) => {
                            self.company.act(|cast, server, now| cast.answer(question, server, now))
                        }
                    };
                    engine.handle_reply(outgoing.id, result, now);
                }
                Some(Output::Panicked(event)) => panic!("the decision about {} panicked", event.subject),
                Some(_) => {}
            }
        }
    }

    fn take_in(&mut self, news: News) {
        let now = self.now();
        match (news, &mut self.engine) {
            (News::Engine(start, id, update), Some(engine)) if start == self.starts => match update {
                Ok(Update::Listed(listing)) => engine.handle_listing(id, listing),
                Ok(Update::Changed(event)) => engine.handle_watch_event(id, event),
                Err(error) => engine.handle_watch_failure(id, error, now),
            },
            (News::Engine(..), _) => {}
            (News::Cast(kind, update), _) => self.company.take_in(&kind, update),
        }
    }
}
