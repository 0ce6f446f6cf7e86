//! Kubernetes objects, and the calls that an API server answers.

mod call;
mod error;
mod hash;
mod json;
mod json_serde;
mod key;
pub mod kinds;
mod merge_patch;
mod object;
mod quantity;
mod recipe;
mod source;
mod time;
pub mod yaml;

pub use call::{Call, Listing, Part, Propagation, Reply};
pub use error::ApiError;
pub use hash::stable_hash;
pub use json::{Json, Map};
pub use json_serde::DecodeError;
pub(crate) use key::is_dns_label;
pub use key::{Key, Kind};
pub(crate) use object::LAST_APPLIED;
pub use object::{InvalidObject, Object, secret_text};
pub use quantity::Quantity;
pub use recipe::{Entropy, Recipe};
pub use source::{Index, LabelRule, Source};
pub use time::{Duration, Time, parse_time, timestamp};

/// An immutable string that is free to clone.
pub type Text = smol_str::SmolStr;
