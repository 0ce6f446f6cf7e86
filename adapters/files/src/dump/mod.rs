//! Cluster dumps, as users have them: files, folders and archives.
//!
//! Most of a dump is of no interest, so opening one only notes which kinds and namespaces each file mentions. A file
//! is parsed when something that it mentions is needed.

mod coverage;
mod manifests;
mod mentions;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use coverage::Coverage;
use evenkeel_core::prelude::*;
use manifests::Manifests;
use mentions::Mentions;
use rayon::prelude::*;

use crate::{FileError, SnapshotHeader, read_text};

/// A kind, in one namespace or with an empty one in all.
pub type Need = (Kind, Text);

/// The files of a dump that may hold manifests.
pub struct Dump {
    files: Vec<File>,
    /// How many other files it has.
    pub skipped: usize,
}

struct File {
    name: PathBuf,
    /// Whether the user named this very file, rather than something that holds it.
    is_named: bool,
    /// `None` for a file that can be read again.
    bytes: Option<Vec<u8>>,
    mentions: Mentions,
    parsed: OnceLock<Result<Manifests, FileError>>,
}

/// The part of a dump that was needed.
#[derive(Default)]
pub struct Selection {
    /// The objects. Of several copies, the newest.
    pub objects: BTreeMap<Key, Object>,
    /// Which sets of objects they are known to be the whole of.
    pub coverage: Coverage,
    /// The header of each snapshot among the files.
    pub snapshots: Vec<SnapshotHeader>,
    /// The files that were needed and cannot be parsed.
    pub broken: Vec<FileError>,
    /// The objects that were collected more than once, in different versions.
    pub disagreeing: BTreeSet<Key>,
}

/// The objects in one file.
pub fn read_manifests(path: &Path) -> Result<Vec<Object>, FileError> {
    let objects = Manifests::parse(&read_text(path)?, true).map_err(|cause| FileError::new(path, cause))?.objects;
    if objects.is_empty() { Err(FileError::new(path, "it holds no object")) } else { Ok(objects) }
}

impl Dump {
    /// Looks through files, folders, archives and `-`, calling `progress` with the size of each file inside.
    pub fn open(paths: &[PathBuf], progress: &(dyn Fn(u64) + Sync)) -> Result<Self, FileError> {
        let (sender, receiver) = std::sync::mpsc::sync_channel(256);
        // Unpacking is the slowest part and cannot be shared, so it gets a thread to itself.
        let (mut files, seen) = std::thread::scope(|scope| {
            let walker = scope.spawn(move || walk::walk(paths, progress, &|found| drop(sender.send(found))));
            let files: Vec<File> = receiver.into_iter().filter_map(File::of).collect();
            (files, walker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        files.sort_by(|a, b| a.name.cmp(&b.name));
        let dump = Self { skipped: seen? - files.len(), files };
        let named: Vec<_> = dump.files.par_iter().filter(|file| file.is_named).map(File::manifests).collect();
        named.into_iter().try_for_each(|parsed| parsed.as_ref().map(drop).map_err(Clone::clone))?;
        Ok(dump)
    }

    /// The kinds of its objects that have this name, in either case and singular or plural.
    pub fn kinds_called(&self, name: &str) -> BTreeSet<Kind> {
        let is_meant = |kind: &Kind| kind.name().eq_ignore_ascii_case(name) || kind.plural().eq_ignore_ascii_case(name);
        let files =
            self.files.iter().filter(|file| file.mentions.kinds.iter().any(|kind| is_meant(&Kind::parse("", kind))));
        let objects = files.flat_map(File::manifests).flat_map(|manifests| &manifests.objects);
        objects.map(|object| object.kind().clone()).filter(is_meant).collect()
    }

    /// Parses, on all cores, whatever may hold the needed objects.
    pub fn select(&self, needs: &BTreeSet<Need>) -> Selection {
        let mut by_kind = BTreeMap::<&str, Vec<&Need>>::new();
        needs.iter().for_each(|need| by_kind.entry(need.0.name()).or_default().push(need));
        let needs_of = |file: &File| -> Vec<&Need> {
            let mentioned = file.mentions.kinds.iter().filter_map(|kind| by_kind.get(kind.as_str())).flatten();
            mentioned.filter(|(_, namespace)| file.may_be_in(namespace)).copied().collect()
        };
        let relevant =
            self.files.par_iter().filter(|file| file.is_named || file.mentions.snapshot || !needs_of(file).is_empty());
        let parsed: Vec<_> = relevant.map(|file| (file, file.manifests())).collect();
        let mut selection = Selection::default();
        for (file, manifests) in parsed {
            match manifests {
                Ok(manifests) => selection.take(file, manifests, needs),
                Err(error) => {
                    selection.broken.push(error.clone());
                    needs_of(file).into_iter().for_each(|(kind, _)| selection.coverage.doubt(kind, file.place()));
                }
            }
        }
        selection
    }
}

impl Selection {
    fn take(&mut self, file: &File, manifests: &Manifests, needs: &BTreeSet<Need>) {
        self.coverage.learn(manifests, file.place());
        self.snapshots.extend(manifests.snapshots.iter().cloned());
        for object in &manifests.objects {
            let need = [object.namespace(), ""]
                .into_iter()
                .find_map(|namespace| needs.get(&(object.kind().clone(), namespace.into())));
            let Some((wanted, _)) = need else { continue };
            let kept = self.objects.entry(object.key().clone()).or_insert_with(|| object.clone());
            if kept.version() != object.version() {
                self.disagreeing.insert(object.key().clone());
            }
            // A backup has each object in every API version, and a Secret may have been added to fill a gap.
            let rank = |copy: &Object| (copy.version(), !is_redacted(copy), copy.kind().version() == wanted.version());
            if rank(object) > rank(kept) {
                *kept = object.clone();
            }
        }
    }
}

impl File {
    fn of(found: walk::Found) -> Option<Self> {
        let mentions = Mentions::of(&found.bytes);
        let is_manifest = found.is_named || !mentions.kinds.is_empty();
        let bytes = (!found.is_on_disk || found.is_named).then_some(found.bytes);
        is_manifest.then(|| Self {
            name: found.name,
            is_named: found.is_named,
            bytes,
            mentions,
            parsed: OnceLock::new(),
        })
    }

    fn manifests(&self) -> &Result<Manifests, FileError> {
        self.parsed.get_or_init(|| {
            let text = match &self.bytes {
                Some(bytes) => crate::decode(bytes).map_err(|cause| FileError::new(&self.name, cause))?,
                None => read_text(&self.name)?.into(),
            };
            Manifests::parse(&text, self.is_named).map_err(|cause| FileError::new(&self.name, cause))
        })
    }

    /// The namespace that the file says it is about: by a name like `secrets@NAMESPACE.json`, or by its folder in a
    /// must-gather or a backup.
    fn place(&self) -> Option<&str> {
        if let Some((_, namespace)) = self.name.file_stem()?.to_str()?.split_once('@').filter(|_| self.is_named) {
            return Some(namespace);
        }
        let folders: Vec<&str> = self.name.parent()?.iter().filter_map(|folder| folder.to_str()).collect();
        let is_tree = !folders.contains(&"cluster-scoped-resources");
        folders.windows(2).rfind(|pair| is_tree && pair[0] == "namespaces" && pair[1] != "cluster").map(|pair| pair[1])
    }

    fn may_be_in(&self, namespace: &str) -> bool {
        namespace.is_empty()
            || self.place().is_none_or(|folder| folder == namespace)
            || self.mentions.namespaces.contains(namespace)
    }
}
