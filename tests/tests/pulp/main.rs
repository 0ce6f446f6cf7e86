//! The pulp controller.

mod end_to_end;

use evenkeel_core::controllers::pulp::names::*;
use evenkeel_core::prelude::*;

const FINISHED: &str = "Pulp-Operator-Finished-Execution";

/// The Pulp `pulp/repo`: the least that installs, with this merged into its spec.
fn pulp(spec: Json) -> Json {
    let mut pulp = json!({
        "apiVersion": PULP.api_version(), "kind": "Pulp", "metadata": {"name": "repo", "namespace": "pulp"},
        "spec": {
            "image_version": "3.80", "image_web_version": "3.80", "database": {"postgres_storage_class": "standard"},
            "file_storage_storage_class": "standard", "file_storage_access_mode": "ReadWriteMany", "file_storage_size": "2Gi",
        },
    });
    pulp["spec"].merge(&spec);
    pulp
}

fn apply(object: Json) -> String {
    format!("- apply: {object}")
}
