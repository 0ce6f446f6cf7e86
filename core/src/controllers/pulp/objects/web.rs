//! Pulp's own nginx: its Deployment, Service and configuration.

use k8s_openapi::api::core::v1::ServiceSpec;

use super::mounts::Mount;
use super::*;
use crate::controllers::pulp::site::image_named;

const CONFIG_MAP: &str = "configmap";
const CONFIG_KEY: &str = "nginx.conf";

pub(super) fn keys(site: &Site<'_>) -> [Key; 3] {
    [
        site.workload_key(Component::Web),
        service::key(site, Component::Web),
        site.key(kinds::CONFIG_MAP, site.named(CONFIG_MAP)),
    ]
}

/// True once its Deployment exists and its Service is as wanted.
pub(super) fn converge(plan: &mut Plan<'_>, paths: &Paths, migration: Migration, may_start: bool) -> Step<bool> {
    let site = plan.site;
    let is_configured =
        files::config_map(plan, Area::Web, CONFIG_MAP, Some((CONFIG_KEY, &nginx::configuration(site, paths))))?;
    let has_service = service::converge(plan, Component::Web, &service_spec(site)?)?;
    let template = (may_start && is_configured).then(|| template(site, paths, migration)).transpose()?;
    rollout::deploy(plan, Component::Web, template)?;
    Ok(has_service && site.find(&site.workload_key(Component::Web))?.is_some())
}

fn service_spec(site: &Site<'_>) -> Step<ServiceSpec> {
    let asked = site.spec;
    let (kind, name, port) = match site.mode {
        Mode::LoadBalancer if asked.loadbalancer_protocol.eq_ignore_ascii_case("https") => {
            ("LoadBalancer", "web-8443", positive_or(asked.loadbalancer_port, 443))
        }
        Mode::LoadBalancer => ("LoadBalancer", "web-8080", positive_or(asked.loadbalancer_port, 80)),
        Mode::NodePort => ("NodePort", "web-8080", WEB_PORT),
        _ => ("ClusterIP", "web-8080", WEB_PORT),
    };
    let mut spec = service::spec(site, Component::Web, name, port, nginx::PORT)?;
    spec.type_ = Some(kind.into());
    if site.mode == Mode::NodePort && asked.nodeport_port > 0 {
        spec.ports.iter_mut().flatten().for_each(|port| port.node_port = Some(asked.nodeport_port));
    }
    Ok(spec)
}

fn template(site: &Site<'_>, paths: &Paths, migration: Migration) -> Step<Json> {
    let (block, named) = (&site.spec.web, [site.spec.image_web.as_str(), site.spec.image_web_version.as_str()]);
    let wanted = image_named(site.observed.facts(), named, "RELATED_IMAGE_PULP_WEB", "quay.io/pulp/pulp-web");
    let config =
        [Mount::config_file(&site.named("nginx-conf"), &site.named(CONFIG_MAP), CONFIG_KEY, "/etc/nginx/nginx.conf")];
    let own = [fields! {"name": "NODE_IP", "valueFrom": fields! {"fieldRef": fields! {"fieldPath": "status.hostIP"}}}];
    let container = fields! {
        "name": "web",
        "image": rollout::permitted_image(site, Component::Web, &wanted, migration)?,
        "env": own.iter().cloned().chain(pod::extra_variables(&block.env_vars, &own)).collect::<Json>(),
        "ports": pod::ports(nginx::PORT),
        "resources": pod::as_stored(&block.resource_requirements),
        "volumeMounts": mounts::places(&config),
    };
    let probes = pod::probes(block, pod::http_probe(&paths.status(), nginx::PORT, [3, 10, 10, 2]), Json::Null);
    let pod =
        fields! {"containers": [pod::container(overlaid(&container, &probes))], "volumes": mounts::volumes(&config)};
    pod::template(site, Component::Web, &pod)
}
