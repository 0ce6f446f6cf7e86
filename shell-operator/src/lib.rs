//! The shell that runs controllers in a cluster. It never links the simulator.

mod cli;
mod host;
mod run;

use std::process::ExitCode;

use clap::Parser;
use cli::{Cli, Command};
use evenkeel_core::decision::Bundle;

/// The whole program, offering the given bundles of controllers.
pub fn main(bundles: &[Bundle]) -> ExitCode {
    let cli = Cli::parse();
    let work = async {
        match cli.command {
            Command::Run(arguments) => run::run(arguments, bundles).await,
        }
    };
    // One thread is enough to keep an API server busy, and costs the least memory.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(work)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
