//! Building one of our own works, and bringing the stored one in line with it.

use super::cluster::{Cluster, operator_notice};
use super::compare::same_spec;
use super::names::*;
use super::sources::all_works;
use crate::prelude::*;

/// The cleanup priority of a work whose removal uninstalls the agent.
const LAST: &str = "100";

/// What deleting a work does on the managed cluster.
#[derive(Clone, Copy)]
pub(super) enum OnDelete {
    /// Its resources stay.
    Orphan,
    /// The agent is uninstalled, under this `propagationPolicy` if any.
    Uninstall(Option<&'static str>),
}

pub(super) fn render(cluster: Cluster<'_>, key: Key, manifests: Json, on_delete: OnDelete, configs: Json) -> Object {
    let mut work = Json::object();
    let (label, value) = if cluster.is_hosted() { (HOSTED_LABEL, cluster.name()) } else { (KLUSTERLET_LABEL, "true") };
    work["metadata"]["labels"][label] = value.into();
    work["metadata"]["ownerReferences"] = vec![controller_reference(cluster.object)].into();
    work["spec"]["workload"]["manifests"] = manifests;
    work["spec"].set_or_omit("manifestConfigs", configs);
    let policy = match on_delete {
        OnDelete::Orphan => Some("Orphan"),
        OnDelete::Uninstall(policy) => {
            work["metadata"]["annotations"][PRIORITY_ANNOTATION] = LAST.into();
            policy
        }
    };
    if let Some(policy) = policy {
        work["spec"]["deleteOption"]["propagationPolicy"] = policy.into();
    }
    Object::named(key, work)
}

/// A `resourceIdentifier`. Empty fields are written out, or the Go operator would add them.
pub(super) fn identifier(key: &Key) -> Json {
    json!({"group": key.kind.group(), "resource": key.kind.plural(), "namespace": key.namespace, "name": key.name})
}

/// The next step towards `wanted`; `None` once it is stored. `whole` is the source that holds such works in full.
pub(super) fn apply(cluster: Cluster<'_>, whole: Objects<'_>, wanted: &Object) -> Result<Option<Action>, Unavailable> {
    let (key, observed) = (wanted.key(), cluster.observed);
    let (live, is_whole) = match whole.get(&key.namespace, &key.name) {
        Some(live) => (Some(live), true),
        None => (observed.read(&all_works())?.get(&key.namespace, &key.name), false),
    };
    let Some(live) = live else { return Ok(Some(create(cluster, wanted))) };
    let names_cluster = |owner: &Json| owner["kind"] == CLUSTER.name() && owner["name"] == cluster.name();
    if live.is_terminating() {
        return Ok(Some(super::removal::wait_until_gone(live)));
    } else if let Some(rival) =
        live.owners().iter().find(|owner| owner["controller"].is_true() && !names_cluster(owner))
    {
        let reason = format!("it is controlled by {} {}", rival["kind"].str(), rival["name"].str());
        return Ok(Some(Action::wait_for(key.clone(), reason).advising("remove that owner reference, or the work")));
    }
    let update = update(cluster, live, "it differs from what the import needs", |json| {
        // After a restore, a reference to the cluster's earlier self would be a second controller.
        if live.owners().iter().any(names_cluster) {
            let is_current = |owner: &Json| !names_cluster(owner) || owner["uid"] == cluster.object.uid();
            json["metadata"]["ownerReferences"].items_mut().retain(is_current);
        }
        conform(json, &[("metadata", wanted["metadata"].clone())].into_iter().collect());
        if is_whole && !same_spec(&live["spec"], &wanted["spec"]) {
            json["spec"] = wanted["spec"].clone();
            let uninstalled = live["spec"]["deleteOption"]["propagationPolicy"] == "Foreground";
            if uninstalled && live.annotation(PRIORITY_ANNOTATION) == Some(LAST) {
                json["metadata"]["annotations"][PRIORITY_ANNOTATION] =
                    wanted["metadata"]["annotations"][PRIORITY_ANNOTATION].clone();
            }
        }
        if !is_whole && cluster.is_hosted() {
            json["metadata"]["labels"].remove(ADDON_LABEL);
        }
    });
    Ok(update.or_else(|| (!is_whole).then(|| Action::wait_for(key.clone(), "only its metadata has been seen so far"))))
}

/// A work may be missing because its cluster is being detached, and then making it again would reinstall the agent.
fn create(cluster: Cluster<'_>, work: &Object) -> Action {
    let Cluster { object, observed, now } = cluster;
    let is_live = |actual: &Object| actual.uid() == object.uid() && !actual.is_terminating();
    let ask = Question::Get(object.key().clone()).on(work.name());
    let check =
        confirm(observed, ask, now, "confirm that the cluster is live", |reply| reply.object().is_some_and(is_live));
    check.unwrap_or_else(|| {
        let create = Action::create(work.clone(), format!("the import of {} needs it", cluster.name()));
        create.noting(operator_notice(observed, "ManifestWorkCreated", work.key(), "was created"))
    })
}

pub(super) fn update(
    cluster: Cluster<'_>,
    work: &Object,
    reason: &str,
    edit: impl FnOnce(&mut Json),
) -> Option<Action> {
    let update = Action::update(work, reason, edit)?;
    Some(update.noting(operator_notice(cluster.observed, "ManifestWorkUpdated", work.key(), "was updated")))
}

pub(super) fn is_available(work: Option<&Object>) -> bool {
    work.is_some_and(|work| work.condition_is_true("Available"))
}

pub(super) fn wait_until_available(work: Key) -> Action {
    let advice =
        format!("check that the klusterlet on {} is installed, accepted and can reach the hub", work.namespace);
    Action::wait_for(work, "the work agent has not reported it Available").advising(advice)
}
