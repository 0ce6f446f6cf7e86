//! Roles that grant what the controllers declare, and nothing more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use evenkeel_core::prelude::*;

use super::NAME;
use crate::cli::Manifests;

const RBAC: &str = "rbac.authorization.k8s.io";

/// An API group, a resource, and the one name that a rule is for.
type Target = (String, String, Text);

pub(super) fn roles(controllers: &[Arc<dyn Controller>], facts: &Facts, arguments: &Manifests) -> Vec<Object> {
    let mut by_namespace = BTreeMap::<Text, BTreeMap<Target, BTreeSet<&str>>>::new();
    for controller in controllers {
        let name = arguments.lease_name.as_deref().map_or_else(|| controller.lease(), Text::from);
        let lease = kinds::LEASE.key(facts.namespace.clone(), name);
        let election = [
            Access::to_only(&["get", "patch"], &lease),
            Access::to(&["create"], kinds::LEASE, facts.namespace.clone()),
        ];
        for right in Access::needed_by(&**controller, facts).into_iter().chain(election) {
            for (group, resource) in resources(&right, &arguments.grant) {
                by_namespace
                    .entry(right.namespace.clone())
                    .or_default()
                    .entry((group, resource, right.name.clone()))
                    .or_default()
                    .extend(right.verbs);
            }
        }
    }
    by_namespace
        .into_iter()
        .flat_map(|(namespace, rules)| role_and_binding(&namespace, &rules, &facts.namespace))
        .collect()
}

/// Whoever can name a kind can use the operator's rights on it, so all kinds in all namespaces must be asked for.
fn resources(right: &Access, granted: &[String]) -> Vec<(String, String)> {
    let separator = if right.subresource.is_empty() { "" } else { "/" };
    let part_of = |resource: &str| format!("{resource}{separator}{}", right.subresource);
    if right.kind != Access::ANY_KIND {
        return vec![(right.kind.group().into(), part_of(&right.kind.plural()))];
    }
    let split = |name: &str| match name.split_once('.') {
        Some((resource, group)) => (group.into(), part_of(resource)),
        None => (if name == "*" { "*" } else { "" }.into(), part_of(name)),
    };
    match (granted, right.namespace.as_str()) {
        ([], "") if !right.subresource.is_empty() => Vec::new(),
        ([], "") => {
            eprintln!(
                "note: no rights on the kinds that users name are granted across the cluster; list them with --grant"
            );
            Vec::new()
        }
        ([], _) => vec![split("*")],
        _ => granted.iter().map(|name| split(name)).collect(),
    }
}

fn role_and_binding(namespace: &str, rules: &BTreeMap<Target, BTreeSet<&str>>, home: &str) -> [Object; 2] {
    let rule = |((group, resource, name), verbs): (&Target, &BTreeSet<&str>)| {
        let mut rule = json!({"apiGroups": [group], "resources": [resource], "verbs": verbs});
        rule.set_or_omit("resourceNames", Vec::from_iter((!name.is_empty()).then(|| name.clone())));
        rule
    };
    let role = if namespace.is_empty() { "ClusterRole" } else { "Role" };
    // Installations in different namespaces must not overwrite each other's roles.
    let name = if home.starts_with(NAME) { home.to_owned() } else { format!("{NAME}-{home}") };
    let key = |kind: &str| Kind::parse(&format!("{RBAC}/v1"), kind).key(namespace, &*name);
    let binding = json!({
        "roleRef": {"apiGroup": RBAC, "kind": role, "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": home}],
    });
    [
        Object::named(key(role), json!({"rules": rules.iter().map(rule).collect::<Json>()})),
        Object::named(key(&format!("{role}Binding")), binding),
    ]
}
