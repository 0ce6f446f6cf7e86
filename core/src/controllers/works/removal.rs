//! Deleting and forcing out one object, and the live reads that come before such steps.

use super::cluster::operator_notice;
use super::names::*;
use crate::prelude::*;

/// Removes things on behalf of one cluster that is terminating or gone.
#[derive(Clone, Copy)]
pub(super) struct Remover<'a> {
    pub(super) observed: &'a Observed<'a>,
    pub(super) now: Time,
    pub(super) name: &'a str,
    pub(super) cluster: Option<&'a Object>,
}

impl Remover<'_> {
    /// Deletes an object, and waits for its finalizers.
    pub(super) fn delete(self, object: &Object, reason: &str) -> Action {
        let Some(delete) = Action::delete(object, Propagation::Background, reason) else {
            return wait_until_gone(object);
        };
        let notice = || operator_notice(self.observed, "ManifestWorksDeleted", object.key(), "was deleted");
        self.confirm_cluster(object)
            .unwrap_or_else(|| delete.noting((*object.kind() == WORK).then(notice).into_iter().flatten()))
    }

    /// Deletes an object and then strips its finalizers. In that order, nobody can put one back.
    pub(super) fn force(self, object: &Object, reason: &str) -> Action {
        let stays = |finalizer: &str| *object.kind() == ADDON && HOSTING_FINALIZERS.contains(&finalizer);
        let write = Action::delete(object, Propagation::Background, reason)
            .or_else(|| Action::update(object, reason, |json| retain_finalizers(json, stays)));
        let Some(write) = write else { return wait_until_gone(object) };
        let event = match object.kind() {
            kind if *kind == WORK => "ManifestWorksForceDeleted",
            kind if *kind == ADDON => "ManagedClusterAddonForceDeleted",
            _ => "workRoleBindingDeleted",
        };
        let is_last_write = object.is_terminating() || object.finalizers().all(stays);
        let notice = is_last_write.then(|| operator_notice(self.observed, event, object.key(), "was deleted by force"));
        self.confirm_cluster(object).unwrap_or_else(|| write.noting(notice.into_iter().flatten()))
    }

    /// An object that is not older than the cluster's deletion may belong to a successor that the watch has yet to show.
    fn confirm_cluster(self, object: &Object) -> Option<Action> {
        let created = parse_time(&object["metadata"]["creationTimestamp"]);
        if created.zip(self.cluster.and_then(Object::deleted_at)).is_some_and(|(created, deleted)| created < deleted) {
            return None;
        }
        let ask = Question::Get(CLUSTER.cluster_key(self.name)).on(object.uid());
        let is_same = |reply: &Reply| reply.object().map(Object::uid) == self.cluster.map(Object::uid);
        confirm(self.observed, ask, self.now, "confirm that no new cluster has taken the name", is_same)
    }

    /// `None` once a live read has shown that there is no such cluster.
    pub(super) fn confirm_no_cluster(self, name: &str, occasion: &str) -> Option<Action> {
        let ask = Question::Get(CLUSTER.cluster_key(name)).on(occasion);
        confirm(self.observed, ask, self.now, "confirm that the cluster does not exist", |reply| {
            reply.object().is_none()
        })
    }

    /// `None` once a live list has shown nothing that `blocks`.
    pub(super) fn confirm_none(self, source: Source, step: &str, blocks: impl Fn(&Object) -> bool) -> Option<Action> {
        let ask = Question::List(source).on([step, self.cluster.map_or("", Object::uid)].concat());
        let reason = "confirm that nothing is left that has to go first";
        confirm(self.observed, ask, self.now, reason, |reply| !reply.objects().iter().any(&blocks))
    }

    /// `None` once the cluster's namespace is known to hold no add-on, and no work that `blocks`. Add-ons make works
    /// until their end, so they are listed first.
    pub(super) fn confirm_clear(self, step: &str, blocks: impl Fn(&Object) -> bool) -> Option<Action> {
        let here = |kind| Source::within(kind, self.name).metadata();
        self.confirm_none(here(ADDON), step, |_| true).or_else(|| self.confirm_none(here(WORK), step, blocks))
    }
}

/// Holds a write back until `check` has nothing more to ask.
pub(super) fn checked(action: Action, check: impl FnOnce() -> Option<Action>) -> Action {
    action.write().and_then(|_| check()).unwrap_or(action)
}

/// Names the finalizers that hold a deleted object, and whose they are.
pub(super) fn wait_until_gone(object: &Object) -> Action {
    let (finalizers, cluster) = (object.finalizers().collect::<Vec<_>>(), object.namespace());
    let advice = match finalizers.first().copied().unwrap_or_default() {
        AGENT_FINALIZER if *object.kind() == WORK => format!(
            "the work agent on {cluster} clears this: check that it is running. A detach is forced once its cluster is \
             unavailable or spec.hubAcceptsClient is false, which leaves the resources on that cluster"
        ),
        AGENT_FINALIZER => "the hub's registration controller clears this: check that it is running".into(),
        first if HOSTING_FINALIZERS.contains(&first) => "the add-on's manager clears this once its works on the \
            hosting cluster are gone: check the manager, and that cluster's work agent"
            .into(),
        first if first.ends_with("/addon-pre-delete") => format!(
            "the add-on's manager clears this once its pre-delete work has run: check the manager, and the work agent \
             on {cluster}"
        ),
        _ => {
            "check the controller that owns this finalizer; removing it by hand skips that controller's cleanup".into()
        }
    };
    Action::wait_for(object.key().clone(), format!("it is deleted, and held by {}", finalizers.join(", ")))
        .advising(advice)
}
