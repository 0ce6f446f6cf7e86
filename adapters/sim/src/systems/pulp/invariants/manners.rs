//! What the operator leaves alone.

use super::*;

#[derive(Clone)]
pub(super) struct Manners;

impl Invariant for Manners {
    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        let Some(pulp) = subject(decided) else { return Ok(()) };
        require(
            !pulp["spec"]["unmanaged"].is_true() && !pulp.is_terminating(),
            "an unmanaged or deleted Pulp gets no write",
        )?;
        let is_report = decided.write.verb() == Verb::UpdateStatus;
        require(is_report || !is_unfit(pulp, decided), "a Pulp that fails a precheck gets only status and Events")?;
        let Some(before) = decided.write.before().filter(|before| *before.kind() != PULP) else { return Ok(()) };
        let is_ours = is_owned_by(before, pulp);
        let is_controlled = before.owners().iter().any(|owner| owner["controller"].is_true());
        let is_anothers = before.label(PULP_LABEL).is_some_and(|name| name != pulp.name());
        require(is_ours || !(is_controlled || is_anothers), "nothing that belongs to someone else is written")?;
        let is_users = [kinds::SECRET, kinds::CONFIG_MAP].contains(before.kind()) && before.label(PULP_LABEL).is_none();
        require(is_ours || !is_users, "a user's Secret or ConfigMap is never written")?;
        let Some(after) = &decided.after else { return require(is_ours, "only what the Pulp owns is deleted") };
        let frozen: &[&str] = match before.kind().name() {
            "Deployment" | "StatefulSet" => &["selector", "volumeClaimTemplates", "serviceName"],
            "Service" => &["clusterIP", "ipFamilies"],
            "PersistentVolumeClaim" => &["storageClassName", "accessModes", "volumeName"],
            "Job" => &["template"],
            _ => &[],
        };
        let is_kept = frozen.iter().all(|field| before["spec"][*field] == after["spec"][*field]);
        require(is_kept && before["roleRef"] == after["roleRef"], "no immutable field is changed")
    }
}

/// Some of the prechecks, stated afresh.
fn is_unfit(pulp: &Object, decided: &Decided<'_>) -> bool {
    let spec = &pulp["spec"];
    let object_stores = ["object_storage_azure_secret", "object_storage_gcs_secret", "object_storage_s3_secret"]
        .map(|field| &spec[field]);
    let stores = object_stores.into_iter().chain([&spec["pvc"], &spec["file_storage_storage_class"]]);
    let references =
        [&spec["sso_secret"], &spec["database"]["external_db_secret"], &spec["cache"]["external_cache_secret"]];
    let is_absent = |name: &Json| {
        !name.is_empty() && decided.engine.cached(&kinds::SECRET.key(pulp.namespace(), name.text())).is_none()
    };
    stores.filter(|store| !store.is_empty()).count() > 1
        || (spec["ingress_type"] == "ingress"
            && (spec["ingress_host"].is_empty() || spec["ingress_class_name"].is_empty()))
        || spec["signing_secret"].is_empty() != spec["signing_scripts"].is_empty()
        || object_stores.into_iter().chain(references).any(is_absent)
}
