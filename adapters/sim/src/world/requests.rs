//! The operator's requests, from the wire to the server and back.

use evenkeel_core::engine::{Outgoing, Request, RequestId};
use evenkeel_core::prelude::*;

use super::{Fault, Happening, Pending, World};
use crate::actors::Cluster;

/// How long the operator waits for a reply that never comes. The real deadline is longer, which adds nothing here.
const TIMEOUT: Duration = Duration::seconds(1);

pub(super) fn kind_of(request: &Request) -> Option<&Kind> {
    match request {
        Request::Write(call) => Some(call.kind()),
        Request::Ask(Question::Get(key) | Question::Exec { pod: key, .. }) => Some(&key.kind),
        Request::Ask(Question::List(source)) => Some(&source.kind),
        Request::Ask(Question::Serves(kind)) => Some(kind),
        Request::Ask(Question::Probe(_)) => None,
    }
}

/// A kind without a name stands for any of its group.
fn serves(cluster: &dyn Cluster, kind: &Kind) -> bool {
    match kind.name() {
        "" => cluster.kinds().iter().any(|rules| rules.kind.group() == kind.group()),
        _ => cluster.rules(kind).is_some(),
    }
}

pub(super) fn error_for(code: u16, kind: &Kind) -> ApiError {
    let reason = match code {
        403 => "Forbidden",
        404 => return ApiError::not_served(kind),
        409 => "Conflict",
        422 => "Invalid",
        429 => "TooManyRequests",
        503 => "ServiceUnavailable",
        _ => "InternalError",
    };
    let retry_after = (code == 429).then_some(Duration::seconds(1));
    ApiError { retry_after, ..ApiError::new(code, reason, format!("the server answered {code} {reason}")) }
}

impl World {
    /// Takes the first armed fault that `applies` and is not meant for another kind.
    fn spring(&mut self, target: &Kind, applies: impl Fn(&Fault) -> Option<&Text>) -> Option<Fault> {
        let at = self
            .armed
            .iter()
            .position(|fault| applies(fault).is_some_and(|kind| kind.is_empty() || kind == target.name()))?;
        self.last_blow = self.now + TIMEOUT;
        Some(self.armed.remove(at))
    }

    /// The error that a fault has in store for a request about this kind.
    pub(super) fn refusal(&mut self, kind: &Kind) -> Option<ApiError> {
        let mut outages = [kind.name(), ""].into_iter().filter_map(|name| self.unserved.get(name));
        if let Some((code, _)) = outages.find(|(_, until)| self.now < *until) {
            return Some(error_for(*code, kind));
        }
        match self.spring(kind, |fault| if let Fault::Refuse { kind, .. } = fault { Some(kind) } else { None })? {
            Fault::Refuse { code, .. } => Some(error_for(code, kind)),
            _ => None,
        }
    }

    pub(super) fn receive(&mut self, process: u32, outgoing: Outgoing) {
        let (kind, id) = (kind_of(&outgoing.request).cloned(), outgoing.id);
        let refusal = self.sight.blind_question(&outgoing.request).or_else(|| self.refusal(kind.as_ref()?));
        let mishap =
            kind.filter(|_| refusal.is_none() && matches!(outgoing.request, Request::Write(_))).and_then(|kind| {
                self.spring(&kind, |fault| {
                    if let Fault::LoseReply { kind } | Fault::LandLate { kind, .. } = fault { Some(kind) } else { None }
                })
            });
        let (result, arrival) = match (refusal, mishap) {
            (Some(error), _) => {
                self.note_request(&outgoing, Err(error.clone()));
                (Err(error), self.arrival())
            }
            (None, Some(fault)) => {
                let delay = if let Fault::LandLate { seconds, .. } = fault {
                    TIMEOUT + Duration::seconds(seconds.into())
                } else {
                    Duration::zero()
                };
                self.schedule(self.now + delay, Pending::Stray(outgoing));
                (Err(ApiError::no_reply("the request timed out")), self.now + TIMEOUT)
            }
            (None, None) => (self.serve_request(&outgoing), self.arrival()),
        };
        self.schedule(arrival, Pending::Reply(process, id, result));
    }

    pub(super) fn serve_request(&mut self, outgoing: &Outgoing) -> Result<Reply, ApiError> {
        let now = self.now;
        let (result, changes) = self.at_desk(outgoing.controller, |desk, cast| match &outgoing.request {
            Request::Write(call) => desk.execute(call, &outgoing.reason),
            Request::Ask(Question::Get(key)) => desk.execute(&Call::Get(key.clone()), ""),
            Request::Ask(Question::List(source)) => desk.execute(&Call::List(source.clone()), ""),
            Request::Ask(Question::Serves(kind)) if serves(desk, kind) => Ok(Reply::Done),
            Request::Ask(Question::Serves(kind)) => Err(ApiError::not_served(kind)),
            Request::Ask(question) => cast.answer(question, desk, now),
        });
        // What a call such as an import changes is the server's doing.
        let written = if let Request::Write(call) = &outgoing.request { call.written() } else { None };
        let Some(change) = changes.iter().find(|change| Some(change.object().key()) == written) else {
            self.note_request(outgoing, result.as_ref().map(drop).map_err(Clone::clone));
            return result;
        };
        if ![kinds::EVENT, kinds::LEASE].contains(change.object().kind()) {
            self.operator_changes = (self.operator_changes.0 + 1, written.cloned());
        }
        let verdict = self.invariants.iter_mut().try_for_each(|invariant| invariant.landed(change, &self.server));
        self.judge(
            verdict.map_err(|violation| violation.about(format_args!("{}: {}", outgoing.request, outgoing.reason))),
        );
        result
    }

    fn note_request(&mut self, outgoing: &Outgoing, result: Result<(), ApiError>) {
        // A standby looks at the Lease every second, and a dump's gaps are told once, elsewhere.
        if result
            .as_ref()
            .map_or_else(super::Sight::is_blind_spot, |()| kind_of(&outgoing.request) == Some(&kinds::LEASE))
        {
            return;
        }
        let engines = self.processes.values().map(|process| &process.engine);
        let result =
            result.map_err(|error| engines.fold(error, |error, engine| engine.redact_error(outgoing.id, error)));
        self.note(
            outgoing.controller,
            Happening::Requested(outgoing.request.to_string(), result),
            outgoing.reason.clone(),
        );
    }

    pub(super) fn reply(&mut self, process: u32, request: RequestId, result: Result<Reply, ApiError>) {
        self.hand_to(process, |engine, now| {
            engine.handle_reply(request, result.map_err(|error| engine.redact_error(request, error)), now)
        });
    }
}
