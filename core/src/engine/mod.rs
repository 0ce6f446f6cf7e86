//! The caches, queue, backoff and timers that turn decisions into requests, as one synchronous value.
//!
//! A shell drives it in a loop:
//!
//! 1. Call [`Engine::poll_output`] until it returns `None`, and do what each [`Output`] says.
//! 2. Sleep until something arrives, or until [`Engine::poll_deadline`].
//! 3. Hand everything that has arrived to the `handle_*` methods.

mod attempts;
mod cache;
mod deciding;
mod election;
mod flights;
mod inspect;
mod leading;
mod notices;
mod output;
mod questions;
mod reads;
mod replies;
mod subjects;
mod timers;
mod watches;
mod watching;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

pub(crate) use attempts::Attempts;
pub use cache::WatchEvent;
pub(crate) use cache::{Cache, Name};
pub use election::Candidacy;
use election::Election;
pub use flights::RequestId;
use flights::{Flight, Flights};
pub use leading::Role;
use notices::Notices;
pub use output::{Outgoing, Output, Request};
use questions::Questions;
use reads::Readers;
pub(crate) use reads::{Read, Reads, Slice};
pub(crate) use subjects::Notes;
use subjects::{SubjectId, Subjects, Turn};
use timers::{Timer, Timers};
pub use watches::WatchId;
pub(crate) use watches::Watches;

use crate::decision::{Action, Setup};
use crate::model::{Call, Key, Text, Time};

/// A metric's name, and its label's name and value.
type Series = (&'static str, Option<(&'static str, Text)>);

/// One operator process, without its I/O.
#[derive(Clone, Default)]
pub struct Engine {
    setup: Arc<Setup>,
    watches: Watches,
    subjects: Subjects,
    readers: Readers,
    attempts: Attempts,
    timers: Timers,
    notices: Notices,
    flights: Flights,
    /// The unsent writes of the latest decision. The next is made only once they are out, so that it is fresh.
    outbox: VecDeque<(SubjectId, Action)>,
    /// The objects with a write in the outbox or in flight.
    being_written: BTreeSet<Key>,
    questions: Questions,
    outputs: VecDeque<Output>,
    role: Role,
    /// One for each Lease, if the role is to stand for them.
    elections: Vec<Election>,
    polled_at: Time,
    /// The controllers' counters.
    counts: BTreeMap<Series, u64>,
}

impl Engine {
    /// A process that has just started and knows nothing of the cluster. Its role is [`Role::Sole`].
    pub fn new(setup: Arc<Setup>) -> Self {
        let mut engine = Self { setup: setup.clone(), ..Self::default() };
        for (index, controller) in setup.controllers.iter().enumerate() {
            for source in controller.watches(&setup.facts) {
                let id = engine.watch(source);
                if let Some(watch) = engine.watches.get_mut(id) {
                    watch.declared_by.push(index);
                }
            }
            for key in controller.standing_subjects(&setup.facts) {
                engine.subjects.name(index, key);
            }
        }
        engine
    }

    /// The next thing for the shell to do.
    pub fn poll_output(&mut self, now: Time) -> Option<Output> {
        // A clock that is set back must not lengthen anyone's rest.
        if now < std::mem::replace(&mut self.polled_at, now) {
            self.subjects.wake_put_off();
        }
        self.campaign(now);
        while let Some(timer) = self.timers.pop_due(now) {
            match timer {
                Timer::Decide(subject) => self.subjects.wake(subject),
                Timer::Rewatch(watch) => self.start_watch(watch),
                Timer::Unwatch(watch) => self.stop_watch_if_unread(watch),
            }
        }
        loop {
            if let Some(output) = self.outputs.pop_front() {
                return Some(output);
            }
            self.flights.room_from().filter(|from| *from <= now)?;
            if let Some((subject, action)) = self.outbox.pop_front() {
                self.send_write(subject, action, now);
                continue;
            }
            match self.subjects.next_turn() {
                Some(Turn::Decide(subject)) => self.take_turn(subject, now),
                Some(Turn::Ask(question)) => self.send_question(question, now),
                None => return self.send_notice(now),
            }
        }
    }

    /// When to call [`poll_output`](Self::poll_output) again if nothing arrives.
    pub fn poll_deadline(&self) -> Option<Time> {
        let next_request = match self.flights.room_from() {
            Some(from) if self.queue_depth() > 0 => Some(from),
            Some(from) if self.flights.len() == 0 => self.notices.due().map(|due| due.max(from)),
            _ => None,
        };
        next_request
            .into_iter()
            .chain(self.timers.next())
            .chain(self.elections.iter().filter_map(Election::deadline))
            .min()
    }

    fn controller_of(&self, subject: SubjectId) -> &'static str {
        self.subjects.get(subject).map_or("", |subject| self.setup.controllers[subject.controller].name())
    }

    fn send_write(&mut self, subject: SubjectId, action: Action, now: Time) {
        let Some(write) = action.write() else { return };
        if !self.leads(self.controller_of(subject), now) {
            return self.release(subject, write.key());
        }
        let (request, reason) = (Request::Write(write.call()), action.reason.clone());
        let id = self.flights.start(Flight::Write(subject, Box::new(action)), now);
        self.outputs.push_back(Output::Send(Outgoing { id, request, controller: self.controller_of(subject), reason }));
    }

    /// Events give way to real work: one at a time, and only when nothing else is in flight.
    fn send_notice(&mut self, now: Time) -> Option<Output> {
        if self.flights.len() > 0 {
            return None;
        }
        let (controller, event) = loop {
            let (controller, event) = self.notices.pop_due(now)?;
            if self.leads(controller, now) {
                break (controller, event);
            }
        };
        let (id, reason) = (self.flights.start(Flight::Notice, now), event["message"].text());
        Some(Output::Send(Outgoing { id, request: Request::Write(Call::Create(event)), controller, reason }))
    }

    fn wake_readers(&mut self, read: &Read) {
        for subject in self.readers.of(read) {
            self.subjects.wake(subject);
        }
    }
}
