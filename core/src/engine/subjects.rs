//! The things being decided about, and the queue in which they wait their turn.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Read;
use crate::decision::{Answer, Ask, Failure, Question, Verb};
use crate::model::{Duration, Key, Object, Time};

/// A decision that reads no more than this is cheap, and is made again as soon as anything changes.
const CHEAP_READS: usize = 256;
/// How long a subject rests after a decision, for each read beyond that.
const REST_PER_READ: Duration = Duration::microseconds(100);
const LONGEST_REST: Duration = Duration::seconds(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SubjectId(u64);

/// The part of the journal that belongs to one subject.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    pub(crate) answers: BTreeMap<Ask, Answer>,
    pub(crate) vanished: Option<Object>,
}

#[derive(Clone)]
pub(super) struct Subject {
    pub(super) controller: usize,
    pub(super) key: Key,
    /// How many cached objects name it, plus one if it is a standing subject.
    pub(super) named_by: usize,
    /// What its last decision read, sorted.
    pub(super) reads: Vec<Read>,
    pub(super) notes: Notes,
    /// Its entries in the journal of writes.
    pub(super) attempted: BTreeSet<(Key, Verb)>,
    /// Its questions that have no answer yet.
    pub(super) asking: BTreeSet<Ask>,
    /// Its writes that have no reply yet. It is decided again after the last, and not before.
    pub(super) writing: usize,
    /// The failures that kept actions of its last decision from being sent.
    pub(super) held_back: Vec<Failure>,
    /// What a dry run has already said that it holds back.
    pub(super) withheld: BTreeSet<String>,
    pub(super) queued: bool,
    pub(super) decided_at: Time,
    /// Whether it was woken during its rest, and so has a decision to come.
    pub(super) is_put_off: bool,
}

impl Subject {
    /// When its rest ends, if it is resting. One that sums up many objects is woken by each of them, and would cost
    /// the square of their number if it did not let their changes gather.
    pub(super) fn rests_until(&self, now: Time) -> Option<Time> {
        let costly_reads = i32::try_from(self.reads.len().checked_sub(CHEAP_READS)?).unwrap_or(i32::MAX);
        let end = self.decided_at + (REST_PER_READ * costly_reads).min(LONGEST_REST);
        (self.decided_at..end).contains(&now).then_some(end)
    }
}

/// A place in the queue.
#[derive(Clone)]
pub(super) enum Turn {
    Decide(SubjectId),
    /// Questions queue too, so that everyone who asks the same in the meantime shares the request.
    Ask(Question),
}

#[derive(Clone, Default)]
pub(super) struct Subjects {
    ids: BTreeMap<(usize, Key), SubjectId>,
    /// Boxed, as they are large and the map moves its values about.
    subjects: BTreeMap<SubjectId, Box<Subject>>,
    queue: VecDeque<Turn>,
    added: u64,
}

impl Subjects {
    pub(super) fn get(&self, id: SubjectId) -> Option<&Subject> {
        self.subjects.get(&id).map(Box::as_ref)
    }

    pub(super) fn get_mut(&mut self, id: SubjectId) -> Option<&mut Subject> {
        self.subjects.get_mut(&id).map(Box::as_mut)
    }

    pub(super) fn find(&self, controller: usize, key: &Key) -> Option<SubjectId> {
        self.ids.get(&(controller, key.clone())).copied()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Subject> {
        self.ids.values().filter_map(|id| self.get(*id))
    }

    /// Counts one more mention of a subject, and queues it if it is new.
    pub(super) fn name(&mut self, controller: usize, key: Key) {
        if let Some(subject) = self.find(controller, &key).and_then(|id| self.get_mut(id)) {
            subject.named_by += 1;
            return;
        }
        self.added += 1;
        let id = SubjectId(self.added);
        self.ids.insert((controller, key.clone()), id);
        let (reads, notes, attempted, asking, held_back, withheld) = Default::default();
        let subject = Subject {
            controller,
            key,
            named_by: 1,
            reads,
            notes,
            attempted,
            asking,
            writing: 0,
            held_back,
            withheld,
            queued: false,
            decided_at: Time::default(),
            is_put_off: false,
        };
        self.subjects.insert(id, Box::new(subject));
        self.wake(id);
    }

    /// Counts one mention fewer. After the last, the subject gets a decision in which it may be forgotten.
    pub(super) fn unname(&mut self, controller: usize, key: &Key) {
        let Some(id) = self.find(controller, key) else { return };
        let Some(subject) = self.get_mut(id) else { return };
        subject.named_by = subject.named_by.saturating_sub(1);
        if subject.named_by == 0 {
            self.wake(id);
        }
    }

    pub(super) fn remove(&mut self, id: SubjectId) {
        if let Some(subject) = self.subjects.remove(&id) {
            self.ids.remove(&(subject.controller, subject.key));
        }
    }

    pub(super) fn wake(&mut self, id: SubjectId) {
        if let Some(subject) = self.get_mut(id).filter(|subject| !subject.queued && subject.writing == 0) {
            subject.queued = true;
            self.queue.push_back(Turn::Decide(id));
        }
    }

    pub(super) fn wake_all(&mut self) {
        self.subjects.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.wake(id));
    }

    pub(super) fn wake_put_off(&mut self) {
        let put_off = self.subjects.iter().filter(|(_, subject)| subject.is_put_off).map(|(id, _)| *id);
        put_off.collect::<Vec<_>>().into_iter().for_each(|id| self.wake(id));
    }

    pub(super) fn queue_question(&mut self, question: Question) {
        self.queue.push_back(Turn::Ask(question));
    }

    /// Continues the turn of a question that takes several requests.
    pub(super) fn resume_question(&mut self, question: Question) {
        self.queue.push_front(Turn::Ask(question));
    }

    pub(super) fn next_turn(&mut self) -> Option<Turn> {
        let turn = self.queue.pop_front()?;
        if let Turn::Decide(id) = turn
            && let Some(subject) = self.get_mut(id)
        {
            subject.queued = false;
        }
        Some(turn)
    }

    pub(super) fn queue_depth(&self) -> usize {
        self.queue.len()
    }
}
