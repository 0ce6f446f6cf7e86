//! Contending for one Lease, by the rules of Kubernetes' own clients.
//!
//! Only this process's clock counts: a Lease has lapsed when it has not been seen to change for its duration,
//! whatever times are written in it.

use chrono::SecondsFormat;

use super::{Request, RequestId};
use crate::decision::{Action, Question};
use crate::json;
use crate::model::{ApiError, Call, Duration, Json, Key, Object, Reply, Text, Time};

const LEASE_SECONDS: i64 = 15;
/// A leader stops writing this long after its last renewal, well before anyone else may take over.
const RENEW_DEADLINE: Duration = Duration::seconds(10);
const RENEW_EVERY: Duration = Duration::seconds(2);
const LOOK_EVERY: Duration = Duration::seconds(1);
/// How long a request gets before the next is made without it.
const PATIENCE: Duration = Duration::seconds(4);

/// Who stands for the Leases, and where they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidacy {
    /// Unique to this process.
    pub identity: Text,
    /// The Leases' namespace.
    pub namespace: Text,
    /// One name in place of those that the controllers give.
    pub lease_name: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Look,
    Claim,
    /// It has resigned, and does not hold the Lease.
    Nothing,
}

#[derive(Clone)]
pub(super) struct Election {
    pub(super) lease: Key,
    pub(super) controllers: Vec<&'static str>,
    /// Whether the engine has acted on its being the leader.
    pub(super) announced: bool,
    identity: Text,
    /// The Lease as last seen, and since when it has been so.
    seen: Option<(Object, Time)>,
    /// When the last claim that succeeded was sent.
    renewed: Option<Time>,
    next: (Next, Time),
    /// The request in flight, and when it was sent if it is a claim.
    pending: Option<(RequestId, Option<Time>)>,
    resigning: bool,
}

impl Election {
    pub(super) fn new(lease: Key, identity: Text) -> Self {
        let (controllers, seen, renewed, pending) = Default::default();
        Self {
            lease,
            controllers,
            announced: false,
            identity,
            seen,
            renewed,
            next: (Next::Look, Time::default()),
            pending,
            resigning: false,
        }
    }

    pub(super) fn is_won(&self, now: Time) -> bool {
        !self.resigning && self.renewed.is_some_and(|renewed| (renewed..renewed + RENEW_DEADLINE).contains(&now))
    }

    pub(super) fn is_over(&self) -> bool {
        self.next.0 == Next::Nothing
    }

    pub(super) fn deadline(&self) -> Option<Time> {
        let lapse = self.renewed.filter(|_| self.announced).map(|renewed| renewed + RENEW_DEADLINE);
        (!self.is_over()).then_some(self.next.1).into_iter().chain(lapse).min()
    }

    pub(super) fn awaits(&self, id: RequestId) -> bool {
        self.pending.is_some_and(|(pending, _)| pending == id)
    }

    pub(super) fn resign(&mut self, now: Time) {
        self.resigning = true;
        if self.pending.is_none() {
            self.next = (if self.is_held() { Next::Claim } else { Next::Nothing }, now);
        }
    }

    fn is_held(&self) -> bool {
        self.seen.as_ref().is_some_and(|(lease, _)| lease["spec"]["holderIdentity"].str() == self.identity)
    }

    /// The request that is due, if any.
    pub(super) fn poll(&mut self, now: Time, id: impl FnOnce() -> RequestId) -> Option<(RequestId, Request)> {
        let (next, due) = self.next;
        // A due time further off than any that is set here means that the clock has gone back.
        if next == Next::Nothing || (now < due && due <= now + PATIENCE) {
            return None;
        }
        let claim = (next == Next::Claim).then(|| self.claim(now)).flatten();
        let id = id();
        self.pending = Some((id, claim.is_some().then_some(now)));
        self.next = (Next::Look, now + PATIENCE);
        Some((id, claim.map_or_else(|| Request::Ask(Question::Get(self.lease.clone())), Request::Write)))
    }

    fn claim(&self, now: Time) -> Option<Call> {
        let stamp = Json::from(now.to_rfc3339_opts(SecondsFormat::Micros, true));
        let holder = if self.resigning { "" } else { &self.identity };
        let mut spec = json!({"holderIdentity": holder, "leaseDurationSeconds": LEASE_SECONDS, "renewTime": stamp});
        if !self.is_held() {
            let transitions = self.seen.as_ref().map_or(0, |(lease, _)| {
                lease["spec"]["leaseTransitions"].as_i64().unwrap_or_default().saturating_add(1)
            });
            spec.merge(&json!({"acquireTime": stamp, "leaseTransitions": transitions}));
        }
        let action = match &self.seen {
            Some((lease, _)) => Action::update(lease, "", |json| json["spec"].merge(&spec))?,
            None => Action::create(Object::named(self.lease.clone(), json!({"spec": spec})), ""),
        };
        action.write().map(|write| write.call())
    }

    pub(super) fn handle_reply(&mut self, result: Result<Reply, ApiError>, now: Time) {
        let claimed = self.pending.take().and_then(|(_, claimed)| claimed);
        match result {
            Ok(Reply::Object(lease)) => {
                let unchanged =
                    self.seen.take().filter(|(seen, since)| seen.version() == lease.version() && *since <= now);
                self.seen = unchanged.or(Some((lease, now)));
            }
            Err(error) if error.is_not_found() && claimed.is_none() => self.seen = None,
            _ => return self.next = (Next::Look, now + LOOK_EVERY),
        }
        self.renewed = claimed.or(self.renewed).filter(|_| self.is_held());
        let is_free = self.seen.as_ref().is_none_or(|(lease, since)| {
            let seconds = lease["spec"]["leaseDurationSeconds"].as_i64().unwrap_or(LEASE_SECONDS);
            lease["spec"]["holderIdentity"].is_empty() || (now - *since).num_seconds() >= seconds
        });
        self.next = match claimed {
            _ if self.resigning => (if self.is_held() { Next::Claim } else { Next::Nothing }, now),
            Some(sent) => (Next::Claim, sent + RENEW_EVERY),
            None if is_free || self.is_held() => (Next::Claim, now),
            None => (Next::Look, now + LOOK_EVERY),
        };
    }
}
