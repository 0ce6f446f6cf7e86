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

/// Everything that a reader gives, up to the limit. `length` is what is said to be coming, or 0.
pub(crate) fn read_limited(reader: impl Read, length: u64) -> std::io::Result<Vec<u8>> {
    let too_large = || std::io::Error::other("larger than the limit of 1 GiB");
    if length > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// A whole file as text.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = File::open(path)
        .and_then(|file| read_limited(&file, file.metadata()?.len()))
        .map_err(|error| FileError::new(path, error))?;
    decode(&bytes).map(Into::into).map_err(|cause| FileError::new(path, cause))
}
