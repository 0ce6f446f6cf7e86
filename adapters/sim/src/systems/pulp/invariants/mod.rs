//! Pulp's operator's promises. These share names with the controller, and no logic.

mod data;
mod jobs;
mod manners;
mod outcome;
mod takeover;

use evenkeel_core::controllers::pulp::names::*;
use evenkeel_core::prelude::*;

use super::pods::{self, Installation, installation};
use crate::api::{ApiServer, Change};
use crate::check::{Decided, Discretion, Invariant, Rest, Verdict, require};

pub(super) fn all() -> Vec<Box<dyn Invariant>> {
    vec![
        Box::<data::Data>::default(),
        Box::<jobs::Jobs>::default(),
        Box::new(manners::Manners),
        Box::new(Discretion::new(&[PULP], is_secret)),
        Box::new(outcome::Outcome),
        Box::<takeover::Takeover>::default(),
    ]
}

/// Hosts, and shorter values such as a port or a user name, rightly turn up in messages.
fn is_secret(key: &str, stored: &str) -> bool {
    !key.to_lowercase().ends_with("host") && stored.len() >= 24
}

/// The Pulp that a write is for, as the decision saw it.
fn subject<'a>(decided: &Decided<'a>) -> Option<&'a Object> {
    decided.engine.cached(&decided.event.subject).filter(|_| decided.event.controller == "pulp")
}

fn part(pulp: &Object, kind: Kind, suffix: &str) -> Key {
    kind.key(pulp.namespace(), format!("{}-{suffix}", pulp.name()))
}

fn verdict(pulp: &Object) -> &Json {
    let conditions = pulp["status"]["conditions"].items();
    conditions.iter().find(|condition| condition["type"].str().ends_with("-Finished-Execution")).unwrap_or(&pulp[""])
}

fn is_finished(pulp: &Object) -> bool {
    verdict(pulp)["status"] == "True" && verdict(pulp)["observedGeneration"].as_i64() == Some(pulp.generation())
}

fn is_owned_by(object: &Object, pulp: &Object) -> bool {
    object.owners().iter().any(|owner| owner["uid"] == pulp.uid())
}

fn runs_pulp(object: &Object) -> bool {
    ["api", "content", "worker"].contains(&pods::component(object))
}

/// The Pulps that the running operator is responsible for.
fn managed<'a>(rest: &Rest<'a>) -> impl Iterator<Item = &'a Object> {
    let namespaces = rest.facts().watched_namespaces(DEFAULT_NAMESPACE);
    rest.server.list(&PULP, "").filter(move |pulp| {
        let is_watched = namespaces.iter().any(|namespace| namespace.is_empty() || namespace == pulp.namespace());
        is_watched && !pulp.is_terminating() && !pulp["spec"]["unmanaged"].is_true()
    })
}
