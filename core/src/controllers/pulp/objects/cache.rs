//! The managed Redis.

use super::*;

pub(crate) fn host(site: &Site<'_>) -> String {
    format!("{}.{}", site.service_name(Component::Cache), site.pulp.namespace())
}

pub(crate) fn port(site: &Site<'_>) -> i32 {
    positive_or(site.spec.cache.redis_port, REDIS_PORT)
}

pub(super) fn variables(site: &Site<'_>) -> Vec<Json> {
    match site.spec.cache.external_cache_secret.as_str() {
        _ if !site.has_cache() => Vec::new(),
        "" => vec![pod::variable("REDIS_SERVICE_HOST", host(site)), pod::variable("REDIS_SERVICE_PORT", port(site))],
        secret => {
            let refer = |part| pod::variable_from(&format!("REDIS_SERVICE_{part}"), secret, &format!("REDIS_{part}"));
            ["HOST", "PORT", "DB", "PASSWORD"].map(refer).into()
        }
    }
}

pub(crate) fn converge(plan: &mut Plan<'_>, may_start: bool) -> Step<()> {
    let (site, asked) = (plan.site, &plan.site.spec.cache);
    plan.record("managed_cache_enabled", site.manages_cache());
    if !site.manages_cache() {
        let keys = [site.workload_key(Component::Cache), service::key(site, Component::Cache)];
        return keys.iter().try_for_each(|key| plan.remove(key, "the spec asks for no managed cache").map(drop));
    }
    let (volume, mut claim) = (site.named("redis-data"), asked.pvc.clone());
    if !asked.redis_storage_class.is_empty() {
        let size = &asked.redis_resource_requirements["requests"]["storage"];
        let size = size.as_i64().map_or_else(|| or(size.str(), "1Gi").into(), |bytes| bytes.to_string());
        let body = fields! {"spec": claims::spec(&asked.redis_storage_class, "ReadWriteOnce", &size)};
        let key = site.key(kinds::PERSISTENT_VOLUME_CLAIM, volume.clone());
        claims::converge(plan, Area::Api, &site.owned(key, &site.labels_of(Component::Cache), body))?;
        claim = volume.clone();
    }
    service::converge(
        plan,
        Component::Cache,
        &service::spec(site, Component::Cache, "redis-6379", port(site), REDIS_PORT)?,
    )?;

    let mut resources = asked.redis_resource_requirements.clone();
    ["limits", "requests"].iter().for_each(|bound| drop(resources[*bound].remove("storage")));
    let data = [mounts::Mount::folder(&volume, &claim, "/data")];
    let default = site.observed.facts().variable("RELATED_IMAGE_PULP_REDIS").unwrap_or_default();
    let container = fields! {
        "name": "redis",
        "image": or(&asked.redis_image, or(default, "docker.io/library/redis:latest")),
        "imagePullPolicy": "IfNotPresent",
        "ports": pod::ports(REDIS_PORT),
        "resources": pod::as_stored(&resources),
        "volumeMounts": mounts::places(&data),
    };
    let probe = pod::command_probe(&["/bin/sh", "-i", "-c", "redis-cli -h 127.0.0.1 -p 6379"], [5, 5, 5, 5]);
    let container = pod::container(overlaid(&container, &pod::probes(&asked.pods, probe.clone(), probe)));
    let template =
        pod::template(site, Component::Cache, &fields! {"containers": [container], "volumes": mounts::volumes(&data)})?;
    rollout::deploy(plan, Component::Cache, may_start.then_some(template))
}
