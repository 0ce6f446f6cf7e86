use anyhow::Result;
use evenkeel_files::FileError;
use evenkeel_sim::explore::{Explorer, SavedFailure};
use evenkeel_sim::systems::System;

use crate::output::{Report, Story};
use crate::{Status, cli};

pub(crate) fn replay(arguments: &cli::Replay, systems: &[System]) -> Result<Report> {
    let saved = SavedFailure::read(&arguments.file)?;
    let scenario =
        saved.scenario(systems).map_err(|error| FileError::new(&arguments.file, format!("scenario: {error}")))?;
    let (outcome, verdict) = Explorer::new(&scenario).replay(&saved.choices);
    let story = Story::of(&scenario.title, &outcome, (&arguments.report).into()).judged(&verdict);
    Ok(Report::new(if verdict.is_ok() { Status::Well } else { Status::Problem }, story))
}
