//! The Job and TTL controllers.

use evenkeel_core::prelude::*;

use super::pods;
use super::roster::Roster;
use crate::actors::{Actor, Stage};
use crate::api::Change;

#[derive(Clone, Default)]
pub(super) struct Jobs {
    pods: Roster,
}

impl Actor for Jobs {
    fn name(&self) -> &'static str {
        "job-controller"
    }

    fn role(&self) -> &'static str {
        "gives each of a Pulp's Jobs a pod, reports how it ended, and removes the Job when its time is up"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        pods::owner_concerned(change, &[kinds::JOB], &mut self.pods)
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        let Some(job) = stage.get(subject).filter(|job| !job.is_terminating()) else { return };
        if pods::is_finished(&job) {
            return expire(&job, stage);
        }
        let Some(pod) = pods::owned_by(&job, &self.pods, stage).pop() else {
            stage.perform(Action::create(pods::from_template(&job, job.name()), "it stands for every try of the Job"));
            return;
        };
        let now = timestamp(stage.now);
        let conditions =
            |types: [&str; 2]| types.map(|kind| json!({"type": kind, "status": "True", "lastTransitionTime": now}));
        let progress = match pods::phase(&pod) {
            "Succeeded" => json!({
                "ready": 0, "succeeded": 1, "completionTime": now,
                "conditions": conditions(["SuccessCriteriaMet", "Complete"]),
            }),
            "Failed" => json!({"ready": 0, "failed": 3, "conditions": conditions(["FailureTarget", "Failed"])}),
            "Running" => json!({"ready": 1, "active": 1}),
            _ => return,
        };
        stage.perform(Action::update_status(&job, "its pod has moved on", |status| {
            status.remove("active");
            status["startTime"] = status.get("startTime").cloned().unwrap_or(now);
            status.merge(&progress);
        }));
    }
}

fn expire(job: &Object, stage: &mut Stage<'_>) {
    let ended =
        job["status"]["conditions"].items().iter().filter_map(|condition| parse_time(&condition["lastTransitionTime"]));
    let kept_for = job["spec"]["ttlSecondsAfterFinished"].as_i64().and_then(Duration::try_seconds);
    match ended.max().zip(kept_for).and_then(|(ended, kept_for)| ended.checked_add_signed(kept_for)) {
        Some(end) if stage.now < end => stage.remind_at(end),
        Some(_) => drop(stage.perform(Action::delete(job, Propagation::Foreground, "its time to live is up"))),
        None => {}
    }
}
