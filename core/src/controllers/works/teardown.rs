//! A cluster that is terminating or gone: emptying its namespace, then its host's, then letting it go.

use super::cluster::{Cluster, Phase};
use super::names::*;
use super::removal::{Remover, checked, wait_until_gone};
use super::sources::{addons, all_works, clusters, role_bindings};
use super::{finalizer, order};
use crate::prelude::*;

/// What a cluster's namespace holds, as metadata.
struct Remains<'a> {
    addons: Vec<&'a Object>,
    works: Vec<&'a Object>,
    binding: Option<&'a Object>,
}

impl<'a> Remains<'a> {
    fn of(observed: &'a Observed<'_>, name: &str) -> Result<Self, Unavailable> {
        Ok(Self {
            addons: observed.read(&addons())?.in_namespace(name).collect(),
            works: observed.read(&all_works())?.in_namespace(name).collect(),
            binding: observed.read(&role_bindings())?.get(name, &role_binding_key(name).name),
        })
    }

    /// The RoleBinding goes last: an agent that comes back needs it for as long as there are works.
    fn to_force(&self) -> impl Iterator<Item = &'a Object> {
        self.addons.iter().chain(&self.works).copied().chain(self.binding.filter(|_| self.works.is_empty()))
    }
}

pub(super) fn decide(cluster: Cluster<'_>) -> Decision {
    let Cluster { object, observed, now } = cluster;
    let remover = Remover { observed, now, name: cluster.name(), cluster: Some(object) };
    let (remains, on_host) = (Remains::of(observed, cluster.name())?, cluster.hosted_works()?);
    let works: Vec<&Object> = remains.works.iter().copied().filter(|work| !cluster.owns_on_host(work)).collect();
    let force = cluster.cause_for_force();

    let mut actions = Vec::from_iter(match force {
        Some(_) => cluster.report(Phase::ForceDetaching, "The managed cluster is being detached by force"),
        None => cluster.report(Phase::Detaching, "The managed cluster is being detached now"),
    });
    match force {
        Some(cause) => actions.extend(remains.to_force().map(|left| remover.force(left, cause))),
        None => actions.extend(order::decide(cluster, remover, &remains.addons, &works)?),
    }
    if !remains.addons.is_empty() || !works.is_empty() {
        return Ok(actions);
    }
    let is_forced_already = force.is_some() && !remains.works.is_empty();
    match (cluster.host().filter(|_| !on_host.is_empty()), remains.binding) {
        _ if is_forced_already => {}
        (Some(host), _) => actions.extend(leave_host(cluster, remover, host, &on_host)?),
        (None, Some(binding)) => actions.extend(force.is_none().then(|| wait_for_registration(binding))),
        (None, None) => actions.push(release(cluster, remover)),
    }
    Ok(actions)
}

/// Absence alone proves nothing, since a restore may bring works back before their cluster.
pub(super) fn sweep(observed: &Observed<'_>, event: &Event) -> Decision {
    let name = &event.subject.name;
    let remover = Remover { observed, now: event.now, name, cluster: None };
    let remains = Remains::of(observed, name)?;
    let doomed = remains.to_force().filter(|left| observed.vanished().is_some() || left.is_terminating());
    Ok(doomed.map(|left| remover.force(left, "its cluster is gone, so no agent will clean up")).collect())
}

/// Add-ons need the klusterlet in order to go, and the klusterlet needs the kubeconfig.
fn leave_host(cluster: Cluster<'_>, remover: Remover<'_>, host: &str, works: &[&Object]) -> Decision {
    let last = [hosted_klusterlet_key(cluster.name(), host), hosted_kubeconfig_key(cluster.name(), host)];
    let rank = |work: &Object| last.iter().position(|key| key == work.key());
    let lowest = works.iter().map(|work| rank(work)).min().flatten();
    let is_host_gone = cluster.observed.read(&clusters())?.get_ignoring_status("", host).is_none();
    let step = format!("host {lowest:?}");
    let check = || {
        remover
            .confirm_clear(&step, |work| !cluster.owns_on_host(work))
            .or_else(|| {
                lowest.and_then(|_| remover.confirm_none(cluster.own_works_source(), &step, |work| rank(work) < lowest))
            })
            .or_else(|| is_host_gone.then(|| remover.confirm_no_cluster(host, &step))?)
    };
    let remove = |work: &&Object| match is_host_gone {
        true => remover.force(work, "its cluster is being detached, and the hosting cluster no longer exists"),
        false => remover.delete(work, "its cluster is being detached, and nothing that needs it is left"),
    };
    Ok(works.iter().filter(|work| rank(work) == lowest).map(|work| checked(remove(work), check)).collect())
}

fn wait_for_registration(binding: &Object) -> Action {
    if binding.is_terminating() {
        return wait_until_gone(binding);
    }
    Action::wait_for(binding.key().clone(), "the hub's registration controller has yet to delete it")
        .advising("check that the registration controller is running")
}

fn release(cluster: Cluster<'_>, remover: Remover<'_>) -> Action {
    let reason = "no add-on, work or work RoleBinding is left";
    let Some(release) = finalizer::remove(cluster, &[FINALIZER, IMPORT_FINALIZER], reason) else {
        return wait_until_gone(cluster.object);
    };
    let (bindings, binding) =
        (Source::within(kinds::ROLE_BINDING, cluster.name()).metadata(), role_binding_key(cluster.name()));
    checked(release, || {
        remover
            .confirm_clear("release", |_| true)
            .or_else(|| remover.confirm_none(bindings, "release", |found| *found.key() == binding))
            .or_else(|| {
                cluster.host().and_then(|_| remover.confirm_none(cluster.own_works_source(), "release", |_| true))
            })
    })
}
