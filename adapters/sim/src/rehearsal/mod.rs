//! Playing a cluster's dump forward: what a change would do, and why something waits.

mod cluster;
mod gap;
mod naming;
mod plan;
mod playing;
mod redaction;
mod why;

use std::collections::BTreeMap;

pub use cluster::Rehearsal;
use evenkeel_core::prelude::*;
pub use gap::Gap;
pub use plan::{Hazard, Plan};
pub use why::{Explanation, Link};

/// A change to rehearse, and what to assume. The default previews taking over from the Go operator.
#[derive(Clone, Default)]
pub struct Proposal {
    /// The bundles of controllers to run; if none, those that the dump is about.
    pub controllers: Vec<String>,
    /// The release to run as; if none, the one that the cluster reports.
    pub release: Option<Text>,
    /// That release's sample content.
    pub content: Option<Content>,
    /// The operator's environment variables.
    pub variables: BTreeMap<Text, Text>,
    /// Objects to apply.
    pub apply: Vec<Object>,
    /// The namespace for those of them that need one and name none.
    pub namespace: Option<String>,
    /// Objects to delete.
    pub delete: Vec<Named>,
    /// The actors that are not to run; `all` for every one.
    pub without: Vec<String>,
    /// The present; if none, the latest time in the dump.
    pub at: Option<Time>,
}

/// An object as it is named on a command line.
#[derive(Clone, Debug)]
pub struct Named {
    /// `KIND/NAME` or `KIND/NAMESPACE/NAME`.
    pub path: String,
    /// Its namespace, if that was given apart.
    pub namespace: Option<String>,
}
