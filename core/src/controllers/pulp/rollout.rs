//! Deployments: when their pods restart, when they do not, and when they count as ready.

use super::component::Component;
use super::digest::digest;
use super::halt::Step;
use super::jobs::Migration;
use super::literal::or;
use super::names::*;
use super::objects::{mounts, scaling};
use super::plan::{Plan, Weight, work_on};
use super::site::Site;
use super::status::is_being_created;
use crate::prelude::*;

/// The image that a component may run now: the old one, until the wanted one's migration has completed.
pub(super) fn permitted_image(site: &Site<'_>, component: Component, wanted: &str, migration: Migration) -> Step<Text> {
    // Whoever chose `Recreate` wants the old pods to stop first. The init container holds the new ones.
    let stops_first = site.block(component).strategy["type"] == "Recreate" && component != Component::Web;
    if migration == Migration::Done || (migration == Migration::Started && stops_first) {
        return Ok(wanted.into());
    }
    let live = site.find(&site.workload_key(component))?;
    let running = live.and_then(|live| live["spec"]["template"]["spec"]["containers"].find("name", component.name()));
    let migrated = if component == Component::Web { "" } else { site.pulp["status"]["image"].str() };
    Ok(running.map_or(or(migrated, wanted), |container| container["image"].str()).into())
}

/// Makes a component's Deployment run a template, which is `None` while something that it needs is unsettled.
pub(super) fn deploy(plan: &mut Plan<'_>, component: Component, template: Option<Json>) -> Step<()> {
    let (site, block) = (plan.site, plan.site.block(component));
    let key = site.workload_key(component);
    let contents = template.as_ref().map(|template| mounted_contents(plan, component, template)).transpose()?.flatten();
    let Some((mut template, contents)) = template.zip(contents) else { return await_rollout(plan, component, None) };
    let live = site.find(&key)?;
    // Redis mounts nothing, and its template stays as the Go operator has it.
    let restarts = component != Component::Cache;
    let mut stands_in = None;
    if restarts {
        template["metadata"]["annotations"][CONTENTS] = contents.into();
        stands_in = live.and_then(|live| adopted_as(live, &template));
    }
    let mut strategy = block.strategy.clone();
    strategy["type"] = or(block.strategy["type"].str(), "RollingUpdate").into();
    if strategy["type"] == "Recreate" && live.is_some() {
        strategy["rollingUpdate"] = Json::Null;
    }
    let is_autoscaled = scaling::is_autoscaled(site, component);
    let mut annotations = block.deployment_annotations.clone();
    annotations.set_or_omit(ADOPTED_AS, stands_in.clone().unwrap_or_default());
    let spec = fields! {
        "replicas": (!is_autoscaled).then(|| site.replicas(component)),
        "selector": fields! {"matchLabels": site.selector(component)?},
        "strategy": strategy,
        "template": template,
    };
    let body = fields! {"metadata": fields! {"annotations": annotations}, "spec": spec};
    let mut desired = pruning(&site.owned(key, &site.labels_of(component), body));

    let mut reason = format!("the spec describes the {} pods", component.name());
    let annotation =
        |deployment: &Json, name: &str| deployment["spec"]["template"]["metadata"]["annotations"][name].clone();
    if stands_in.is_some() {
        reason = "adopting it; its pods are as the spec asks, and keep running".into();
    } else if let Some(live) = live.filter(|live| annotation(live, CONTENTS) != annotation(&desired, CONTENTS)) {
        reason = match annotation(live, CONTENTS).is_null() {
            true => "its pods are the Go operator's, and the spec or a file that they mount has changed".into(),
            false => "the files that its pods mount have changed, and only new pods see that".into(),
        };
        desired = desired
            .edited(|json| json["spec"]["template"]["metadata"]["annotations"][RESTARTED_AT] = timestamp(site.now));
    }
    let kept = [("selector", true), ("replicas", is_autoscaled), ("template", stands_in.is_some())];
    let kept: Vec<&str> = kept.into_iter().filter(|(_, is_kept)| *is_kept).map(|(field, _)| field).collect();
    let settled = plan.ensure_keeping(component.area(), desired, &kept, &reason)?;
    await_rollout(plan, component, settled)
}

/// A digest of all that a template mounts, but for the admin password, which its Job applies. `None` while some of
/// it is missing.
fn mounted_contents(plan: &mut Plan<'_>, component: Component, template: &Json) -> Step<Option<Text>> {
    let (site, mut contents) = (plan.site, Vec::new());
    for volume in template["spec"]["volumes"].items() {
        let (key, source) = match (&volume["secret"], &volume["configMap"]) {
            (Json::Null, Json::Null) => continue,
            (secret, _) if secret["items"][0]["path"] == mounts::ADMIN_PASSWORD_FILE => continue,
            (secret, Json::Null) => (site.key(kinds::SECRET, secret["secretName"].text()), secret),
            (_, map) => (site.key(kinds::CONFIG_MAP, map["name"].text()), map),
        };
        let Some(object) = site.find_any(&key)? else { return Ok(None) };
        if source["items"].is_empty() {
            contents.extend([object["data"].clone(), object["binaryData"].clone()]);
        }
        for wanted in source["items"].items().iter().map(|item| item["key"].str()) {
            let Some(value) = object["data"].get(wanted).or(object["binaryData"].get(wanted)) else {
                let reason = format!("the {} pods mount its key {wanted}, which is not there yet", component.name());
                plan.actions
                    .push(Action::wait_for(key, reason).advising("check that OpenShift's network operator runs"));
                return Ok(None);
            };
            contents.push(value.clone());
        }
    }
    Ok(Some(digest(&contents.into())))
}

/// The digest of `wanted`, if the live template is the Go operator's and can go on standing in for it.
fn adopted_as(live: &Object, wanted: &Json) -> Option<Text> {
    let running = &live["spec"]["template"];
    if !running["metadata"]["annotations"][CONTENTS].is_null() {
        return None;
    }
    let digest = digest(wanted);
    // A template of ours whose annotation someone took off is no inheritance.
    let is_unchanged =
        live.annotation(ADOPTED_AS).map_or(live.annotation(FIELDS_ANNOTATION).is_none(), |as_| as_ == digest);
    (is_unchanged && holds(&essence(running), &essence(wanted))).then_some(digest)
}

/// A template without what two operators may rightly write differently: scripts, and the order of lists.
fn essence(template: &Json) -> Json {
    fn sort(parent: &mut Json, list: &str, by: &str) {
        parent[list].items_mut().sort_by_key(|item| item[by].text());
    }
    let mut template = template.clone();
    template["metadata"].remove("annotations");
    let pod = &mut template["spec"];
    sort(pod, "volumes", "name");
    for volume in pod["volumes"].items_mut().iter_mut().filter(|volume| volume.get("secret").is_some()) {
        sort(&mut volume["secret"], "items", "key");
    }
    for list in ["containers", "initContainers"] {
        for container in pod[list].items_mut() {
            ["command", "args"].iter().for_each(|script| drop(container.remove(script)));
            sort(container, "env", "name");
            sort(container, "volumeMounts", "mountPath");
        }
    }
    template
}

/// Reports a workload as not ready, unless it is `settled` and all its pods are new and ready.
pub(super) fn await_rollout(plan: &mut Plan<'_>, component: Component, settled: Option<&Object>) -> Step<()> {
    let (site, area, key) = (plan.site, component.area(), plan.site.workload_key(component));
    if let Some(workload) = settled {
        let count = |field: &str| workload["status"][field].as_i64().unwrap_or_default();
        let wanted = workload["spec"]["replicas"].as_i64().unwrap_or(1);
        let [present, updated, ready] = ["replicas", "updatedReplicas", "readyReplicas"].map(count);
        let reason = if count("observedGeneration") < workload.generation() {
            "its controller has not seen the latest change yet".into()
        } else if [present, updated, ready] != [wanted; 3] || count("unavailableReplicas") > 0 {
            format!("it should have {wanted} pods, and has {present}: {updated} up to date and {ready} ready")
        } else {
            return Ok(());
        };
        let pods = format!("-n {} -l {PULP_LABEL}={},{COMPONENT_LABEL}={}", key.namespace, site.name, component.name());
        plan.actions.push(Action::wait_for(key.clone(), reason).advising(format!("see kubectl describe pods {pods}")));
    }
    let has_been_ready = site.find(&key)?.is_some() && !is_being_created(site.pulp, area);
    plan.gap(area, Weight::Rollout, &work_on(area, &key, has_been_ready), format_args!("{key} has not rolled out"));
    Ok(())
}
