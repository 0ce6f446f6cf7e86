//! Pulp's operator: installs, upgrades and adopts Pulp without losing its data.
//!
//! Each Pulp is one subject. A decision checks the spec, has each family in `objects` add what it lacks to one
//! `Plan`, and reports what is still open in the status.

#[macro_use]
mod literal;

mod component;
mod credentials;
mod digest;
mod halt;
mod input;
mod jobs;
mod liveness;
pub mod names;
mod objects;
mod openpgp;
mod plan;
mod plugin_paths;
mod prechecks;
mod python;
mod rights;
mod rollout;
mod settings;
mod site;
mod sources;
mod status;
mod views;

use std::sync::Arc;

use halt::{Halt, Step};
use names::*;
use objects::*;
use plan::Plan;
use settings::Paths;
use site::Site;
use sources::parts_of;

use crate::prelude::*;

/// The Pulp controller.
pub struct Pulp;

/// `pulp`: this controller.
pub fn bundle() -> Bundle {
    Bundle { name: "pulp", controllers: vec![Arc::new(Pulp)] }
}

impl Controller for Pulp {
    fn name(&self) -> &'static str {
        "pulp"
    }

    fn watches(&self, facts: &Facts) -> Vec<Source> {
        let sources = |scope: Text| {
            let parts = WATCHED_KINDS.map(|kind| parts_of(kind, &scope));
            parts.into_iter().chain([Source::within(PULP, scope)])
        };
        facts.watched_namespaces(DEFAULT_NAMESPACE).into_iter().flat_map(sources).collect()
    }

    fn subjects(&self, object: &Object) -> Vec<Key> {
        if *object.kind() == PULP { vec![object.key().clone()] } else { Vec::new() }
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        let Key { namespace, name, .. } = &event.subject;
        let watches_all = observed.facts().watched_namespaces(DEFAULT_NAMESPACE) == [""];
        let scope = if watches_all { "" } else { namespace.as_str() };
        let pulp = observed.read(&Source::within(PULP, scope))?.get(namespace, name);
        let Some(pulp) = pulp.filter(|pulp| !pulp.is_terminating() && !pulp["spec"]["unmanaged"].is_true()) else {
            return Ok(Vec::new());
        };
        match Site::survey(observed, pulp, scope, event.now).and_then(|site| reconcile(&site)) {
            Ok(actions) => Ok(actions),
            Err(Halt::Unavailable(source)) => Err(source),
            Err(Halt::Asking(actions)) => Ok(actions),
            Err(Halt::Refused(refusal)) => Ok(status::refuse(pulp, &refusal, event.now)),
        }
    }

    fn access(&self, facts: &Facts) -> Vec<Access> {
        facts.watched_namespaces(DEFAULT_NAMESPACE).iter().flat_map(rights::needed_in).collect()
    }

    fn lease(&self) -> Text {
        "3b5210cd.pulpproject.org".into()
    }

    fn definitions(&self) -> Vec<Definition> {
        const STATE: &str = r#".status.conditions[?(@.type=="Pulp-Operator-Finished-Execution")].reason"#;
        vec![Definition {
            columns: &[("Image", ".status.image"), ("State", STATE)],
            ..Definition::of::<views::PulpView>(PULP)
        }]
    }

    fn secrecy(&self, object: &Object) -> Secrecy {
        if *object.kind() == ROUTE { Secrecy::Field(&["spec", "tls", "key"]) } else { Secrecy::None }
    }
}

/// A halt anywhere drops the whole plan, so a Pulp that is refused gets nothing but its status.
fn reconcile(site: &Site<'_>) -> Step<Vec<Action>> {
    let plan = &mut Plan::new(site);
    prechecks::check(plan)?;
    let paths = Paths::of(site)?;
    let fingerprint = prechecks::signing_fingerprint(site)?;
    let settings = settings::render(site)?;
    let has_account = account::converge(plan)?;
    let may_start = credentials::converge(plan)? && has_account;
    database::converge(plan, may_start)?;
    cache::converge(plan, may_start)?;
    claims::converge_files(plan)?;
    let has_files = files::converge(plan)? & telemetry::converge(plan)?;

    let jobs = jobs::Schedule::of(site)?;
    let configured = files::converge_settings(plan, settings.filter(|_| may_start), jobs.records())?;
    let migration = jobs.converge(plan, configured, fingerprint.as_deref())?;
    servers::converge(plan, &paths, migration, configured && has_files, fingerprint.as_deref())?;
    exposure::converge(plan, &paths, migration, may_start)?;
    scaling::converge(plan)?;
    galaxy::converge(plan)?;
    let actions = status::report(plan);
    Ok(liveness::check(site, &actions).map_or(actions, |check| vec![check]))
}
