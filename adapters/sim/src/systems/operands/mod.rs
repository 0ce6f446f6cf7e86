//! OLM and the operators that it installs, as far as the operands controller can tell.

mod at_rest;
mod catalog;
mod churn;
mod csvs;
mod invariants;
mod leads;
mod olm;
mod operators;
mod reading;
mod view;

use evenkeel_core::controllers::operands::{self, names::*};
use evenkeel_core::prelude::*;

use super::System;
use crate::api::KindRules;
use crate::check::Discretion;

pub(super) fn system() -> System {
    let (mut system, with_status) = (System::new(operands::bundle()), |kind| KindRules::custom(kind).with_status());
    system.kinds.extend([SUBSCRIPTION, INSTALL_PLAN, OPERATOR_GROUP, CATALOG_SOURCE].map(with_status));
    system.kinds.push(with_status(CSV).also_called("csv"));
    system.kinds.push(catalog::rules());
    System {
        objects: vec![Object::named(OPERATOR_GROUP.key(GLOBAL_NAMESPACE, "global-operators"), json!({"spec": {}}))],
        // The catalogs of an installed operator are listed that seldom.
        blind_for: Duration::hours(3),
        actors: vec![Box::<olm::Olm>::default(), Box::<csvs::Csvs>::default(), Box::<operators::Operators>::default()],
        invariants: vec![
            Box::<invariants::Writes>::default(),
            Box::new(Discretion::new(&system.roots, |_, _| true)),
            Box::new(at_rest::AtRest),
        ],
        normalise,
        // OLM reinstalls an operator whose Subscription outlives its CSV, and a fault can make that last.
        uncounted: |key| [CSV, INSTALL_PLAN].contains(&key.kind),
        ..system
    }
}

fn normalise(object: Object) -> Option<Object> {
    // Both annotations hold a time in a format of the Go operator's.
    let timeless = |metadata: &mut Json| {
        for annotation in [NOT_FOUND_ANNOTATION, RESTART_ANNOTATION] {
            if !(*metadata)["annotations"][annotation].is_null() {
                metadata["annotations"][annotation] = "<time>".into();
            }
        }
    };
    Some(object.edited(|json| {
        timeless(&mut json["metadata"]);
        if object["spec"]["template"]["metadata"].is_object() {
            timeless(&mut json["spec"]["template"]["metadata"]);
        }
    }))
}
