//! What a Pulp's database remembers. It follows the Pulp to an external server, as a dump and restore would.
//!
//! Nothing fails to start over a wrong field key or admin password, so it is the invariants that remember those.

use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use super::pods::decoded;

#[derive(Clone, Default)]
pub(super) struct Database {
    /// What the managed server was initialised with.
    pub(super) password: Option<String>,
    /// The images whose migrations have run.
    pub(super) migrated: BTreeSet<Text>,
}

impl Database {
    /// Whether a pod with these files can log in to the managed server.
    pub(super) fn admits(&self, files: &Json) -> bool {
        self.password.as_ref().is_none_or(|password| decoded(&files["settings.py"]).contains(password.as_str()))
    }
}
