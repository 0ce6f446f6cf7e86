//! The command line.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::{Args, Parser, Subcommand, ValueEnum};
use evenkeel_core::decision::{Bundle, Controller};

/// One operator in place of four: OpenShift samples, OCM ManifestWorks, IBM operands and Pulp.
#[derive(Parser)]
#[command(name = "evenkeel-operator", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run controllers against a cluster
    #[command(
        after_help = "Example:\n  RELEASE_VERSION=4.22.0 evenkeel-operator run --controllers samples --content ./content"
    )]
    Run(Run),
}

#[derive(Args)]
pub(crate) struct Selection {
    /// The controllers, separated by commas: samples, works, operands, pulp
    #[arg(long, required = true, value_delimiter = ',', value_name = "NAMES")]
    pub(crate) controllers: Vec<String>,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub(crate) struct Run {
    #[command(flatten)]
    pub(crate) selection: Selection,
    /// The kubeconfig to use [default: KUBECONFIG, ~/.kube/config, or the pod's account]
    #[arg(long, value_name = "FILE")]
    pub(crate) kubeconfig: Option<PathBuf>,
    /// Sample content, with one folder per architecture [default: /opt/openshift/operator]
    #[arg(long, value_name = "DIR")]
    pub(crate) content: Option<PathBuf>,
    /// What the samples controller probes before it first installs [default: registry.redhat.io:443]
    #[arg(long, value_name = "HOST:PORT", value_parser = host_and_port)]
    pub(crate) probe_target: Option<String>,
    /// The least severe messages to log; debug adds what each object is waiting for
    #[arg(long, default_value = "info", value_name = "LEVEL")]
    pub(crate) log_level: tracing::Level,
    /// How to write log lines
    #[arg(long, value_enum, default_value = "json")]
    pub(crate) log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LogFormat {
    Json,
    Text,
}

fn host_and_port(text: &str) -> Result<String> {
    let is_valid = text.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    is_valid.then(|| text.to_owned()).ok_or_else(|| anyhow!("it should be like registry.example.com:443"))
}

impl Selection {
    pub(crate) fn bundles<'a>(&self, offered: &'a [Bundle]) -> Result<Vec<&'a Bundle>> {
        if let Some(unknown) = self.controllers.iter().find(|name| !offered.iter().any(|bundle| bundle.name == *name)) {
            let names: Vec<&str> = offered.iter().map(|bundle| bundle.name).collect();
            return Err(anyhow!("--controllers: unknown controller {unknown:?}: choose from {}", names.join(", ")));
        }
        Ok(offered.iter().filter(|bundle| self.controllers.iter().any(|name| name == bundle.name)).collect())
    }

    pub(crate) fn controllers(&self, offered: &[Bundle]) -> Result<Vec<Arc<dyn Controller>>> {
        Ok(self.bundles(offered)?.into_iter().flat_map(|bundle| bundle.controllers.clone()).collect())
    }
}
