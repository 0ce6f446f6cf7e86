//! Services. The server chooses their addresses, address families and, unless told, node ports.

use k8s_openapi::api::core::v1::{ServicePort, ServiceSpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::*;

/// A Service with one port in front of a component's pods.
pub(super) fn spec(site: &Site<'_>, pods: Component, port_name: &str, port: i32, target: i32) -> Step<ServiceSpec> {
    let port = ServicePort {
        name: (!port_name.is_empty()).then(|| port_name.into()),
        port,
        protocol: Some("TCP".into()),
        target_port: Some(IntOrString::Int(target)),
        ..ServicePort::default()
    };
    let selector = site.selector(pods)?.decode().ok();
    Ok(ServiceSpec { type_: Some("ClusterIP".into()), ports: Some(vec![port]), selector, ..ServiceSpec::default() })
}

pub(super) fn key(site: &Site<'_>, component: Component) -> Key {
    site.key(kinds::SERVICE, site.service_name(component))
}

/// True if the component's Service is as wanted.
pub(super) fn converge(plan: &mut Plan<'_>, component: Component, spec: &ServiceSpec) -> Step<bool> {
    let site = plan.site;
    let mut body = with_spec(spec);
    body["metadata"].set_or_omit("annotations", site.block(component).service_annotations.clone());
    let service = pruning(&site.owned(key(site, component), &site.labels_of(component), body));
    let reason = format!("the {} pods are reached through it", component.name());
    Ok(plan.ensure_keeping(component.area(), service, &["clusterIP"], &reason)?.is_some())
}
