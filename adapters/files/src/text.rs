use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The largest file that is read whole.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// A file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct FileError {
    /// The file, as the user named it.
    pub path: String,
    /// What is wrong, and where.
    pub cause: String,
}

impl FileError {
    /// An error in the file at `path`.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.display().to_string(), cause: cause.to_string() }
    }
}

/// Bytes as text: UTF-8, or what a byte-order mark says, as kubectl reads them.
pub fn decode(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, &'static str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, _, true) => Err("not UTF-8, nor UTF-16 with a byte-order mark"),
    }
}

/// A whole file as text.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let file = File::open(path).map_err(|error| FileError::new(path, error))?;
    let mut bytes = Vec::new();
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    if length <= MAX_FILE_BYTES {
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| FileError::new(path, error))?;
    }
    if length.max(bytes.len() as u64) > MAX_FILE_BYTES {
        return Err(FileError::new(path, "larger than the limit of 1 GiB"));
    }
    decode(&bytes).map(Into::into).map_err(|cause| FileError::new(path, cause))
}
