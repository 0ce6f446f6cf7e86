//! A graceful detach: the order in which a cluster's namespace is emptied, so that the agent goes last.

use super::cluster::Cluster;
use super::names::*;
use super::removal::{Remover, checked, wait_until_gone};
use super::sources::{clusters, klusterlet_works};
use crate::prelude::*;

/// How long after the cluster's deletion a postponed work, or one that an add-on left behind, is deleted.
const GRACE: Duration = Duration::minutes(10);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class<'a> {
    Klusterlet,
    /// It belongs to this other cluster, which is hosted here.
    Guest(&'a str),
    AddOn,
    Ordinary,
}

struct Order<'a> {
    cluster: Cluster<'a>,
    remover: Remover<'a>,
    clusters: Objects<'a>,
    deadline: Time,
}

/// `works` leaves out those of a cluster that hosts itself.
pub(super) fn decide<'a>(
    cluster: Cluster<'a>,
    remover: Remover<'a>,
    addons: &[&Object],
    works: &[&Object],
) -> Decision {
    let deadline = cluster.object.deleted_at().unwrap_or(cluster.now) + GRACE;
    let order = Order { cluster, remover, clusters: cluster.observed.read(&clusters())?, deadline };
    let mut actions: Vec<Action> =
        addons.iter().map(|addon| remover.delete(addon, "its cluster is being detached")).collect();
    let lowest = works.iter().filter(|work| order.is_workload(work)).map(|work| priority(work)).min();
    let is_due = |work: &Object| priority(work) == 0 || (addons.is_empty() && Some(priority(work)) == lowest);
    for work in works {
        actions.extend(match order.class(work) {
            Class::Klusterlet => None,
            Class::Guest(guest) => Some(wait_for_guest(work, guest)),
            _ if work.is_terminating() => Some(wait_until_gone(work)),
            Class::AddOn => addons.is_empty().then(|| order.delete_left_behind(work)),
            Class::Ordinary => is_due(work).then(|| order.delete_ordinary(work)),
        });
    }
    if addons.is_empty() && works.iter().all(|work| order.class(work) == Class::Klusterlet) {
        // By name, the klusterlet work comes before the CRD work.
        actions.extend(works.first().map(|work| order.uninstall(work)).transpose()?);
    }
    Ok(actions)
}

impl Order<'_> {
    fn class<'w>(&self, work: &'w Object) -> Class<'w> {
        let (name, cluster) = (work.name(), self.cluster.name());
        let suffix = name.strip_prefix(cluster).unwrap_or_default();
        if !self.cluster.is_hosted() && matches!(suffix, "-klusterlet" | "-klusterlet-crds") {
            Class::Klusterlet
        } else if let Some(guest) =
            self.guest_of(work).filter(|guest| self.clusters.get_ignoring_status("", guest).is_some())
        {
            Class::Guest(guest)
        } else if work.label(ADDON_LABEL).is_some()
            || suffix.starts_with("-klusterlet-addon")
            || (name.starts_with("addon-") && (name.ends_with("-deploy") || name.ends_with("-pre-delete")))
        {
            Class::AddOn
        } else {
            Class::Ordinary
        }
    }

    fn guest_of<'w>(&self, work: &'w Object) -> Option<&'w str> {
        work.label(HOSTED_LABEL).filter(|guest| !guest.is_empty() && *guest != self.cluster.name())
    }

    fn is_workload(&self, work: &Object) -> bool {
        matches!(self.class(work), Class::AddOn | Class::Ordinary) && !self.cluster.owns_on_host(work)
    }

    /// Deletes a work, once it is certain that the guest that it may be labelled with does not exist.
    fn delete(&self, work: &Object, reason: &str) -> Action {
        checked(self.remover.delete(work, reason), || self.remover.confirm_no_cluster(self.guest_of(work)?, work.uid()))
    }

    fn wait_for_deadline(&self, work: &Object, why: &str) -> Option<Action> {
        let reason = || format!("{} {why}, so it stays for {} minutes of the detach", work.key(), GRACE.num_minutes());
        (self.cluster.now < self.deadline)
            .then(|| Action::wait_until(self.deadline, reason()).advising("delete the work to go on sooner"))
    }

    fn delete_ordinary(&self, work: &Object) -> Action {
        let postponed = work.annotation(POSTPONE_ANNOTATION).and_then(|_| self.wait_for_deadline(work, "is postponed"));
        postponed.unwrap_or_else(|| match stated_priority(work) {
            Ok(0) => self.delete(work, "its cluster is being detached"),
            Ok(rank) => {
                checked(self.delete(work, &format!("nothing below its cleanup priority of {rank} is left")), || {
                    let goes_first = |other: &Object| priority(other) < rank && self.is_workload(other);
                    self.remover.confirm_clear(&format!("priority {rank}"), goes_first)
                })
            }
            Err(cause) => self.delete(work, &format!("its cluster is being detached; {cause}")),
        })
    }

    fn delete_left_behind(&self, work: &Object) -> Action {
        self.wait_for_deadline(work, "is an add-on's").unwrap_or_else(|| {
            let delete = self.delete(work, "its add-on is gone, and left it behind");
            checked(delete, || self.remover.confirm_clear("left behind", |_| false))
        })
    }

    /// The klusterlet work orphans the agent, which can then act on the deletion of the CRD work.
    fn uninstall(&self, work: &Object) -> Result<Action, Unavailable> {
        let crds = crds_key(self.cluster.name());
        let action = if *work.key() != crds {
            self.remover.delete(work, "only the klusterlet's own works are left")
        } else if let Some(whole) = self.uninstalling(work)? {
            self.remover.force(whole, "the agent is uninstalling itself, and may never clear its finalizer")
        } else {
            self.remover.delete(work, "it is the last work, and deleting it uninstalls the agent")
        };
        let blocks = |other: &Object| other.key() != work.key() && *other.key() != crds;
        Ok(checked(action, || self.remover.confirm_clear(work.name(), blocks)))
    }

    /// The whole work, if the agent has reported that it is acting on its deletion.
    fn uninstalling(&self, work: &Object) -> Result<Option<&Object>, Unavailable> {
        let observed = self.cluster.observed;
        let whole = match work.is_terminating() {
            false => None,
            true if klusterlet_works().selects(work) => {
                observed.read(&klusterlet_works())?.get(work.namespace(), work.name())
            }
            true => observed.only(work.key())?,
        };
        Ok(whole
            .filter(|whole| whole.uid() == work.uid() && whole.is_terminating() && whole.condition_is_true("Deleting")))
    }
}

fn wait_for_guest(work: &Object, guest: &str) -> Action {
    Action::wait_for(
        CLUSTER.cluster_key(guest),
        format!("it is hosted on {}, through {}", work.namespace(), work.key()),
    )
    .advising(format!("detach {guest} first"))
}

fn stated_priority(work: &Object) -> Result<u8, String> {
    let Some(stated) = work.annotation(PRIORITY_ANNOTATION) else { return Ok(0) };
    let invalid = || format!("its {PRIORITY_ANNOTATION} is not an integer from 0 to 100, and counts as 0");
    stated.parse().ok().filter(|priority| *priority <= 100).ok_or_else(invalid)
}

fn priority(work: &Object) -> u8 {
    stated_priority(work).unwrap_or_default()
}
