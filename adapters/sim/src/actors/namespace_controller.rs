use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use super::{Actor, Stage};
use crate::api::Change;

/// Empties a deleted namespace, and then lets it go.
#[derive(Clone, Default)]
pub(super) struct NamespaceController {
    terminating: BTreeSet<Text>,
}

impl Actor for NamespaceController {
    fn name(&self) -> &'static str {
        "namespace-controller"
    }

    fn role(&self) -> &'static str {
        "empties deleted namespaces"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let object = change.object();
        let is_namespace = *object.kind() == kinds::NAMESPACE;
        if is_namespace && change.new.is_none() {
            self.terminating.remove(object.name());
        } else if is_namespace && object.is_terminating() {
            self.terminating.insert(object.name().into());
            return vec![object.key().clone()];
        } else if change.new.is_none() && self.terminating.contains(object.namespace()) {
            return vec![kinds::NAMESPACE.cluster_key(object.namespace())];
        }
        Vec::new()
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        if !stage.get(subject).is_some_and(|namespace| namespace.is_terminating()) {
            return;
        }
        let kinds: Vec<Kind> =
            stage.cluster.kinds().iter().filter(|rules| rules.namespaced).map(|rules| rules.kind.clone()).collect();
        let contents: Vec<Object> =
            kinds.into_iter().flat_map(|kind| stage.list(Source::within(kind, subject.name.clone()))).collect();
        // Terminating objects too: a deletion in the background frees one that was waiting for its dependents.
        for object in &contents {
            let delete = Call::Delete { key: object.key().clone(), guard: None, propagation: Propagation::Background };
            let _already_gone = stage.cluster.execute(&delete, "its namespace is being deleted");
        }
        if contents.is_empty() {
            let finalize = Call::Patch {
                key: subject.clone(),
                part: Part::Finalize,
                patch: json!({"spec": {"finalizers": null}}),
            };
            let _already_gone = stage.cluster.execute(&finalize, "it is empty");
        }
    }
}
