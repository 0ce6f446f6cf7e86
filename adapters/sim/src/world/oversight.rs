//! What the operator asks of the cluster: whether it has the right, and whether a dump can tell.

use std::collections::BTreeSet;
use std::sync::Arc;

use evenkeel_core::engine::{Engine, Outgoing, Request};
use evenkeel_core::prelude::*;
use evenkeel_files::Coverage;

use super::World;
use super::operator::{Process, identity};
use crate::check::{Verdict, Violation, require};

const NOT_COLLECTED: &str = "NotCollected";

/// For a cluster that comes from a dump: how much of it is known, and what the operator wanted to know.
#[derive(Clone, Default)]
pub struct Sight {
    /// What the dump covers; `None` if the whole cluster is known.
    pub coverage: Option<Arc<Coverage>>,
    /// Every set of objects that the operator has read.
    pub asked: BTreeSet<Source>,
    /// Those of them that the dump does not cover. The operator finds them unreadable, and so guesses nothing.
    pub blind_spots: BTreeSet<Source>,
    /// The sources across all namespaces in which it looked where the dump had not.
    pub overreach: BTreeSet<Source>,
    /// Whether a decision has read a redacted Secret.
    pub has_read_redacted: bool,
}

impl Sight {
    pub(super) fn blind_spot(&mut self, source: &Source) -> Option<ApiError> {
        let is_covered = self.coverage.as_ref()?.covers(source);
        self.asked.insert(source.clone());
        if is_covered && !self.blind_spots.contains(source) {
            return None;
        }
        self.blind_spots.insert(source.clone());
        Some(ApiError::new(0, NOT_COLLECTED, "the dump does not have them"))
    }

    pub(super) fn blind_question(&mut self, request: &Request) -> Option<ApiError> {
        match request {
            Request::Ask(Question::Get(key)) => self.blind_spot(&Source::only(key)),
            Request::Ask(Question::List(source)) => self.blind_spot(source),
            _ => None,
        }
    }

    pub(super) fn is_blind_spot(error: &ApiError) -> bool {
        error.reason == NOT_COLLECTED
    }

    pub(super) fn note_decision(&mut self, engine: &Engine, event: &Event) {
        let Some(coverage) = &self.coverage else { return };
        self.has_read_redacted = self.has_read_redacted || engine.objects_read(event).any(is_redacted);
        for (source, namespace) in engine.namespaces_read(event).filter(|(source, _)| source.namespace.is_empty()) {
            if !coverage.covers(&Source { namespace: namespace.clone(), ..source.clone() }) {
                self.overreach.insert(source.clone());
            }
        }
    }
}

pub(super) fn key_of(source: &Source) -> Key {
    source.kind.key(source.namespace.clone(), source.name.clone())
}

impl Process {
    fn check_access(&self, verb: &str, target: &Key, subresource: &str) -> Verdict {
        match &self.access {
            Some(access) if !access.iter().any(|right| right.allows(verb, target, subresource)) => Err(Violation::new(
                "the operator stays within the rights that it declares",
                format!("{verb} {target} {subresource}"),
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn check_watch(&self, source: &Source) -> Verdict {
        ["list", "watch"].iter().try_for_each(|verb| self.check_access(verb, &key_of(source), ""))
    }
}

impl World {
    pub(super) fn check_request(&self, id: u32, outgoing: &Outgoing) -> Verdict {
        let Some(process) = self.processes.get(&id).filter(|_| outgoing.controller != "election") else {
            return Ok(());
        };
        let call = match &outgoing.request {
            Request::Ask(Question::Get(key)) => return process.check_access("get", key, ""),
            Request::Ask(Question::List(source)) => return process.check_access("list", &key_of(source), ""),
            Request::Ask(Question::Exec { pod, .. }) => return process.check_access("create", pod, "exec"),
            Request::Ask(_) => return Ok(()),
            Request::Write(call) => call,
        };
        match call {
            Call::Patch { key, part, .. } => {
                process.check_access("patch", key, if *part == Part::Status { "status" } else { "" })?
            }
            Call::Delete { key, .. } => process.check_access("delete", key, "")?,
            _ => call
                .written()
                .map_or(Ok(()), |key| process.check_access("create", &key.kind.key(key.namespace.clone(), ""), ""))?,
        }
        // A Lease cannot fence off a process whose clock is wrong, or survive being deleted.
        let is_fair = !self.meddled && !self.clock_jumped;
        let lease =
            process.engine.lease_of(outgoing.controller).filter(|_| is_fair).and_then(|lease| self.server.get(lease));
        require(
            lease.is_none_or(|lease| lease["spec"]["holderIdentity"].str() == identity(id)),
            "only the holder of the Lease sends writes",
        )
    }
}
