use foldhash::HashMap;

use crate::model::{Json, Text, Time, timestamp};

/// The status of a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    /// It holds.
    True,
    /// It does not.
    False,
    /// There is no telling.
    Unknown,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl Truth {
    /// As it is written.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::True => "True",
            Self::False => "False",
            Self::Unknown => "Unknown",
        }
    }
}

/// How an API lays out its conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConditionStyle {
    /// Whether there is a `lastUpdateTime`, which moves with any change.
    pub update_time: bool,
    /// Whether an empty reason or message is left out.
    pub omit_empty: bool,
    /// Whether several conditions share a type and are told apart by their message.
    pub keyed_by_message: bool,
}

impl ConditionStyle {
    /// Kubernetes' own `metav1.Condition`.
    pub const STANDARD: Self = Self { update_time: false, omit_empty: false, keyed_by_message: false };

    /// What tells a condition from the others in its list.
    fn place<'a>(self, kind: &'a str, message: &'a str) -> (&'a str, &'a str) {
        (kind, if self.keyed_by_message { message } else { "" })
    }

    fn place_of(self, entry: &Json) -> (&str, &str) {
        self.place(entry["type"].str(), entry["message"].str())
    }
}

/// What one entry of `status.conditions` should say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// Its `type`.
    pub kind: Text,
    /// Its `status`.
    pub status: Truth,
    /// Its `reason`.
    pub reason: Text,
    /// Its `message`.
    pub message: Text,
    /// Its `observedGeneration`, where the API has one.
    pub observed_generation: Option<i64>,
}

impl Condition {
    /// A condition with no reason or message.
    pub fn new(kind: impl Into<Text>, status: impl Into<Truth>) -> Self {
        let (reason, message) = Default::default();
        Self { kind: kind.into(), status: status.into(), reason, message, observed_generation: None }
    }

    /// Adds the reason and message.
    pub fn because(self, reason: impl Into<Text>, message: impl Into<Text>) -> Self {
        Self { reason: reason.into(), message: message.into(), ..self }
    }

    /// Whether `entry` is the place of this condition in a list, whatever it says at present.
    pub fn identifies(&self, entry: &Json, style: ConditionStyle) -> bool {
        style.place_of(entry) == style.place(&self.kind, &self.message)
    }

    /// Whether `entry` already says this.
    pub fn is_stated_by(&self, entry: &Json) -> bool {
        entry["type"].str() == self.kind
            && entry["status"] == self.status.as_str()
            && entry["reason"].str() == self.reason
            && entry["message"].str() == self.message
            && entry["observedGeneration"].as_i64() == self.observed_generation
    }

    /// Puts this in the `conditions` of a status, keeping the others. Times move only with a real change.
    pub fn set_in(&self, status: &mut Json, style: ConditionStyle, now: Time) {
        let entries = (*status)["conditions"].items();
        match entries.iter().position(|entry| self.identifies(entry, style)) {
            Some(at) if self.is_stated_by(&entries[at]) => {}
            Some(at) => status["conditions"].items_mut()[at] = self.over(&entries[at], style, now),
            None => status["conditions"].items_mut().push(self.over(&Json::Null, style, now)),
        }
    }

    /// Like [`set_in`](Self::set_in) for each of `conditions`, and drops all others. No two may have one place.
    pub fn set_all_in(conditions: &[Self], status: &mut Json, style: ConditionStyle, now: Time) {
        let stored = (*status)["conditions"].clone();
        let mut unplaced: HashMap<_, _> =
            conditions.iter().map(|it| (style.place(&it.kind, &it.message), it)).collect();
        let mut entries = Vec::with_capacity(conditions.len());
        for entry in stored.items() {
            let condition = unplaced.remove(&style.place_of(entry));
            entries.extend(condition.map(|condition| condition.over(entry, style, now)));
        }
        let new = conditions.iter().filter(|it| unplaced.contains_key(&style.place(&it.kind, &it.message)));
        entries.extend(new.map(|condition| condition.over(&Json::Null, style, now)));
        status.set_or_omit("conditions", entries);
    }

    /// What `entry` becomes in order to say this.
    fn over(&self, entry: &Json, style: ConditionStyle, now: Time) -> Json {
        let mut entry = entry.clone();
        if self.is_stated_by(&entry) {
            return entry;
        }
        if entry["status"] != self.status.as_str() {
            entry["lastTransitionTime"] = timestamp(now);
        }
        if style.update_time {
            entry["lastUpdateTime"] = timestamp(now);
        }
        entry["type"] = self.kind.clone().into();
        entry["status"] = self.status.as_str().into();
        entry.set_or_omit("observedGeneration", self.observed_generation.map_or_default(Json::from));
        for (field, value) in [("reason", &self.reason), ("message", &self.message)] {
            if style.omit_empty {
                entry.set_or_omit(field, value.clone());
            } else {
                entry[field] = value.clone().into();
            }
        }
        entry
    }
}
