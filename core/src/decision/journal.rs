//! What the engine remembers of past actions. A restart forgets it all, which may delay work but must not change it.

use crate::model::{ApiError, Duration, Reply, Time};

const LONGEST_BACKOFF: Duration = Duration::seconds(20);
/// How long a failure has to last before it is more than a blip.
const STANDING_AFTER: Duration = Duration::seconds(5);

/// How the last write of one form to one object ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// When it ended.
    pub at: Time,
    /// Why it failed, if it did.
    pub failure: Option<Failure>,
}

/// How the last asking of a question ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// When it ended.
    pub at: Time,
    /// What came back.
    pub result: Result<Reply, Failure>,
}

/// An unbroken run of failures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The latest error.
    pub error: ApiError,
    /// When the first one came.
    pub since: Time,
    /// Since when they have all had the latest one's status code.
    pub alike_since: Time,
    /// When the latest one came.
    pub latest: Time,
    /// How many there have been.
    pub count: u32,
}

impl Failure {
    pub(crate) fn after(earlier: Option<&Failure>, error: ApiError, now: Time) -> Self {
        let (since, count) = earlier.map_or((now, 0), |earlier| (earlier.since, earlier.count));
        let alike_since = earlier.filter(|earlier| earlier.error.code == error.code).map_or(now, |it| it.alike_since);
        Self { error, since, alike_since, latest: now, count: count.saturating_add(1) }
    }

    /// Whether it has lasted long enough to be worth reporting.
    pub fn is_standing(&self) -> bool {
        self.latest - self.since >= STANDING_AFTER
    }

    fn backoff(&self) -> Duration {
        let doubled = Duration::milliseconds(100 << self.count.min(16));
        doubled.min(LONGEST_BACKOFF).max(self.error.retry_after.unwrap_or_default())
    }

    /// When the engine will next allow a try.
    pub fn retry_at(&self) -> Time {
        self.latest + self.backoff()
    }

    /// Whether retries have slowed as far as they will, and one has failed since `time`.
    pub(crate) fn persists_since(&self, time: Time) -> bool {
        self.backoff() >= LONGEST_BACKOFF && self.latest > time
    }
}
