//! Replies in: the journal, the write overlay, and the wake-ups that follow.

use super::{Engine, Flight, Read, RequestId, SubjectId};
use crate::decision::{Action, Answer, Ask, Failure, Redactor, Write};
use crate::model::{ApiError, Duration, Key, Object, Reply, Time, kinds};

impl Engine {
    /// Takes in how a request ended.
    pub fn handle_reply(&mut self, id: RequestId, result: Result<Reply, ApiError>, now: Time) {
        if let Err(ApiError { code: 429, retry_after, .. }) = &result {
            self.flights.pause_until(now + retry_after.unwrap_or(Duration::seconds(1)));
        }
        if let Some(election) = self.elections.iter_mut().find(|election| election.awaits(id)) {
            return election.handle_reply(result, now);
        }
        match self.flights.finish(id) {
            Some(Flight::Write(subject, action)) => self.finish_write(subject, *action, result, now),
            Some(Flight::Ask(sent, asks)) => self.share_out(&sent, asks, result, now),
            Some(Flight::Notice) | None => {}
        }
    }

    fn finish_write(&mut self, id: SubjectId, action: Action, result: Result<Reply, ApiError>, now: Time) {
        let Some(write) = action.write() else { return };
        let error = match result {
            // Repeating a write that the server ignores would be a hot loop, so it backs off like a failure.
            Ok(Reply::Object(stored)) if write.before().map(Object::version) == Some(stored.version()) => {
                Some(ApiError::no_effect())
            }
            Ok(reply) => {
                self.overlay(write, &reply);
                let controller = self.controller_of(id);
                action.notices.iter().for_each(|notice| self.notices.add(controller, notice.clone(), now));
                if let Some(count) = &action.count {
                    *self.counts.entry((count.name, count.label.clone())).or_default() += count.value;
                }
                None
            }
            Err(error) => Some(error),
        };
        self.attempts.record(write, error, now);
        if let Some(subject) = self.subjects.get_mut(id) {
            subject.attempted.insert((write.key().clone(), write.verb()));
        }
        self.release(id, write.key());
    }

    /// Ends a subject's write to an object, whether it was made or not.
    pub(super) fn release(&mut self, id: SubjectId, key: &Key) {
        self.being_written.remove(key);
        if let Some(subject) = self.subjects.get_mut(id) {
            subject.writing -= 1;
        }
        self.subjects.wake(id);
        self.wake_readers(&Read::Attempts(key.clone()));
    }

    /// An error without the secret values that the server may have quoted from the request. Every shell passes a
    /// failed request's error through this before it logs it or hands it to [`handle_reply`](Self::handle_reply).
    pub fn redact_error(&self, id: RequestId, error: ApiError) -> ApiError {
        let Some(Flight::Write(_, action)) = self.flights.get(id).filter(|_| !error.is_stale()) else { return error };
        let Some(sent) = action.write().and_then(Write::after) else { return error };
        let redactor = Redactor::new(&self.setup.controllers, self.cached_in(&kinds::SECRET, ""));
        ApiError { message: redactor.message_about(&sent, &error.message).into(), ..error }
    }

    /// Shows a write's result in every cache before the watches do, so that nobody acts twice on the old state.
    fn overlay(&mut self, write: &Write, reply: &Reply) {
        for id in self.watches.covering(write.key()) {
            let delta = self.watches.get_mut(id).and_then(|watch| match reply {
                Reply::Object(stored) => watch.cache.overlay_stored(stored),
                _ => watch.cache.overlay_gone(write.before()?),
            });
            if let Some(delta) = delta {
                self.absorb(id, &delta);
            }
        }
    }

    pub(super) fn answer(&mut self, id: SubjectId, ask: Ask, result: Result<Reply, ApiError>, now: Time) {
        let Some(subject) = self.subjects.get_mut(id) else { return };
        subject.asking.remove(&ask);
        let earlier = subject.notes.answers.get(&ask).and_then(|answer| answer.result.as_ref().err());
        let result = result.map_err(|error| Failure::after(earlier, error, now));
        subject.notes.answers.insert(ask, Answer { at: now, result });
        self.subjects.wake(id);
    }
}
