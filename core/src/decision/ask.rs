use std::fmt;

use crate::model::{Key, Kind, Source, Text};

/// Something that no watch can tell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// One object as it is now, past the cache.
    Get(Key),
    /// A set of objects as it is now, past the cache.
    List(Source),
    /// Whether the server serves a kind. "No" is a failure that [`is_not_served`](crate::model::ApiError::is_not_served).
    /// A kind with no name stands for any of its group and version.
    Serves(Kind),
    /// Whether a verified TLS handshake with this `host:port` succeeds.
    Probe(Text),
    /// What a command prints on standard output in a running pod. Any exit status but 0 is a failure.
    Exec {
        /// The pod.
        pod: Key,
        /// The container to run it in.
        container: Text,
        /// The program and its arguments, which no shell reads.
        command: Vec<Text>,
    },
}

/// A question, and the occasion for it.
///
/// An answer comes from a request that began after the decision that asked, so it is at least as new as what that
/// decision saw. Subjects that ask the same question at about the same time share one request.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ask {
    /// What to find out.
    pub question: Question,
    /// Names the state that the answer is to confirm, so that an answer from an earlier state is not taken for it.
    pub occasion: Text,
}

impl Question {
    /// Whether asking is sure to change nothing.
    pub fn is_read_only(&self) -> bool {
        !matches!(self, Self::Exec { .. })
    }

    /// This question on one occasion.
    pub fn on(self, occasion: impl Into<Text>) -> Ask {
        Ask { question: self, occasion: occasion.into() }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Get(key) => write!(f, "get {key}"),
            Self::List(source) => write!(f, "list {source}"),
            Self::Serves(kind) => write!(f, "look up {kind:?}"),
            Self::Probe(target) => write!(f, "probe {target}"),
            Self::Exec { pod, command, .. } => write!(f, "run `{}` in {pod}", command.join(" ")),
        }
    }
}
