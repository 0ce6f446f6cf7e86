//! `evenkeel-operator run`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use evenkeel_core::decision::{Bundle, Content, Setup};
use evenkeel_core::engine::Engine;
use evenkeel_kube::{Client, Driver};
use tokio::signal::unix::{SignalKind, signal};
use tracing::{Level, error, info};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::cli::{LogFormat, Run};

/// Where the samples operator's image has its content.
const DEFAULT_CONTENT: &str = "/opt/openshift/operator";
/// How long the requests in flight get to finish when the process is told to stop.
const GRACE: Duration = Duration::from_secs(2);

pub(crate) async fn run(arguments: Run, offered: &[Bundle]) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let controllers = arguments.selection.controllers(offered)?;
    start_logging(arguments.log_level, arguments.log_format);
    let client = Client::connect(arguments.kubeconfig.as_deref()).await?;
    let mut facts = crate::host::facts(client.namespace());
    facts.probe_target = arguments.probe_target.map(Into::into);
    facts.content = content(arguments.content.as_deref())?;
    for controller in &controllers {
        controller.check(&facts).map_err(|problem| anyhow!("{}: {problem}", controller.name()))?;
    }
    info!(controllers = arguments.selection.controllers.join(","), release = %facts.release, "starting");
    let mut driver = Driver::new(Engine::new(Arc::new(Setup { controllers, facts })), client);
    loop {
        tokio::select! {
            biased;
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            () = driver.turn() => {}
        }
    }
    let finished = tokio::time::timeout(GRACE, driver.wind_down()).await.is_ok();
    info!(finished, "stopped");
    Ok(())
}

/// A folder that was asked for must exist. What is broken inside it is for the controller to report in its status.
fn content(named: Option<&Path>) -> Result<Content> {
    let content = match named {
        Some(folder) => evenkeel_files::read_content(folder).map_err(|error| anyhow!("--content: {error}"))?,
        None => evenkeel_files::read_content(Path::new(DEFAULT_CONTENT)).unwrap_or_default(),
    };
    content.errors().for_each(|error| error!(%error, "cannot read sample content"));
    Ok(content)
}

/// Only our own crates log: the libraries' messages may quote requests.
fn start_logging(level: Level, format: LogFormat) {
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_ansi(false).with_writer(std::io::stderr);
    let lines = match format {
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
        LogFormat::Text => lines.boxed(),
    };
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("evenkeel", level)).init();
}
