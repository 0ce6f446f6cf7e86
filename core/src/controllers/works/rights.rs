//! What the controller may do, besides watching. Every cluster has a namespace, so all of it is hub-wide.

use super::names::*;
use crate::prelude::*;

pub(super) fn needed() -> Vec<Access> {
    let everywhere = |verbs, kind| Access::to(verbs, kind, "");
    vec![
        everywhere(&["get", "patch"], CLUSTER),
        everywhere(&["patch"], CLUSTER).subresource("status"),
        // What it takes to name a cluster as an owner with `blockOwnerDeletion`.
        everywhere(&["update"], CLUSTER).subresource("finalizers"),
        everywhere(&["get", "create", "patch", "delete"], WORK),
        everywhere(&["patch", "delete"], ADDON),
        everywhere(&["patch", "delete"], kinds::ROLE_BINDING),
        Access::to_only(&["delete"], &kinds::SECRET.key("", AUTO_IMPORT_SECRET)),
        everywhere(&["create"], kinds::EVENT),
    ]
}
