//! The rights that the controller needs in a namespace that it watches.

use super::names::*;
use super::objects::account;
use crate::model::kinds::*;
use crate::prelude::*;

pub(super) fn needed_in(scope: &Text) -> Vec<Access> {
    let to = |verbs, kind| Access::to(verbs, kind, scope.clone());
    // No claim, database or Secret is ever deleted. But adoption changes their owner references, which OpenShift
    // lets only someone do who may delete the object.
    let parts = WATCHED_KINDS.map(|kind| match kind == JOB {
        true => to(&["create", "delete"], kind),
        false => to(&["create", "patch", "delete"], kind),
    });
    let witnesses = [PULP, SECRET, PERSISTENT_VOLUME_CLAIM, STATEFUL_SET].map(|kind| to(&["get"], kind));
    // Nobody may hand out a right that they lack.
    let handed_out = account::RIGHTS.map(|(kind, subresource, verbs)| to(verbs, kind).subresource(subresource));
    let others = [
        to(&["patch"], PULP),
        to(&["patch"], PULP).subresource("status"),
        // For `blockOwnerDeletion`.
        to(&["update"], PULP).subresource("finalizers"),
        to(&["list", "watch", "create", "delete"], CRON_JOB),
        to(&["list", "watch", "create", "patch", "delete"], ROUTE),
        // For a Route's host and certificate.
        to(&["create", "update"], ROUTE).subresource("custom-host"),
        to(&["list", "watch"], POD),
        // An exec over a WebSocket is a GET, which newer servers also check as a create.
        to(&["get", "create"], POD).subresource("exec"),
        to(&["create"], EVENT),
    ];
    [&parts[..], &witnesses, &handed_out, &others].concat()
}
