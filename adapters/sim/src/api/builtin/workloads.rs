//! Defaults and immutable fields of the kinds that run pods.

use evenkeel_core::prelude::*;

use super::pods::default_template;
use super::storage::default_claim_spec;
use super::{Admission, edit_each, fill, freeze, freeze_all_but};

fn default_replicated(admission: &Admission<'_>, object: &mut Json) -> Result<(), ApiError> {
    let spec = &mut object["spec"];
    fill(spec, "replicas", 1);
    fill(spec, "revisionHistoryLimit", 10);
    let labels = &(*spec)["template"]["metadata"]["labels"];
    if (*spec)["selector"]["matchLabels"].fields().iter().any(|(label, value)| labels[label.as_str()] != *value) {
        return Err(ApiError::invalid("spec.template.metadata.labels: `selector` does not match template `labels`"));
    }
    freeze(admission, object, "spec", &["selector"])
}

pub(super) fn admit_deployment(admission: &Admission<'_>, deployment: &mut Json) -> Result<(), ApiError> {
    default_replicated(admission, deployment)?;
    fill(deployment, "status", Json::object());
    let spec = &mut deployment["spec"];
    fill(spec, "progressDeadlineSeconds", 600);
    let strategy = &mut spec["strategy"];
    fill(strategy, "type", "RollingUpdate");
    if strategy["type"] == "RollingUpdate" {
        ["maxSurge", "maxUnavailable"].iter().for_each(|field| fill(&mut strategy["rollingUpdate"], field, "25%"));
    } else if strategy.get("rollingUpdate").is_some() {
        return Err(ApiError::invalid("spec.strategy.rollingUpdate: may not be specified when `type` is 'Recreate'"));
    }
    default_template(&mut spec["template"])
}

pub(super) fn admit_stateful_set(admission: &Admission<'_>, set: &mut Json) -> Result<(), ApiError> {
    default_replicated(admission, set)?;
    ["replicas", "availableReplicas"].iter().for_each(|count| fill(&mut set["status"], count, 0));
    let spec = &mut set["spec"];
    fill(spec, "serviceName", "");
    fill(spec, "podManagementPolicy", "OrderedReady");
    fill(spec, "updateStrategy", json!({"type": "RollingUpdate", "rollingUpdate": {"partition": 0}}));
    fill(spec, "persistentVolumeClaimRetentionPolicy", json!({"whenDeleted": "Retain", "whenScaled": "Retain"}));
    edit_each(spec, "volumeClaimTemplates", |claim| {
        claim.merge(&json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": {"phase": "Pending"}}));
        default_claim_spec(&mut claim["spec"])
    })?;
    default_template(&mut spec["template"])?;
    let mutable = [
        "replicas",
        "ordinals",
        "template",
        "updateStrategy",
        "revisionHistoryLimit",
        "persistentVolumeClaimRetentionPolicy",
        "minReadySeconds",
    ];
    freeze_all_but(admission, set, &mutable)
}

pub(super) fn admit_job(admission: &Admission<'_>, job: &mut Json) -> Result<(), ApiError> {
    fill(job, "status", Json::object());
    let (uid, name) = (job["metadata"]["uid"].clone(), job["metadata"]["name"].clone());
    if admission.old.is_none() {
        let labels = &mut job["spec"]["template"]["metadata"]["labels"];
        for prefix in ["", "batch.kubernetes.io/"] {
            labels[format!("{prefix}controller-uid").as_str()] = uid.clone();
            labels[format!("{prefix}job-name").as_str()] = name.clone();
        }
        let labels = labels.clone();
        fill(&mut job["metadata"], "labels", labels);
        job["spec"]["selector"]["matchLabels"]["batch.kubernetes.io/controller-uid"] = uid;
    }
    let spec = &mut job["spec"];
    if spec.get("parallelism").is_none() {
        fill(spec, "completions", 1);
    }
    fill(spec, "parallelism", 1);
    fill(spec, "backoffLimit", 6);
    fill(spec, "completionMode", "NonIndexed");
    fill(spec, "podReplacementPolicy", "TerminatingOrFailed");
    ["manualSelector", "suspend"].iter().for_each(|flag| fill(spec, flag, false));
    default_template(&mut spec["template"])?;
    freeze(admission, job, "spec", &["selector", "template", "completions"])
}

pub(super) fn admit_cron_job(_: &Admission<'_>, cron_job: &mut Json) -> Result<(), ApiError> {
    fill(cron_job, "status", Json::object());
    let spec = &mut cron_job["spec"];
    fill(spec, "concurrencyPolicy", "Allow");
    fill(spec, "suspend", false);
    fill(spec, "successfulJobsHistoryLimit", 3);
    fill(spec, "failedJobsHistoryLimit", 1);
    fill(&mut spec["jobTemplate"], "metadata", Json::object());
    default_template(&mut spec["jobTemplate"]["spec"]["template"])
}
