//! The nodes: starting pods, what the programs in them do, and exec.

use std::collections::BTreeMap;

use evenkeel_core::controllers::pulp::names::*;
use evenkeel_core::prelude::*;

use super::database::Database;
use super::pods::{self, Installation};
use crate::actors::{Actor, Stage};
use crate::api::Change;

#[derive(Clone, Default)]
pub(super) struct Kubelet {
    databases: BTreeMap<Installation, Database>,
}

impl Actor for Kubelet {
    fn name(&self) -> &'static str {
        "kubelet"
    }

    fn role(&self) -> &'static str {
        "binds a Pulp's claims, starts its pods once their files exist and the database lets them in, and has its Jobs succeed"
    }

    /// Its subjects are namespaces.
    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let object = change.object();
        if *object.kind() == PULP && (pods::is_restored(change) || object["spec"]["disable_migrations"].is_true()) {
            // The image was migrated before the simulation began, or by whoever turned the Job off.
            self.databases
                .entry(pods::installation(object))
                .or_default()
                .migrated
                .insert(object["status"]["image"].text());
        } else if *object.kind() == kinds::PERSISTENT_VOLUME_CLAIM
            && pods::component(object) == "database"
            && change.new.is_none()
        {
            self.databases.entry(pods::installation(object)).or_default().password = None;
        } else if ![kinds::POD, kinds::SECRET, kinds::CONFIG_MAP, kinds::PERSISTENT_VOLUME_CLAIM]
            .contains(object.kind())
        {
            return Vec::new();
        }
        vec![kinds::NAMESPACE.cluster_key(object.namespace())]
    }

    fn act(&mut self, namespace: &Key, stage: &mut Stage<'_>) {
        let ours = |kind| Source::within(kind, namespace.name.clone()).labelled(LabelRule::Present(PULP_LABEL.into()));
        for claim in stage.list(ours(kinds::PERSISTENT_VOLUME_CLAIM)) {
            stage.perform(Action::update_status(&claim, "a volume was provisioned", |status| {
                status["phase"] = "Bound".into()
            }));
        }
        let all = stage.list(ours(kinds::POD));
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
        let files = pods::files(pod, |key| stage.get(key))?;
        if pods::component(pod) == "database" {
            let source =
                &pod["spec"]["containers"][0]["env"].find("name", "POSTGRES_PASSWORD")?["valueFrom"]["secretKeyRef"];
            let secret = stage.get(&kinds::SECRET.key(pod.namespace(), source["name"].text()))?;
            let password = pods::decoded(secret["data"].get(source["key"].str())?);
            self.databases.entry(pods::installation(pod)).or_default().password.get_or_insert(password);
        } else if waits_for_database {
            self.connect(pod, &files, all, stage)?;
        }
        stage.perform(Action::update_status(pod, "it has all that it needs", |status| {
            pods::mark_running(status);
            status["message"] = pods::receipt(&files).to_string().into();
        }))
    }

    /// `break: COMPONENT` fails the Jobs with that component label.
    fn finish(&mut self, pod: &Object, all: &[Object], stage: &mut Stage<'_>) -> Option<Object> {
        let (task, files) = (pods::component(pod), pods::files(pod, |key| stage.get(key))?);
        if task != "migration" && !self.is_migrated(pod) {
            return None;
        }
        let database = self.connect(pod, &files, all, stage)?;
        let fails = stage.is_broken(task);
        if task == "migration" && !fails {
            database.migrated.insert(pods::image(pod).into());
        }
        stage.perform(Action::update_status(pod, "its program has ended", |status| {
            status.merge(&json!({"phase": if fails { "Failed" } else { "Succeeded" }, "conditions": null}));
        }))
    }

    fn is_migrated(&self, pod: &Object) -> bool {
        self.databases
            .get(&pods::installation(pod))
            .is_some_and(|database| database.migrated.contains(pods::image(pod)))
    }

    /// The pod's database, if that is up and lets it in.
    fn connect(&mut self, pod: &Object, files: &Json, all: &[Object], stage: &mut Stage<'_>) -> Option<&mut Database> {
        let host = pod["spec"]["containers"][0]["env"].find("name", "POSTGRES_SERVICE_HOST")?;
        let (is_managed, installation) = (host.get("value").is_some(), pods::installation(pod));
        let is_its_server =
            |other: &Object| pods::component(other) == "database" && pods::installation(other) == installation;
        let is_up = !is_managed || all.iter().any(|other| is_its_server(other) && pods::phase(other) == "Running");
        let database = self.databases.entry(installation).or_default();
        // The variable only says what to wait for. The settings say where to log in.
        let logs_in_there = is_managed && pods::decoded(&files["settings.py"]).contains(host["value"].str());
        (is_up && !stage.is_broken("database") && (!logs_in_there || database.admits(files))).then_some(database)
    }
}
