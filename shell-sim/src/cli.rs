//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use evenkeel_sim::explore::Search;

/// Rehearse what the evenkeel operator will do, offline, with the code that runs in the cluster.
#[derive(Parser)]
#[command(
    name = "evenkeel",
    version,
    after_help = "Exit status: 0 all is well, 1 a problem was found, 2 bad input, 3 the input is not enough to tell."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// How to print the result
    #[arg(long, short, global = true, value_enum, default_value = "text")]
    pub(crate) output: Format,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Play a scenario and check its expectations
    #[command(after_help = "Example:\n  evenkeel run scenarios/samples-upgrade.yaml")]
    Run(Run),
    /// Play a scenario under every single fault, then under random mixes
    #[command(after_help = "Example:\n  evenkeel explore scenarios/samples-upgrade.yaml --runs 10000")]
    Explore(Explore),
    /// Play a saved failure again, step by step
    #[command(after_help = "Example:\n  evenkeel replay samples-upgrade.failure-1.json")]
    Replay(Replay),
}

#[derive(Args)]
pub(crate) struct Run {
    /// The scenario file
    pub(crate) scenario: PathBuf,
    /// Vary the delays, and so the order of things; 0 keeps them even
    #[arg(long, default_value_t = 0)]
    pub(crate) seed: u64,
}

#[derive(Args)]
pub(crate) struct Explore {
    /// The scenario file
    pub(crate) scenario: PathBuf,
    /// How many random mixes of faults to play
    #[arg(long, default_value_t = Search::DEFAULT_RUNS)]
    pub(crate) runs: u64,
    /// The seed of the first mix; the others follow on
    #[arg(long, default_value_t = 1)]
    pub(crate) seed: u64,
    /// Play the Nth range of --runs seeds, counted from 0. Only range 0 also tries the single faults
    #[arg(long, default_value_t = 0, env = "JOB_COMPLETION_INDEX", value_name = "N")]
    pub(crate) shard: u64,
    /// Where to save failures
    #[arg(long, default_value = ".", value_name = "DIR")]
    pub(crate) save: PathBuf,
}

#[derive(Args)]
pub(crate) struct Replay {
    /// A file that `explore` saved
    pub(crate) file: PathBuf,
}
