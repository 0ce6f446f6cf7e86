//! The managed PostgreSQL. Nothing here deletes: going external leaves it all as it is.

use super::*;

const DEFAULT_DATA_PATH: &str = "/var/lib/postgresql/data/pgdata";

fn default_image(site: &Site<'_>) -> Text {
    let built_in = if site.is_beta { "docker.io/library/postgres:13" } else { "docker.io/library/postgres:15" };
    or(site.observed.facts().variable("RELATED_IMAGE_PULP_POSTGRES").unwrap_or_default(), built_in).into()
}

/// The image to run. A default counts only for a new database, as another major version cannot read old data.
pub(crate) fn image(site: &Site<'_>) -> Step<Text> {
    let live = site.find(&site.workload_key(Component::Database))?;
    let running = live.map(|live| live["spec"]["template"]["spec"]["containers"][0]["image"].str());
    let secret = site.find(&site.key(kinds::SECRET, Credential::Database.name(site)))?;
    let known = [
        Some(site.spec.database.postgres_image.as_str()),
        running,
        secret.and_then(|secret| secret.annotation(DATABASE_IMAGE)),
    ];
    match known.into_iter().flatten().find(|image| !image.is_empty()) {
        Some(image) => Ok(image.into()),
        None if site.find(&claims::database_claim(site))?.is_none() => Ok(default_image(site)),
        None => {
            let cause = "must be set, as the database's claim holds data and nothing says which version wrote it";
            Err(Halt::invalid("database.postgres_image", cause))
        }
    }
}

pub(crate) fn converge(plan: &mut Plan<'_>, may_start: bool) -> Step<()> {
    let (site, asked) = (plan.site, &plan.site.spec.database);
    if !site.manages_database() {
        return Ok(());
    }
    let mut headless = service::spec(site, Component::Database, "", POSTGRES_PORT, POSTGRES_PORT)?;
    headless.cluster_ip = Some("None".into());
    service::converge(plan, Component::Database, &headless)?;

    let (image, default) = (image(site)?, default_image(site));
    if asked.postgres_image.is_empty() && image != default {
        plan.notes.push(format!(
            "the database stays on {image}, though new ones get {default}: another major version needs its data \
             migrated first, and then database.postgres_image set"
        ));
    }
    let size = or(&asked.postgres_storage_requirements, "8Gi");
    let claim = asked.postgres_storage_class.as_ref().map(|class| claims::spec(class, "ReadWriteOnce", size));
    if let Some(spec) = &claim
        && site.find(&claims::database_claim(site))?.is_some()
    {
        claims::converge(plan, Area::Database, &Object::named(claims::database_claim(site), fields! {"spec": spec}))?;
    }
    let settled = if may_start { converge_set(plan, &image, claim)? } else { None };
    rollout::await_rollout(plan, Component::Database, settled)
}

fn converge_set<'a>(plan: &mut Plan<'a>, image: &str, claim: Option<Json>) -> Step<Option<&'a Object>> {
    let (site, asked) = (plan.site, &plan.site.spec.database);
    let (key, volume) = (site.workload_key(Component::Database), site.named("postgres"));
    let mut volumes = mounts::volumes(claim.is_none().then(|| mounts::Mount::folder(&volume, &asked.pvc, "")).iter());
    let mut kept = vec!["selector", "volumeClaimTemplates", "serviceName"];
    if let Some(live) = site.find(&key)? {
        let live_volumes = &live["spec"]["template"]["spec"]["volumes"];
        let has_template = !live["spec"]["volumeClaimTemplates"].is_empty();
        if live_volumes.find("name", &volume).is_some_and(|data| data.get("emptyDir").is_some()) {
            kept.push("template");
            plan.notes
                .push("the database is in an emptyDir, so its pod is never changed: a new one would be empty".into());
        } else if has_template != claim.is_some() {
            volumes = live_volumes.clone();
            plan.notes
                .push(format!("{key} cannot change between a claim template and database.pvc, and keeps its volume"));
        }
    }
    let pod = fields! {"containers": [container(site, image, &volume)], "volumes": volumes};
    let spec = fields! {
        "replicas": 1,
        "selector": fields! {"matchLabels": site.selector(Component::Database)?},
        "template": pod::template(site, Component::Database, &pod)?,
    };
    let set = pruning(&site.owned(key, &site.labels_of(Component::Database), fields! {"spec": spec})).edited(|json| {
        let template = claim.map(|spec| [fields! {"metadata": fields! {"name": volume}, "spec": spec}]);
        json["spec"].merge(&fields! {"volumeClaimTemplates": template});
    });
    plan.ensure_keeping(Area::Database, set, &kept, "the spec describes the database's pod")
}

fn container(site: &Site<'_>, image: &str, volume: &str) -> Json {
    let (asked, secret) = (&site.spec.database, Credential::Database.name(site));
    // Red Hat's images read the first three, and Docker's the next.
    let logins = [
        ("POSTGRESQL_DATABASE", "database"),
        ("POSTGRESQL_USER", "username"),
        ("POSTGRESQL_PASSWORD", "password"),
        ("POSTGRES_DB", "database"),
        ("POSTGRES_USER", "username"),
        ("POSTGRES_PASSWORD", "password"),
    ];
    let data_path = or(&asked.postgres_data_path, DEFAULT_DATA_PATH);
    let mut variables = logins.map(|(name, key)| pod::variable_from(name, &secret, key)).to_vec();
    variables.extend([
        pod::variable("PGDATA", data_path),
        pod::variable("POSTGRES_INITDB_ARGS", or(&asked.postgres_initdb_args, "--auth-host=scram-sha-256")),
        pod::variable("POSTGRES_HOST_AUTH_METHOD", or(&asked.postgres_host_auth_method, "scram-sha-256")),
    ]);
    // Any other subPath would hide the data of a database that the Go operator made.
    let parent = data_path.rsplit_once('/').map_or("", |(parent, _)| parent);
    let mount = fields! {"name": volume, "mountPath": parent, "subPath": parent.rsplit('/').next()};
    let check = format!("pg_isready -U {} -h 127.0.0.1 -p {POSTGRES_PORT}", flavour(site.pulp));
    let probe = |delay| pod::command_probe(&["/bin/sh", "-i", "-c", &check], [delay, 10, 5, 6]);
    let container = fields! {
        "name": "postgres",
        "image": image,
        "args": asked.postgres_extra_args,
        "env": variables,
        "ports": [fields! {"name": "postgres", "containerPort": POSTGRES_PORT}],
        "resources": pod::as_stored(&asked.postgres_resource_requirements),
        "volumeMounts": [mount],
    };
    pod::container(overlaid(&container, &pod::probes(&asked.pods, probe(5), probe(30))))
}
