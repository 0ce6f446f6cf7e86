//! What the works controller may write. These share names with the controller, and no logic.
//!
//! "Live", "forced" and "available" are judged by what the operator had observed, and "remains" by the server.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::controllers::works::names::*;
use evenkeel_core::prelude::*;

use super::{host_of, is_accepted, is_hosted, is_ready};
use crate::api::Change;
use crate::check::{Decided, Invariant, Verdict, require};

pub(super) fn priority(work: &Object) -> i64 {
    let stated = work.annotation(PRIORITY_ANNOTATION).and_then(|stated| stated.parse().ok());
    stated.filter(|priority| (0..=100).contains(priority)).unwrap_or(0)
}

pub(super) fn is_forced(cluster: &Object) -> bool {
    let available = cluster.condition(CLUSTER_AVAILABLE).map_or("True", |condition| condition["status"].str());
    cluster.is_terminating() && (!is_accepted(cluster) || available == "False" || available == "Unknown")
}

fn is_addon_work(work: &Object) -> bool {
    let name = work.name();
    work.label(ADDON_LABEL).is_some()
        || name.starts_with(&format!("{}-klusterlet-addon", work.namespace()))
        || (name.starts_with("addon-") && ["-deploy", "-pre-delete"].iter().any(|end| name.ends_with(end)))
}

fn is_on_host(work: &Object, cluster: &Object) -> bool {
    *work.kind() == WORK
        && host_of(cluster) == Some(work.namespace())
        && work.label(HOSTED_LABEL) == Some(cluster.name())
}

fn rank(work: &Object) -> u8 {
    match work.name().strip_prefix(work.label(HOSTED_LABEL).unwrap_or_default()) {
        Some("-hosted-kubeconfig") => 2,
        Some("-hosted-klusterlet") => 1,
        _ => 0,
    }
}

fn stripped<'a>(decided: &'a Decided<'_>) -> Vec<&'a str> {
    let sides = decided.write.before().zip(decided.after.as_ref()).into_iter();
    sides.flat_map(|(before, after)| before.finalizers().filter(|finalizer| !after.has_finalizer(finalizer))).collect()
}

#[derive(Clone, Default)]
pub(super) struct Writes {
    /// After how many changes each object was created, by UID.
    born: BTreeMap<Text, u64>,
    /// After how many changes each cluster was deleted, by UID.
    deleted: BTreeMap<Text, u64>,
    vanished: BTreeSet<Key>,
    /// The works that have ever carried each guest's label.
    hosted: BTreeMap<Text, BTreeSet<Key>>,
    changes: u64,
}

impl Invariant for Writes {
    fn changed(&mut self, change: &Change) {
        let object = change.object();
        self.changes += 1;
        if change.old.is_none() && [CLUSTER, WORK, ADDON, kinds::ROLE_BINDING].contains(object.kind()) {
            self.born.insert(object.uid().into(), self.changes);
        }
        if *object.kind() == CLUSTER && object.is_terminating() {
            self.deleted.entry(object.uid().into()).or_insert(self.changes);
        }
        if *object.kind() == CLUSTER && change.new.is_none() {
            self.vanished.insert(object.key().clone());
        }
        if let Some(guest) = object.label(HOSTED_LABEL) {
            self.hosted.entry(guest.into()).or_default().insert(object.key().clone());
        }
    }

    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        if decided.event.controller != "works" {
            return Ok(());
        }
        let (cluster, stripped) = (decided.engine.cached(&decided.event.subject), stripped(decided));
        require(
            !stripped.iter().any(|name| HOSTING_FINALIZERS.contains(name)) || decided.write.key().kind != ADDON,
            "a hosting finalizer is never stripped",
        )?;
        let is_live = cluster.is_some_and(|cluster| !cluster.is_terminating());
        match (decided.write.before(), &decided.after) {
            (Some(before), Some(after)) if *before.kind() == CLUSTER => self.cluster_write(decided, before, after),
            (Some(victim), after) if after.is_none() || !stripped.is_empty() => match is_live {
                true => require(
                    *victim.key() == kinds::SECRET.key(decided.event.subject.name.clone(), AUTO_IMPORT_SECRET),
                    "nothing of a live cluster is deleted or stripped",
                ),
                false => self.removal(decided, cluster, victim),
            },
            (None, _) => require(
                is_live && cluster.is_some_and(|cluster| cluster.has_finalizer(FINALIZER)),
                "a work is created only for a live cluster that carries our finalizer",
            ),
            _ => require(is_live, "a work is updated only for a live cluster"),
        }
    }
}

impl Writes {
    fn birth(&self, object: &Object) -> u64 {
        self.born.get(object.uid()).copied().unwrap_or_default()
    }

    /// Latecomers do not count as remaining: no read can rule out what is created after it.
    fn predates_deletion(&self, object: &Object, cluster: &Object) -> bool {
        self.birth(object) < self.deleted.get(cluster.uid()).copied().unwrap_or_default()
    }

    fn remaining<'a>(
        &self,
        decided: &'a Decided<'_>,
        cluster: &Object,
        kind: &Kind,
        namespace: &'a str,
    ) -> Vec<&'a Object> {
        decided.server.list(kind, namespace).filter(|object| self.predates_deletion(object, cluster)).collect()
    }

    /// Whether no add-on remains in the cluster's namespace, and no work that `counts`.
    fn is_clear(&self, decided: &Decided<'_>, cluster: &Object, counts: impl Fn(&Object) -> bool) -> bool {
        self.remaining(decided, cluster, &ADDON, cluster.name()).is_empty()
            && !self.remaining(decided, cluster, &WORK, cluster.name()).into_iter().any(counts)
    }

    fn remains_on_host(&self, decided: &Decided<'_>, cluster: &Object, counts: impl Fn(&Object) -> bool) -> bool {
        let mut works = self.hosted.get(cluster.name()).into_iter().flatten().filter_map(|key| decided.server.get(key));
        works.any(|work| is_on_host(work, cluster) && self.predates_deletion(work, cluster) && counts(work))
    }

    fn cluster_write(&self, decided: &Decided<'_>, before: &Object, after: &Object) -> Verdict {
        let is_ours = |name: &&str| *name == FINALIZER || (*name == IMPORT_FINALIZER && before.is_terminating());
        let [old, new] =
            [before, after].map(|side| side.finalizers().filter(|name| !is_ours(name)).collect::<Vec<_>>());
        require(old == new, "other finalizers on a cluster are never changed")?;
        if before.is_terminating() && before["metadata"]["finalizers"] != after["metadata"]["finalizers"] {
            let bindings = self.remaining(decided, before, &kinds::ROLE_BINDING, before.name());
            let is_complete = self.is_clear(decided, before, |_| true)
                && !self.remains_on_host(decided, before, |_| true)
                && !bindings.iter().any(|binding| *binding.key() == role_binding_key(before.name()));
            require(
                is_complete && !after.has_finalizer(FINALIZER),
                "a cluster is released only when teardown is complete",
            )?;
        }
        if !after.condition_is_true(IMPORT_SUCCEEDED) || before["status"] == after["status"] {
            return Ok(());
        }
        let name = before.name();
        let copies = |key: Key| decided.engine.copies_of(&key).collect::<Vec<_>>();
        let is_available = |work: &&Object| work.condition_is_true("Available");
        let has_works = match (is_hosted(before), host_of(before).unwrap_or_default()) {
            (true, host) => {
                copies(hosted_klusterlet_key(name, host)).iter().any(|work| is_available(work) && is_ready(work))
            }
            (false, _) => {
                let crds = copies(crds_key(name));
                copies(klusterlet_key(name)).iter().any(is_available)
                    && (crds.is_empty() || crds.iter().any(is_available))
            }
        };
        require(has_works && !before.is_terminating(), "only a live cluster with available works is reported imported")
    }

    fn removal(&self, decided: &Decided<'_>, cluster: Option<&Object>, victim: &Object) -> Verdict {
        let successor = decided.server.get(&decided.event.subject).filter(|actual| !actual.is_terminating());
        require(
            successor.is_none_or(|successor| self.birth(victim) < self.birth(successor)),
            "nothing of a new cluster is taken for its predecessor's",
        )?;
        let (is_strip, is_here) = (decided.after.is_some(), victim.namespace() == decided.event.subject.name);
        match cluster {
            Some(cluster) if is_on_host(victim, cluster) && !(is_here && is_forced(cluster)) => {
                let is_next = self.is_clear(decided, cluster, |work| !is_on_host(work, cluster))
                    && !self.remains_on_host(decided, cluster, |work| rank(work) < rank(victim));
                require(is_next, "works on a host go after the cluster's namespace is empty, in rank order")?;
                let host = decided.engine.cached(&CLUSTER.cluster_key(victim.namespace()));
                require(!is_strip || host.is_none(), "works on a host are stripped only if the host does not exist")
            }
            _ if !is_here => require(false, "a teardown touches only its own works on a host"),
            Some(cluster) if !is_forced(cluster) => self.graceful_removal(decided, cluster, victim),
            Some(_) => Ok(()),
            None => require(
                victim.is_terminating() || self.vanished.contains(&decided.event.subject),
                "nothing is deleted for a cluster that was never there",
            ),
        }
    }

    fn graceful_removal(&self, decided: &Decided<'_>, cluster: &Object, victim: &Object) -> Verdict {
        let (klusterlet, crds) = (klusterlet_key(cluster.name()), crds_key(cluster.name()));
        let is_klusterlets = |work: &Object| !is_hosted(cluster) && [&klusterlet, &crds].contains(&work.key());
        let is_uninstalling = *victim.key() == crds && victim.condition_is_true("Deleting");
        require(
            decided.after.is_none() || is_uninstalling,
            "unless forced, only a CRD work that shows Deleting is stripped",
        )?;
        if *victim.kind() != WORK {
            return require(*victim.kind() == ADDON, "unless forced, only add-ons and works are deleted");
        } else if is_klusterlets(victim) {
            let is_alone = self.is_clear(decided, cluster, |work| work.key() != victim.key() && *work.key() != crds);
            return require(is_alone, "unless forced, the klusterlet goes after everything else, and its CRDs last");
        }
        let guest =
            |work: &Object| Some(CLUSTER.cluster_key(work.label(HOSTED_LABEL).filter(|name| *name != cluster.name())?));
        require(
            guest(victim).is_none_or(|guest| decided.engine.cached(&guest).is_none()),
            "unless forced, no guest's work is deleted",
        )?;
        let is_late = cluster.deleted_at().is_some_and(|deleted| decided.event.now - deleted >= Duration::minutes(10));
        require(
            is_late || !(is_addon_work(victim) || victim.annotation(POSTPONE_ANNOTATION).is_some()),
            "unless forced, no postponed or add-on work is deleted before the deadline",
        )?;
        let goes_first = |work: &Object| {
            priority(work) < priority(victim) && !is_klusterlets(work) && work.label(HOSTED_LABEL).is_none()
        };
        require(
            priority(victim) == 0 || is_addon_work(victim) || self.is_clear(decided, cluster, goes_first),
            "unless forced, works go in order of cleanup priority",
        )
    }
}
