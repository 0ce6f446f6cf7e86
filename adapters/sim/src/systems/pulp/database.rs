//! What a Pulp's database remembers. It follows the Pulp to an external server, as a dump and restore would.

use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use super::pods::decoded;

#[derive(Clone, Default)]
pub(super) struct Database {
    /// What the managed server was initialised with.
    pub(super) password: Option<String>,
    /// The key that its rows are encrypted with.
    pub(super) field_key: Option<String>,
    /// The images whose migrations have run.
    pub(super) migrated: BTreeSet<Text>,
}

fn field_keys(files: &Json) -> String {
    decoded(&files["database_fields.symmetric.key"])
}

impl Database {
    /// Whether a pod with these files can log in and read the rows.
    pub(super) fn admits(&self, files: &Json, is_managed: bool) -> bool {
        let knows_password =
            |password: &String| !is_managed || decoded(&files["settings.py"]).contains(password.as_str());
        self.password.as_ref().is_none_or(knows_password)
            && self.field_key.as_ref().is_none_or(|key| field_keys(files).lines().any(|line| line == key))
    }

    pub(super) fn migrate(&mut self, image: &str, files: &Json) {
        self.migrated.insert(image.into());
        self.field_key.get_or_insert_with(|| field_keys(files).lines().next().unwrap_or_default().into());
    }
}
