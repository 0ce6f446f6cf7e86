use std::fmt;

use super::{RequestId, WatchId};
use crate::decision::{Action, Event, Question};
use crate::model::{ApiError, Call, Key, Source, Text};

/// What the engine asks of its shell.
#[derive(Clone, Debug)]
pub enum Output {
    /// List the source and then watch it, reporting through `handle_listing` and `handle_watch_event`. List again
    /// when the server has lost the history. On any other error, call `handle_watch_failure` and stop.
    StartWatch(WatchId, Source),
    /// Stop a watch.
    StopWatch(WatchId),
    /// Make a request, once, and report through `handle_reply`.
    Send(Outgoing),
    /// For information: a decision has just been made, on the caches as they are now.
    Decided(Event, Vec<Action>),
    /// For information: a decision panicked, and will be tried again later.
    Panicked(Event),
    /// For information: a dry run has held back an action. Each is told once.
    Withheld(Event, Action),
    /// For information: this process has won a Lease (`true`), or no longer holds it.
    Leading(Key, bool),
}

/// A request, and who wants it.
#[derive(Clone, Debug)]
pub struct Outgoing {
    /// To quote in `handle_reply`.
    pub id: RequestId,
    /// What to do.
    pub request: Request,
    /// The controller that asked.
    pub controller: &'static str,
    /// The action's reason.
    pub reason: Text,
}

/// Something for the shell to do in the outside world.
#[derive(Clone, Debug)]
pub enum Request {
    /// Change an object.
    Write(Call),
    /// Find something out.
    Ask(Question),
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(call) => call.fmt(f),
            Self::Ask(question) => question.fmt(f),
        }
    }
}

impl Request {
    /// Whether this error only means that a race was lost, or that the answer is no.
    pub fn is_routine(&self, error: &ApiError) -> bool {
        match self {
            Self::Ask(Question::Serves(_)) => error.is_not_served(),
            Self::Write(Call::Create(_)) => error.code == 409,
            _ => error.is_stale(),
        }
    }
}
