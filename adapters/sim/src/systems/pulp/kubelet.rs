//! The nodes: starting pods, what the programs in them do, and exec.

use std::collections::BTreeMap;

use evenkeel_core::controllers::pulp::names::*;
use evenkeel_core::prelude::*;

use super::database::Database;
use super::pods::{self, Installation};
use super::roster::Roster;
use crate::actors::{Actor, Stage};
use crate::api::Change;

/// How long a Job waits for its database: five minutes in each of its three tries.
const PATIENCE: Duration = Duration::minutes(15);

#[derive(Clone, Default)]
pub(super) struct Kubelet {
    databases: BTreeMap<Installation, Database>,
    /// Each Pulp's pods and claims.
    tenants: Roster,
    /// For each Secret, ConfigMap or claim, the Pulps with a pod that has looked at it.
    readers: Roster,
}

impl Actor for Kubelet {
    fn name(&self) -> &'static str {
        "kubelet"
    }

    fn role(&self) -> &'static str {
        "binds a Pulp's claims, starts its pods once their files exist and the database lets them in, and has its Jobs succeed"
    }

    /// Its subjects are Pulps.
    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let object = change.object();
        let mut subjects = Vec::from_iter(self.readers.take(object.key()));
        let is_tenant = [kinds::POD, kinds::PERSISTENT_VOLUME_CLAIM].contains(object.kind());
        if *object.kind() == PULP && (pods::is_restored(change) || object["spec"]["disable_migrations"].is_true()) {
            // The image was migrated before the simulation began, or by whoever turned the Job off.
            self.database(object).migrated.insert(object["status"]["image"].text());
            subjects.push(object.key().clone());
        } else if is_tenant && object.label(PULP_LABEL).is_some() {
            if *object.kind() != kinds::POD && pods::component(object) == "database" && change.new.is_none() {
                self.database(object).password = None;
            }
            self.tenants.note(&pods::pulp_of(object), change);
            subjects.push(pods::pulp_of(object));
        }
        subjects
    }

    fn act(&mut self, pulp: &Key, stage: &mut Stage<'_>) {
        for claim in self.tenants.members(pulp, &kinds::PERSISTENT_VOLUME_CLAIM, stage) {
            stage.perform(Action::update_status(&claim, "a volume was provisioned", |status| {
                status["phase"] = "Bound".into()
            }));
        }
        let all = self.tenants.members(pulp, &kinds::POD, stage);
        for pod in &all {
            let is_job = pod["spec"]["restartPolicy"] == "Never";
            match pods::phase(pod) {
                "Pending" => self.start(pod, is_job, &all, stage),
                "Running" if is_job => self.finish(pod, &all, stage),
                _ => None,
            };
        }
    }

    fn answer(&mut self, question: &Question, stage: &mut Stage<'_>) -> Option<Result<Reply, ApiError>> {
        let Question::Exec { pod, command, .. } = question else { return None };
        let [program, name] = &command[..] else { return None };
        let is_running = stage.get(pod).is_some_and(|pod| pods::phase(&pod) == "Running");
        if program != "/usr/bin/route_paths.py" || !is_running || stage.is_broken("exec") {
            return Some(Err(ApiError::new(422, "ExecFailed", "the command could not be run")));
        }
        let entry = |suffix: &str, path: &str| json!({"name": format!("{name}-{suffix}"), "path": path, "serviceName": format!("{name}-api-svc"), "targetPort": "api-24817"});
        let mut entries = vec![entry("container-v2", "/v2/"), entry("pypi", "/simple/"), entry("galaxy", "/ui/")];
        entries[1]["rewrite"] = "/pypi/simple/".into();
        entries[2]["rewrite"] = "/static/galaxy_ng/index.html".into();
        let warning = if stage.is_broken("plugin-paths") { "a warning, where there should be JSON\n" } else { "" };
        Some(Ok(Reply::Text(format!("{warning}{}", Json::from(entries)).into())))
    }
}

impl Kubelet {
    fn start(&mut self, pod: &Object, is_job: bool, all: &[Object], stage: &mut Stage<'_>) -> Option<Object> {
        if stage.is_broken(pods::image(pod)) {
            return None;
        }
        let waits_for_database = !is_job && pod["spec"].get("initContainers").is_some();
        if waits_for_database && !self.is_migrated(pod) {
            return None;
        }
        let files = pods::files(pod, |key| self.read(key, pod, stage))?;
        if pods::component(pod) == "database" {
            let source =
                &pod["spec"]["containers"][0]["env"].find("name", "POSTGRES_PASSWORD")?["valueFrom"]["secretKeyRef"];
            let secret = self.read(&kinds::SECRET.key(pod.namespace(), source["name"].text()), pod, stage)?;
            let password = pods::decoded(secret["data"].get(source["key"].str())?);
            self.database(pod).password.get_or_insert(password);
        } else if waits_for_database && !self.can_connect(pod, &files, all, stage) {
            return None;
        }
        stage.perform(Action::update_status(pod, "it has all that it needs", |status| {
            pods::mark_running(status);
            status["message"] = pods::receipt(&files).to_string().into();
        }))
    }

    /// `break: COMPONENT` fails the Jobs with that component label.
    fn finish(&mut self, pod: &Object, all: &[Object], stage: &mut Stage<'_>) -> Option<Object> {
        let (task, files) = (pods::component(pod), pods::files(pod, |key| self.read(key, pod, stage))?);
        let fails = if self.can_connect(pod, &files, all, stage) {
            if task != "migration" && !self.is_migrated(pod) {
                return None;
            }
            stage.is_broken(task)
        } else {
            let gives_up_at = parse_time(&pod["metadata"]["creationTimestamp"])? + PATIENCE;
            if stage.now < gives_up_at {
                stage.remind_at(gives_up_at);
                return None;
            }
            true
        };
        if task == "migration" && !fails {
            self.database(pod).migrated.insert(pods::image(pod).into());
        }
        stage.perform(Action::update_status(pod, "its program has ended", |status| {
            status.merge(&json!({"phase": if fails { "Failed" } else { "Succeeded" }, "conditions": null}));
        }))
    }

    fn read(&mut self, key: &Key, pod: &Object, stage: &mut Stage<'_>) -> Option<Object> {
        self.readers.add(key, &pods::pulp_of(pod));
        stage.get(key)
    }

    fn database(&mut self, user: &Object) -> &mut Database {
        self.databases.entry(pods::installation(user)).or_default()
    }

    fn is_migrated(&self, pod: &Object) -> bool {
        self.databases
            .get(&pods::installation(pod))
            .is_some_and(|database| database.migrated.contains(pods::image(pod)))
    }

    /// Whether the pod's database is up and lets it in.
    fn can_connect(&mut self, pod: &Object, files: &Json, all: &[Object], stage: &mut Stage<'_>) -> bool {
        let Some(host) = pod["spec"]["containers"][0]["env"].find("name", "POSTGRES_SERVICE_HOST") else {
            return false;
        };
        let is_managed = host.get("value").is_some();
        let is_running_server =
            |other: &Object| pods::component(other) == "database" && pods::phase(other) == "Running";
        let (is_up, database) = (!is_managed || all.iter().any(is_running_server), self.database(pod));
        // The variable only says what to wait for. The settings say where to log in.
        let logs_in_there = is_managed && pods::decoded(&files["settings.py"]).contains(host["value"].str());
        is_up && !stage.is_broken("database") && (!logs_in_there || database.admits(files))
    }
}
