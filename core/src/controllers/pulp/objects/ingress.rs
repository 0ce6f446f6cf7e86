//! Ingresses.

use k8s_openapi::api::networking::v1::{
    HTTPIngressPath, HTTPIngressRuleValue, IngressBackend, IngressRule, IngressServiceBackend, IngressSpec, IngressTLS,
    ServiceBackendPort,
};

use super::exposure::{Entrance, router_annotations};
use super::*;
use crate::controllers::pulp::plugin_paths::{self, Entry};

/// The main Ingress, and the one for paths that OpenShift has to rewrite.
pub(super) fn keys(site: &Site<'_>) -> [Key; 2] {
    [site.name.into(), site.named("redirect")].map(|name| site.key(kinds::INGRESS, name))
}

/// Whether the ingress controller is one that can do the routing and rewriting of Pulp's own nginx.
fn is_capable(site: &Site<'_>) -> bool {
    site.spec.is_nginx_ingress || (site.is_openshift && site.spec.ingress_class_name == "openshift-default")
}

pub(super) fn uses_web(site: &Site<'_>) -> bool {
    site.spec.ingress_annotations["web"].as_str().map_or(!is_capable(site), |asked| asked == "true")
}

pub(super) fn converge(plan: &mut Plan<'_>, paths: &Paths) -> Step<Entrance> {
    let (site, [main, redirect]) = (plan.site, keys(plan.site));
    let mut entrance = Entrance { is_settled: true, ..Entrance::default() };
    let mut wanted = Vec::new();
    if is_capable(site) {
        let plugins = plugin_paths::discover(plan, Area::Ingress, &main, Component::Content)?;
        let mut entries = plugin_paths::fixed(site, paths);
        let known = plugins.as_ref().map(|plugins| plugins.entries.clone());
        entrance.is_partial = known.is_none();
        entries.extend(known.map_or_else(|| live_entries(site, &main, entries.len()), Ok)?);
        let (plain, rewritten): (Vec<Entry>, Vec<Entry>) =
            entries.into_iter().partition(|entry| entry.rewrite.is_empty());
        let mut annotations = match rewritten.last() {
            _ if site.spec.is_nginx_ingress => nginx_annotations(site, &rewritten),
            last => {
                wanted.extend(last.map(|last| (redirect, router_annotations(site, &last.rewrite), routed(&rewritten))));
                router_annotations(site, "")
            }
        };
        annotations.merge(&fields! {PLUGIN_PATHS: plugins.map(|plugins| Json::of(&plugins).to_string())});
        wanted.push((main, annotations, routed(&plain)));
    } else {
        let port = ServiceBackendPort { number: Some(WEB_PORT), name: None };
        wanted.push((main, Json::Null, vec![path("/", &site.service_name(Component::Web), port)]));
    }
    for (key, mut annotations, paths) in wanted {
        annotations["web"] = (!is_capable(site)).to_string().into();
        let mut body = with_spec(&spec(site, paths));
        body["metadata"]["annotations"] = overlaid(&annotations, &site.spec.ingress_annotations);
        let ingress = pruning(&site.owned(key.clone(), &site.labels, body));
        entrance.is_settled &= plan.ensure(Area::Ingress, ingress, "ingress_type is ingress")?.is_some();
        entrance.needed.push(key);
    }
    Ok(entrance)
}

/// The plugins' paths as an adopted Ingress has them, after the `fixed` ones.
fn live_entries(site: &Site<'_>, key: &Key, fixed: usize) -> Step<Vec<Entry>> {
    let paths = site.find(key)?.map_or(&[][..], |live| live["spec"]["rules"][0]["http"]["paths"].items());
    let entry = |path: &Json| Entry {
        name: Text::default(),
        path: path["path"].text(),
        service_name: path["backend"]["service"]["name"].text(),
        target_port: path["backend"]["service"]["port"]["name"].text(),
        rewrite: Text::default(),
    };
    Ok(paths.iter().skip(fixed).map(entry).collect())
}

fn nginx_annotations(site: &Site<'_>, rewritten: &[Entry]) -> Json {
    let mut rules: Vec<String> = Vec::new();
    for entry in rewritten {
        let rule = format!("rewrite ^{}* {};", entry.path.trim_end_matches('/'), entry.rewrite);
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    let limits = nginx::Limits::of(site.spec);
    fields! {
        "nginx.ingress.kubernetes.io/proxy-body-size": or(&site.spec.nginx_proxy_body_size, "0"),
        "nginx.ingress.kubernetes.io/proxy-read-timeout": limits.read,
        "nginx.ingress.kubernetes.io/proxy-send-timeout": limits.send,
        "nginx.ingress.kubernetes.io/proxy-connect-timeout": limits.connect,
        "nginx.ingress.kubernetes.io/configuration-snippet": rules.join("\n"),
        "nginx.org/client-max-body-size": limits.body,
    }
}

fn routed(entries: &[Entry]) -> Vec<HTTPIngressPath> {
    let port = |entry: &Entry| ServiceBackendPort { name: Some(entry.target_port.to_string()), number: None };
    entries.iter().map(|entry| path(&entry.path, &entry.service_name, port(entry))).collect()
}

fn path(prefix: &str, service: &str, port: ServiceBackendPort) -> HTTPIngressPath {
    let service = Some(IngressServiceBackend { name: service.into(), port: Some(port) });
    HTTPIngressPath {
        path: Some(prefix.into()),
        path_type: "Prefix".into(),
        backend: IngressBackend { service, resource: None },
    }
}

fn spec(site: &Site<'_>, paths: Vec<HTTPIngressPath>) -> IngressSpec {
    let (host, secret) = (site.spec.ingress_host.to_string(), &site.spec.ingress_tls_secret);
    let tls = IngressTLS { hosts: Some(vec![host.clone()]), secret_name: Some(secret.to_string()) };
    IngressSpec {
        ingress_class_name: Some(site.spec.ingress_class_name.to_string()),
        rules: Some(vec![IngressRule { host: Some(host), http: Some(HTTPIngressRuleValue { paths }) }]),
        tls: (!secret.is_empty()).then(|| vec![tls]),
        default_backend: None,
    }
}
