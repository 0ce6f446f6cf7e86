//! Finding the files in folders and archives, without unpacking anything to disk.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::FileError;
use crate::text::read_limited;

/// How deep archives and compression may nest.
const MAX_LAYERS: usize = 6;
/// How many bytes of YAML and JSON a dump may hold.
const MAX_MANIFEST_BYTES: u64 = 8 << 30;
/// How many bytes it may hold in all.
const MAX_BYTES: u64 = 256 << 30;
/// Where a tar header says that it is one.
const TAR_MAGIC: std::ops::Range<usize> = 257..262;

/// A file that may hold manifests.
pub(super) struct Found {
    pub(super) name: PathBuf,
    pub(super) bytes: Vec<u8>,
    pub(super) is_named: bool,
    pub(super) is_on_disk: bool,
}

struct Walker<'a> {
    progress: &'a dyn Fn(u64),
    found: &'a dyn Fn(Found),
    files: usize,
    bytes: u64,
    manifest_bytes: u64,
}

/// Returns how many files there were in all.
pub(super) fn walk(paths: &[PathBuf], progress: &dyn Fn(u64), found: &dyn Fn(Found)) -> Result<usize, FileError> {
    let mut walker = Walker { progress, found, files: 0, bytes: 0, manifest_bytes: 0 };
    for path in paths {
        if path.as_os_str() == "-" {
            let name = Path::new("standard input");
            walker.open(name, &mut io::stdin().lock(), 0, 0, true).map_err(|error| FileError::new(name, error))?;
            continue;
        }
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = match entry {
                Ok(entry) => entry,
                // A link to nowhere is no manifest.
                Err(error)
                    if error.depth() > 0
                        && error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::NotFound) =>
                {
                    continue;
                }
                Err(error) => {
                    return Err(FileError::new(
                        error.path().unwrap_or(path),
                        error.io_error().map_or("a loop of links".into(), ToString::to_string),
                    ));
                }
            };
            let is_named = entry.depth() == 0 && !entry.file_type().is_dir();
            if is_named || (entry.file_type().is_file() && walker.wants(entry.path())) {
                let read =
                    |file: std::fs::File| walker.open(entry.path(), &mut &file, file.metadata()?.len(), 0, is_named);
                std::fs::File::open(entry.path())
                    .and_then(read)
                    .map_err(|error| FileError::new(entry.path(), error))?;
            }
        }
    }
    Ok(walker.files)
}

impl Walker<'_> {
    /// Inside a folder or archive the name says what is worth opening. The rest is only counted.
    fn wants(&mut self, name: &Path) -> bool {
        let name = name.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = name.strip_suffix(".gz").or(name.strip_suffix(".xz")).unwrap_or(&name);
        let wanted = [".yaml", ".yml", ".json", ".tar", ".tgz", ".txz"].iter().any(|ending| stem.ends_with(ending));
        self.files += usize::from(!wanted);
        wanted
    }

    /// What a file is, its first bytes say.
    fn open(
        &mut self,
        name: &Path,
        reader: &mut dyn Read,
        length: u64,
        layer: usize,
        is_named: bool,
    ) -> io::Result<()> {
        if layer > MAX_LAYERS {
            return Err(io::Error::other(format!("packed more than the limit of {MAX_LAYERS} layers deep")));
        }
        let mut head = Vec::new();
        reader.take(TAR_MAGIC.end as u64).read_to_end(&mut head)?;
        let mut whole = Cursor::new(&head).chain(reader);
        match &head[..] {
            [0x1f, 0x8b, ..] => {
                self.open(name, &mut buffered(flate2::read::MultiGzDecoder::new(whole)), 0, layer + 1, is_named)
            }
            [0xfd, b'7', b'z', b'X', b'Z', ..] => self.open(
                name,
                &mut buffered(liblzma::read::XzDecoder::new_multi_decoder(whole)),
                0,
                layer + 1,
                is_named,
            ),
            [b'P', b'K', 3, 4, ..] => Err(io::Error::other("a zip archive cannot be read: unpack it first")),
            head if head.get(TAR_MAGIC) == Some(b"ustar") => self.open_archive(name, &mut whole, layer + 1),
            _ => {
                let bytes = read_limited(whole, length)?;
                (self.files, self.manifest_bytes) = (self.files + 1, self.manifest_bytes + bytes.len() as u64);
                if self.manifest_bytes > MAX_MANIFEST_BYTES {
                    return Err(io::Error::other("the dump has more than the limit of 8 GiB of YAML and JSON"));
                }
                (self.progress)(bytes.len() as u64);
                (self.found)(Found { name: name.into(), bytes, is_named, is_on_disk: layer == 0 });
                Ok(())
            }
        }
    }

    fn open_archive(&mut self, name: &Path, reader: &mut dyn Read, layer: usize) -> io::Result<()> {
        for entry in tar::Archive::new(reader).entries()? {
            let mut entry = entry?;
            let (inner, length) = (entry.path()?.into_owned(), entry.size());
            self.bytes = self.bytes.saturating_add(length);
            if self.bytes > MAX_BYTES {
                return Err(io::Error::other("the dump unpacks to more than the limit of 256 GiB"));
            }
            if entry.header().entry_type().is_file() && self.wants(&inner) {
                let path = name.join(inner.strip_prefix("/").unwrap_or(&inner));
                let opened = self.open(&path, &mut entry, length, layer, false);
                opened.map_err(|error| io::Error::other(format!("{}: {error}", inner.display())))?;
            }
        }
        Ok(())
    }
}

fn buffered(reader: impl Read) -> impl BufRead {
    BufReader::with_capacity(1 << 16, reader)
}
