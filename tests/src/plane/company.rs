//! The simulator's actors, at work on a real control plane.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{Sender, TryRecvError, channel};
use std::time::Instant;

use evenkeel_core::engine::WatchEvent;
use evenkeel_core::prelude::*;
use evenkeel_kube::{Client, Update};
use evenkeel_sim::actors::{Cast, Cluster, Stage};
use evenkeel_sim::api::{Admission, ApiServer, Change, KindRules};
use evenkeel_sim::scenario::{Deed, Scenario};
use tokio::runtime::Handle;

use super::ControlPlane;

const PAUSE: std::time::Duration = std::time::Duration::from_millis(10);
/// Longer than the server takes to restart.
const OUTAGE: std::time::Duration = std::time::Duration::from_secs(30);

/// A real server, behind the admission and calls that the simulator has for kinds that stand-in CRDs cannot imitate.
pub(super) struct Admitted {
    client: Client,
    runtime: Handle,
    pub(super) kinds: ApiServer,
    broken: BTreeSet<Text>,
    now: Time,
}

impl Admitted {
    /// Actors take a failed read for an absent object, so an outage is waited out.
    fn call(&self, call: &Call) -> Result<Reply, ApiError> {
        let started = Instant::now();
        let is_outage = |error: &ApiError| {
            matches!(error.code, 0 | 429 | 503) || (error.is_not_served() && self.kinds.rules(call.kind()).is_ok())
        };
        loop {
            match self.runtime.block_on(self.client.execute(call)) {
                Err(error) if is_outage(&error) && started.elapsed() < OUTAGE => {}
                result => return result,
            }
            std::thread::sleep(10 * PAUSE);
        }
    }
}

impl Cluster for Admitted {
    fn execute(&mut self, call: &Call, _: &str) -> Result<Reply, ApiError> {
        if let Call::Generate(secret, _) = call {
            // The simulator draws the values, so that both runs end with the same.
            let mut model = ApiServer::default();
            model.restore(&Object::named(kinds::NAMESPACE.cluster_key(secret.namespace()), Json::Null));
            let data = model.execute(call, self.now)?.object().map_or_default(|filled| filled["data"].clone());
            return self.call(&Call::Create(secret.edited(|json| json["data"] = data)));
        }
        let Some(rules) = self.kinds.rules(call.kind()).ok().filter(|rules| rules.custom).cloned() else {
            return self.call(call);
        };
        let now = self.now;
        let admit = |old, part, mut json: Json| {
            (rules.admit)(&Admission { old, part, server: &self.kinds, now }, &mut json).map(|()| json)
        };
        match (call, rules.call) {
            (Call::Create(request), Some(handle)) => {
                let broken = self.broken.clone();
                handle(&mut Stage::new(self, &broken, now), request).map(|()| Reply::Object(request.clone()))
            }
            (Call::Create(object), None) => {
                let admitted = admit(None, Part::Main, object.json().clone())?;
                self.call(&Call::Create(Object::named(object.key().clone(), admitted)))
            }
            (Call::Patch { key, part, patch }, _) => {
                let Reply::Object(old) = self.call(&Call::Get(key.clone()))? else { return self.call(call) };
                let sent = old.edited(|json| json.merge(patch));
                let admitted = admit(Some(&old), *part, sent.json().clone())?;
                let Some(amendment) = sent.patch_to(&admitted) else { return self.call(call) };
                let send = |part, patch| self.call(&Call::Patch { key: key.clone(), part, patch });
                match part {
                    Part::Status => self.call(call).and_then(|_| send(Part::Main, amendment)),
                    _ => send(*part, old.patch_to(&admitted).unwrap_or_else(Json::object)),
                }
            }
            _ => self.call(call),
        }
    }

    fn kinds(&self) -> Vec<&KindRules> {
        self.kinds.kinds().collect()
    }
}

/// A cast, its connection, and a clock that can skip.
pub(super) struct Company {
    pub(super) cast: Cast,
    server: Admitted,
    /// What the cast has been told of.
    seen: BTreeMap<Key, Object>,
    report: Arc<dyn Fn(Kind, Update) + Send + Sync>,
    skipped: Duration,
}

impl Company {
    /// Watches every kind. What `report` is given belongs in [`take_in`](Self::take_in).
    pub(super) fn new(plane: &ControlPlane, cast: Cast, report: impl Fn(Kind, Update) + Send + Sync + 'static) -> Self {
        let (client, runtime, kinds) = (plane.client.clone(), plane.runtime.handle().clone(), plane.kinds.clone());
        let server = Admitted { client, runtime, kinds, broken: BTreeSet::new(), now: Time::default() };
        let company = Self { cast, server, seen: BTreeMap::new(), report: Arc::new(report), skipped: Duration::zero() };
        plane.kinds.kinds().for_each(|rules| company.follow(rules.kind.clone()));
        company
    }

    pub(super) fn now(&self) -> Time {
        chrono::Utc::now() + self.skipped
    }

    pub(super) fn skip_to(&mut self, time: Time) {
        self.skipped += (time - self.now()).max(Duration::zero());
    }

    /// Lends the cast and the server, as of now.
    pub(super) fn act<T>(&mut self, act: impl FnOnce(&mut Cast, &mut Admitted, Time) -> T) -> T {
        let now = self.now();
        (self.server.now, self.server.broken) = (now, self.cast.broken().clone());
        act(&mut self.cast, &mut self.server, now)
    }

    fn follow(&self, kind: Kind) {
        let (client, report) = (self.server.client.clone(), self.report.clone());
        self.server.runtime.spawn(async move {
            loop {
                let _not_served_yet =
                    client.watch(&Source::all(kind.clone()), |update| report(kind.clone(), update)).await;
                tokio::time::sleep(10 * PAUSE).await;
            }
        });
    }

    pub(super) fn take_in(&mut self, kind: &Kind, update: Update) {
        match update {
            Update::Listed(listing) => {
                let listed: BTreeSet<&Key> = listing.objects.iter().map(Object::key).collect();
                let gone = self.seen.values().filter(|seen| seen.kind() == kind && !listed.contains(seen.key()));
                gone.cloned().collect::<Vec<_>>().into_iter().for_each(|object| self.tell(object, false));
                listing.objects.into_iter().for_each(|object| self.tell(object, true));
            }
            Update::Changed(WatchEvent::Applied(object)) => self.tell(object, true),
            Update::Changed(WatchEvent::Deleted(object)) => self.tell(object, false),
        }
    }

    fn tell(&mut self, object: Object, exists: bool) {
        if *object.kind() == kinds::CRD {
            let defined = KindRules::defined_by(&object);
            if self.server.kinds.rules(&defined.kind).is_err() {
                self.follow(defined.kind.clone());
                self.server.kinds.serve(defined);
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

/// Actors in a thread of their own, until this is dropped.
pub struct Actors(Option<(Sender<()>, std::thread::JoinHandle<()>)>);

impl ControlPlane {
    /// Starts the actors of these scenarios, apart from those that they stop. None of them waits out its delays.
    pub fn start_actors(&self, scenarios: &[&Scenario]) -> Actors {
        let steps = || scenarios.iter().flat_map(|scenario| &scenario.preparation);
        let is_stopped =
            |name: &str| steps().any(|step| matches!(&step.deed, Deed::SetRunning(it, false) if it == name));
        let actors = scenarios.iter().flat_map(|scenario| &scenario.systems).flat_map(|system| system.actors.clone());
        let actors: Vec<_> = actors.filter(|actor| !is_stopped(actor.name())).collect();
        if actors.is_empty() {
            return Actors(None);
        }
        let ((sender, news), (keep_going, going)) = (channel(), channel());
        let mut company = Company::new(self, Cast::new(actors), move |kind, update| drop(sender.send((kind, update))));
        let work = move || {
            while going.try_recv() != Err(TryRecvError::Disconnected) {
                news.try_iter().for_each(|(kind, update)| company.take_in(&kind, update));
                match company.cast.next_step().filter(|_| company.cast.is_busy()) {
                    Some((time, _)) => {
                        company.skip_to(time);
                        company.act(|cast, server, now| cast.step(server, now));
                    }
                    None => std::thread::sleep(PAUSE),
                }
            }
        };
        Actors(Some((keep_going, std::thread::spawn(work))))
    }
}

impl Drop for Actors {
    fn drop(&mut self) {
        if let Some((keep_going, thread)) = self.0.take() {
            drop(keep_going);
            assert!(thread.join().is_ok() || std::thread::panicking(), "an actor panicked");
        }
    }
}
