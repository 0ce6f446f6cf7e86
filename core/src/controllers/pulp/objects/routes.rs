//! OpenShift's Routes, one for each path.

use super::exposure::{Entrance, router_annotations};
use super::*;
use crate::controllers::pulp::plugin_paths;

/// The Routes that carry the Pulp's label.
pub(super) fn present<'a>(site: &Site<'a>) -> Step<Vec<&'a Object>> {
    match site.is_openshift.then(|| site.all(ROUTE)) {
        Some(Err(unavailable)) if unavailable.is_not_served() => Ok(Vec::new()),
        routes => Ok(routes.transpose()?.unwrap_or_default()),
    }
}

pub(super) fn converge(plan: &mut Plan<'_>, paths: &Paths) -> Step<Entrance> {
    let (site, spec) = (plan.site, plan.site.spec);
    let mut tls = fields! {"termination": "edge", "insecureEdgeTerminationPolicy": "Redirect"};
    if let Some(secret) = site.secret("route_tls_secret", &spec.route_tls_secret)? {
        let (certificate, key) = (secret.required("certificate")?, secret.required("key")?);
        tls.merge(
            &fields! {"certificate": certificate, "key": key, "caCertificate": secret.optional("caCertificate")?},
        );
    }
    let plugins = plugin_paths::discover(plan, Area::Route, &site.key(ROUTE, site.name), Component::Worker)?;
    let mut entrance = Entrance { needed: Vec::new(), is_settled: true, is_partial: plugins.is_none() };
    // Routes are found by this label, so it is the one that `route_labels` cannot replace.
    let labels = overlaid(&overlaid(&site.labels, &spec.route_labels), &fields! {PULP_LABEL: site.name});
    for entry in plugin_paths::fixed(site, paths).iter().chain(plugins.iter().flat_map(|plugins| &plugins.entries)) {
        let key = site.key(ROUTE, entry.name.clone());
        if entrance.needed.contains(&key) {
            continue;
        }
        let mut annotations = overlaid(&router_annotations(site, &entry.rewrite), &spec.route_annotations);
        if let Some(plugins) = plugins.as_ref().filter(|_| entry.name == site.name) {
            annotations[PLUGIN_PATHS] = Json::of(plugins).to_string().into();
        }
        let route = fields! {
            "host": site.root().1,
            "path": entry.path,
            "port": fields! {"targetPort": entry.target_port},
            "tls": tls,
            "to": fields! {"kind": "Service", "name": entry.service_name, "weight": 100},
            "wildcardPolicy": "None",
        };
        let route =
            site.owned(key.clone(), &labels, fields! {"metadata": fields! {"annotations": annotations}, "spec": route});
        entrance.is_settled &= plan.ensure(Area::Route, pruning(&route), "ingress_type is route")?.is_some();
        entrance.needed.push(key);
    }
    Ok(entrance)
}
