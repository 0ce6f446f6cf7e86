//! One ManagedCluster: what its fields mean, and what is reported about it.

use super::names::*;
use super::sources::{BY_HOSTED_CLUSTER, all_works, klusterlet_works};
use crate::prelude::*;

/// A cluster, as one decision sees it.
#[derive(Clone, Copy)]
pub(super) struct Cluster<'a> {
    pub(super) object: &'a Object,
    pub(super) observed: &'a Observed<'a>,
    pub(super) now: Time,
}

/// The reasons of the import condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    WaitForImporting,
    Importing,
    Imported,
    Failed,
    Detaching,
    ForceDetaching,
}

impl Phase {
    /// The condition's reason, and the Event's.
    fn reasons(self) -> (&'static str, &'static str) {
        match self {
            Self::WaitForImporting => ("ManagedClusterWaitForImporting", "WaitForImporting"),
            Self::Importing => ("ManagedClusterImporting", "Importing"),
            Self::Imported => ("ManagedClusterImported", "Imported"),
            Self::Failed => ("ManagedClusterImportFailed", "Failed"),
            Self::Detaching => ("ManagedClusterDetaching", "Detaching"),
            Self::ForceDetaching => ("ManagedClusterForceDetaching", "ForceDetaching"),
        }
    }
}

impl<'a> Cluster<'a> {
    pub(super) fn name(self) -> &'a str {
        self.object.name()
    }

    pub(super) fn is_hosted(self) -> bool {
        let mode = self.object.annotation(MODE_ANNOTATION).unwrap_or_default();
        ["Hosted", "SingletonHosted"].iter().any(|hosted| mode.eq_ignore_ascii_case(hosted))
    }

    /// The namespace of a hosted cluster's own works. A name that no namespace can have never gets into a request.
    pub(super) fn host(self) -> Option<&'a str> {
        let host = self.object.annotation(HOST_ANNOTATION)?;
        (self.is_hosted() && is_dns_label(host) && is_dns_label(self.name())).then_some(host)
    }

    pub(super) fn owns_on_host(self, work: &Object) -> bool {
        work.label(HOSTED_LABEL) == Some(self.name()) && self.host() == Some(work.namespace())
    }

    /// The metadata of this cluster's works on its host.
    pub(super) fn hosted_works(self) -> Result<Vec<&'a Object>, Unavailable> {
        let Some(host) = self.host() else { return Ok(Vec::new()) };
        let labelled = self.observed.read(&all_works())?.indexed(BY_HOSTED_CLUSTER, self.name());
        Ok(labelled.filter(|work| work.namespace() == host).collect())
    }

    /// What to list to find its own works past the cache.
    pub(super) fn own_works_source(self) -> Source {
        match self.host() {
            Some(host) => {
                Source::within(WORK, host).labelled(LabelRule::Equals(HOSTED_LABEL.into(), self.name().into()))
            }
            None => Source { namespace: self.name().into(), ..klusterlet_works() },
        }
        .metadata()
    }

    /// Why no agent can be counted on to clean up, if none can.
    pub(super) fn cause_for_force(self) -> Option<&'static str> {
        match self.object.condition(CLUSTER_AVAILABLE).map(|available| available["status"].str()) {
            Some("False" | "Unknown") => Some("the cluster is being detached, and is unavailable"),
            _ if self.object["spec"]["hubAcceptsClient"].is_true() => None,
            _ => Some("the cluster is being detached, and the hub does not accept its agent"),
        }
    }

    /// The first state of the import condition, which comes before any other.
    pub(super) fn report_if_new(self) -> Option<Action> {
        let is_new = self.object.condition(IMPORT_SUCCEEDED).is_none();
        is_new.then(|| self.report(Phase::WaitForImporting, "Wait for importing"))?
    }

    /// Sets the import condition. The messages are the Go operator's to the letter, so that both can run at once.
    pub(super) fn report(self, phase: Phase, message: &str) -> Option<Action> {
        let (reason, event) = phase.reasons();
        let condition = Condition::new(IMPORT_SUCCEEDED, phase == Phase::Imported).because(reason, message);
        if self.object.condition(IMPORT_SUCCEEDED).is_some_and(|stated| condition.is_stated_by(stated)) {
            return None;
        }
        let notice = Notice {
            regarding: CLUSTER.key(self.name(), self.name()),
            warning: matches!(phase, Phase::Failed | Phase::ForceDetaching),
            ..Notice::normal(self.object, event, format!("{}: {message}", self.object.key()))
        };
        let set = |status: &mut Json| condition.set_in(status, ConditionStyle::STANDARD, self.now);
        Some(Action::update_status(self.object, message, set)?.noting([notice]))
    }
}

/// An Event in the operator's namespace. Those of one reason merge, whichever clusters they are about.
pub(super) fn operator_notice(observed: &Observed<'_>, reason: &'static str, about: &Key, what: &str) -> [Notice; 1] {
    let namespace = &observed.facts().namespace;
    let regarding = kinds::NAMESPACE.key(namespace.clone(), namespace.clone());
    let (reason, message) = (Text::new_static(reason), format!("{about} {what}").into());
    [Notice { regarding, uid: Text::default(), warning: false, reason, message }]
}
