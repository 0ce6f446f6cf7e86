//! The operator on a control plane, installed as users install it.

use std::process::Command;

use evenkeel_core::prelude::*;

use super::{ControlPlane, Process, eventually};

/// What the tests' operands are made of.
const GRANTED: &str = "*.example.com,configmaps,secrets,services,serviceaccounts,deployments.apps,jobs.batch";

impl ControlPlane {
    /// Applies what `evenkeel-operator manifests` prints for these controllers and variables.
    pub fn install_operator(&self, controllers: &str, variables: &[(&str, &str)]) {
        let mut command = crate::evenkeel_operator();
        command
            .args(["manifests", "--controllers", controllers, "--grant", GRANTED, "--namespace", super::HOME])
            .envs(variables.iter().copied());
        let printed = command.output().expect("the operator starts").stdout;
        let manifests = self.folder().join("manifests.yaml");
        if std::fs::read(&manifests).is_ok_and(|applied| applied == printed) {
            return;
        }
        std::fs::write(&manifests, printed).expect("the folder can be written");
        // In a real cluster, the namespaces that hold the roles are there already.
        for object in evenkeel_files::read_manifests(&manifests).expect("valid manifests") {
            let _exists =
                self.call(&Call::Create(Object::named(kinds::NAMESPACE.cluster_key(object.namespace()), Json::Null)));
        }
        self.kubectl(&["apply", "--filename", "manifests.yaml"]);
        // The server learns of roles through a watch of its own.
        let ask = ["auth", "can-i", "create", "leases", "--as=system:serviceaccount:evenkeel:evenkeel"];
        eventually(|| {
            let answer = self.command("kubectl").args(ask).output();
            answer.is_ok_and(|answer| answer.status.success()).then_some(()).ok_or("the roles have no effect")
        });
    }

    /// `evenkeel-operator run` with these arguments, the first two of which are `--controllers NAMES`, and variables.
    /// It is installed first, and has the rights that this gives and no others.
    pub fn operator(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Command {
        self.install_operator(arguments[1], variables);
        let mut command = crate::evenkeel_operator();
        // A test must never reach for the public registry; a later `--probe-target` takes this one's place.
        command.args(["run", "--probe-target", "127.0.0.1:1", "--leader-election-namespace", super::HOME]);
        command.args(arguments).envs(variables.iter().copied()).env("KUBECONFIG", self.kubeconfig("operator"));
        command
    }

    /// Starts a program, with a log of its own.
    pub fn spawn(&self, command: &mut Command) -> Process {
        Process::spawn(command, self.folder().join(format!("{}.log", fastrand::u64(..))))
    }

    /// Starts the [`operator`](Self::operator).
    pub fn run_operator(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Process {
        self.spawn(&mut self.operator(arguments, variables))
    }
}
