//! The policy. Each controller is a folder in which `mod.rs` says what it watches and how it decides, `names.rs`
//! holds its wire names, `views.rs` its typed views, `rights.rs` what it may do, and every other file one
//! concern.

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
