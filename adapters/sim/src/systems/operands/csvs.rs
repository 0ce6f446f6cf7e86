//! OLM's other half: it starts CSVs, labels and copies them, and retires those that are replaced.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use crate::actors::{Actor, Stage};
use crate::api::Change;

#[derive(Clone, Default)]
pub(super) struct Csvs {
    /// The CSVs created during the run. Those of a dump have been labelled and copied already.
    created: BTreeSet<Key>,
    /// Each original that has been heard of, with its copies and the CSVs that replace it.
    relatives: BTreeMap<Key, BTreeSet<Key>>,
}

impl Actor for Csvs {
    fn name(&self) -> &'static str {
        "olm-csvs"
    }

    fn role(&self) -> &'static str {
        "starts the CSVs of a namespace that has one OperatorGroup, and retires those that are replaced"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let (object, key) = (change.object(), change.object().key());
        if key.kind == OPERATOR_GROUP {
            let following = self.relatives.range(CSV.key(object.namespace(), "")..).map(|(csv, _)| csv);
            return following.take_while(|csv| csv.namespace == key.namespace).cloned().collect();
        } else if key.kind != CSV {
            return Vec::new();
        }
        if change.old.is_none() {
            self.created.insert(key.clone());
        }
        let home = object.label(COPIED_CSV_LABEL).unwrap_or(object.namespace());
        let replaced = change.old.iter().chain(&change.new).filter_map(|csv| csv["spec"]["replaces"].as_str());
        let names = replaced.chain([object.name()]).filter(|name| !name.is_empty());
        let originals = Vec::from_iter(names.map(|name| CSV.key(home, name)));
        for original in &originals {
            self.relatives.entry(original.clone()).or_default().extend((original != key).then(|| key.clone()));
        }
        originals
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let is_original = |csv: &Object| csv.label(COPIED_CSV_LABEL).is_none();
        let relatives =
            Vec::from_iter(self.relatives.get(subject).into_iter().flatten().filter_map(|it| stage.get(it)));
        let Some(csv) = stage.get(subject).filter(is_original) else {
            for copy in relatives.iter().filter(|it| !is_original(it) && it.name() == subject.name) {
                stage.perform(Action::delete(copy, Propagation::Background, "its original is gone"));
            }
            return;
        };
        let groups = stage.list(Source::within(OPERATOR_GROUP, subject.namespace.clone()));
        let successor = relatives.iter().find(|it| is_original(it) && it["spec"]["replaces"] == csv.name());
        let (step, is_new) = (next_step(&csv, successor, groups.len(), stage), self.created.contains(subject));
        stage.perform(step.or_else(|| label(&csv).filter(|_| is_new)));
        let targets = groups.iter().flat_map(|group| group["spec"]["targetNamespaces"].items());
        for target in targets.map(Json::str).filter(|target| is_new && *target != subject.namespace) {
            let copy = json!({"metadata": {"labels": {COPIED_CSV_LABEL: csv.namespace()}}, "spec": csv["spec"]});
            let copy = Object::named(CSV.key(target, csv.name()), copy);
            stage.perform(Action::create(copy, "its group serves this namespace"));
        }
    }
}

fn next_step(csv: &Object, successor: Option<&Object>, groups: usize, stage: &mut Stage<'_>) -> Option<Action> {
    let phase = match (csv["status"]["phase"].str(), successor) {
        ("Deleting", _) => return Action::delete(csv, Propagation::Background, "it has been replaced"),
        ("Replacing", Some(successor)) if successor["status"]["phase"] == "Succeeded" => "Deleting",
        (_, Some(_)) => "Replacing",
        ("" | "Pending", _) if groups != 1 => "Pending",
        ("Installing" | "Succeeded" | "Failed", _) if stage.is_broken("operator-pods") => "Failed",
        ("Pending", _) => "InstallReady",
        ("InstallReady", _) => "Installing",
        ("Installing" | "Succeeded", _) => "Succeeded",
        _ => "Pending",
    };
    Action::update_status(csv, format!("it is {phase}"), |status| status["phase"] = phase.into())
}

/// The label comes last, so that for a while only the Subscription says whose the CSV is.
fn label(csv: &Object) -> Option<Action> {
    let mut name = format!("{}.{}", csv["spec"]["displayName"].as_str()?, csv.namespace());
    while name.len() > 63 || name.ends_with(['.', '-', '_']) {
        name.pop();
    }
    Action::update(csv, "it belongs to a package", |json| {
        json["metadata"]["labels"][format!("operators.coreos.com/{name}").as_str()] = "".into();
    })
}
