//! Sample content: `<root>/<architecture>/**/{imagestreams,templates}/<file>`.

use std::path::Path;

use evenkeel_core::controllers::samples::names::{IMAGE_STREAM, SAMPLES_NAMESPACE, TEMPLATE};
use evenkeel_core::prelude::*;
use walkdir::WalkDir;

use crate::{FileError, read_text};

/// Reads every architecture's folder under `root`. One that is broken becomes that architecture's error.
pub fn read_content(root: &Path) -> Result<Content, FileError> {
    let folders = std::fs::read_dir(root).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let folders = folders.map_err(|error| FileError::new(root, error))?;
    let folders = folders.iter().filter(|folder| folder.path().is_dir());
    Ok(folders.map(|folder| (folder.file_name().to_string_lossy().into(), read_inventory(&folder.path()))).collect())
}

fn read_inventory(root: &Path) -> Result<Inventory, ContentError> {
    let mut inventory = Inventory::new();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| match error.depth() {
            0 => ContentError::Root(error.to_string()),
            _ => ContentError::Below(error.to_string()),
        })?;
        let folder = entry.path().parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let kind = [("imagestreams", IMAGE_STREAM), ("templates", TEMPLATE)]
            .into_iter()
            .find(|(end, _)| folder.ends_with(end));
        if let Some((_, kind)) = kind.filter(|_| entry.file_type().is_file()) {
            let sample = read_sample(entry.path(), &kind).map_err(|error| ContentError::Below(error.to_string()))?;
            inventory.insert(sample.key().clone(), sample);
        }
    }
    Ok(inventory)
}

/// The folder gives the type: old releases ship templates that say `apiVersion: v1`.
fn read_sample(path: &Path, kind: &Kind) -> Result<Object, FileError> {
    let json: Json = serde_json::from_str(&read_text(path)?).map_err(|error| FileError::new(path, error))?;
    match json["metadata"]["name"].text() {
        name if name.is_empty() => Err(FileError::new(path, InvalidObject("metadata.name"))),
        name => Ok(Object::named(kind.key(SAMPLES_NAMESPACE, name), json)),
    }
}
