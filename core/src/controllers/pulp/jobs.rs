//! When each of the four Jobs runs. An input counts as applied only once a Job that carries it is complete.

use super::credentials::Credential;
use super::digest::{digest, was_handled_by_go};
use super::halt::Step;
use super::names::*;
use super::objects::tasks::Task;
use super::plan::{Plan, Weight};
use super::site::Site;
use super::status::JOB_FAILED;
use crate::prelude::*;

const FIRST_RETRY: Duration = Duration::seconds(30);
const LONGEST_RETRY: Duration = Duration::minutes(16);
/// How long a Job with an outdated input gets to start a pod. One whose image cannot be pulled never ends by itself.
const ABANDON_AFTER: Duration = Duration::minutes(5);

/// How far the wanted image's migration has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Migration {
    Due,
    Started,
    Done,
}

/// One kind of Job: what it should have applied, and the Jobs that there are.
struct Duty<'a> {
    task: Task,
    input: Text,
    /// What the status should say once it is applied.
    mirrored: Json,
    is_done: bool,
    unfinished: Option<&'a Object>,
    newest: Option<&'a Object>,
    /// When this process started the newest, by its own clock.
    started_at: Option<Time>,
}

pub(crate) struct Schedule<'a> {
    /// The migration comes first.
    duties: Vec<Duty<'a>>,
}

fn has_failed(job: &Object) -> bool {
    job.condition_is_true("Failed")
}

fn logs_of(job: &Object) -> String {
    format!("kubectl logs -n {} job/{}", job.namespace(), job.name())
}

fn count(job: &Object, annotation: &str) -> u32 {
    job.annotation(annotation).and_then(|number| number.parse().ok()).unwrap_or_default()
}

/// Whether the status says these things. It leaves out what is empty or false.
fn is_stated(site: &Site<'_>, fields: &Json) -> bool {
    let is_blank = |value: &Json| value.is_empty() || *value == Json::Bool(false);
    fields.fields().iter().all(|(field, value)| {
        let stated = &site.pulp["status"][field.as_str()];
        stated == value || (is_blank(stated) && is_blank(value))
    })
}

impl<'a> Duty<'a> {
    fn new(site: &Site<'a>, task: Task, input: Text, mirrored: Json, is_recorded: bool) -> Step<Self> {
        let mut jobs = site.all(kinds::JOB)?;
        jobs.retain(|job| job.label(COMPONENT_LABEL) == Some(task.component()));
        let unfinished = jobs.iter().copied().find(|job| !job.condition_is_true("Complete") && !has_failed(job));
        let own = jobs.into_iter().filter(|job| site.owns(job));
        let newest = own.max_by_key(|job| (count(job, JOB_SEQUENCE), job["metadata"]["creationTimestamp"].text()));
        // The newest Job outranks the record: ours may have applied something else since, and the Go operator's are
        // recorded before they have run.
        let is_applied = match newest.map(|job| (job, job.annotation(JOB_INPUT))) {
            Some((job, Some(carried))) => carried == input && !has_failed(job),
            Some((job, None)) if has_failed(job) => false,
            _ => is_recorded && is_stated(site, &mirrored),
        };
        let started_at = newest.and_then(|job| site.observed.attempt(job.key(), Verb::Create)).map(|start| start.at);
        Ok(Self { task, is_done: is_applied && unfinished.is_none(), input, mirrored, unfinished, newest, started_at })
    }

    /// One whose input is a set of fields that the status repeats.
    fn of_fields(site: &Site<'a>, task: Task, fields: Json) -> Step<Self> {
        Self::new(site, task, digest(&fields), fields, true)
    }

    /// One whose input is the contents of Secrets.
    fn of_secrets(site: &Site<'a>, task: Task, record: &str, secrets: &[&Object], mirrored: Json) -> Step<Self> {
        let settings = site.find(&site.key(kinds::SECRET, site.named("server")))?;
        // Whoever can read only the Job does not know this UID, and so cannot test guesses at a password.
        let salt = settings.map_or_default(Object::uid);
        let contents: Json = secrets.iter().map(|secret| secret["data"].clone()).collect();
        let input = digest(&fields! {"salt": salt, "contents": contents, "names": mirrored});
        let is_recorded = settings.is_some_and(|settings| match settings.annotation(record) {
            Some(recorded) => recorded == input,
            None => secrets.iter().all(|secret| was_handled_by_go(secret)),
        });
        Self::new(site, task, input, mirrored, is_recorded)
    }

    fn carries_input(&self, job: &Object) -> bool {
        job.annotation(JOB_INPUT) == Some(&self.input)
    }

    /// How many Jobs in a row have failed on the wanted input.
    fn failures(&self) -> u32 {
        let tries = self.newest.filter(|job| self.carries_input(job));
        tries.map_or(0, |job| count(job, JOB_FAILURES).saturating_add(has_failed(job).into()))
    }

    fn pursue(&self, plan: &mut Plan<'_>, may_start: bool, fingerprint: Option<&str>) -> Step<()> {
        let (site, component, failures) = (plan.site, self.task.component(), self.failures());
        let logs = format!(
            "kubectl logs -n {} -l {PULP_LABEL}={},{COMPONENT_LABEL}={component}",
            site.pulp.namespace(),
            site.name
        );
        match failures {
            0 => plan.gap(None, Weight::Write, "", format_args!("the {component} Job is due")),
            _ => plan.gap(
                None,
                Weight::Trouble,
                JOB_FAILED,
                format_args!("the {component} Job failed, and is retried: see {logs}"),
            ),
        }
        if let Some(job) = self.unfinished {
            self.await_end(plan, job, failures);
            return Ok(());
        }
        if let Some(job) = self.newest.filter(|_| failures > 0) {
            let reason = format!("it failed, and {}", self.task.purpose(site));
            plan.actions.push(Action::wait_for(job.key().clone(), reason).advising(self.remedy(job)));
            let failed_at = job.condition("Failed").and_then(|failed| parse_time(&failed["lastTransitionTime"]));
            let delay = (FIRST_RETRY * (1 << (failures - 1).min(16))).min(LONGEST_RETRY);
            // If our clock is ahead of the cluster's, every failure looks long past.
            let since = failed_at.max(self.started_at);
            if let Some(retry_at) = since.map(|time| time + delay).filter(|time| site.now < *time) {
                plan.actions.push(Action::wait_until(retry_at, format!("the {component} Job is tried again")));
                return Ok(());
            }
        }
        if may_start {
            // The name depends on nothing but the Job before it. However stale a view is, and whatever input it
            // shows, a second start meets the first one's name.
            let sequence = self.newest.map_or(0, |job| count(job, JOB_SEQUENCE)).saturating_add(1).to_string();
            let suffix = digest(&fields! {"pulp": site.pulp.uid(), "task": component, "sequence": sequence});
            let annotations =
                fields! {JOB_INPUT: self.input, JOB_SEQUENCE: sequence, JOB_FAILURES: failures.to_string()};
            let job = self.task.job(site, &suffix[..8], annotations, fingerprint)?;
            plan.write(None, Some(Action::create(job, self.task.purpose(site))));
        }
        Ok(())
    }

    /// What is safe to do about a Job that fails.
    fn remedy(&self, job: &Object) -> String {
        let warning = match self.task {
            Task::Migration => {
                ". Do not set disable_migrations: the new image would wait for migrations that never run"
            }
            _ => "",
        };
        format!("read {}, and mend the cause; a new Job then follows by itself{warning}", logs_of(job))
    }

    fn await_end(&self, plan: &mut Plan<'_>, job: &Object, failures: u32) {
        let site = plan.site;
        let is_outdated = job.annotation(JOB_INPUT).is_some() && !self.carries_input(job) && site.owns(job);
        let is_idle = job["status"]["ready"].as_i64().unwrap_or_default() == 0;
        match parse_time(&job["metadata"]["creationTimestamp"]).map(|time| time + ABANDON_AFTER) {
            Some(deadline) if is_outdated && is_idle && site.now < deadline => {
                plan.actions.push(Action::wait_until(deadline, "an outdated Job that starts no pod is given up"));
            }
            Some(_) if is_outdated && is_idle => {
                let reason = "its input is outdated, and it has no running pod";
                plan.actions.extend(Action::delete(job, Propagation::Foreground, reason));
            }
            _ => {}
        }
        let (reason, advice) = match failures {
            0 => ("it has not finished", format!("see {}, and the events of its pods", logs_of(job))),
            _ => ("it has not finished, and the Job before it failed", self.remedy(job)),
        };
        plan.actions.push(Action::wait_for(job.key().clone(), reason).advising(advice));
    }
}

impl<'a> Schedule<'a> {
    pub(crate) fn of(site: &Site<'a>) -> Step<Self> {
        let spec = site.spec;
        let mut migrated = fields! {"image": site.image};
        if !site.is_beta {
            migrated.merge(&fields! {
                "storage_type": site.storage_types().first(),
                "redirect_to_object_storage": spec.redirect_to_object_storage,
                "hide_guarded_distributions": spec.hide_guarded_distributions,
            });
        }
        let mut migration = Duty::of_fields(site, Task::Migration, migrated)?;
        migration.is_done |= spec.disable_migrations;

        let checksums = Json::from(spec.allowed_content_checksums.clone());
        let mut listed = Json::object();
        listed["allowed_content_checksums"] =
            if checksums.is_empty() { "".into() } else { checksums.to_string().into() };
        let mut duties = vec![migration, Duty::of_fields(site, Task::Checksums, listed)?];
        if let Some(secret) = Credential::AdminPassword.find(site)? {
            let named = fields! {"admin_password_secret": secret.object.name()};
            duties.push(Duty::of_secrets(site, Task::AdminPassword, ADMIN_APPLIED, &[secret.object], named)?);
        }
        let key = site.secret("signing_secret", &spec.signing_secret)?;
        if let Some((key, scripts)) = key.zip(site.secret("signing_scripts", &spec.signing_scripts)?) {
            duties.push(Duty::of_secrets(
                site,
                Task::Signing,
                SIGNING_APPLIED,
                &[key.object, scripts.object],
                Json::Null,
            )?);
        }
        Ok(Self { duties })
    }

    /// The annotations that record which Secrets' contents have been applied. They outlast the Jobs.
    pub(crate) fn records(&self) -> Json {
        let record = |(task, annotation): (Task, &'static str)| match self.duties.iter().find(|duty| duty.task == task)
        {
            Some(duty) => duty.is_done.then(|| (annotation, Json::from(duty.input.clone()))),
            None => Some((annotation, Json::Null)),
        };
        [(Task::AdminPassword, ADMIN_APPLIED), (Task::Signing, SIGNING_APPLIED)]
            .into_iter()
            .filter_map(record)
            .collect()
    }

    pub(crate) fn converge(&self, plan: &mut Plan<'_>, configured: bool, fingerprint: Option<&str>) -> Step<Migration> {
        let migration = &self.duties[0];
        for duty in &self.duties {
            if duty.is_done {
                duty.mirrored.fields().iter().for_each(|(field, value)| plan.record(field, value.clone()));
            } else {
                duty.pursue(plan, configured && (duty.task == Task::Migration || migration.is_done), fingerprint)?;
            }
        }
        Ok(match migration.newest {
            _ if migration.is_done => Migration::Done,
            Some(job) if migration.carries_input(job) => Migration::Started,
            _ => Migration::Due,
        })
    }
}
