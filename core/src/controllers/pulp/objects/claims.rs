//! Volume claims, which only ever grow.

use k8s_openapi::api::core::v1::{PersistentVolumeClaimSpec, VolumeResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource;

use super::*;
use crate::controllers::pulp::plan::{Weight, work_on};

pub(super) fn spec(class: &str, access_mode: &str, size: &str) -> Json {
    let requests = Some([("storage".into(), resource::Quantity(size.into()))].into());
    Json::of(&PersistentVolumeClaimSpec {
        access_modes: Some(vec![access_mode.into()]),
        storage_class_name: Some(class.into()),
        resources: Some(VolumeResourceRequirements { requests, limits: None }),
        ..PersistentVolumeClaimSpec::default()
    })
}

/// The claim that the StatefulSet's controller makes from the template.
pub(crate) fn database_claim(site: &Site<'_>) -> Key {
    site.key(kinds::PERSISTENT_VOLUME_CLAIM, format!("{0}-postgres-{0}-database-0", site.name))
}

pub(crate) fn converge_files(plan: &mut Plan<'_>) -> Step<()> {
    let (site, asked) = (plan.site, plan.site.spec);
    if asked.file_storage_storage_class.is_empty() {
        return Ok(());
    }
    let spec = spec(&asked.file_storage_storage_class, &asked.file_storage_access_mode, &asked.file_storage_size);
    let key = site.key(kinds::PERSISTENT_VOLUME_CLAIM, site.named("file-storage"));
    let labels = overlaid(&site.labels, &fields! {COMPONENT_LABEL: "storage"});
    converge(plan, Area::Api, &site.unowned(key, &labels, fields! {"spec": spec}))
}

/// Creates a claim, or brings a live one as close to `desired` as a claim can change.
pub(super) fn converge(plan: &mut Plan<'_>, area: Area, desired: &Object) -> Step<()> {
    let key = desired.key();
    let Some(live) = plan.site.find(key)? else {
        plan.write(area, Some(Action::create(desired.clone(), "the spec asks for this storage")));
        return Ok(());
    };
    if !plan.may_change(area, live) {
        return Ok(());
    }
    let request = |claim: &Json| claim["spec"]["resources"]["requests"]["storage"].clone();
    let (size, wanted) = (Quantity::parse(&request(live)), Quantity::parse(&request(desired)));
    if wanted < size {
        plan.notes.push(format!("{key} cannot shrink, and keeps its size"));
    }
    for field in ["storageClassName", "accessModes"] {
        if !holds(&live["spec"][field], &desired["spec"][field]) {
            plan.notes.push(format!("{key} cannot change its {field}, and keeps it"));
        }
    }
    let is_bound = live["status"]["phase"] == "Bound";
    if wanted > size && !is_bound {
        plan.gap(
            area,
            Weight::Write,
            &work_on(area, key, true),
            format_args!("{key} has to be bound before it can grow"),
        );
        let wait = Action::wait_for(key.clone(), "it has to be bound before it can grow");
        plan.actions.push(wait.advising("check the provisioner of its storage class"));
    }
    let grows = wanted > size && is_bound;
    let reason = if grows { "the spec asks for more room" } else { "adopting it; only a cache goes with its Pulp" };
    let edit = Action::update(live, reason, |json| {
        conform(json, &fields! {"metadata": desired["metadata"]});
        if desired.owners().is_empty() {
            plan.disown(json);
        }
        if grows {
            json["spec"]["resources"]["requests"]["storage"] = request(desired);
        }
    });
    plan.write(area, edit);
    Ok(())
}
