//! Kubernetes Events waiting for a quiet moment.

use std::collections::BTreeMap;

use crate::decision::Notice;
use crate::json;
use crate::model::{Duration, Key, Object, Text, Time, kinds, timestamp};

/// Beyond this many, new ones are dropped.
const MOST_WAITING: usize = 4096;
/// How long the first one waits for others to merge with.
const GATHER_FOR: Duration = Duration::seconds(1);

#[derive(Clone)]
struct Merged {
    notice: Notice,
    controller: &'static str,
    first: Time,
    last: Time,
    count: u32,
}

#[derive(Clone, Default)]
pub(super) struct Notices {
    waiting: BTreeMap<(Key, Text), Merged>,
    due: Option<Time>,
    sent: u32,
}

impl Notices {
    pub(super) fn add(&mut self, controller: &'static str, notice: Notice, now: Time) {
        let topic = (notice.regarding.clone(), notice.reason.clone());
        if let Some(merged) = self.waiting.get_mut(&topic) {
            *merged = Merged { notice, last: now, count: merged.count.saturating_add(1), ..*merged };
        } else if self.waiting.len() < MOST_WAITING {
            self.waiting.insert(topic, Merged { notice, controller, first: now, last: now, count: 1 });
            self.due.get_or_insert(now + GATHER_FOR);
        }
    }

    pub(super) fn due(&self) -> Option<Time> {
        self.due
    }

    /// The next Event to create, and the controller that it comes from.
    pub(super) fn pop_due(&mut self, now: Time) -> Option<(&'static str, Object)> {
        self.due.filter(|due| *due <= now)?;
        let (_, Merged { notice, controller, first, last, count }) = self.waiting.pop_first()?;
        self.due = self.due.filter(|_| !self.waiting.is_empty());
        self.sent = self.sent.wrapping_add(1);
        let about = &notice.regarding;
        let component = format!("evenkeel-{controller}");
        let event = json!({
            "involvedObject": {
                "apiVersion": about.kind.api_version(), "kind": about.kind.name(),
                "namespace": about.namespace, "name": about.name, "uid": notice.uid,
            },
            "type": if notice.warning { "Warning" } else { "Normal" },
            "reason": notice.reason, "action": notice.reason, "message": notice.message,
            "source": {"component": component}, "reportingComponent": component,
            "count": count, "firstTimestamp": timestamp(first), "lastTimestamp": timestamp(last),
        });
        let namespace = if about.namespace.is_empty() { "default" } else { &about.namespace };
        // Object names may be longer than an Event's, or hold characters that it may not.
        let stem: String = about.name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(63).collect();
        let name = format!("{stem}-{:x}{:x}", now.timestamp_micros(), self.sent);
        Some((controller, Object::named(kinds::EVENT.key(namespace, name), event)))
    }
}
