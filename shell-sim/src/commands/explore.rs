use anyhow::{Context, Result};
use evenkeel_files::FileError;
use evenkeel_sim::explore::{Exploration, Explorer, SavedFailure, Search};
use evenkeel_sim::scenario::{Choices, Problem};
use evenkeel_sim::systems::System;
use indicatif::{ProgressBar, ProgressStyle};

use crate::examples::read_scenario;
use crate::output::{FailedRun, Findings, Report};
use crate::{Status, cli};

pub(crate) fn explore(arguments: &cli::Explore, systems: &[System]) -> Result<Report> {
    let scenario = read_scenario(&arguments.scenario, systems)?;
    let explorer = Explorer::new(&scenario);
    if let Some(Problem::Mistake(mistake)) = explorer.replay(&Choices::default()).0.problem {
        return Err(FileError::new(&arguments.scenario, mistake).into());
    }
    let first = arguments.shard.checked_mul(arguments.runs).and_then(|skipped| skipped.checked_add(arguments.seed));
    let seeds = first
        .and_then(|first| Some(first..first.checked_add(arguments.runs)?))
        .context("--seed, --runs and --shard are too large together")?;
    let exploration = with_progress(&explorer, &Search { single_faults: arguments.shard == 0, seeds })?;

    let stem = arguments.scenario.file_stem().unwrap_or_default().to_string_lossy();
    let mut failures = Vec::new();
    for finding in &exploration.findings {
        let text = serde_json::to_string_pretty(&SavedFailure::new(&scenario, finding))?;
        let file = save(&arguments.save, &stem, &text)
            .with_context(|| format!("cannot save a failure in {}", arguments.save.display()))?;
        failures.push(FailedRun::of(&explorer, finding, Some(file), (&arguments.report).into()));
    }
    let status = if failures.is_empty() { Status::Well } else { Status::Problem };
    Ok(Report::new(status, Findings { title: scenario.title.clone(), runs: exploration.runs, failures }))
}

pub(super) fn with_progress(explorer: &Explorer<'_>, search: &Search) -> Result<Exploration> {
    let bar = ProgressBar::new(explorer.size(search))
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left")?);
    let exploration = explorer.explore(search, &|| bar.inc(1));
    bar.finish_and_clear();
    Ok(exploration)
}

/// Takes the first number that is free, or that already holds this very failure.
fn save(folder: &std::path::Path, stem: &str, text: &str) -> std::io::Result<String> {
    std::fs::create_dir_all(folder)?;
    let mut paths = (1..).map(|number| folder.join(format!("{stem}.failure-{number}.json")));
    let path = paths
        .find(|path| !path.exists() || std::fs::read_to_string(path).is_ok_and(|saved| saved == text))
        .unwrap_or_default();
    std::fs::write(&path, text)?;
    Ok(path.display().to_string())
}
