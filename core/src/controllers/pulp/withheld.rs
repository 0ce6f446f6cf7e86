//! Explaining a dump whose Secrets hold only placeholders. What was made from their values is taken to be current,
//! or every healthy Pulp would seem to wait for a restart of its pods and for its Jobs.

use super::credentials::Credential;
use super::halt::Step;
use super::names::*;
use super::site::Site;
use crate::prelude::*;

/// Whether this is such a dump.
pub(super) fn is_dump(site: &Site<'_>) -> Step<bool> {
    Ok(site.observed.facts().explains_dump
        && Credential::FieldKey.find(site)?.is_some_and(|key| is_redacted(key.object)))
}

/// The Secret of settings, if it cannot be read.
pub(super) fn settings<'a>(site: &Site<'a>) -> Step<Option<&'a Object>> {
    if is_dump(site)? { site.find(&site.key(kinds::SECRET, site.named("server"))) } else { Ok(None) }
}

/// The signing key's fingerprint, as the api's pods have it.
pub(super) fn fingerprint(site: &Site<'_>) -> Step<String> {
    let api = site.find(&site.workload_key(Component::Api))?;
    let variables = api.map(|api| &api["spec"]["template"]["spec"]["containers"][0]["env"]);
    let variable = variables.and_then(|variables| variables.find("name", FINGERPRINT_VARIABLE));
    Ok(variable.map_or("unknown", |variable| variable["value"].str()).into())
}
