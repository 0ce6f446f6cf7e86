//! One subject's turn: deciding, remembering what was read, and queueing what was asked for.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::subjects::Subject;
use super::watching::LINGER;
use super::{Engine, Notes, Output, Read, Reads, Role, Slice, SubjectId, Timer};
use crate::decision::{Action, Effect, Event, Observed, Wait, decide};
use crate::model::{Duration, Time};

const RETRY_PANIC_AFTER: Duration = Duration::seconds(30);

impl Engine {
    pub(super) fn observed<'a>(&'a self, notes: &'a Notes) -> Observed<'a> {
        let Self { setup, watches, attempts, being_written, .. } = self;
        Observed { setup, watches, attempts, being_written, notes, reads: RefCell::default() }
    }

    pub(super) fn event(&self, subject: &Subject, now: Time) -> Event {
        Event { controller: self.setup.controllers[subject.controller].name(), subject: subject.key.clone(), now }
    }

    pub(super) fn take_turn(&mut self, id: SubjectId, now: Time) {
        // One that has begun to write since it was queued is woken again by the last reply.
        let Some(subject) = self.subjects.get_mut(id).filter(|subject| subject.writing == 0) else { return };
        let rest = subject.rests_until(now);
        subject.is_put_off = rest.is_some();
        if subject.is_put_off {
            return self.timers.set(Timer::Decide(id), rest);
        }
        subject.decided_at = now;
        self.decide_about(id, now);
    }

    fn decide_about(&mut self, id: SubjectId, now: Time) {
        let Some(subject) = self.subjects.get(id) else { return };
        let (event, observed) = (self.event(subject, now), self.observed(&subject.notes));
        // A decision changes nothing but its list of reads, so a panic leaves nothing half done.
        let decision = catch_unwind(AssertUnwindSafe(|| decide(&observed, &event)));
        let mut reads = observed.reads.into_inner();
        let Ok(actions) = decision else {
            self.remember_reads(id, reads, now);
            self.timers.set(Timer::Decide(id), Some(now + RETRY_PANIC_AFTER));
            return self.outputs.push_back(Output::Panicked(event));
        };
        reads.shared.sort_unstable();
        // A decision cut short by a source has not had its say on what to keep.
        if !actions.iter().any(|action| matches!(action.wait(), Some(Wait::Source(_)))) {
            self.prune_journal(id, &actions, &reads);
        }
        let is_standby = !self.leads(event.controller, now) && self.role != Role::DryRun;
        let wake_at = match self.role {
            // A standby decides too, so that it watches what it will need and forgets what it will not.
            _ if is_standby => None,
            Role::DryRun => {
                let harmless = self.withhold(id, &event, &actions);
                self.queue_actions(id, &harmless, &mut reads, now)
            }
            _ => self.queue_actions(id, &actions, &mut reads, now),
        };
        self.timers.set(Timer::Decide(id), wake_at);
        let forget = actions.is_empty() && self.subjects.get(id).is_some_and(|subject| subject.named_by == 0);
        if forget {
            reads = Reads::default();
            self.prune_journal(id, &[], &reads);
        }
        self.remember_reads(id, reads, now);
        if forget {
            self.subjects.remove(id);
        }
        if !is_standby {
            self.outputs.push_back(Output::Decided(event, actions));
        }
    }

    /// Keeps only the journal entries that the decision read or repeated, which is what bounds the journal.
    fn prune_journal(&mut self, id: SubjectId, actions: &[Action], reads: &Reads) {
        let Some(subject) = self.subjects.get_mut(id) else { return };
        subject.notes.answers.retain(|ask, _| reads.answers.contains(ask));
        if subject.attempted.is_empty() {
            return;
        }
        let repeated: BTreeSet<_> =
            actions.iter().filter_map(Action::write).map(|write| (write.key(), write.verb())).collect();
        let unwanted = subject.attempted.extract_if(.., |(key, verb)| {
            !repeated.contains(&(key, *verb)) && reads.shared.binary_search(&Read::Attempts(key.clone())).is_err()
        });
        for (key, verb) in unwanted.collect::<Vec<_>>() {
            self.attempts.forget(&key, verb);
            self.wake_readers(&Read::Attempts(key));
        }
    }

    /// Queues the actions that may run now, and returns when the subject has to be decided again.
    fn queue_actions(&mut self, id: SubjectId, actions: &[Action], reads: &mut Reads, now: Time) -> Option<Time> {
        let subject = self.subjects.get_mut(id)?;
        subject.held_back.clear();
        let (mut waits, mut asks) = (Vec::new(), Vec::new());
        for action in actions {
            let obstacle = match &action.effect {
                Effect::Write(write) => self.attempts.obstacle(write),
                Effect::Ask(ask) => subject.notes.answers.get(ask).and_then(|answer| answer.result.as_ref().err()),
                Effect::Wait(_) => None,
            };
            if let Some(failure) = obstacle.filter(|failure| now < failure.retry_at()) {
                subject.held_back.push(failure.clone());
                continue;
            }
            match &action.effect {
                Effect::Write(write) if self.being_written.insert(write.key().clone()) => {
                    subject.writing += 1;
                    self.outbox.push_back((id, action.clone()));
                }
                // The write ahead of this one will spoil its guard, so decide again after it.
                Effect::Write(write) => reads.shared.push(Read::Attempts(write.key().clone())),
                Effect::Ask(ask) if subject.asking.insert(ask.clone()) => {
                    asks.push((ask.clone(), action.reason.clone()))
                }
                Effect::Wait(Wait::Until(time)) if *time > now => waits.push(*time),
                Effect::Ask(_) | Effect::Wait(_) => {}
            }
        }
        let wake_at = subject.held_back.iter().map(|failure| failure.retry_at()).chain(waits).min();
        asks.into_iter().for_each(|(ask, reason)| self.queue_ask(id, ask, reason));
        wake_at
    }

    fn remember_reads(&mut self, id: SubjectId, reads: Reads, now: Time) {
        let mut new = reads.shared;
        new.extend(reads.unwatched.into_iter().map(|source| Read::Cache(self.watch(source), Slice::State)));
        new.sort_unstable();
        new.dedup();
        new.shrink_to_fit();
        let Some(subject) = self.subjects.get_mut(id) else { return };
        for unread in self.readers.replace(id, &subject.reads, &new) {
            if self.watches.get(unread).is_some_and(|watch| watch.declared_by.is_empty()) {
                self.timers.set(Timer::Unwatch(unread), Some(now + LINGER));
            }
        }
        subject.reads = new;
    }
}
