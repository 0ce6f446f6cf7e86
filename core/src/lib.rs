//! The pure core of evenkeel. It does no I/O, and has no clock, randomness or environment: all of these arrive as
//! arguments, so the code that runs in a cluster is the code that the simulator crashes at every step.
//!
//! - [`model`]: Kubernetes objects and the calls that an API server answers.
//! - [`decision`]: [`decide`], what it may look at and what it may ask for.
//! - [`edit`]: what every controller does alike: conditions, finalizers, "make it look like that".
//! - [`controllers`]: the policy.
//! - [`engine`]: the caches, queue and timers that turn decisions into requests.

pub mod controllers;
pub mod decision;
pub mod edit;
pub mod engine;
pub mod model;

pub use decision::decide;

/// What a controller needs.
pub mod prelude {
    pub use crate::decision::*;
    pub use crate::edit::*;
    pub use crate::json;
    pub use crate::model::*;
}

#[doc(hidden)]
pub use serde_json;
