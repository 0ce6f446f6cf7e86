//! An index that spares a check from reading every operator for each write.
//!
//! It holds what any version of an object has ever said, so it serves a view that lags too. It may lead to too much,
//! and never to too little: a check still tests what it finds.

use std::collections::BTreeSet;

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use super::reading::{claimant_namespace, claims, examples, or};

#[derive(Clone, Default)]
pub(super) struct Leads {
    /// From a name to one that is a step nearer to the operand behind it.
    steps: BTreeSet<(Text, Text)>,
    /// Objects under the names that they mention.
    filed: BTreeSet<(Text, Key)>,
}

/// A name that counts only in one namespace.
pub(super) fn local(namespace: &str, name: &str) -> Text {
    [namespace, name].join("/").into()
}

impl Leads {
    pub(super) fn note(&mut self, old: Option<&Object>, new: &Object) {
        let (kind, spec) = (new.kind(), &new["spec"]);
        let is_new = |part: fn(&Object) -> &Json| old.is_none_or(|old| part(old) != part(new));
        let has_new_spec = || is_new(|it| &it["spec"]);
        let has_new_annotations = || is_new(|it| &it["metadata"]["annotations"]);
        if *kind == SUBSCRIPTION {
            self.note_subscription(new, has_new_annotations());
        } else if *kind == CSV && has_new_annotations() {
            self.file(new.name(), new);
            examples(new).iter().for_each(|example| self.step(example["metadata"]["name"].str(), new.name()));
        } else if *kind == REQUEST && has_new_spec() {
            let items = spec["requests"].items().iter().flat_map(|block| block["operands"].items());
            items.for_each(|item| self.note_item(new, item));
        } else if *kind == REGISTRY && has_new_spec() {
            for entry in spec["operators"].items() {
                self.step(entry["packageName"].str(), entry["name"].str());
                self.step(or(&entry["configName"], entry["name"].str()), entry["name"].str());
            }
        } else if *kind == CONFIG && has_new_spec() {
            for service in spec["services"].items() {
                for resource in service["resources"].items() {
                    let namespace = or(&resource["namespace"], new.namespace());
                    self.step(&local(namespace, resource["name"].str()), service["name"].str());
                }
            }
        } else if *kind == BIND_INFO && has_new_spec() {
            self.file(spec["operand"].str(), new);
            for source in sources(&spec["bindings"]) {
                self.step(&format!("{}-{source}", new.name()), spec["operand"].str());
            }
        }
    }

    fn note_subscription(&mut self, subscription: &Object, has_new_claims: bool) {
        let (name, package) = (subscription.name(), subscription["spec"]["name"].str());
        self.file(name, subscription);
        self.file(package, subscription);
        self.step(subscription["status"]["installedCSV"].str(), name);
        self.step(name, package);
        if has_new_claims {
            claims(subscription)
                .for_each(|(prefix, _)| self.file(&local(claimant_namespace(prefix), ""), subscription));
        }
    }

    fn note_item(&mut self, request: &Object, item: &Json) {
        let operand = item["name"].str();
        self.file(operand, request);
        for name in item["kind"].as_str().into_iter().chain(sources(&item["bindings"])) {
            self.step(&local(request.namespace(), name), operand);
        }
    }

    fn step(&mut self, from: &str, to: &str) {
        if from != to {
            self.steps.insert((from.into(), to.into()));
        }
    }

    fn file(&mut self, name: &str, object: &Object) {
        self.filed.insert((name.into(), object.key().clone()));
    }

    /// These names, and all that they lead to.
    pub(super) fn follow(&self, names: impl IntoIterator<Item = Text>) -> BTreeSet<Text> {
        let (mut open, mut reached) = (Vec::from_iter(names), BTreeSet::new());
        while let Some(name) = open.pop() {
            if reached.insert(name.clone()) {
                let steps = self.steps.range((name.clone(), Text::default())..);
                open.extend(steps.take_while(|(from, _)| *from == name).map(|(_, to)| to.clone()));
            }
        }
        reached
    }

    /// The objects of a kind that have mentioned a name, in one namespace, or in all if that is empty.
    pub(super) fn filed(&self, name: &str, kind: &Kind, namespace: &str) -> impl Iterator<Item = &Key> + use<'_> {
        let (name, scope) = (Text::from(name), Source::within(kind.clone(), namespace));
        let following = self.filed.range((name.clone(), kind.key(namespace, ""))..);
        following.take_while(move |(filed, key)| *filed == name && scope.covers(key)).map(|(_, key)| key)
    }
}

/// The names of the Secrets and ConfigMaps in a map of bindings.
fn sources(bindings: &Json) -> impl Iterator<Item = &str> {
    bindings.fields().iter().flat_map(|(_, binding)| binding.fields()).filter_map(|(_, name)| name.as_str())
}
