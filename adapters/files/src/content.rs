//! Sample content: `<root>/<architecture>/**/{imagestreams,templates}/<file>`.

use std::collections::BTreeMap;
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
        if let Some(kind) = kind_at(entry.path()).filter(|_| entry.file_type().is_file()) {
            let text = read_text(entry.path()).map_err(below)?;
            add_sample(&mut inventory, &kind, entry.path(), &text)?;
        }
    }
    Ok(inventory)
}

/// Like [`read_content`], from each file's path below the root and its text.
pub fn content_of<'a>(files: impl Iterator<Item = (&'a Path, &'a str)>) -> Content {
    let mut folders = BTreeMap::<Text, Result<Inventory, ContentError>>::new();
    for (path, text) in files {
        let architecture = path.iter().next().unwrap_or_default().to_string_lossy();
        let folder = folders.entry(architecture.into()).or_insert(Ok(Inventory::new()));
        if let (Ok(inventory), Some(kind)) = (&mut *folder, kind_at(path))
            && let Err(error) = add_sample(inventory, &kind, path, text)
        {
            *folder = Err(error);
        }
    }
    folders.into_iter().collect()
}

/// The folder gives the type: old releases ship templates that say `apiVersion: v1`.
fn kind_at(path: &Path) -> Option<Kind> {
    let folder = path.parent()?.file_name()?.to_string_lossy();
    let mut kinds = [("imagestreams", IMAGE_STREAM), ("templates", TEMPLATE)].into_iter();
    kinds.find(|(end, _)| folder.ends_with(end)).map(|(_, kind)| kind)
}

fn add_sample(inventory: &mut Inventory, kind: &Kind, path: &Path, text: &str) -> Result<(), ContentError> {
    let json: Json = serde_json::from_str(text).map_err(|error| below(FileError::new(path, error)))?;
    let key = kind.key(SAMPLES_NAMESPACE, json["metadata"]["name"].text());
    if key.name.is_empty() {
        return Err(below(FileError::new(path, InvalidObject("metadata.name"))));
    }
    inventory.insert(key.clone(), Object::named(key, json));
    Ok(())
}

fn below(error: FileError) -> ContentError {
    ContentError::Below(error.to_string())
}
