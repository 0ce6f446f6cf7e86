//! The simulator's API server and collectors, held to the real ones.

mod builtin;
mod deletion;
mod lockstep;
mod requests;

use evenkeel_core::prelude::*;
use evenkeel_sim::api::KindRules;

const WIDGET: Kind = Kind::new("example.com", "v1", "Widget");
const GADGET: Kind = Kind::new("example.com", "v1", "Gadget");

/// A custom kind with a status subresource, and one without.
fn custom_kinds() -> Vec<KindRules> {
    vec![KindRules::custom(WIDGET).with_status(), KindRules::custom(GADGET)]
}

/// How many sequences to generate: `CONFORMANCE_SEQUENCES`, or a share that suits CI.
fn sequences() -> u64 {
    std::env::var("CONFORMANCE_SEQUENCES").map_or(200, |count| count.parse().unwrap())
}
