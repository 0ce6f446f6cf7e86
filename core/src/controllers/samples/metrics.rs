//! The series that OpenShift's alerts rely on, computed from the caches at each scrape.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use super::names::*;
use super::shipped::Shipped;
use super::views::{ConfigView, State};
use super::{failing_streams, is_registry_inaccessible};
use crate::prelude::*;

pub(super) fn retries(stream: &str, tags: usize) -> Metric {
    Metric {
        name: "openshift_samples_retry_imagestream_import_total",
        help: "Tags whose import has been retried",
        label: Some(("imagestreamname", stream.into())),
        value: tags as u64,
    }
}

fn flag(name: &'static str, help: &'static str, label: Option<(&'static str, &str)>, is_set: bool) -> Metric {
    Metric { name, help, label: label.map(|(name, value)| (name, value.into())), value: is_set.into() }
}

pub(super) fn of(observed: &Observed<'_>) -> Result<Vec<Metric>, Unavailable> {
    let (config, reported) = (observed.only(&config_key())?, observed.only(&cluster_operator_key())?);
    let spec = config.and_then(|config| config.view::<ConfigView>().ok()).map(|view| &view.spec);
    let managed =
        config.zip(spec).filter(|(_, spec)| !matches!(spec.management_state, State::Removed | State::Unmanaged));
    let is_invalid =
        |config: &Object| config.condition(CONFIGURATION_VALID).is_some_and(|condition| condition["status"] == "False");
    let mut metrics = vec![
        flag(
            "openshift_samples_degraded_info",
            "Whether the operator is Degraded",
            None,
            reported.is_some_and(|reported| reported.condition_is_true("Degraded")),
        ),
        flag(
            "openshift_samples_invalidconfig_info",
            "Whether the Config is invalid",
            None,
            managed.is_some_and(|(config, _)| is_invalid(config)),
        ),
        flag(
            "openshift_samples_tbr_inaccessible_info",
            "Whether the samples started as Removed for want of their registry",
            None,
            config.is_some_and(|config| is_registry_inaccessible(config, reported)),
        ),
    ];
    let facts = observed.facts();
    let shipped = spec.and_then(|spec| Shipped::of(facts, &spec.architectures_on(facts)).ok());
    let streams: Vec<&Object> =
        shipped.iter().flat_map(Shipped::all).filter(|sample| *sample.kind() == IMAGE_STREAM).collect();
    metrics.extend(streams.iter().map(|stream| retries(stream.name(), 0)));
    let Some((config, spec)) = managed else { return Ok(metrics) };

    let failing = failing_streams(observed)?;
    metrics.extend(streams.iter().map(|stream| {
        let is_failing = failing.contains(&stream.name()) && !spec.skips(stream.key());
        flag(
            "openshift_samples_failed_imagestream_import_info",
            "Whether a stream has failing imports",
            Some(("name", stream.name())),
            is_failing,
        )
    }));
    let secret = |reason, is_set| {
        flag(
            "openshift_samples_invalidsecret_info",
            "Whether credentials are lacking",
            Some(("reason", reason)),
            is_set,
        )
    };
    metrics.push(secret("missing_secret", !config.condition_is_true("ImportCredentialsExist")));
    // A Secret that cannot be read is not known to be missing.
    if let Ok(pull_secret) = observed.only(&pull_secret_key()) {
        metrics.push(secret(
            "missing_tbr_credential",
            spec.samples_registry.is_empty() && !pull_secret.is_some_and(has_registry_login),
        ));
    }
    Ok(metrics)
}

fn has_registry_login(secret: &Object) -> bool {
    let settings = BASE64_STANDARD.decode(secret["data"][".dockerconfigjson"].str()).unwrap_or_default();
    serde_json::from_slice(&settings).is_ok_and(|settings: Json| settings["auths"].get(DEFAULT_REGISTRY).is_some())
}
