//! Kubernetes' own kinds.

use evenkeel_core::model::kinds::*;
use evenkeel_core::prelude::*;

use super::{Admission, Generation, KindRules};

pub(super) fn rules() -> Vec<KindRules> {
    let plain = |kind| KindRules { custom: false, generation: Generation::Absent, ..KindRules::custom(kind) };
    let controlled = |kind| KindRules { generation: Generation::Spec, ..plain(kind).with_status() };
    vec![
        plain(NAMESPACE).cluster_scoped().with_status().admitting(admit_namespace),
        controlled(CRD).cluster_scoped(),
        plain(CONFIG_MAP).admitting(admit_config_map),
        plain(SECRET),
        plain(EVENT),
        plain(LEASE),
        plain(SERVICE_ACCOUNT),
        plain(ROLE),
        plain(ROLE_BINDING),
        plain(SERVICE).with_status(),
        plain(PERSISTENT_VOLUME_CLAIM).with_status(),
        plain(HORIZONTAL_POD_AUTOSCALER).with_status(),
        KindRules { generation: Generation::SpecAndAnnotations, ..controlled(DEPLOYMENT) },
        controlled(STATEFUL_SET),
        controlled(DAEMON_SET),
        controlled(POD),
        controlled(JOB),
        controlled(CRON_JOB),
        controlled(INGRESS),
        controlled(POD_DISRUPTION_BUDGET),
    ]
}

fn admit_namespace(admission: &Admission<'_>, namespace: &mut Json) -> Result<(), ApiError> {
    namespace["metadata"]["labels"]["kubernetes.io/metadata.name"] = namespace["metadata"]["name"].clone();
    match (admission.old, admission.part) {
        (None, _) => namespace.merge(&json!({"spec": {"finalizers": ["kubernetes"]}, "status": {"phase": "Active"}})),
        (Some(_), Part::Finalize) => {}
        (Some(old), _) => namespace["spec"] = old["spec"].clone(),
    }
    Ok(())
}

fn admit_config_map(_: &Admission<'_>, map: &mut Json) -> Result<(), ApiError> {
    let data = map.remove("data").unwrap_or_default();
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if let Some((key, _)) = data.fields().iter().find(|(key, _)| !is_key(key)) {
        return Err(ApiError::invalid(format!("data[{key}]: a key must consist of letters, digits, '-', '_' or '.'")));
    }
    map.set_or_omit("data", data);
    Ok(())
}
