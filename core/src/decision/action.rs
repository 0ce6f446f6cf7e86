use std::fmt;

use super::{Ask, Metric, Notice, Write};
use crate::model::{Json, Key, Object, Propagation, Recipe, Source, Text, Time};

/// One thing that a decision asks for, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    /// What to do.
    pub effect: Effect,
    /// Why, in words for an admin. It must hold no secret value.
    pub reason: Text,
    /// For a wait: what an admin can safely do about it.
    pub advice: Option<Text>,
    /// For a wait: whether it is only the timer of a periodic check, and so holds nothing up.
    pub is_routine: bool,
    /// Kubernetes Events to send once the write has succeeded.
    pub notices: Vec<Notice>,
    /// What to add to a counter once the write has succeeded.
    pub count: Option<Box<Metric>>,
}

/// What an action does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Changes an object.
    Write(Write),
    /// Finds something out. The answer enters [`Observed`](super::Observed).
    Ask(Ask),
    /// Nothing yet.
    Wait(Wait),
}

/// What a subject is waiting for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wait {
    /// A change to this object. The wake-up comes from having read it.
    For(Key),
    /// This time, at which the subject is decided again.
    Until(Time),
    /// A source that cannot be read at present.
    Source(Source),
    /// The release's content, which a rehearsal was not given.
    Content,
}

impl Action {
    fn new(effect: Effect, reason: impl Into<Text>) -> Self {
        Self { effect, reason: reason.into(), advice: None, is_routine: false, notices: Vec::new(), count: None }
    }

    /// Creates an object.
    pub fn create(object: Object, reason: impl Into<Text>) -> Self {
        Self::generate(object, Vec::new(), reason)
    }

    /// Creates a Secret with random values added to its data. They are known only once the Secret is observed.
    pub fn generate(secret: Object, recipes: Vec<Recipe>, reason: impl Into<Text>) -> Self {
        Self::new(Effect::Write(Write::create(secret, recipes)), reason)
    }

    /// Changes an object outside its status, provided that it is still as observed. `None` if the edit changes nothing.
    pub fn update(observed: &Object, reason: impl Into<Text>, edit: impl FnOnce(&mut Json)) -> Option<Self> {
        Some(Self::new(Effect::Write(Write::update(observed, edit)?), reason))
    }

    /// Like [`update`](Self::update), for the status subresource. The edit is handed `status`.
    pub fn update_status(observed: &Object, reason: impl Into<Text>, edit: impl FnOnce(&mut Json)) -> Option<Self> {
        Some(Self::new(Effect::Write(Write::update_status(observed, edit)?), reason))
    }

    /// Deletes an object, provided that it is still as observed. `None` if it is already terminating.
    pub fn delete(observed: &Object, propagation: Propagation, reason: impl Into<Text>) -> Option<Self> {
        (!observed.is_terminating()).then(|| Self::new(Effect::Write(Write::delete(observed, propagation)), reason))
    }

    /// Puts a question. Asking again replaces the answer.
    pub fn ask(ask: Ask, reason: impl Into<Text>) -> Self {
        Self::new(Effect::Ask(ask), reason)
    }

    /// Waits for an object to appear, change or go.
    pub fn wait_for(key: Key, reason: impl Into<Text>) -> Self {
        Self::new(Effect::Wait(Wait::For(key)), reason)
    }

    /// Waits until a time.
    pub fn wait_until(time: Time, reason: impl Into<Text>) -> Self {
        Self::new(Effect::Wait(Wait::Until(time)), reason)
    }

    /// Has the subject decided again at a time, though nothing is waiting for that.
    pub fn revisit_at(time: Time, reason: impl Into<Text>) -> Self {
        Self { is_routine: true, ..Self::wait_until(time, reason) }
    }

    /// Waits until a source can be read.
    pub fn wait_for_source(source: Source, reason: impl Into<Text>) -> Self {
        Self::new(Effect::Wait(Wait::Source(source)), reason)
    }

    /// Waits for content that is [unknown](super::ContentError::Unknown).
    pub fn wait_for_content() -> Self {
        Self::new(Effect::Wait(Wait::Content), "what it should hold depends on what the release ships")
    }

    /// Adds the safe next step for an admin who does not want to wait.
    pub fn advising(self, advice: impl Into<Text>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// Adds Kubernetes Events.
    pub fn noting(mut self, notices: impl IntoIterator<Item = Notice>) -> Self {
        self.notices.extend(notices);
        self
    }

    /// Adds to a counter.
    pub fn counting(self, count: Metric) -> Self {
        Self { count: Some(Box::new(count)), ..self }
    }

    /// The write, if this is one.
    pub fn write(&self) -> Option<&Write> {
        if let Effect::Write(write) = &self.effect { Some(write) } else { None }
    }

    /// The wait, if this is one.
    pub fn wait(&self) -> Option<&Wait> {
        if let Effect::Wait(wait) = &self.effect { Some(wait) } else { None }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(write) => write.call().fmt(f),
            Self::Ask(ask) => ask.question.fmt(f),
            Self::Wait(Wait::For(key)) => write!(f, "wait for {key}"),
            Self::Wait(Wait::Until(time)) => write!(f, "wait until {}", time.format("%F %T UTC")),
            Self::Wait(Wait::Source(source)) => write!(f, "wait for {source}"),
            Self::Wait(Wait::Content) => write!(f, "wait for the release's content"),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.effect, self.reason)
    }
}
