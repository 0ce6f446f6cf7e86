use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use evenkeel_files::FileError;
use evenkeel_sim::systems::System;
use serde::Serialize;

use crate::examples::{FOLDER, files_below, playable};
use crate::output::{Report, Told};
use crate::{Status, cli};

#[derive(Serialize)]
struct Catalogue {
    examples: Vec<Example>,
}

#[derive(Serialize)]
struct Example {
    name: String,
    title: String,
}

pub(crate) fn examples(arguments: &cli::Examples, systems: &[System]) -> Result<Report> {
    arguments.save.as_deref().map(save).transpose()?;
    let examples = playable(systems).map(|(name, scenario)| Example { name, title: scenario.title }).collect();
    Ok(Report::new(Status::Well, Catalogue { examples }))
}

fn save(folder: &Path) -> Result<()> {
    for file in files_below(&FOLDER) {
        let path = folder.join(file.path());
        let is_edited = std::fs::read(&path).is_ok_and(|saved| saved != file.contents());
        ensure!(!is_edited, "{} exists and differs, so nothing was saved: choose another folder", path.display());
    }
    Ok(FOLDER.extract(folder).map_err(|error| FileError::new(folder, error))?)
}

impl Told for Catalogue {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let width = self.examples.iter().map(|example| example.name.len()).max().unwrap_or_default();
        self.examples.iter().try_for_each(|Example { name, title }| writeln!(out, "{name:width$}  {title}"))
    }
}
