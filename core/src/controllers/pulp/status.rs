//! Conditions, mirrored fields and Events.

use super::component::Area;
use super::halt::Refusal;
use super::objects::exposure;
use super::plan::{Gap, Plan, Weight};
use super::site::{Mode, Site, flavour};
use crate::prelude::*;

const AREAS: [Area; 7] =
    [Area::Api, Area::Content, Area::Worker, Area::Web, Area::Database, Area::Ingress, Area::Route];
const PROGRESS_EVERY: Duration = Duration::seconds(2);
/// The reason of a gap that is also the finished condition's.
pub(super) const JOB_FAILED: &str = "JobFailed";
/// Ends the message of a generation that has finished before, which is how its Events are sent only once.
const AGAIN: &str = " (this spec has finished before)";

fn condition_type(pulp: &Object, rest: &str) -> String {
    format!("{}-{rest}", if flavour(pulp) == "galaxy" { "Galaxy" } else { "Pulp" })
}

pub(super) fn finished_type(pulp: &Object) -> String {
    condition_type(pulp, "Operator-Finished-Execution")
}

fn ready_type(pulp: &Object, area: Area) -> String {
    condition_type(pulp, &if area == Area::Api { "API-Ready".into() } else { format!("{area:?}-Ready") })
}

fn stated(pulp: &Object, kind: String, holds: bool, reason: &str, message: &str) -> Condition {
    Condition { observed_generation: Some(pulp.generation()), ..Condition::new(kind, holds).because(reason, message) }
}

/// Whether an area has not been ready yet since it was made.
pub(super) fn is_being_created(pulp: &Object, area: Area) -> bool {
    pulp.condition(&ready_type(pulp, area)).is_some_and(|condition| condition["reason"].str().starts_with("Creating"))
}

/// The finished condition, if it is about the present generation.
fn current_verdict(pulp: &Object) -> Option<&Json> {
    pulp.condition(&finished_type(pulp))
        .filter(|verdict| verdict["observedGeneration"].as_i64() == Some(pulp.generation()))
}

/// Whether the present generation has been finished at some time.
fn has_finished(pulp: &Object) -> bool {
    current_verdict(pulp)
        .is_some_and(|earlier| earlier["status"] == "True" || earlier["message"].str().ends_with(AGAIN))
}

fn failure_notice(pulp: &Object, verdict: &Condition) -> Option<Notice> {
    let is_known = current_verdict(pulp).is_some_and(|earlier| earlier["reason"].str() == verdict.reason);
    (!is_known).then(|| Notice::warning(pulp, "Failed", verdict.message.clone()))
}

/// All that a refused Pulp gets.
pub(super) fn refuse(pulp: &Object, refusal: &Refusal, now: Time) -> Vec<Action> {
    let verdict = stated(pulp, finished_type(pulp), false, refusal.reason, &refusal.message);
    let write =
        Action::update_status(pulp, &refusal.message, |status| verdict.set_in(status, ConditionStyle::STANDARD, now));
    let blocker = refusal.blocker.as_ref().unwrap_or(pulp.key()).clone();
    let wait = Action::wait_for(blocker, &refusal.message).advising(refusal.advice);
    write.map(|write| write.noting(failure_notice(pulp, &verdict))).into_iter().chain([wait]).collect()
}

fn applies(site: &Site<'_>, area: Area) -> bool {
    match area {
        Area::Api | Area::Content | Area::Worker => true,
        Area::Web => exposure::uses_web(site),
        Area::Database => site.manages_database(),
        Area::Ingress => site.mode == Mode::Ingress,
        Area::Route => site.mode == Mode::Route,
    }
}

/// The first of the heaviest.
fn heaviest<'a>(gaps: impl DoubleEndedIterator<Item = &'a Gap>) -> Option<&'a Gap> {
    gaps.rev().max_by_key(|gap| gap.weight)
}

fn readiness(plan: &Plan<'_>, area: Area) -> Condition {
    let (pulp, kind) = (plan.site.pulp, ready_type(plan.site.pulp, area));
    match heaviest(plan.gaps.iter().filter(|gap| gap.area == Some(area))) {
        Some(gap) => stated(pulp, kind, false, &gap.reason, &gap.message),
        None => stated(pulp, kind, true, &format!("{area:?}TasksFinished"), "everything is as the spec asks"),
    }
}

/// The finished condition, and the Events that its change is worth.
fn verdict(plan: &Plan<'_>, notes: &str) -> (Condition, Vec<Notice>) {
    let (pulp, earlier) = (plan.site.pulp, current_verdict(plan.site.pulp));
    let has_finished = has_finished(pulp);
    let again = if has_finished { AGAIN } else { "" };
    let (kind, mut notices) = (finished_type(pulp), Vec::new());
    let verdict = match heaviest(plan.gaps.iter()) {
        None => stated(pulp, kind, true, "OperatorFinishedExecution", &format!("everything is ready{notes}")),
        Some(gap) if gap.weight == Weight::Trouble => {
            let reason = if gap.reason == JOB_FAILED { JOB_FAILED } else { "OperatorRunning" };
            let verdict = stated(pulp, kind, false, reason, &format!("{}{again}", gap.message));
            let is_known = earlier.is_some_and(|earlier| earlier["message"].str() == verdict.message);
            notices.extend((!is_known).then(|| Notice::warning(pulp, "Failed", &gap.message)));
            verdict
        }
        Some(_) => stated(pulp, kind, false, "OperatorRunning", &format!("not everything is ready yet{notes}{again}")),
    };
    match (earlier, pulp.condition(&verdict.kind)) {
        (None, None) => notices.push(Notice::normal(pulp, "Created", "installing")),
        (None, Some(_)) if !plan.gaps.is_empty() => notices.push(Notice::normal(pulp, "Updating", "applying the spec")),
        (Some(_), _) if plan.gaps.is_empty() && !has_finished => {
            notices.push(Notice::normal(pulp, "Updated", "the spec is applied"));
        }
        _ => {}
    }
    if earlier.is_none() && !plan.notes.is_empty() {
        notices.push(Notice::warning(pulp, "Attention", plan.notes.join("; ")));
    }
    (verdict, notices)
}

/// When to make a write that would only tell of parts that are now ready while others are not. They tend to follow
/// one another closely, and a server spends long on each write of so large a schema.
fn next_progress_report(plan: &Plan<'_>, write: &Action) -> Option<Time> {
    let (pulp, after) = (plan.site.pulp, write.write()?.after()?);
    let is_same_or_ready = |new: &Json| new["status"] == "True" || pulp.condition(new["type"].str()) == Some(new);
    let is_progress = heaviest(plan.gaps.iter())?.weight == Weight::Rollout
        && after["status"]["conditions"].items().iter().all(is_same_or_ready)
        && pulp["status"].patch_to(&after["status"])?.fields().iter().all(|(field, _)| field == "conditions");
    let last = plan.site.observed.attempt(pulp.key(), Verb::UpdateStatus).filter(|_| is_progress)?;
    Some(last.at + PROGRESS_EVERY).filter(|time| plan.site.now < *time)
}

/// The plan's actions, and the write that reports on them.
pub(super) fn report(plan: &mut Plan<'_>) -> Vec<Action> {
    let mut actions = std::mem::take(&mut plan.actions);
    let Site { pulp, now, .. } = *plan.site;
    // A change to the spec spoils the guard of any other write, and starts a new generation.
    if actions.iter().filter_map(Action::write).any(|write| write.key() == pulp.key()) {
        return actions;
    }
    let notes: String = plan.notes.iter().map(|note| format!("; note: {note}")).collect();
    let (verdict, mut notices) = verdict(plan, &notes);
    let write = Action::update_status(pulp, verdict.message.clone(), |status| {
        verdict.set_in(status, ConditionStyle::STANDARD, now);
        for area in AREAS {
            if applies(plan.site, area) {
                let ready = readiness(plan, area);
                if ready.status == Truth::True && is_being_created(pulp, area) && !has_finished(pulp) {
                    notices.push(Notice::normal(pulp, format!("{area:?}Ready"), ready.message.clone()));
                }
                ready.set_in(status, ConditionStyle::STANDARD, now);
            } else {
                let kind = ready_type(pulp, area);
                status["conditions"].items_mut().retain(|condition| condition["type"].str() != kind);
            }
        }
        for (field, value) in &plan.applied {
            status.set_or_omit(field, if *value == Json::Bool(false) { Json::Null } else { value.clone() });
        }
    });
    actions.extend(write.map(|write| match next_progress_report(plan, &write) {
        Some(time) => Action::wait_until(time, "progress is reported in batches"),
        None => write.noting(notices),
    }));
    actions
}
