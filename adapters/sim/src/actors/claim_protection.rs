use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use super::{Actor, Stage};
use crate::api::{CLAIM_PROTECTION, Change};

/// Lets go of deleted claims.
#[derive(Clone, Default)]
pub(super) struct ClaimProtection {
    held: BTreeSet<Key>,
}

impl Actor for ClaimProtection {
    fn name(&self) -> &'static str {
        "claim-protection"
    }

    fn role(&self) -> &'static str {
        "lets a deleted PersistentVolumeClaim go once no pod uses it"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        match change.object() {
            claim if *claim.kind() == kinds::PERSISTENT_VOLUME_CLAIM && claim.is_terminating() => {
                vec![claim.key().clone()]
            }
            pod if *pod.kind() == kinds::POD && change.new.is_none() => {
                std::mem::take(&mut self.held).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let Some(claim) = stage.get(subject).filter(Object::is_terminating) else { return };
        let pods = stage.list(Source::within(kinds::POD, claim.namespace()));
        let mut volumes = pods.iter().flat_map(|pod| pod["spec"]["volumes"].items());
        if volumes.any(|volume| volume["persistentVolumeClaim"]["claimName"] == claim.name()) {
            self.held.insert(subject.clone());
        } else {
            stage.perform(Action::update(&claim, "no pod uses it", |json| {
                retain_finalizers(json, |finalizer| finalizer != CLAIM_PROTECTION);
            }));
        }
    }
}
