//! The shell that runs controllers in a cluster. It never links the simulator.

mod cli;
mod go_flags;
mod host;
mod manifests;
mod run;
mod serve;
mod snapshot;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use evenkeel_core::decision::Bundle;

/// The whole program, offering the given bundles of controllers.
pub fn main(bundles: &[Bundle]) -> ExitCode {
    match carry_out(Cli::parse().command, bundles) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn carry_out(command: Command, bundles: &[Bundle]) -> Result<()> {
    // One thread is enough to keep an API server busy, and costs the least memory.
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build();
    let printed = match command {
        Command::Run(arguments) => return runtime()?.block_on(run::run(*arguments, bundles)),
        Command::Manifests(arguments) => manifests::render(&arguments, bundles)?.into_bytes(),
        Command::Snapshot(arguments) => runtime()?.block_on(snapshot::take(&arguments, bundles))?.into_bytes(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "evenkeel-operator", &mut script);
            script
        }
    };
    match std::io::stdout().write_all(&printed) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
