//! Kubernetes' own kinds.

mod pods;
mod services;
mod storage;
mod workloads;

use evenkeel_core::model::kinds::*;
use evenkeel_core::prelude::*;
pub(crate) use storage::CLAIM_PROTECTION;

use super::{Admission, Generation, KindRules};

pub(super) fn rules() -> Vec<KindRules> {
    let plain = |kind| KindRules { custom: false, generation: Generation::Absent, ..KindRules::custom(kind) };
    let controlled = |kind| KindRules { generation: Generation::Spec, ..plain(kind).with_status() };
    vec![
        plain(NAMESPACE).also_called("ns").cluster_scoped().with_status().admitting(admit_namespace),
        controlled(CRD).cluster_scoped(),
        plain(CONFIG_MAP).also_called("cm").admitting(storage::admit_config_map),
        plain(SECRET).admitting(storage::admit_secret),
        plain(EVENT),
        plain(LEASE),
        plain(SERVICE_ACCOUNT),
        plain(ROLE),
        plain(ROLE_BINDING).admitting(admit_role_binding),
        plain(SERVICE).also_called("svc").with_status().admitting(services::admit_service),
        plain(PERSISTENT_VOLUME_CLAIM).also_called("pvc").with_status().admitting(storage::admit_claim),
        plain(HORIZONTAL_POD_AUTOSCALER).with_status().admitting(|admission, new| {
            begin_with(admission, new, json!({"currentMetrics": null, "desiredReplicas": 0}))
        }),
        KindRules { generation: Generation::SpecAndAnnotations, ..controlled(DEPLOYMENT) }
            .also_called("deploy")
            .admitting(workloads::admit_deployment),
        controlled(STATEFUL_SET).also_called("sts").admitting(workloads::admit_stateful_set),
        controlled(DAEMON_SET),
        controlled(POD),
        controlled(JOB).admitting(workloads::admit_job),
        controlled(CRON_JOB).admitting(workloads::admit_cron_job),
        controlled(INGRESS).admitting(|admission, new| begin_with(admission, new, json!({"loadBalancer": {}}))),
        controlled(POD_DISRUPTION_BUDGET).admitting(|admission, new| {
            let counts = json!({"currentHealthy": 0, "desiredHealthy": 0, "disruptionsAllowed": 0, "expectedPods": 0});
            begin_with(admission, new, counts)
        }),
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

/// Gives a new object the status that an empty one is printed as.
fn begin_with(admission: &Admission<'_>, object: &mut Json, status: Json) -> Result<(), ApiError> {
    if admission.old.is_none() {
        object["status"] = status;
    }
    Ok(())
}

fn admit_role_binding(admission: &Admission<'_>, binding: &mut Json) -> Result<(), ApiError> {
    fill(&mut binding["roleRef"], "apiGroup", ROLE.group());
    freeze(admission, binding, "", &["roleRef"])
}

/// Sets a field that is absent or an empty string.
fn fill(parent: &mut Json, field: &str, default: impl Into<Json>) {
    if parent.get(field).is_none_or(|value| value.is_null() || value.as_str() == Some("")) {
        parent[field] = default.into();
    }
}

/// Edits the items of a list, and drops the list if it has none.
fn edit_each(
    parent: &mut Json,
    list: &str,
    edit: impl FnMut(&mut Json) -> Result<(), ApiError>,
) -> Result<(), ApiError> {
    let mut items = parent.remove(list).unwrap_or_default();
    items.items_mut().iter_mut().try_for_each(edit)?;
    parent.set_or_omit(list, items);
    Ok(())
}

fn respell_amounts(resources: &mut Json) -> Result<(), ApiError> {
    for bound in ["limits", "requests"] {
        for (resource, amount) in resources.remove(bound).unwrap_or_default().fields() {
            let bad = || ApiError::invalid(format!("resources.{bound}.{resource} is not a quantity"));
            let spelled = Quantity::parse(amount).ok_or_else(bad)?.spelled(amount.str().ends_with('i'));
            resources[bound][resource.as_str()] = spelled.into();
        }
    }
    Ok(())
}

/// Refuses a change to these fields of `parent`, which is `""` for the object itself.
fn freeze(admission: &Admission<'_>, new: &Json, parent: &str, fields: &[&str]) -> Result<(), ApiError> {
    let Some(old) = admission.old else { return Ok(()) };
    let [before, after] = [old.json(), new].map(|object| if parent.is_empty() { object } else { &object[parent] });
    match fields.iter().find(|field| before[**field] != after[**field]) {
        Some(field) => Err(ApiError::invalid(format!("{} is invalid: {field}: field is immutable", old.key()))),
        None => Ok(()),
    }
}

fn freeze_all_but(admission: &Admission<'_>, new: &Json, mutable: &[&str]) -> Result<(), ApiError> {
    let fields = admission.old.iter().flat_map(|old| old["spec"].fields()).chain(new["spec"].fields());
    let frozen: Vec<&str> = fields.map(|(field, _)| field.as_str()).filter(|field| !mutable.contains(field)).collect();
    freeze(admission, new, "spec", &frozen)
}
