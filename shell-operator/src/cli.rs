//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::{Args, Parser, Subcommand, ValueEnum};
use evenkeel_core::controllers::samples::names::PROBE_TARGET_VARIABLE;
use evenkeel_core::decision::{Bundle, Controller};

use crate::go_flags::GoFlags;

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
    #[command(after_help = "Examples:
  evenkeel-operator run --controllers works --dry-run
  RELEASE_VERSION=4.22.0 evenkeel-operator run --controllers samples --content ./content")]
    Run(Box<Run>),
    /// Print what `kubectl apply -f -` needs to install the operator
    #[command(
        after_help = "Example:\n  evenkeel-operator manifests --controllers pulp --watch-namespace pulp | kubectl apply -f -"
    )]
    Manifests(Manifests),
    /// Print the objects that controllers read, without secret values, for `evenkeel plan` and `why`
    #[command(after_help = "Example:\n  evenkeel-operator snapshot --controllers works > snapshot.json")]
    Snapshot(Connection),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(evenkeel-operator completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Selection {
    /// The controllers, separated by commas: samples, works, operands, pulp
    #[arg(long, required = true, value_delimiter = ',', value_name = "NAMES")]
    pub(crate) controllers: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Connection {
    #[command(flatten)]
    pub(crate) selection: Selection,
    /// The kubeconfig to use [default: KUBECONFIG, ~/.kube/config, or the pod's account]
    #[arg(long, value_name = "FILE")]
    pub(crate) kubeconfig: Option<PathBuf>,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub(crate) struct Run {
    #[command(flatten)]
    pub(crate) connection: Connection,
    /// Write nothing and take no Lease, but log each write that would be made
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Serve /healthz, /readyz and /metrics here, like :8080
    #[arg(long, value_name = "ADDR", value_parser = Address::parse)]
    pub(crate) listen: Option<Address>,
    /// Serve /metrics over TLS, as the servingInfo in this GenericControllerConfig says
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Sample content, with one folder per architecture [default: /opt/openshift/operator]
    #[arg(long, value_name = "DIR")]
    pub(crate) content: Option<PathBuf>,
    /// What the samples controller probes before it first installs [default: registry.redhat.io:443]
    #[arg(long, env = PROBE_TARGET_VARIABLE, value_name = "HOST:PORT", value_parser = host_and_port)]
    pub(crate) probe_target: Option<String>,
    /// Write only while holding each controller's Lease
    #[arg(long, alias = "enable-leader-election", value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(crate) leader_elect: bool,
    /// Where the Leases are [default: the pod's namespace, or the kubeconfig context's]
    #[arg(long, value_name = "NAMESPACE")]
    pub(crate) leader_election_namespace: Option<String>,
    /// One Lease for all controllers, in place of the Go operators'; use it to run beside one of them
    #[arg(long, value_name = "NAME")]
    pub(crate) lease_name: Option<String>,
    /// The least severe messages to log; debug adds what each object is waiting for
    #[arg(long, default_value = "info", value_name = "LEVEL")]
    pub(crate) log_level: tracing::Level,
    /// How to write log lines
    #[arg(long, value_enum, default_value = "json")]
    pub(crate) log_format: LogFormat,
    #[command(flatten, next_help_heading = "The Go operators' flags")]
    pub(crate) go: GoFlags,
}

#[derive(Args)]
pub(crate) struct Manifests {
    #[command(flatten)]
    pub(crate) selection: Selection,
    /// Print only the CustomResourceDefinitions
    #[arg(long)]
    pub(crate) crds: bool,
    /// Where the operator runs [default: evenkeel-CONTROLLERS, so that two installations do not replace each other]
    #[arg(long, short)]
    pub(crate) namespace: Option<String>,
    /// The namespaces that operands and pulp watch, separated by commas [default: all]
    #[arg(long, env = "WATCH_NAMESPACE", default_value = "", hide_default_value = true, value_name = "NAMES")]
    pub(crate) watch_namespace: String,
    /// A resource that operands may manage, like widgets.example.com; '*' for any
    #[arg(long, value_delimiter = ',', value_name = "RESOURCE.GROUP")]
    pub(crate) grant: Vec<String>,
    /// The operator's image
    #[arg(long, default_value = concat!("evenkeel:", env!("CARGO_PKG_VERSION")))]
    pub(crate) image: String,
    /// The release that samples installs and reports; it does not start without one
    #[arg(long, env = "RELEASE_VERSION", default_value = "", hide_default_value = true, value_name = "VERSION")]
    pub(crate) release: String,
    /// One Lease for all controllers, in place of the Go operators'
    #[arg(long, value_name = "NAME")]
    pub(crate) lease_name: Option<String>,
    /// How many pods run; one leads
    #[arg(long, default_value_t = 2)]
    pub(crate) replicas: u16,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LogFormat {
    Json,
    Text,
}

/// Where to listen, as Go programs write it. `0` is nowhere, and no host is every interface.
#[derive(Clone)]
pub(crate) struct Address(pub(crate) Vec<SocketAddr>);

impl Address {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        use std::net::{Ipv4Addr, Ipv6Addr, ToSocketAddrs};
        Ok(Self(match text.strip_prefix(':').map(str::parse::<u16>) {
            _ if text == "0" => Vec::new(),
            Some(Ok(port)) => vec![(Ipv6Addr::UNSPECIFIED, port).into(), (Ipv4Addr::UNSPECIFIED, port).into()],
            _ => text
                .to_socket_addrs()
                .map_err(|error| anyhow!("{text:?} should be like :8080 or 127.0.0.1:8080: {error}"))?
                .collect(),
        }))
    }
}

fn host_and_port(text: &str) -> Result<String> {
    let is_valid = text.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    is_valid.then(|| text.to_owned()).ok_or_else(|| anyhow!("it should be like registry.example.com:443"))
}

impl Selection {
    pub(crate) fn controllers(&self, offered: &[Bundle]) -> Result<Vec<Arc<dyn Controller>>> {
        let checked = self.controllers.iter().try_for_each(|name| Bundle::check_name(name, offered));
        checked.map_err(|problem| anyhow!("--controllers: {problem}"))?;
        let chosen = offered.iter().filter(|bundle| self.controllers.iter().any(|name| name == bundle.name));
        Ok(chosen.flat_map(|bundle| bundle.controllers.clone()).collect())
    }
}
