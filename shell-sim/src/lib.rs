//! The shell that runs controllers offline: commands, and the reports that they print.

mod cli;
mod commands;
mod output;

use std::io::{BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use cli::{Cli, Command};
use evenkeel_sim::systems::System;

/// What the exit status says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Well = 0,
    Problem = 1,
    BadInput = 2,
}

/// The whole program, offering the given systems.
pub fn main(systems: &[System]) -> ExitCode {
    let cli = Cli::parse();
    let result = match &cli.command {
        Command::Run(arguments) => commands::run(arguments, systems),
        Command::Explore(arguments) => commands::explore(arguments, systems),
        Command::Replay(arguments) => commands::replay(arguments, systems),
    };
    let status = result.and_then(|report| {
        let mut out = BufWriter::new(anstream::stdout().lock());
        match report.write(cli.output, &mut out).and_then(|()| out.flush()) {
            // A reader that has seen enough changes nothing about the verdict.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(report.status),
        }
    });
    let status = status.unwrap_or_else(|error| {
        eprintln!("error: {}", output::plain(format_args!("{error:#}")));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
