//! The shell that runs controllers offline: commands, and the reports that they print.

mod cli;
mod commands;
mod examples;
mod output;

use std::io::{BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use evenkeel_sim::scenario::Scenario;
use evenkeel_sim::systems::System;

/// What the exit status says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Well = 0,
    Problem = 1,
    BadInput = 2,
    CannotTell = 3,
}

/// The whole program, offering the given systems.
pub fn main(systems: &[System]) -> ExitCode {
    let cli = Cli::parse();
    let status = carry_out(&cli, systems).unwrap_or_else(|error| {
        eprintln!("error: {}", output::plain(format_args!("{error:#}")));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

fn carry_out(cli: &Cli, systems: &[System]) -> Result<Status> {
    let (report, page) = match &cli.command {
        Command::Run(arguments) => (commands::run(arguments, systems)?, &arguments.report.report),
        Command::Explore(arguments) => (commands::explore(arguments, systems)?, &arguments.report.report),
        Command::Replay(arguments) => (commands::replay(arguments, systems)?, &arguments.report.report),
        Command::Plan(arguments) => (commands::plan(arguments, systems)?, &arguments.report.report),
        Command::Why(arguments) => (commands::why(arguments, systems)?, &None),
        Command::Examples(arguments) => (commands::examples(arguments, systems)?, &None),
        Command::Schema => return print(|out| writeln!(out, "{:#}", Scenario::schema())).map(|()| Status::Well),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "evenkeel", &mut script);
            return print(|out| out.write_all(&script)).map(|()| Status::Well);
        }
    };
    print(|out| report.write(cli.output, out))?;
    if let Some(path) = page {
        std::fs::write(path, report.page()?).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(report.status)
}

fn print(write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        // A reader that has seen enough changes nothing about the verdict.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
