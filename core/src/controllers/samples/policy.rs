//! The cluster's image policy: which registries streams may use.

use super::names::DEFAULT_REGISTRY;
use crate::prelude::*;

/// Whether the policy allows `registry`, which is `host[:port][/path]`, or empty for the shipped references.
pub(super) fn allows(policy: Option<&Object>, registry: &str) -> bool {
    let Some(policy) = policy else { return true };
    let (spec, registry) = (&policy["spec"], registry.trim());
    let importable: Vec<&str> =
        spec["allowedRegistriesForImport"].items().iter().map(|entry| entry["domainName"].str()).collect();
    let sources =
        |list: &str| spec["registrySources"][list].items().iter().map(|entry| entry.str().trim()).collect::<Vec<_>>();
    let (allowed, blocked) = (sources("allowedRegistries"), sources("blockedRegistries"));
    if registry.is_empty() {
        let holds = |list: &[&str], hosts: &[&str]| {
            list.is_empty() || (list.contains(&"quay.io") && hosts.iter().any(|host| list.contains(host)))
        };
        return holds(&importable, &[DEFAULT_REGISTRY, "redhat.io"]) && holds(&allowed, &[DEFAULT_REGISTRY]);
    }
    let names = [registry, registry.split('/').next().unwrap_or_default()];
    (importable.is_empty() || names.iter().any(|name| importable.iter().any(|entry| name.ends_with(entry))))
        && (allowed.is_empty() || names.iter().any(|name| allowed.contains(name)))
        && !blocked.contains(&registry)
}
