//! What each fault does to the world.

use evenkeel_core::engine::{Request, WatchId};
use evenkeel_core::prelude::*;

use super::requests::error_for;
use super::{Fault, Happening, Pending, Turn, World};
use crate::actors::Stage;

const RESTART_TAKES: Duration = Duration::seconds(1);

/// What is about to happen, which tells what could go wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moment {
    /// One of the operator's writes is about to land.
    Write {
        /// The object written.
        key: Key,
        /// How many requests are in flight, this one included.
        in_flight: usize,
    },
    /// One of its questions is about to be answered.
    Question,
    /// A watch on this kind is about to deliver.
    Watch(Text),
    /// This actor is about to act.
    Actor(&'static str),
    /// The operator is about to decide.
    Decision,
    /// Something that offers no fault of its own.
    Other,
}

impl World {
    /// What is about to happen.
    pub fn moment(&self) -> Moment {
        match (self.next_turn().map(|(_, turn)| turn), self.agenda.values().next()) {
            (Some(Turn::Actor(actor)), _) => Moment::Actor(actor),
            (Some(Turn::Operator(_)), _) => Moment::Decision,
            (_, Some(Pending::Request(_, outgoing))) => match &outgoing.request {
                Request::Write(call) => {
                    let in_flight =
                        self.agenda.values().filter(|pending| matches!(pending, Pending::Request(..))).count();
                    call.written().map_or(Moment::Other, |key| Moment::Write { key: key.clone(), in_flight })
                }
                Request::Ask(_) => Moment::Question,
            },
            (_, Some(Pending::Feed(id, watch))) => {
                let feed = self.processes.get(id).and_then(|process| process.feeds.get(watch));
                feed.map_or(Moment::Other, |feed| Moment::Watch(feed.source.kind.name().into()))
            }
            _ => Moment::Other,
        }
    }

    /// Has a fault happen now. [`Fault::Hurry`] is for whoever plays the scenario to carry out.
    pub fn strike(&mut self, fault: &Fault) {
        self.note("fault", Happening::Struck(fault.clone()), "");
        let now = self.now;
        let after = |seconds: &u32| now + Duration::seconds((*seconds).into());
        match fault {
            Fault::Crash { landed } => self.crash(*landed),
            Fault::Refuse { .. } | Fault::LoseReply { .. } | Fault::LandLate { .. } => self.armed.push(fault.clone()),
            Fault::LagWatch { kind, seconds } => self.stall(kind, after(seconds), false),
            Fault::Relist { kind, seconds } => self.stall(kind, after(seconds), true),
            Fault::DropWatch { kind } => {
                self.last_blow = self.last_blow.max(now);
                self.fail_watches(kind, |_| ApiError::no_reply("the connection was reset"));
            }
            Fault::Unserve { kind, code, seconds } => {
                self.unserved.insert(kind.clone(), (*code, after(seconds)));
                self.schedule(after(seconds), Pending::Recovery);
                self.fail_watches(kind, |kind| error_for(*code, kind));
            }
            Fault::SecondOperator { seconds } if !self.processes.is_empty() => {
                let second = self.start_process(false);
                self.schedule(after(seconds), Pending::Exit(second));
            }
            Fault::Touch(key) => self.meddle(key, touch),
            Fault::Delete(key) => self
                .meddle(key, |stage, object| drop(stage.perform(Action::delete(object, Propagation::Background, "")))),
            Fault::Recreate(key) => self.meddle(key, recreate),
            Fault::SlowActor { actor, seconds } => self.cast.delay(actor, after(seconds)),
            Fault::ClockJump { seconds } => {
                self.clock_jumped = true;
                self.processes.values_mut().for_each(|process| process.skew += Duration::seconds((*seconds).into()));
            }
            Fault::Pause { seconds } => {
                let leader = self.leader().map(|(id, _)| *id);
                if let Some(process) = leader.and_then(|id| self.processes.get_mut(&id)) {
                    process.paused_until = after(seconds);
                }
            }
            Fault::Hurry => self.meddled = true,
            Fault::SecondOperator { .. } => {}
        }
    }

    /// Whether a [`Fault::SecondOperator`] has yet to end.
    pub(crate) fn has_rival_operator(&self) -> bool {
        self.agenda.values().any(|pending| matches!(pending, Pending::Exit(_)))
    }

    /// Disarms the faults that are still waiting for a request.
    pub fn heal(&mut self) {
        self.armed.clear();
    }

    fn crash(&mut self, mut landed: u64) {
        let Some(victim) = self.leader().map(|(id, _)| *id) else { return };
        if self.replicas > 1 {
            drop(self.processes.remove(&victim))
        } else {
            self.stop_operator()
        }
        self.agenda.retain(|_, pending| {
            let is_lost = matches!(pending, Pending::Request(sender, _) if *sender == victim) && {
                landed = landed.rotate_right(1);
                landed.leading_ones() == 0
            };
            !is_lost
        });
        self.schedule(self.now + RESTART_TAKES, Pending::Start);
    }

    fn feeds_of(&self, kind: &str) -> Vec<(u32, WatchId, Kind)> {
        let feeds = self
            .processes
            .iter()
            .flat_map(|(id, process)| process.feeds.iter().map(|(watch, feed)| (*id, *watch, &feed.source.kind)));
        feeds
            .filter(|(.., fed)| kind.is_empty() || fed.name() == kind)
            .map(|(id, watch, fed)| (id, watch, fed.clone()))
            .collect()
    }

    fn stall(&mut self, kind: &str, until: Time, relist: bool) {
        for (id, watch, _) in self.feeds_of(kind) {
            let Some(feed) = self.processes.get_mut(&id).and_then(|process| process.feeds.get_mut(&watch)) else {
                continue;
            };
            feed.stalled_until = feed.stalled_until.max(until);
            if relist {
                feed.events = None;
                self.schedule_feed(id, watch);
            }
        }
    }

    fn fail_watches(&mut self, kind: &str, error: impl Fn(&Kind) -> ApiError) {
        self.feeds_of(kind).into_iter().for_each(|(id, watch, kind)| self.fail_watch(id, watch, error(&kind)));
    }

    fn meddle(&mut self, key: &Key, meddle: impl FnOnce(&mut Stage<'_>, &Object)) {
        self.meddled = true;
        if let Some(object) = self.server.get(key).cloned() {
            self.act_as("meddler", |stage| meddle(stage, &object));
        }
    }
}

fn touch(stage: &mut Stage<'_>, object: &Object) {
    let version = object["metadata"]["resourceVersion"].clone();
    stage.perform(Action::update(object, "", |json| json["metadata"]["annotations"]["example.com/touched"] = version));
}

fn recreate(stage: &mut Stage<'_>, object: &Object) {
    let held = stage.perform(Action::delete(object, Propagation::Background, "")).or_else(|| stage.get(object.key()));
    stage.perform(held.and_then(|held| Action::update(&held, "", |json| retain_finalizers(json, |_| false))));
    stage.perform(Action::create(object.edited(|json| drop(json["metadata"].remove("resourceVersion"))), ""));
}
