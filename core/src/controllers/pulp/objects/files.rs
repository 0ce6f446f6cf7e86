//! The Secret and ConfigMaps that hold files for pods to mount.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

pub(super) const PROBE_KEY: &str = "wait_on_postgres.py";

/// Texts as a Secret's `data`.
pub(crate) fn encoded(texts: &Json) -> Json {
    texts.fields().iter().map(|(key, text)| (key.clone(), BASE64_STANDARD.encode(text.str()).into())).collect()
}

/// Keeps a ConfigMap of one file if `file` is given, and otherwise removes it. True if pods may mount it as it is.
pub(super) fn config_map(
    plan: &mut Plan<'_>,
    area: Area,
    suffix: &str,
    file: Option<(&'static str, &str)>,
) -> Step<bool> {
    let site = plan.site;
    let key = site.key(kinds::CONFIG_MAP, site.named(suffix));
    let Some((name, text)) = file else { return plan.remove(&key, "the spec no longer needs it").map(|_| true) };
    let map = site.owned(key, &site.labels, fields! {"data": fields! {name: text}});
    Ok(plan.ensure(area, map, &format!("pods mount {name} from it"))?.is_some())
}

/// The worker's probe and OpenShift's authorities. True if pods may mount them.
pub(crate) fn converge(plan: &mut Plan<'_>) -> Step<bool> {
    let site = plan.site;
    let probe = site.spec.ipv6_disabled.then_some((PROBE_KEY, scripts::AWAIT_DATABASE_OVER_IPV4));
    let is_settled = config_map(plan, Area::Worker, "worker-probe", probe)?;
    let key = site.key(kinds::CONFIG_MAP, site.named("user-ca-bundle"));
    if !(site.is_openshift && site.spec.mount_trusted_ca) {
        return plan.remove(&key, "the spec no longer needs it").map(|_| is_settled);
    }
    let labels = overlaid(&site.labels, &fields! {"config.openshift.io/inject-trusted-cabundle": "true"});
    let reason = "OpenShift fills it with the authorities that the cluster trusts";
    Ok(plan.ensure(Area::Api, site.owned(key, &labels, Json::Null), reason)?.is_some() && is_settled)
}

/// True if the Secret holds these settings. It also carries `records` of what the Jobs have applied.
pub(crate) fn converge_settings(plan: &mut Plan<'_>, settings: Option<String>, records: Json) -> Step<bool> {
    let (site, Some(settings)) = (plan.site, settings) else { return Ok(false) };
    let key = site.key(kinds::SECRET, site.named("server"));
    let (live, data) = (site.find(&key)?, encoded(&fields! {SETTINGS_KEY: settings}));
    let is_current = live.is_some_and(|live| holds(&live["data"], &data) && site.owns(live) && !live.is_terminating());
    let records: Json = records
        .fields()
        .iter()
        .filter(|(name, value)| !value.is_null() || live.is_some_and(|live| live.annotation(name).is_some()))
        .cloned()
        .collect();
    let secret = site.owned(key, &site.labels, fields! {"metadata": fields! {"annotations": records}, "data": data});
    let reason = if is_current {
        "recording what the Jobs have applied"
    } else {
        "settings.py follows from the spec and its Secrets"
    };
    plan.ensure(Area::Api, secret, reason)?;
    if is_current {
        for field in ["object_storage_azure_secret", "object_storage_gcs_secret", "object_storage_s3_secret"] {
            plan.mirror(field);
        }
        plan.record("external_cache_secret", site.spec.cache.external_cache_secret.clone());
        if site.is_beta {
            plan.record("deployment_type", flavour(site.pulp));
        }
    }
    Ok(is_current)
}
