//! Reads users' files for both shells. It holds no policy.

mod content;
mod text;

pub use content::read_content;
pub use text::{FileError, decode, read_text};
