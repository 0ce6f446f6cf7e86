//! What the tests and benchmarks share: scenarios written inline, planted bugs, and a real control plane.

mod needs;
mod plane;
mod planted;
mod properties;
mod stories;
mod workload;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use needs::{program, skip};
pub use plane::{Actors, ControlPlane, FlakyProxy, Process, assert_plays_alike_for_real, eventually, free_port};
pub use planted::{Bug, assert_caught, edit_actions};
pub use properties::check_property;
pub use stories::{
    assert_survives, assert_survives_faults, decisions, dump_of, end_state, object, play, scenario, shipped_scenario,
    shipped_scenarios, story, writes,
};

pub use workload::{WORKLOADS, Workload};

/// The root of the checkout.
pub fn checkout() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// One of this package's binaries, which Cargo puts beside or above the running test.
fn binary(name: &str) -> PathBuf {
    let running = std::env::current_exe().expect("the running program has a path");
    running
        .ancestors()
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
        .expect("Cargo builds it with the tests")
}

/// The `evenkeel` command, to be run in the root of the checkout.
pub fn evenkeel() -> Command {
    let mut command = Command::new(binary("evenkeel-under-test"));
    command.current_dir(checkout());
    command
}

/// The `evenkeel-operator` command, to be run in the root of the checkout. It has no kubeconfig yet.
pub fn evenkeel_operator() -> Command {
    let mut command = Command::new(binary("operator-under-test"));
    command.current_dir(checkout()).env("KUBECONFIG", "/nonexistent").env_remove("KUBERNETES_SERVICE_HOST");
    command
}
