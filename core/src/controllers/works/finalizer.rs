//! Our finalizer on a live cluster: stored before its first work, and gone after its last.

use super::cluster::{Cluster, operator_notice};
use super::names::*;
use crate::prelude::*;

/// `first_wanted` is the work that would be created first.
pub(super) fn maintain(cluster: Cluster<'_>, has_works: bool, first_wanted: Option<&Object>) -> Option<Action> {
    let Cluster { object, observed, now } = cluster;
    // Read on every path, so that the backoff is remembered while the finalizer comes and goes.
    let failure = first_wanted.filter(|_| !has_works).and_then(|work| observed.failure(work.key()));
    match (object.has_finalizer(FINALIZER), has_works || first_wanted.is_some()) {
        (false, true) => {
            // The Go operator, if it runs too, takes the finalizer off a cluster without works. Do not race it.
            if let Some(failure) = failure.filter(|failure| now < failure.retry_at()) {
                return Some(Action::wait_until(failure.retry_at(), "the cluster's first work could not be created"));
            }
            let reason = "the cluster's works must be cleaned up before it goes";
            let add = Action::update(object, reason, |json| add_finalizer(json, FINALIZER))?;
            Some(add.noting(operator_notice(observed, "ManagedClusterFinalizerAdded", object.key(), "is now held")))
        }
        (true, false) => {
            let ask = Question::List(cluster.own_works_source()).on(object.uid());
            confirm(observed, ask, now, "confirm that the cluster has no klusterlet work", |reply| {
                reply.objects().is_empty()
            })
            .or_else(|| remove(cluster, &[FINALIZER], "the cluster has no klusterlet work to clean up"))
        }
        _ => None,
    }
}

pub(super) fn remove(cluster: Cluster<'_>, finalizers: &[&str], reason: &str) -> Option<Action> {
    let Cluster { object, observed, .. } = cluster;
    let remove = Action::update(object, reason, |json| retain_finalizers(json, |name| !finalizers.contains(&name)))?;
    Some(remove.noting(operator_notice(observed, "ManagedClusterFinalizerRemoved", object.key(), "is no longer held")))
}
