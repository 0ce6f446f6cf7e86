//! Why something is not done yet.

use crate::prelude::*;

/// A kind that has been forbidden or not served for this long is taken to stay so, and no longer blocks a release.
const LAPSED_AFTER: Duration = Duration::minutes(1);

/// How serious a hold is, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    /// This process is about to clear it, so it is not worth a status write.
    Passing,
    /// Someone else has to act.
    Waiting,
    Failed,
    /// The object uses a feature that is not built.
    Unsupported,
}

/// What stands in the way of one piece of work. It holds up nothing else.
#[derive(Clone, Debug)]
pub(super) struct Hold {
    pub(super) grade: Grade,
    wait: Box<Action>,
    failure: Option<Box<Failure>>,
}

pub(super) type Held<T> = Result<T, Hold>;

impl Hold {
    pub(super) fn new(grade: Grade, blocker: &Key, cause: impl Into<Text>) -> Self {
        Self { grade, wait: Box::new(Action::wait_for(blocker.clone(), cause)), failure: None }
    }

    pub(super) fn failed(blocker: &Key, cause: impl Into<Text>) -> Self {
        Self::new(Grade::Failed, blocker, cause)
    }

    pub(super) fn unsupported(user: &Key, feature: &str) -> Self {
        Self::new(Grade::Unsupported, user, format!("{user} uses {feature}, which is not supported"))
            .advising("remove the use of the feature, or hand the cluster back to the Go operator")
    }

    /// A request that went wrong. The server's words may quote what was sent, so they are left out if that is secret.
    pub(super) fn refused(key: &Key, verb: &str, failure: &Failure, sensitive: bool) -> Self {
        let ApiError { code, reason, message, .. } = &failure.error;
        let cause = match sensitive {
            true => format!("cannot {verb} {key}: the server answered {code} {reason}"),
            false => format!("cannot {verb} {key}: {message}"),
        };
        // Rights are often granted a moment after they are first needed.
        let may_pass = failure.error.is_transient() || matches!(code, 403 | 404 | 503);
        let grade = if may_pass && !failure.is_standing() { Grade::Passing } else { Grade::Failed };
        Self { failure: Some(Box::new(failure.clone())), ..Self::new(grade, key, cause) }
    }

    /// A deleted object that is still there.
    pub(super) fn terminating(object: &Object) -> Self {
        let finalizers = object.finalizers().collect::<Vec<_>>().join(", ");
        Self::new(Grade::Waiting, object.key(), format!("it is deleted, and held by its finalizers: {finalizers}"))
            .advising("see why the operator that owns those finalizers does not clear them")
    }

    pub(super) fn advising(self, advice: impl Into<Text>) -> Self {
        Self { wait: Box::new(self.wait.advising(advice)), ..self }
    }

    /// The cause in words. It holds no secret value.
    pub(super) fn cause(&self) -> Text {
        match self.wait.wait() {
            Some(Wait::Source(source)) => format!("cannot read {source}: {}", self.wait.reason).into(),
            _ => self.wait.reason.clone(),
        }
    }

    /// Whether a source could not be read, as opposed to what was read being wrong.
    pub(super) fn is_unreadable(&self) -> bool {
        matches!(self.wait.wait(), Some(Wait::Source(_)))
    }

    /// Whether it is about this object, or a source that would hold it.
    pub(super) fn concerns(&self, key: &Key) -> bool {
        match self.wait.wait() {
            Some(Wait::For(blocker)) => blocker == key,
            Some(Wait::Source(source)) => source.covers(key),
            _ => false,
        }
    }

    pub(super) fn is_not_served(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.error.is_not_served())
    }

    /// Whether the operator lacks the right, and has for more than a moment.
    pub(super) fn is_forbidden(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.error.code == 403 && failure.is_standing())
    }

    /// Whether the objects are out of reach for good: their CRD is gone, or the operator's rights are.
    pub(super) fn has_lapsed(&self) -> bool {
        (self.is_forbidden() || self.is_not_served()) && self.failure.as_deref().is_some_and(has_lasted)
    }
}

/// Counts only errors like the latest: a server that is back from an outage may briefly not know a kind, or a right.
fn has_lasted(failure: &Failure) -> bool {
    failure.latest - failure.alike_since >= LAPSED_AFTER
}

impl From<Unavailable> for Hold {
    fn from(unavailable: Unavailable) -> Self {
        let failure = unavailable.failure.clone();
        // Watches come back one by one after an outage, and no request has failed for that.
        let is_lasting = |failure: &Failure| match failure.error.code {
            0 => false,
            403 | 404 => failure.is_standing() && failure.alike_since < failure.latest,
            _ => has_lasted(failure),
        };
        let grade = if failure.as_deref().is_some_and(is_lasting) { Grade::Failed } else { Grade::Passing };
        Self { grade, wait: Box::new(unavailable.into()), failure }
    }
}

impl From<Hold> for Action {
    fn from(hold: Hold) -> Self {
        *hold.wait
    }
}
