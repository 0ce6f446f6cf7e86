//! The Deployment and StatefulSet controllers.

use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use super::pods;
use super::roster::Roster;
use crate::actors::{Actor, Stage};
use crate::api::Change;

#[derive(Clone, Default)]
pub(super) struct Workloads {
    /// Those that a dump shows as running, and whose pod is therefore to start out so.
    inherited: BTreeSet<Key>,
    pods: Roster,
}

impl Actor for Workloads {
    fn name(&self) -> &'static str {
        "workload-controller"
    }

    fn role(&self) -> &'static str {
        "rolls out a Pulp's Deployments and StatefulSet, and makes the database's claim"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let subjects = pods::owner_concerned(change, &[kinds::DEPLOYMENT, kinds::STATEFUL_SET], &mut self.pods);
        if pods::is_restored(change) && change.object()["status"]["readyReplicas"].as_i64() > Some(0) {
            self.inherited.extend(subjects.clone());
        }
        subjects
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let Some(workload) = stage.get(subject).filter(|workload| !workload.is_terminating()) else { return };
        let replicas = workload["spec"]["replicas"].as_i64().unwrap_or(1);
        let name = format!("{}-{}", workload.name(), pods::hash(&workload["spec"]["template"]));
        let (mut new, mut old): (Vec<_>, Vec<_>) = pods::owned_by(&workload, &self.pods, stage)
            .into_iter()
            .partition(|pod| pod.name() == name && replicas > 0);
        let is_ready = |pod: &Object| pod.condition_is_true("Ready");
        let stops_first = subject.kind == kinds::STATEFUL_SET || workload["spec"]["strategy"]["type"] == "Recreate";
        let keeps_serving = !stops_first && replicas > 0 && !new.iter().any(is_ready);
        let may_start = old.is_empty() || !stops_first;
        for pod in old.extract_if(.., |pod| !(keeps_serving && is_ready(pod))) {
            stage.perform(Action::delete(&pod, Propagation::Background, "its template is no longer wanted"));
        }
        if new.is_empty() && replicas > 0 && may_start {
            new.extend(self.start(&workload, &name, stage));
        }
        let ready = replicas * new.iter().chain(&old).filter(|pod| is_ready(pod)).count() as i64;
        let (updated, all) = (replicas * new.len() as i64, replicas * (new.len() + old.len()) as i64);
        let mut counts = vec![
            ("replicas", all),
            ("updatedReplicas", updated),
            ("readyReplicas", ready),
            ("availableReplicas", ready),
        ];
        counts
            .extend((subject.kind == kinds::DEPLOYMENT).then_some(("unavailableReplicas", all.max(replicas) - ready)));
        stage.perform(Action::update_status(&workload, "its pods have changed", |status| {
            status["observedGeneration"] = workload.generation().into();
            for (field, count) in counts {
                if status[field].as_i64().unwrap_or_default() != count {
                    status[field] = if count == 0 { Json::Null } else { count.into() };
                }
            }
        }));
    }
}

impl Workloads {
    fn start(&mut self, workload: &Object, name: &str, stage: &mut Stage<'_>) -> Option<Object> {
        let mut pod = pods::from_template(workload, name);
        for template in workload["spec"]["volumeClaimTemplates"].items() {
            let volume = template["metadata"]["name"].str();
            let key =
                kinds::PERSISTENT_VOLUME_CLAIM.key(workload.namespace(), format!("{volume}-{}-0", workload.name()));
            let source = json!({"name": volume, "persistentVolumeClaim": {"claimName": key.name}});
            pod = pod.edited(|json| json["spec"]["volumes"].items_mut().push(source));
            if stage.get(&key).is_none() {
                let claim = json!({"metadata": {"labels": workload["spec"]["selector"]["matchLabels"]}, "spec": template["spec"]});
                stage.perform(Action::create(Object::named(key, claim), "the StatefulSet has a template for it"));
            }
        }
        let pod = stage.perform(Action::create(pod, "it stands for the replicas of the new template"))?;
        // On a real cluster, the next step may come before the news of this one.
        self.pods.add(workload.key(), pod.key());
        match self.inherited.remove(workload.key()) {
            true => stage.perform(Action::update_status(&pod, "it was running already", pods::mark_running)),
            false => Some(pod),
        }
    }
}
