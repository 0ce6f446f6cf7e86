use super::{Duration, Kind, Text};

/// Why a request failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    /// The HTTP status; 0 if no reply came, in which case a write may or may not have landed.
    pub code: u16,
    /// The server's one-word reason, such as `Conflict`.
    pub reason: Text,
    /// The cause in words.
    pub message: Text,
    /// How long the server asks to be left alone.
    pub retry_after: Option<Duration>,
}

const NOT_SERVED: &str = "NotServed";
const NO_EFFECT: &str = "NoEffect";

impl ApiError {
    /// A refusal by the server.
    pub fn new(code: u16, reason: impl Into<Text>, message: impl Into<Text>) -> Self {
        Self { code, reason: reason.into(), message: message.into(), retry_after: None }
    }

    /// No reply came.
    pub fn no_reply(message: impl Into<Text>) -> Self {
        Self::new(0, "NoReply", message)
    }

    /// The server does not know the kind, which is not the same as there being no such object.
    pub fn not_served(kind: &Kind) -> Self {
        Self::new(404, NOT_SERVED, format!("the server does not serve {kind:?}: is its CRD installed?"))
    }

    /// The request names a bad value.
    pub fn invalid(message: impl Into<Text>) -> Self {
        Self::new(422, "Invalid", message)
    }

    pub(crate) fn no_effect() -> Self {
        Self::new(200, NO_EFFECT, "the server accepted the write but stored no change")
    }

    /// Whether the server accepted a write, and stored no change.
    pub fn is_no_effect(&self) -> bool {
        self.reason == NO_EFFECT
    }

    /// Whether the server does not know the kind.
    pub fn is_not_served(&self) -> bool {
        self.reason == NOT_SERVED
    }

    /// Whether the kind is served and the object, or its namespace, is absent.
    pub fn is_not_found(&self) -> bool {
        self.code == 404 && !self.is_not_served()
    }

    /// Whether the request lost a race, so that the cache will soon show something newer.
    pub fn is_stale(&self) -> bool {
        self.code == 409 || self.is_not_found()
    }

    /// Whether this is the routine kind of failure that passes by itself, and is not worth reporting in a status.
    pub fn is_transient(&self) -> bool {
        self.is_stale() || matches!(self.code, 0 | 408 | 429 | 500 | 504) || self.retry_after.is_some()
    }
}
