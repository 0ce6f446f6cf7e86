use std::fmt;

use evenkeel_core::prelude::*;
use serde::{Deserialize, Serialize};

/// Something that goes wrong. Kinds and actors are named as in a timeline; an empty kind means any.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Fault {
    /// The operator dies and is started again.
    Crash {
        /// Which of its requests in flight still land: bit 0 for the oldest, and so on.
        #[serde(default)]
        landed: u64,
    },
    /// The operator's next request is refused.
    Refuse {
        /// The HTTP status.
        code: u16,
        /// The kind that the request must be about.
        #[serde(default)]
        kind: Text,
    },
    /// The operator's next write lands, and its reply is lost.
    LoseReply {
        /// The kind that the write must be about.
        #[serde(default)]
        kind: Text,
    },
    /// The operator's next write times out, and lands afterwards.
    LandLate {
        /// How long afterwards.
        seconds: u32,
        /// The kind that the write must be about.
        #[serde(default)]
        kind: Text,
    },
    /// The watches on a kind fall behind.
    LagWatch {
        /// The kind.
        kind: Text,
        /// For how long.
        seconds: u32,
    },
    /// The watches on a kind break with an error.
    DropWatch {
        /// The kind.
        kind: Text,
    },
    /// The watches on a kind go silent and then list afresh, which hides what happened in between.
    Relist {
        /// The kind.
        kind: Text,
        /// For how long they are silent.
        seconds: u32,
    },
    /// Every request of the operator's about a kind fails.
    Unserve {
        /// The kind.
        kind: Text,
        /// 404 for a missing CRD, 503 for an aggregated API that is down, 403 for lost rights.
        code: u16,
        /// For how long.
        seconds: u32,
    },
    /// A second operator runs, and believes that it leads.
    SecondOperator {
        /// For how long.
        seconds: u32,
    },
    /// The operator's process freezes, as a starved or migrated pod does.
    Pause {
        /// For how long.
        seconds: u32,
    },
    /// Someone annotates an object, which spoils any write decided on its old version.
    Touch(Key),
    /// Someone deletes an object.
    Delete(Key),
    /// Someone forces an object out and creates it again as it was, but for its UID and status.
    Recreate(Key),
    /// The user takes the scenario's next step without waiting for the last to finish.
    Hurry,
    /// An actor does nothing for a while.
    SlowActor {
        /// Which.
        actor: Text,
        /// For how long.
        seconds: u32,
    },
    /// The operator's clock jumps.
    ClockJump {
        /// How far; negative for backwards.
        seconds: i32,
    },
}

impl Fault {
    /// Whether it is a crash, API or watch fault. These change nothing that users asked for, so a run with only
    /// these must end as the calm run does.
    pub fn is_benign(&self) -> bool {
        use Fault::*;
        matches!(
            self,
            Crash { .. }
                | Refuse { .. }
                | LoseReply { .. }
                | LandLate { .. }
                | LagWatch { .. }
                | DropWatch { .. }
                | Relist { .. }
                | Unserve { .. }
        )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = |kind: &Text| if kind.is_empty() { String::new() } else { format!(" about a {kind}") };
        match self {
            Self::Crash { landed: 0 } => write!(f, "the operator crashes, and no request in flight lands"),
            Self::Crash { landed: u64::MAX } => write!(f, "the operator crashes, and every request in flight lands"),
            Self::Crash { .. } => write!(f, "the operator crashes, and only some requests in flight land"),
            Self::Refuse { code, kind } => write!(f, "the next request{} is refused with {code}", about(kind)),
            Self::LoseReply { kind } => write!(f, "the next write{} lands, but its reply is lost", about(kind)),
            Self::LandLate { seconds, kind } => {
                write!(f, "the next write{} times out, and lands {seconds} s later", about(kind))
            }
            Self::LagWatch { kind, seconds } => write!(f, "the {kind} watch lags for {seconds} s"),
            Self::DropWatch { kind } => write!(f, "the {kind} watch breaks"),
            Self::Relist { kind, seconds } => {
                write!(f, "the {kind} watch is silent for {seconds} s, then lists afresh")
            }
            Self::Unserve { kind, code, seconds } => write!(f, "every {kind} request gets {code} for {seconds} s"),
            Self::SecondOperator { seconds } => write!(f, "a second operator runs for {seconds} s"),
            Self::Pause { seconds } => write!(f, "the operator freezes for {seconds} s"),
            Self::Touch(key) => write!(f, "someone edits {key}"),
            Self::Delete(key) => write!(f, "someone deletes {key}"),
            Self::Recreate(key) => write!(f, "someone deletes and re-creates {key}"),
            Self::Hurry => write!(f, "the user takes the next step without waiting"),
            Self::SlowActor { actor, seconds } => write!(f, "{actor} does nothing for {seconds} s"),
            Self::ClockJump { seconds } => write!(f, "the operator's clock jumps by {seconds} s"),
        }
    }
}
