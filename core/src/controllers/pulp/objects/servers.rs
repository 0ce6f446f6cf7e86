//! The api, content and worker Deployments, and the Services of the first two.

use super::mounts::Mount;
use super::*;

const API_LOG_FORMAT: &str =
    r#"pulp [%({correlation-id}o)s]: %(h)s %(l)s %(u)s %(t)s "%(r)s" %(s)s %(b)s "%(f)s" "%(a)s""#;
const CONTENT_LOG_FORMAT: &str = r#"%a %t "%r" %s %b "%{Referer}i" "%{User-Agent}i""#;
const READINESS: pod::Timings = [3, 10, 10, 1];

struct Server<'a> {
    site: &'a Site<'a>,
    component: Component,
    image: Text,
    fingerprint: Option<&'a str>,
}

pub(crate) fn converge(
    plan: &mut Plan<'_>,
    paths: &Paths,
    migration: Migration,
    may_start: bool,
    fingerprint: Option<&str>,
) -> Step<()> {
    let (site, mut restarts) = (plan.site, Vec::new());
    for component in Component::SERVERS {
        let image = rollout::permitted_image(site, component, &site.image, migration)?;
        let server = Server { site, component, image, fingerprint };
        if let Some(port) = server.port() {
            let name = format!("{}-{port}", component.name());
            service::converge(plan, component, &service::spec(site, component, &name, port, port)?)?;
        }
        let own = server.own_variables();
        for name in site.block(component).env_vars.iter().map(|variable| variable["name"].str()) {
            if own.iter().any(|variable| variable["name"] == name) {
                plan.notes.push(format!("{name} in {}.env_vars is ignored, as the operator sets it", component.name()));
            }
        }
        let template = may_start.then(|| server.template(paths, &own)).transpose()?;
        rollout::deploy(plan, component, template)?;
        restarts.extend(site.find(&site.workload_key(component))?);
    }
    let restarted_at = |live: &&Object| live["spec"]["template"]["metadata"]["annotations"][RESTARTED_AT].text();
    if let Some(latest) = restarts.iter().map(restarted_at).max().filter(|time| !time.is_empty()) {
        plan.record("last_deployment_update", latest);
    }
    Ok(())
}

impl Server<'_> {
    fn port(&self) -> Option<i32> {
        match self.component {
            Component::Api => Some(API_PORT),
            Component::Content => Some(CONTENT_PORT),
            _ => None,
        }
    }

    fn own_variables(&self) -> Vec<Json> {
        let (site, block, is_api) = (self.site, self.site.block(self.component), self.component == Component::Api);
        let mut variables = Vec::new();
        if self.port().is_some() {
            let log_format =
                or(&block.gunicorn_access_logformat, if is_api { API_LOG_FORMAT } else { CONTENT_LOG_FORMAT });
            variables.extend([
                pod::variable("PULP_GUNICORN_TIMEOUT", positive_or(block.gunicorn_timeout, 90)),
                pod::variable(scripts::workers_variable(self.component), positive_or(block.gunicorn_workers, 2)),
                pod::variable("PULP_GUNICORN_ACCESS_LOGFORMAT", log_format),
            ]);
        }
        variables.extend(
            [pod::postgres_variables(site), cache::variables(site), pod::signing_variables(self.fingerprint)].concat(),
        );
        variables.extend(telemetry::variables(site).into_iter().filter(|_| is_api));
        variables
    }

    fn template(&self, paths: &Paths, own_variables: &[Json]) -> Step<Json> {
        let (site, component) = (self.site, self.component);
        let mut shared = mounts::essentials(site);
        shared.extend(mounts::file_storage(site).into_iter().chain(mounts::scratch_storage(site, component)));
        let mut init_containers = vec![self.init_container(&shared)];
        let (mut mounted, mut elsewhere) = (shared, Vec::new());
        match component {
            Component::Api => mounted.extend([mounts::admin_password(site), mounts::token_keys(site)]),
            Component::Worker => {
                mounted.push(Mount::folder(&site.named("ansible-tmp"), "", "/.ansible/tmp"));
                mounted.extend(site.spec.ipv6_disabled.then(|| mounts::worker_probe(site)));
            }
            _ => {}
        }
        if self.fingerprint.is_some() {
            let keyring = mounts::file_storage(site).unwrap_or_else(|| {
                mounted.push(mounts::scratch_keyring());
                mounts::scratch_keyring()
            });
            mounted.push(mounts::signing_scripts(site)?);
            elsewhere.push(mounts::signing_key(site));
            init_containers.push(self.key_importer(&[mounts::signing_key(site), keyring]));
        }
        mounted.extend(mounts::authorities(site)?);
        let mut containers = vec![self.main_container(paths, own_variables, &mounted)];
        if let Some((sidecar, config)) = telemetry::sidecar(site).filter(|_| component == Component::Api) {
            containers.push(sidecar);
            elsewhere.push(config);
        }
        let volumes = mounts::volumes(mounted.iter().chain(&elsewhere));
        let pod = fields! {"initContainers": init_containers, "containers": containers, "volumes": volumes};
        let mut template = pod::template(site, component, &pod)?;
        template["metadata"]["annotations"]["kubectl.kubernetes.io/default-container"] = component.name().into();
        Ok(template)
    }

    fn main_container(&self, paths: &Paths, own_variables: &[Json], mounted: &[Mount]) -> Json {
        let (site, block) = (self.site, self.site.block(self.component));
        let ready_at = |path: &str| pod::command_probe(&["/usr/bin/readyz.py", path], READINESS);
        let (readiness, liveness) = match self.component {
            Component::Api => (ready_at(&paths.status()), pod::http_probe(&paths.status(), API_PORT, [3, 20, 10, 10])),
            Component::Content => (ready_at(&paths.content), Json::Null),
            _ => (pod::command_probe(&["/usr/bin/wait_on_postgres.py"], READINESS), Json::Null),
        };
        let program = match self.port() {
            Some(port) => pod::shell(&scripts::serve(self.component, port, site.spec.ipv6_disabled)),
            None => fields! {"command": ["/usr/bin/pulp-worker"]},
        };
        let variables: Json =
            pod::extra_variables(&block.env_vars, own_variables).chain(own_variables.iter().cloned()).collect();
        let container = fields! {
            "name": self.component.name(),
            "image": self.image,
            "imagePullPolicy": site.spec.image_pull_policy,
            "env": variables,
            "ports": self.port().map(pod::ports),
            "resources": pod::as_stored(&block.resource_requirements),
            "volumeMounts": mounts::places(mounted),
        };
        pod::container(overlaid(&overlaid(&container, &program), &pod::probes(block, readiness, liveness)))
    }

    fn init_container(&self, mounted: &[Mount]) -> Json {
        let (block, mut variables) = (self.site.block(self.component), pod::postgres_variables(self.site));
        for asked in [&block.init_container.env_vars, &block.env_vars] {
            variables.extend(pod::extra_variables(asked, &variables.clone()));
        }
        let container = fields! {
            "name": "init-container",
            "image": or(&block.init_container.image, &self.image),
            "imagePullPolicy": self.site.spec.image_pull_policy,
            "env": variables,
            "resources": pod::as_stored(&block.init_container.resource_requirements),
            "volumeMounts": mounts::places(mounted),
        };
        pod::container(overlaid(&container, &pod::shell(&scripts::await_migrations(self.component == Component::Api))))
    }

    fn key_importer(&self, mounted: &[Mount]) -> Json {
        let amounts = fields! {"cpu": "50m", "memory": "128Mi"};
        let container = fields! {
            "name": "gpg-config",
            "image": or(&self.site.spec.signing_job.container.image, &self.image),
            "imagePullPolicy": self.site.spec.image_pull_policy,
            "env": pod::signing_variables(self.fingerprint),
            "resources": fields! {"limits": amounts, "requests": amounts},
            "volumeMounts": mounts::places(mounted),
        };
        pod::container(overlaid(&container, &pod::shell(scripts::IMPORT_KEY)))
    }
}
