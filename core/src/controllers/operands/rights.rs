//! What the controller may do for a watched namespace, besides watching the kinds that it is built around.

use super::names::*;
use crate::prelude::*;

const MANAGE: &[&str] = &["get", "list", "watch", "create", "patch", "delete"];

pub(super) fn needed_in(namespace: &Text) -> Vec<Access> {
    let to = |verbs, kind| Access::to(verbs, kind, namespace.clone());
    let mut rights = vec![
        to(&["create", "patch", "delete"], SUBSCRIPTION),
        to(&["delete"], CSV),
        to(&["create"], OPERATOR_GROUP),
        to(&["list"], PACKAGE_MANIFEST),
        to(&["list", "watch"], CATALOG_SOURCE),
        to(MANAGE, kinds::SECRET),
        to(MANAGE, kinds::CONFIG_MAP),
        to(&["create"], kinds::EVENT),
        to(MANAGE, Access::ANY_KIND),
    ];
    // A namespace that is being deleted can lose its Roles before these have lost their finalizers.
    rights.extend([REQUEST, BIND_INFO].map(|kind| Access::to(&["list", "watch", "patch"], kind, "")));
    rights.extend([REQUEST, REGISTRY, CONFIG, BIND_INFO].map(|kind| to(&["patch"], kind).subresource("status")));
    // What it takes to name an owner with `blockOwnerDeletion`.
    let owners = [REQUEST, REGISTRY, CONFIG, BIND_INFO, kinds::SECRET, kinds::CONFIG_MAP, Access::ANY_KIND];
    rights.extend(owners.map(|kind| to(&["update"], kind).subresource("finalizers")));
    rights.extend(WORKLOADS.map(|kind| to(&["list", "watch", "patch"], kind)));
    rights
}
