//! Reads users' files for both shells. It holds no policy.

mod content;
mod dump;
mod snapshot;
mod text;

pub use content::{content_of, read_content};
pub use dump::{Coverage, Dump, Need, Selection, read_manifests};
pub use snapshot::{Listed, SnapshotHeader};
pub use text::{FileError, decode, read_text};
