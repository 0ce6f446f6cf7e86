//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use evenkeel_core::model::{Text, Time};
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
    #[command(
        after_help = "Examples:\n  evenkeel run samples-upgrade\n  evenkeel run my-story.yaml --report story.html"
    )]
    Run(Run),
    /// Play a scenario under every single fault, then under random mixes
    #[command(after_help = "Example:\n  evenkeel explore samples-upgrade --runs 10000")]
    Explore(Explore),
    /// Play a saved failure again, step by step
    #[command(after_help = "Example:\n  evenkeel replay samples-upgrade.failure-1.json")]
    Replay(Replay),
    /// Say what would happen to the cluster in a dump
    #[command(after_help = "Examples:
  evenkeel plan must-gather.tar.xz --release 4.22.0 --content ./content
  evenkeel plan snapshot.json --apply pulp.yaml --diff
  evenkeel plan snapshot.json --delete ManagedCluster/edge-7 --fail-on-destructive")]
    Plan(Plan),
    /// Say what an object in a dump is waiting for
    #[command(after_help = "Example:\n  evenkeel why ManagedCluster/edge-7 snapshot.json")]
    Why(Why),
    /// List the example scenarios, which `run` and `explore` take by name
    #[command(after_help = "Example:\n  evenkeel examples --save scenarios")]
    Examples(Examples),
    /// Print the JSON Schema of scenario files
    #[command(after_help = "Example:\n  evenkeel schema > scenario.schema.json")]
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(evenkeel completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Run {
    /// A scenario file, or the name of an example
    pub(crate) scenario: PathBuf,
    /// Vary the delays, and so the order of things; 0 keeps them even
    #[arg(long, default_value_t = 0)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) report: Page,
}

#[derive(Args)]
pub(crate) struct Explore {
    /// A scenario file, or the name of an example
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
    #[command(flatten)]
    pub(crate) report: Page,
}

#[derive(Args)]
pub(crate) struct Replay {
    /// A file that `explore` saved
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) report: Page,
}

#[derive(Args)]
pub(crate) struct Examples {
    /// Also copy them into this folder, to start your own from
    #[arg(long, value_name = "DIR")]
    pub(crate) save: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Page {
    /// Also write the result as one self-contained page
    #[arg(long, value_name = "FILE.html")]
    pub(crate) report: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Cluster {
    /// Files, folders or archives, or - for standard input
    #[arg(required = true, value_name = "DUMP")]
    pub(crate) dumps: Vec<PathBuf>,
    /// The namespace of the objects that you name
    #[arg(long, short)]
    pub(crate) namespace: Option<String>,
    /// The controllers to run [default: those that the dump is about]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    pub(crate) controllers: Vec<String>,
    /// The release that the operator runs as [default: the one that the cluster reports]
    #[arg(long, value_name = "VERSION")]
    pub(crate) release: Option<String>,
    /// That release's sample content, with one folder per architecture
    #[arg(long, value_name = "DIR")]
    pub(crate) content: Option<PathBuf>,
    /// Set one of the operator's environment variables
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    pub(crate) set: Vec<(Text, Text)>,
    /// The present, like 2027-01-31T12:00:00Z [default: the latest time in the dump]
    #[arg(long, value_name = "TIME")]
    pub(crate) at: Option<Time>,
}

#[derive(Args)]
pub(crate) struct Plan {
    #[command(flatten)]
    pub(crate) cluster: Cluster,
    /// Merge the objects in a file into the cluster
    #[arg(long, value_name = "FILE")]
    pub(crate) apply: Vec<PathBuf>,
    /// Delete an object
    #[arg(long, value_name = "KIND/NAME")]
    pub(crate) delete: Vec<String>,
    /// Assume that these actors do nothing, or `all`
    #[arg(long, value_delimiter = ',', value_name = "ACTORS")]
    pub(crate) without: Vec<String>,
    /// Show each change as a diff
    #[arg(long)]
    pub(crate) diff: bool,
    /// Exit with 1 if anything is deleted, stripped, restarted or migrated
    #[arg(long)]
    pub(crate) fail_on_destructive: bool,
    /// Also play the plan under every single fault, and under this many random mixes
    #[arg(long, value_name = "RUNS", num_args = 0..=1, require_equals = true, default_missing_value = "100")]
    pub(crate) explore: Option<u64>,
    #[command(flatten)]
    pub(crate) report: Page,
}

#[derive(Args)]
pub(crate) struct Why {
    /// The object
    #[arg(value_name = "KIND/NAME")]
    pub(crate) object: String,
    #[command(flatten)]
    pub(crate) cluster: Cluster,
}

fn variable(text: &str) -> Result<(Text, Text), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("it should be like NAME=VALUE")
}
