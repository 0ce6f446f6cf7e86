//! The policy. Each controller is a folder in which `mod.rs` says how it decides, `names.rs` holds its wire names,
//! `sources.rs` what it watches, `views.rs` its typed views, `rights.rs` what it may do, and every other file one
//! concern. `cluster_operator` reports on `samples`, and borrows its names.

pub mod cluster_operator;
pub mod operands;
pub mod pulp;
pub mod samples;
pub mod works;

use crate::decision::Bundle;

/// Everything that evenkeel ships.
pub fn shipped() -> Vec<Bundle> {
    vec![samples::bundle(), works::bundle(), operands::bundle(), pulp::bundle()]
}
