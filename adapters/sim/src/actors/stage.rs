use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use crate::api::KindRules;

/// An API server, simulated or real.
pub trait Cluster {
    /// Answers one request. The reason is for the timeline.
    fn execute(&mut self, call: &Call, reason: &str) -> Result<Reply, ApiError>;

    /// The kinds that it serves.
    fn kinds(&self) -> Vec<&KindRules>;

    /// One of them.
    fn rules(&self, kind: &Kind) -> Option<&KindRules> {
        self.kinds().into_iter().find(|rules| rules.kind == *kind)
    }
}

/// What an actor has at hand during one step.
pub struct Stage<'a> {
    /// The present.
    pub now: Time,
    /// The API server.
    pub cluster: &'a mut dyn Cluster,
    broken: &'a BTreeSet<Text>,
    pub(super) resume_at: Option<Time>,
    pub(super) remind_at: Option<Time>,
    pub(super) consulted_outages: bool,
}

impl<'a> Stage<'a> {
    /// What an owner reference names; `None` if that cannot be looked up.
    pub(crate) fn owner_key(&mut self, reference: &Json, dependent: &Object) -> Option<Key> {
        let rules = self.cluster.rules(&Kind::of(reference))?;
        (!rules.namespaced || !dependent.namespace().is_empty()).then(|| rules.owner_key(reference, dependent))
    }

    /// A stage on which the things named in `broken` are out of order.
    pub fn new(cluster: &'a mut dyn Cluster, broken: &'a BTreeSet<Text>, now: Time) -> Self {
        Self { now, cluster, broken, resume_at: None, remind_at: None, consulted_outages: false }
    }

    /// One object as it is now.
    pub fn get(&mut self, key: &Key) -> Option<Object> {
        self.cluster.execute(&Call::Get(key.clone()), "").ok()?.object().cloned()
    }

    /// A set of objects as it is now.
    pub fn list(&mut self, source: Source) -> Vec<Object> {
        match self.cluster.execute(&Call::List(source), "") {
            Ok(Reply::List(listing)) => listing.objects,
            _ => Vec::new(),
        }
    }

    /// Makes an action's write, and returns the object if it succeeded and the object remains.
    pub fn perform(&mut self, action: impl Into<Option<Action>>) -> Option<Object> {
        let action = action.into()?;
        self.cluster.execute(&action.write()?.call(), &action.reason).ok()?.object().cloned()
    }

    /// Whether a scenario has said `break: NAME`. The subject is looked at again when anything breaks or is fixed.
    pub fn is_broken(&mut self, name: &str) -> bool {
        self.consulted_outages = true;
        self.broken.contains(name)
    }

    /// Continues with this subject after a delay. The cluster is not at rest until then.
    pub fn resume_in(&mut self, delay: Duration) {
        self.resume_at = Some(self.now + delay);
    }

    /// Looks at this subject again if the clock ever reaches `time`. The cluster may be at rest meanwhile.
    pub fn remind_at(&mut self, time: Time) {
        self.remind_at = Some(self.remind_at.map_or(time, |other| other.min(time)));
    }
}
