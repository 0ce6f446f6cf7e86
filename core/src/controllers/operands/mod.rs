//! IBM's Operand Deployment Lifecycle Manager: installs an operator once for all the OperandRequests that want it,
//! and removes it after the last.
//!
//! | Subject | Writes |
//! |---|---|
//! | OperandRequest (`request`) | itself, and the instances that it describes |
//! | Subscription (`operator`) | itself and its OperatorGroup; on release, the shared operands and the CSVs |
//! | OperandConfig (`service`) | its status, and the shared operands and extra resources of its services |
//! | OperandRegistry (`registry`) | its status |
//! | OperandBindInfo (`binding`) | itself, its copies, and the workloads that use them |

mod binding;
mod hold;
mod merge;
pub mod names;
mod operator;
mod progress;
mod registry;
mod request;
mod rights;
mod scene;
mod schemas;
mod secrecy;
mod service;
mod sources;
mod views;
mod wants;

use std::sync::Arc;

use names::*;
use scene::Scene;

use crate::prelude::*;

/// The operands controller.
pub struct Operands;

/// `operands`: this controller alone.
pub fn bundle() -> Bundle {
    Bundle { name: "operands", controllers: vec![Arc::new(Operands)] }
}

impl Controller for Operands {
    fn name(&self) -> &'static str {
        "operands"
    }

    fn watches(&self, facts: &Facts) -> Vec<Source> {
        let olm = [SUBSCRIPTION, CSV, INSTALL_PLAN, OPERATOR_GROUP].into_iter().filter(|_| !is_without_olm(facts));
        let kinds = [REQUEST, REGISTRY, CONFIG, BIND_INFO].into_iter().chain(olm);
        let namespaces = facts.watched_namespaces(&facts.namespace);
        kinds.flat_map(|kind| namespaces.iter().map(move |namespace| sources::of(&kind, namespace))).collect()
    }

    fn subjects(&self, object: &Object) -> Vec<Key> {
        let mut subjects = Vec::new();
        if [REQUEST, REGISTRY, CONFIG, BIND_INFO, SUBSCRIPTION].contains(object.kind()) {
            subjects.push(object.key().clone());
        }
        if *object.kind() == REGISTRY {
            subjects.extend(views::entries(object).map(views::Entry::subscription_key));
        }
        subjects
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        let (facts, key) = (observed.facts(), &event.subject);
        let scene = Scene { observed, now: event.now, watched: &facts.watched_namespaces(&facts.namespace) };
        let decision = match &key.kind {
            _ if !scene.watches(&key.namespace) => Ok(Vec::new()),
            kind if *kind == SUBSCRIPTION && is_without_olm(facts) => Ok(Vec::new()),
            kind if *kind == SUBSCRIPTION => operator::decide(scene, key),
            kind => scene.get(key).and_then(|object| match object {
                None => Ok(Vec::new()),
                Some(request) if *kind == REQUEST => Ok(request::decide(scene, request)),
                Some(config) if *kind == CONFIG => service::decide(scene, config),
                Some(info) if *kind == BIND_INFO => binding::decide(scene, info),
                Some(registry) => registry::decide(scene, registry),
            }),
        };
        Ok(decision.unwrap_or_else(|hold| vec![hold.into()]))
    }

    fn access(&self, facts: &Facts) -> Vec<Access> {
        facts.watched_namespaces(&facts.namespace).iter().flat_map(rights::needed_in).collect()
    }

    fn lease(&self) -> Text {
        "ab89bbb1.ibm.com".into()
    }

    fn definitions(&self) -> Vec<Definition> {
        schemas::definitions()
    }

    fn secrecy(&self, object: &Object) -> Secrecy {
        if secrecy::may_be_templated(object) { Secrecy::Anywhere } else { Secrecy::None }
    }

    fn secret_copies(&self, objects: &[&Object]) -> Vec<Text> {
        secrecy::copies(objects)
    }
}

/// Whether the process was told that operators come from Helm, which this controller cannot do.
fn is_without_olm(facts: &Facts) -> bool {
    facts.variable("NO_OLM") == Some("true")
}
