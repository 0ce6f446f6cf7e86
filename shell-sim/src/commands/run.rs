use anyhow::Result;
use evenkeel_files::FileError;
use evenkeel_sim::scenario::{Choices, Ending, Play, Problem, Rigour};
use evenkeel_sim::systems::System;

use crate::examples::read_scenario;
use crate::output::{Report, Story};
use crate::{Status, cli};

pub(crate) fn run(arguments: &cli::Run, systems: &[System]) -> Result<Report> {
    let scenario = read_scenario(&arguments.scenario, systems)?;
    let outcome =
        Play::new(&scenario, &Choices { seed: arguments.seed, faults: Vec::new() }, Rigour::AsWritten).finish();
    if let Some(Problem::Mistake(mistake)) = &outcome.problem {
        return Err(FileError::new(&arguments.scenario, mistake).into());
    }
    let mut story = Story::of(&scenario.title, &outcome, (&arguments.report).into());
    let meant = if scenario.ends_stuck { Ending::Stuck } else { Ending::Converges };
    if story.verdict == Ending::Converges && scenario.ends_stuck {
        story.problems.push("the scenario says that it ends stuck, but everything finished".into());
    }
    let is_well = story.verdict == meant && story.problems.is_empty();
    Ok(Report::new(if is_well { Status::Well } else { Status::Problem }, story))
}
