//! What the settings hold, what "finished" means, and that a healthy cluster gets there.

use super::*;

#[derive(Clone)]
pub(super) struct Outcome;

impl Invariant for Outcome {
    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        let (Some(pulp), Some(after)) = (subject(decided), &decided.after) else { return Ok(()) };
        if *after.key() == part(pulp, kinds::SECRET, "server") {
            require(
                is_whole(&pods::decoded(&after["data"]["settings.py"]), pulp, decided),
                "settings.py is rendered from all its inputs",
            )?;
        }
        if decided.write.verb() != Verb::UpdateStatus || !is_finished(after) {
            return Ok(());
        }
        let own = |kind| {
            decided.engine.cached_in(&kind, pulp.namespace()).into_iter().filter(|object| is_owned_by(object, pulp))
        };
        let is_managed = pulp["spec"]["database"]["external_db_secret"].is_empty();
        let workloads = || own(kinds::DEPLOYMENT).chain(own(kinds::STATEFUL_SET).filter(|_| is_managed));
        // Two watches may show one object at different times, and the decision rests on either.
        let is_out = |key: &Key| workloads().any(|copy| copy.key() == key && has_rolled_out(copy, after));
        let servers = ["api", "content", "worker"].map(|name| part(pulp, kinds::DEPLOYMENT, name));
        require(
            workloads().all(|workload| is_out(workload.key())) && servers.iter().all(is_out),
            "finished means that every workload has rolled out",
        )?;
        let is_waived =
            |job: &Object| pods::component(job) == "migration" && pulp["spec"]["disable_migrations"].is_true();
        let is_migrated = pulp["spec"]["image_version"]
            .as_str()
            .is_none_or(|version| after["status"]["image"].str().ends_with(version));
        require(
            is_migrated && own(kinds::JOB).all(|job| pods::is_finished(job) || is_waived(job)),
            "finished means that no Job is due",
        )
    }

    fn at_rest(&self, rest: &Rest<'_>) -> Verdict {
        for pulp in managed(rest).filter(|_| rest.healthy) {
            if is_finished(pulp) {
                require(
                    has_current_files(pulp, rest.server),
                    "every pod ends up with the current contents of what it mounts",
                )?;
                require(
                    has_just_its_objects(pulp, rest.server),
                    "a finished Pulp has the objects that its spec asks for, and no others",
                )?;
            } else if rest.timers_ran_out {
                require(
                    is_excused(pulp, rest.server),
                    "on a healthy cluster a Pulp finishes, or says what a person has to mend",
                )?;
            }
        }
        Ok(())
    }
}

fn is_whole(settings: &str, pulp: &Object, decided: &Decided<'_>) -> bool {
    let spec = &pulp["spec"];
    let custom = decided.engine.cached(&kinds::CONFIG_MAP.key(pulp.namespace(), spec["custom_pulp_settings"].text()));
    let overrides = |name: &str| {
        custom.is_some_and(|custom| custom["data"].fields().iter().any(|(key, _)| key.eq_ignore_ascii_case(name)))
    };
    let database = match spec["database"]["external_db_secret"].text() {
        external if external.is_empty() => (part(pulp, kinds::SECRET, "postgres-configuration").name, "password"),
        external => (external, "POSTGRES_PASSWORD"),
    };
    let holds = |(name, (secret, key)): (&str, (Text, &str))| {
        let line = settings.lines().find(|line| line.starts_with(name) && line[name.len()..].starts_with(" = "));
        let secret = decided.engine.cached(&kinds::SECRET.key(pulp.namespace(), secret));
        line.zip(secret).is_some_and(|(line, secret)| {
            // Whatever needs escaping is for the tests that have a real Python to judge.
            let value = pods::decoded(&secret["data"][key]);
            let mut plain_parts = value.split(|c: char| !c.is_ascii_graphic() || "\"\\".contains(c));
            overrides(name) || plain_parts.all(|part| line.contains(part))
        })
    };
    [("DATABASES", database), ("SECRET_KEY", (spec["pulp_secret_key"].text(), "secret_key"))].into_iter().all(holds)
}

fn has_rolled_out(workload: &Object, pulp: &Object) -> bool {
    let (status, wanted) = (&workload["status"], workload["spec"]["replicas"].as_i64());
    status["observedGeneration"].as_i64() == Some(workload.generation())
        && ["replicas", "updatedReplicas", "readyReplicas"]
            .iter()
            .all(|count| status[*count].as_i64().or(Some(0)) == wanted)
        && (!runs_pulp(workload) || pulp["status"]["image"] == pods::image(&workload["spec"]["template"]))
}

fn has_current_files(pulp: &Object, server: &ApiServer) -> bool {
    let pods = server.list(&kinds::POD, pulp.namespace()).filter(|pod| pod.label(PULP_LABEL) == Some(pulp.name()));
    pods.filter(|pod| runs_pulp(pod) || pods::component(pod) == "web").all(|pod| {
        // An adopted pod keeps the Go operator's wording of the same settings.
        let Some(mut started) = pods::started_with(pod).filter(|_| pod.annotation(CONTENTS).is_some()) else {
            return true;
        };
        let mut current =
            pods::files(pod, |key| server.get(key).cloned()).map_or_default(|files| pods::receipt(&files));
        [&mut started, &mut current].into_iter().for_each(|files| drop(files.remove("admin-password")));
        started == current
    })
}

fn has_just_its_objects(pulp: &Object, server: &ApiServer) -> bool {
    let (spec, mode) = (&pulp["spec"], pulp["spec"]["ingress_type"].str().to_lowercase());
    let has =
        |kind, suffix: &str| server.get(&part(pulp, kind, suffix)).is_some_and(|object| is_owned_by(object, pulp));
    let count = |kind| server.list(&kind, pulp.namespace()).filter(|object| is_owned_by(object, pulp)).count();
    let ingress = server.get(&kinds::INGRESS.key(pulp.namespace(), pulp.name()));
    let web = mode != "route"
        && (mode != "ingress" || ingress.is_some_and(|ingress| ingress.annotation("web") == Some("true")));
    let cache = &spec["cache"];
    let redis = cache.is_object() && cache["enabled"] != Json::Bool(false) && cache["external_cache_secret"].is_empty();
    let optional = [("web", web), ("redis", redis), ("api", true), ("content", true)];
    let has_extras = |name: &&str| {
        has(kinds::POD_DISRUPTION_BUDGET, name) != spec[*name]["pdb"].is_empty()
            && has(kinds::HORIZONTAL_POD_AUTOSCALER, name) == spec[*name]["hpa"]["enabled"].is_true()
    };
    optional.iter().all(|(name, wanted)| {
        [has(kinds::DEPLOYMENT, name), has(kinds::SERVICE, &format!("{name}-svc"))] == [*wanted; 2]
    }) && ["api", "content", "worker"].iter().all(has_extras)
        && has(kinds::SERVICE, "otel-collector-svc") == spec["telemetry"]["enabled"].is_true()
        && (count(kinds::INGRESS) > 0, count(ROUTE) > 0) == (mode == "ingress", mode == "route")
        && [kinds::SERVICE_ACCOUNT, kinds::ROLE, kinds::ROLE_BINDING].map(count) == [1; 3]
        && has(kinds::SECRET, "server")
}

fn is_excused(pulp: &Object, server: &ApiServer) -> bool {
    let named =
        pulp["spec"]["db_fields_encryption_secret"].as_str().map(|name| kinds::SECRET.key(pulp.namespace(), name));
    let guards = [
        named.unwrap_or(part(pulp, kinds::SECRET, "db-fields-encryption")),
        part(pulp, kinds::SECRET, "postgres-configuration"),
    ];
    match verdict(pulp)["reason"].str() {
        "SecretLost" => guards.iter().any(|key| server.get(key).is_none()),
        "InvalidSpec" | "MissingReference" => true,
        _ => {
            pulp["status"]["conditions"].items().iter().any(|condition| condition["reason"].str().starts_with("Error"))
        }
    }
}
