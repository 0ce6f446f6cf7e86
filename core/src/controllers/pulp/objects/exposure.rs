//! How a Pulp is reached, and switching between the ways: what the mode needs is made before the rest is removed.

use super::*;

/// Whether requests go through Pulp's own nginx.
pub(crate) fn uses_web(site: &Site<'_>) -> bool {
    match site.mode {
        Mode::Ingress => ingress::uses_web(site),
        Mode::Route => false,
        _ => true,
    }
}

/// The objects that a mode has made.
#[derive(Default)]
pub(super) struct Entrance {
    /// The Ingresses and Routes that it needs.
    pub(super) needed: Vec<Key>,
    /// Whether all of them are as wanted.
    pub(super) is_settled: bool,
    /// Whether it may need others of their kind, because the plugins' paths are not known.
    pub(super) is_partial: bool,
}

pub(crate) fn converge(plan: &mut Plan<'_>, paths: &Paths, migration: Migration, may_start: bool) -> Step<()> {
    let site = plan.site;
    let has_web = !uses_web(site) || web::converge(plan, paths, migration, may_start)?;
    let entrance = match site.mode {
        Mode::Ingress => ingress::converge(plan, paths)?,
        Mode::Route => routes::converge(plan, paths)?,
        _ => Entrance { is_settled: true, ..Entrance::default() },
    };
    if !(has_web && entrance.is_settled) {
        return Ok(());
    }
    let mut keys = ingress::keys(site).to_vec();
    if !uses_web(site) {
        keys.extend(web::keys(site));
    }
    let mut present = routes::present(site)?;
    for key in &keys {
        present.extend(site.find(key)?);
    }
    let may_be_needed = |key: &Key| {
        entrance.needed.iter().any(|needed| needed == key || (entrance.is_partial && needed.kind == key.kind))
    };
    present.retain(|live| !may_be_needed(live.key()) && !plan.discard(live, "Pulp is no longer reached through it"));
    if present.is_empty() {
        ["ingress_type", "ingress_class_name"].into_iter().for_each(|field| plan.mirror(field));
    }
    Ok(())
}

/// The annotation by which OpenShift's router gives slow requests time, and rewrites a path if there is a target.
pub(super) fn router_annotations(site: &Site<'_>, rewrite: &str) -> Json {
    fields! {
        "haproxy.router.openshift.io/timeout": or(&site.spec.haproxy_timeout, "180s"),
        "haproxy.router.openshift.io/rewrite-target": rewrite,
    }
}
