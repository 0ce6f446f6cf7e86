//! The example scenarios, which are compiled in so that an installed program has them.

use std::path::Path;

use evenkeel_files::{FileError, content_of};
use evenkeel_sim::scenario::Scenario;
use evenkeel_sim::systems::System;
use include_dir::{Dir, File, include_dir};

pub(crate) static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

/// The scenario in a file or, if there is no such file, the example of that name.
pub(crate) fn read_scenario(path: &Path, systems: &[System]) -> Result<Scenario, FileError> {
    let example = FOLDER.get_file(path.with_added_extension("yaml")).filter(|_| !path.exists());
    example.map_or_else(|| Scenario::read(path, systems), |file| parse(file, systems))
}

/// The examples that these systems can play, by name.
pub(crate) fn playable(systems: &[System]) -> impl Iterator<Item = (String, Scenario)> {
    let name = |file: &File<'_>| Some(file.path().to_str()?.strip_suffix(".yaml")?.to_owned());
    FOLDER.files().filter_map(move |file| Some((name(file)?, parse(file, systems).ok()?)))
}

fn parse(file: &File<'_>, systems: &[System]) -> Result<Scenario, FileError> {
    let content = |name: &str| {
        let files = files_below(FOLDER.get_dir(name).ok_or(format!("the examples have no {name}"))?);
        Ok(content_of(
            files.iter().filter_map(|file| Some((file.path().strip_prefix(name).ok()?, file.contents_utf8()?))),
        ))
    };
    Scenario::parse(file.contents_utf8().unwrap_or_default(), systems, &content)
        .map_err(|error| FileError::new(file.path(), error))
}

pub(crate) fn files_below<'a>(folder: &'a Dir<'a>) -> Vec<&'a File<'a>> {
    folder.files().chain(folder.dirs().flat_map(files_below)).collect()
}
