use std::collections::{BTreeMap, BTreeSet};

use super::{SubjectId, WatchId};
use crate::model::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timer {
    /// A subject's wait or backoff ends.
    Decide(SubjectId),
    /// A failed watch is tried again.
    Rewatch(WatchId),
    /// A watch that nobody reads is stopped.
    Unwatch(WatchId),
}

#[derive(Clone, Default)]
pub(super) struct Timers {
    due: BTreeSet<(Time, Timer)>,
    set: BTreeMap<Timer, Time>,
}

impl Timers {
    /// Moves a timer, or with `None` cancels it.
    pub(super) fn set(&mut self, timer: Timer, time: Option<Time>) {
        if let Some(old) = self.set.remove(&timer) {
            self.due.remove(&(old, timer));
        }
        if let Some(time) = time {
            self.set.insert(timer, time);
            self.due.insert((time, timer));
        }
    }

    pub(super) fn next(&self) -> Option<Time> {
        self.due.first().map(|(time, _)| *time)
    }

    pub(super) fn pop_due(&mut self, now: Time) -> Option<Timer> {
        let (_, timer) = *self.due.first().filter(|(time, _)| *time <= now)?;
        self.set(timer, None);
        Some(timer)
    }
}
