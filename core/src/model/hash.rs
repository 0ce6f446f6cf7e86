//! A hash that may be stored.

use sha2::{Digest, Sha256};

/// The first eight bytes of SHA-256. Unlike the standard library's hashers, it is the same in every build.
///
/// ```
/// assert_eq!(evenkeel_core::model::stable_hash("abc"), 0xba78_16bf_8f01_cfea);
/// ```
pub fn stable_hash(text: &str) -> u64 {
    Sha256::digest(text)[..8].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}
