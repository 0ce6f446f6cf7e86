//! The flags in the Go operators' Deployments, so that swapping the image and the command is enough.

use anyhow::{Result, ensure};
use clap::Args;

use crate::cli::Address;

#[derive(Args)]
pub(crate) struct GoFlags {
    /// Serve metrics here too; 0 for nowhere
    #[arg(long, alias = "metrics-addr", value_name = "ADDR", value_parser = Address::parse)]
    metrics_bind_address: Option<Address>,
    /// Serve the probes here too; 0 for nowhere
    #[arg(long, value_name = "ADDR", value_parser = Address::parse)]
    health_probe_bind_address: Option<Address>,
    /// Only false: metrics are served without authentication
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    metrics_secure: Option<bool>,
    /// From 2 up, the same as --log-level debug
    #[arg(short = 'v', long = "v", value_name = "N")]
    verbosity: Option<u8>,
    /// Accepted without effect, as are --kube-api-burst, --batch-chunk-size, --feature-gates and the --zap-* settings
    #[arg(long, value_name = "N", action = clap::ArgAction::Append)]
    #[arg(aliases = ["kube-api-burst", "batch-chunk-size", "feature-gates", "zap-log-level", "zap-encoder", "zap-stacktrace-level", "zap-time-encoding"])]
    kube_api_qps: Vec<String>,
    /// Accepted without effect, as are --enable-http2 and --zap-devel
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(aliases = ["enable-http2", "zap-devel"])]
    deploy_on_ocp: Vec<bool>,
}

impl GoFlags {
    pub(crate) fn addresses(&self) -> Result<impl Iterator<Item = &Address>> {
        ensure!(
            self.metrics_secure != Some(true),
            "--metrics-secure is not supported: use --config for TLS, and a NetworkPolicy to limit who may scrape"
        );
        Ok(self.metrics_bind_address.iter().chain(&self.health_probe_bind_address))
    }

    pub(crate) fn is_verbose(&self) -> bool {
        self.verbosity >= Some(2)
    }
}
