//! Playing a scenario on a real control plane, with the simulator's actors and a clock that skips the waits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use evenkeel_core::engine::{Engine, Output, Request, WatchEvent, WatchId};
use evenkeel_core::prelude::*;
use evenkeel_kube::Update;
use evenkeel_sim::actors::{Cast, Cluster, Stage};
use evenkeel_sim::api::{Admission, ApiServer, Change, KindRules};
use evenkeel_sim::check::EndState;
use evenkeel_sim::scenario::{Deed, Scenario, Step};
use tokio::task::JoinHandle;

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

/// A real server, behind the admission and calls that the simulator has for kinds that stand-in CRDs cannot imitate.
struct Admitted<'a> {
    plane: &'a ControlPlane,
    broken: BTreeSet<Text>,
    now: Time,
}

impl Cluster for Admitted<'_> {
    fn execute(&mut self, call: &Call, _: &str) -> Result<Reply, ApiError> {
        let (plane, now) = (self.plane, self.now);
        if let Call::Generate(secret, _) = call {
            // The simulator draws the values, so that both runs end with the same.
            let mut model = ApiServer::default();
            model.restore(&Object::named(kinds::NAMESPACE.cluster_key(secret.namespace()), Json::Null));
            let data = model.execute(call, now)?.object().map(|filled| filled["data"].clone()).unwrap_or_default();
            return plane.call(&Call::Create(secret.edited(|json| json["data"] = data)));
        }
        let Some(rules) = plane.kinds.rules(call.kind()).ok().filter(|rules| rules.custom) else {
            return plane.call(call);
        };
        let admit = |old, part, mut json: Json| {
            (rules.admit)(&Admission { old, part, server: &plane.kinds, now }, &mut json).map(|()| json)
        };
        match (call, rules.call) {
            (Call::Create(request), Some(handle)) => {
                let broken = self.broken.clone();
                handle(&mut Stage::new(self, &broken, now), request).map(|()| Reply::Object(request.clone()))
            }
            (Call::Create(object), None) => plane.call(&Call::Create(Object::named(
                object.key().clone(),
                admit(None, Part::Main, object.json().clone())?,
            ))),
            (Call::Patch { key, part, patch }, _) => {
                let Reply::Object(old) = plane.call(&Call::Get(key.clone()))? else { return plane.call(call) };
                let sent = old.edited(|json| json.merge(patch));
                let admitted = admit(Some(&old), *part, sent.json().clone())?;
                let Some(amendment) = sent.patch_to(&admitted) else { return plane.call(call) };
                let send = |part, patch| plane.call(&Call::Patch { key: key.clone(), part, patch });
                match part {
                    Part::Status => plane.call(call).and_then(|_| send(Part::Main, amendment)),
                    _ => send(*part, old.patch_to(&admitted).unwrap_or_else(Json::object)),
                }
            }
            _ => plane.call(call),
        }
    }

    fn kinds(&self) -> Vec<&KindRules> {
        self.plane.kinds.kinds().collect()
    }
}

enum News {
    /// For the engine that was started this many starts in.
    Engine(u32, WatchId, Result<Update, ApiError>),
    Cast(Update),
}

struct Live {
    setup: Setup,
    engine: Option<Engine>,
    starts: u32,
    watches: BTreeMap<WatchId, JoinHandle<()>>,
    cast: Cast,
    /// What the cast has been told of.
    seen: BTreeMap<Key, Object>,
    news: (Sender<News>, Receiver<News>),
    skipped: Duration,
    plane: ControlPlane,
}

impl Live {
    fn new(plane: ControlPlane, scenario: &Scenario) -> Self {
        let controllers = scenario.systems.iter().flat_map(|system| system.bundle.controllers.clone()).collect();
        let cast = Cast::new(scenario.systems.iter().flat_map(|system| system.actors.clone()).collect());
        let (setup, (watches, seen, skipped)) =
            (Setup { controllers, facts: scenario.facts.clone() }, Default::default());
        let live = Self { setup, engine: None, starts: 0, watches, cast, seen, news: channel(), skipped, plane };
        live.plane.kinds.kinds().for_each(|rules| live.follow(rules.kind.clone()));
        live
    }

    fn now(&self) -> Time {
        chrono::Utc::now() + self.skipped
    }

    fn objects(&self) -> Vec<Object> {
        self.plane
            .kinds
            .kinds()
            .flat_map(|rules| self.plane.act(|stage| stage.list(Source::all(rules.kind.clone()))))
            .collect()
    }

    fn follow(&self, kind: Kind) {
        let (client, news) = (self.plane.client.clone(), self.news.0.clone());
        self.plane.runtime.spawn(async move {
            loop {
                let _not_served_yet =
                    client.watch(&Source::all(kind.clone()), |update| drop(news.send(News::Cast(update)))).await;
                tokio::time::sleep(QUIET / 4).await;
            }
        });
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
                let mut cluster = Admitted { plane: &self.plane, broken: BTreeSet::new(), now };
                edits
                    .iter()
                    .for_each(|edit| eventually(|| edit.make(&mut Stage::new(&mut cluster, &BTreeSet::new(), now))));
            }
            Deed::Restart(restart) => {
                restart.apply(&mut self.setup.facts);
                self.restart();
            }
            Deed::Wait(span) => self.settle(now + *span),
            Deed::SetBroken(name, broken) => self.cast.set_broken(name, *broken, now),
            Deed::SetRunning(name, true) if name == "operator" => self.restart(),
            Deed::SetRunning(name, false) if name == "operator" => self.stop(),
            Deed::SetRunning(name, running) => self.cast.set_running(name, *running, now),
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
            if self.cast.next_step().is_some_and(|(time, _)| time <= now) {
                let mut cluster = Admitted { plane: &self.plane, broken: self.cast.broken().clone(), now };
                self.cast.step(&mut cluster, now);
            } else if let Ok(news) = self.news.1.recv_timeout(QUIET) {
                self.take_in(news);
            } else if !self.engine.iter().flat_map(Engine::unsynced).any(|(_, failure)| failure.is_none()) {
                let is_busy = self.cast.is_busy() || self.engine.as_ref().is_some_and(|engine| engine.is_busy(since));
                if !is_busy && until <= now {
                    return;
                }
                let deadlines = [
                    self.cast.next_step().map(|(time, _)| time),
                    self.engine.as_ref().and_then(Engine::poll_deadline),
                    (now < until).then_some(until),
                ];
                self.skipped += (deadlines.into_iter().flatten().min().unwrap_or(now) - now).max(Duration::zero());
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
                    let mut cluster = Admitted { plane: &self.plane, broken: self.cast.broken().clone(), now };
                    let result = match &outgoing.request {
                        Request::Write(call) => cluster.execute(call, ""),
                        Request::Ask(Question::Get(_) | Question::List(_) | Question::Serves(_)) => {
                            self.plane.runtime.block_on(self.plane.client.perform(&outgoing.request))
                        }
                        Request::Ask(question) => self.cast.answer(question, &mut cluster, now),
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
            (News::Cast(Update::Listed(listing)), _) => {
                listing.objects.into_iter().for_each(|object| self.tell_cast(object, true))
            }
            (News::Cast(Update::Changed(WatchEvent::Applied(object))), _) => self.tell_cast(object, true),
            (News::Cast(Update::Changed(WatchEvent::Deleted(object))), _) => self.tell_cast(object, false),
        }
    }

    fn tell_cast(&mut self, object: Object, exists: bool) {
        if *object.kind() == kinds::CRD {
            let defined = KindRules::defined_by(&object);
            if self.plane.kinds.rules(&defined.kind).is_err() {
                self.follow(defined.kind.clone());
                self.plane.kinds.serve(defined);
            }
        }
        let old = if exists {
            self.seen.insert(object.key().clone(), object.clone())
        } else {
            self.seen.remove(object.key()).or(Some(object.clone()))
        };
        self.cast.notify(&Change { old, version: object.version(), new: exists.then_some(object) }, self.now());
    }
}
