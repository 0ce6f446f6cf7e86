//! OLM's other half: it starts CSVs, labels and copies them, and retires those that are replaced.

use std::collections::BTreeSet;

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use crate::actors::{Actor, Stage};
use crate::api::Change;

#[derive(Clone, Default)]
pub(super) struct Csvs {
    /// The CSVs created during the run. Those of a dump have been labelled and copied already.
    created: BTreeSet<Key>,
}

impl Actor for Csvs {
    fn name(&self) -> &'static str {
        "olm-csvs"
    }

    fn role(&self) -> &'static str {
        "starts the CSVs of a namespace that has one OperatorGroup, and retires those that are replaced"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let object = change.object();
        if *object.kind() == CSV && change.old.is_none() {
            self.created.insert(object.key().clone());
        }
        let home = object.label(COPIED_CSV_LABEL).unwrap_or(object.namespace());
        [CSV, OPERATOR_GROUP].contains(object.kind()).then(|| CSV.key(home, "")).into_iter().collect()
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let own = Source::only(subject).labelled(LabelRule::Absent(COPIED_CSV_LABEL.into()));
        let (csvs, groups) = (stage.list(own), stage.list(Source::within(OPERATOR_GROUP, subject.namespace.clone())));
        for csv in &csvs {
            let successor = csvs.iter().find(|other| other["spec"]["replaces"] == csv.name());
            let step = next_step(csv, successor, groups.len(), stage);
            stage.perform(step.or_else(|| label(csv).filter(|_| self.created.contains(csv.key()))));
        }
        let targets = groups.iter().flat_map(|group| group["spec"]["targetNamespaces"].items());
        for target in targets.map(Json::str).filter(|target| *target != subject.namespace) {
            for csv in csvs.iter().filter(|csv| self.created.contains(csv.key())) {
                let copy = json!({"metadata": {"labels": {COPIED_CSV_LABEL: csv.namespace()}}, "spec": csv["spec"]});
                stage.perform(Action::create(
                    Object::named(CSV.key(target, csv.name()), copy),
                    "its group serves this namespace",
                ));
            }
        }
        let copies = Source::all(CSV).labelled(LabelRule::Equals(COPIED_CSV_LABEL.into(), subject.namespace.clone()));
        for copy in stage.list(copies).iter().filter(|copy| !csvs.iter().any(|csv| csv.name() == copy.name())) {
            stage.perform(Action::delete(copy, Propagation::Background, "its original is gone"));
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
