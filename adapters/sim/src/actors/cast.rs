use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::prelude::*;
use foldhash::HashMap;

use super::{Actor, Cluster, Stage};
use crate::api::Change;

/// How long an actor takes to react.
const REACTION: Duration = Duration::milliseconds(50);

/// An actor, by its place in the cast, and one of its subjects.
type Cue = (usize, Key);

/// Cues by the time at which they are due, each at most once.
#[derive(Clone, Default)]
struct Schedule {
    order: BTreeSet<(Time, Cue)>,
    times: HashMap<Cue, Time>,
}

impl Schedule {
    fn add(&mut self, cue: Cue, time: Time) {
        match self.times.get(&cue).copied() {
            Some(sooner) if sooner <= time => return,
            Some(later) => drop(self.order.remove(&(later, cue.clone()))),
            None => {}
        }
        self.times.insert(cue.clone(), time);
        self.order.insert((time, cue));
    }

    fn next(&self) -> Option<&(Time, Cue)> {
        self.order.first()
    }

    fn pop(&mut self) -> Option<Cue> {
        let (_, cue) = self.order.pop_first()?;
        self.times.remove(&cue);
        Some(cue)
    }
}

/// A set of actors, and whose turn comes when.
#[derive(Clone, Default)]
pub struct Cast {
    actors: Vec<Box<dyn Actor>>,
    work: Schedule,
    reminders: Schedule,
    /// The actors that a scenario has stopped, with the cues that they are missing.
    stopped: BTreeMap<usize, BTreeSet<Key>>,
    slow_until: BTreeMap<usize, Time>,
    broken: BTreeSet<Text>,
    minding_outages: BTreeSet<Cue>,
}

impl Cast {
    /// A cast with nothing to do yet.
    pub fn new(actors: Vec<Box<dyn Actor>>) -> Self {
        Self { actors, ..Self::default() }
    }

    /// Its members.
    pub fn actors(&self) -> impl Iterator<Item = &dyn Actor> {
        self.actors.iter().map(Box::as_ref)
    }

    /// The things that are out of order.
    pub fn broken(&self) -> &BTreeSet<Text> {
        &self.broken
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.actors().position(|actor| actor.name() == name)
    }

    /// Tells every actor of a change.
    pub fn notify(&mut self, change: &Change, now: Time) {
        for (index, actor) in self.actors.iter_mut().enumerate() {
            actor.concerns(change).into_iter().for_each(|subject| self.work.add((index, subject), now + REACTION));
        }
    }

    /// Stops an actor, or starts it again to catch up on what it missed.
    pub fn set_running(&mut self, name: &str, running: bool, now: Time) {
        let Some(index) = self.position(name) else { return };
        if running {
            let missed = self.stopped.remove(&index).into_iter().flatten();
            missed.for_each(|subject| self.work.add((index, subject), now + REACTION));
        } else {
            self.stopped.entry(index).or_default();
        }
    }

    /// Has an actor do nothing before `time`.
    pub fn delay(&mut self, name: &str, time: Time) {
        self.slow_until.extend(self.position(name).map(|index| (index, time)));
    }

    /// Breaks or fixes something that actors depend on.
    pub fn set_broken(&mut self, name: &str, broken: bool, now: Time) {
        let changed = if broken { self.broken.insert(name.into()) } else { self.broken.remove(name) };
        if changed {
            std::mem::take(&mut self.minding_outages).into_iter().for_each(|cue| self.work.add(cue, now + REACTION));
        }
    }

    /// Whether every actor is running and nothing is broken.
    pub fn is_healthy(&self) -> bool {
        self.stopped.is_empty() && self.broken.is_empty()
    }

    /// Whether anyone has work in hand.
    pub fn is_busy(&self) -> bool {
        self.work.next().is_some()
    }

    /// When the next step is due, and whose it is.
    pub fn next_step(&self) -> Option<(Time, &'static str)> {
        let (time, (index, _)) = self.work.next().into_iter().chain(self.reminders.next()).min()?;
        Some((*time, self.actors[*index].name()))
    }

    /// Takes the next step.
    pub fn step(&mut self, cluster: &mut dyn Cluster, now: Time) {
        let reminder_first =
            self.reminders.next().is_some_and(|reminder| self.work.next().is_none_or(|work| reminder < work));
        let Some(cue) = (if reminder_first { self.reminders.pop() } else { self.work.pop() }) else { return };
        if let Some(missed) = self.stopped.get_mut(&cue.0) {
            missed.insert(cue.1);
            return;
        }
        if let Some(time) = self.slow_until.get(&cue.0).filter(|time| now < **time) {
            return self.work.add(cue, *time);
        }
        let mut stage = Stage::new(cluster, &self.broken, now);
        self.actors[cue.0].act(&cue.1, &mut stage);
        if let Some(time) = stage.resume_at {
            self.work.add(cue.clone(), time);
        }
        if let Some(time) = stage.remind_at {
            self.reminders.add(cue.clone(), time);
        }
        if stage.consulted_outages {
            self.minding_outages.insert(cue);
        }
    }

    /// Answers a question that is not for the API server.
    pub fn answer(&mut self, question: &Question, cluster: &mut dyn Cluster, now: Time) -> Result<Reply, ApiError> {
        let mut stage = Stage::new(cluster, &self.broken, now);
        let answer = self.actors.iter_mut().find_map(|actor| actor.answer(question, &mut stage));
        answer.unwrap_or_else(|| Err(ApiError::no_reply("nothing in the simulation answers this")))
    }
}
