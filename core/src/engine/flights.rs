//! The requests that have no reply yet, and whether there is room for another.

use std::collections::BTreeMap;

use super::SubjectId;
use crate::decision::{Action, Ask, Question};
use crate::model::{Duration, Time};

/// How many recent requests may be in flight.
const WINDOW: usize = 16;
/// A request this old leaves the window, so that one hanging API cannot starve the rest.
const SLOW_AFTER: Duration = Duration::seconds(2);
/// How many may be in flight, slow ones included.
const MOST: usize = 64;

/// Names one request until its reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RequestId(u64);

#[derive(Clone)]
pub(super) enum Flight {
    Write(SubjectId, Box<Action>),
    Ask(Box<Question>, Vec<(SubjectId, Ask)>),
    Notice,
}

#[derive(Clone, Default)]
pub(super) struct Flights {
    /// Oldest first.
    flights: BTreeMap<RequestId, (Time, Flight)>,
    sent: u64,
    /// Set by a 429.
    paused_until: Time,
}

impl Flights {
    pub(super) fn len(&self) -> usize {
        self.flights.len()
    }

    pub(super) fn start(&mut self, flight: Flight, now: Time) -> RequestId {
        let id = self.next_id();
        self.flights.insert(id, (now, flight));
        id
    }

    /// Names a request that takes no room here.
    pub(super) fn next_id(&mut self) -> RequestId {
        self.sent += 1;
        RequestId(self.sent)
    }

    pub(super) fn get(&self, id: RequestId) -> Option<&Flight> {
        self.flights.get(&id).map(|(_, flight)| flight)
    }

    pub(super) fn finish(&mut self, id: RequestId) -> Option<Flight> {
        self.flights.remove(&id).map(|(_, flight)| flight)
    }

    pub(super) fn pause_until(&mut self, time: Time) {
        self.paused_until = self.paused_until.max(time);
    }

    /// From when another request may start; `None` until a reply comes.
    pub(super) fn room_from(&self) -> Option<Time> {
        match self.flights.len() {
            ..WINDOW => Some(self.paused_until),
            MOST.. => None,
            _ => self.flights.values().nth_back(WINDOW - 1).map(|(sent, _)| self.paused_until.max(*sent + SLOW_AFTER)),
        }
    }
}
