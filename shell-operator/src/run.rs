//! `evenkeel-operator run`.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use evenkeel_core::controllers::samples::names::PROBE_TARGET_VARIABLE;
use evenkeel_core::decision::{Bundle, Content, Facts, Setup};
use evenkeel_core::engine::{Candidacy, Engine, Role};
use evenkeel_kube::{Client, Driver};
use tokio::signal::unix::{SignalKind, signal};
use tracing::{Level, error, info};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::cli::{LogFormat, Run};
use crate::serve::{Server, Tally};

/// Where the samples operator's image has its content.
const DEFAULT_CONTENT: &str = "/opt/openshift/operator";
/// On being told to stop: how long the requests in flight get to finish, and then the Leases to be handed back.
const GRACE: Duration = Duration::from_secs(1);

pub(crate) async fn run(arguments: Run, offered: &[Bundle]) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let controllers = arguments.connection.selection.controllers(offered)?;
    start_logging(if arguments.go.is_verbose() { Level::DEBUG } else { arguments.log_level }, arguments.log_format);
    let addresses = arguments.listen.iter().chain(arguments.go.addresses()?);
    let mut server = Server::start(addresses, arguments.config.as_deref()).await?;
    let client = Client::connect(arguments.connection.kubeconfig.as_deref()).await?;
    let mut facts = Facts {
        content: content(arguments.content.as_deref())?,
        serves_metrics: server.is_listening(),
        ..crate::host::facts(client.namespace())
    };
    facts.variables.extend(arguments.probe_target.iter().map(|target| (PROBE_TARGET_VARIABLE.into(), target.into())));
    for controller in &controllers {
        controller.check(&facts).map_err(|problem| anyhow!("{}: {problem}", controller.name()))?;
    }
    let sources = controllers.iter().flat_map(|controller| controller.watches(&facts));
    let namespaces: BTreeSet<_> = sources.map(|source| source.namespace).filter(|name| !name.is_empty()).collect();
    if !namespaces.is_empty() {
        info!("some kinds are watched only in: {}", Vec::from_iter(namespaces).join(", "));
    }
    info!(controllers = arguments.connection.selection.controllers.join(","), release = %facts.release, dry_run = arguments.dry_run, "starting");
    let (role, tally) = (role(&arguments, &facts), Tally::new(&controllers));
    let mut driver = Driver::new(Engine::new(Arc::new(Setup { controllers, facts })).in_role(role), client, tally);
    loop {
        tokio::select! {
            biased;
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            inquiry = server.next_inquiry() => inquiry.answer(driver.engine(), &driver.observer),
            () = driver.turn() => {}
        }
    }
    let finished = tokio::time::timeout(GRACE, driver.wind_down()).await.is_ok();
    let resigned = tokio::time::timeout(GRACE, driver.resign()).await.is_ok();
    info!(finished, resigned, "stopped");
    Ok(())
}

fn role(arguments: &Run, facts: &Facts) -> Role {
    if arguments.dry_run {
        return Role::DryRun;
    }
    if !arguments.leader_elect {
        return Role::Sole;
    }
    // A container that restarts keeps its name and its process ID, and must not be taken for its former self.
    let host = facts.variable("POD_NAME").or(facts.variable("HOSTNAME")).unwrap_or("evenkeel");
    Role::Candidate(Candidacy {
        identity: format!("{host}_{}_{:x}", std::process::id(), chrono::Utc::now().timestamp_micros()).into(),
        namespace: arguments.leader_election_namespace.as_deref().unwrap_or(&facts.namespace).into(),
        lease_name: arguments.lease_name.as_deref().map(Into::into),
    })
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
