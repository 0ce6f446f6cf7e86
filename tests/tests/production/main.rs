//! The operator as it runs in production: installed, elected, observed and mistreated.

mod election;
mod installing;
mod observing;
mod rehearsing;
mod soak;
mod watching;

use evenkeel_core::prelude::*;
use evenkeel_tests::{ControlPlane, Process, Workload, eventually};

/// A control plane that holds what a workload starts with.
fn plane_for(workload: &Workload) -> Option<ControlPlane> {
    let mut plane = ControlPlane::start()?;
    plane.prepare(&workload.scenario);
    Some(plane)
}

/// The operator for a workload, as this release and with further arguments.
fn operator(plane: &ControlPlane, workload: &Workload, release: &str, more: &[&str]) -> std::process::Command {
    let arguments = ["--controllers", workload.name, "--content", &workload.content(release)];
    plane.operator(&[&arguments, more].concat(), &workload.variables(release))
}

/// The kubeconfig of someone who may read everything and write nothing.
fn reader(plane: &ControlPlane) -> std::path::PathBuf {
    plane.kubectl(&["create", "clusterrole", "reader", "--verb=get,list,watch", "--resource=*.*"]);
    plane.kubectl(&["create", "clusterrolebinding", "reader", "--clusterrole=reader", "--user=reader"]);
    plane.kubeconfig("reader")
}
