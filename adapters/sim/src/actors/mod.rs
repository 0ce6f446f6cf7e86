//! Everyone in a cluster but the operator. Actors see only a [`Cluster`], so they can also play on a real one.

mod cast;
mod claim_protection;
mod garbage_collector;
mod namespace_controller;
mod stage;

pub use cast::Cast;
use dyn_clone::DynClone;
use evenkeel_core::prelude::*;
pub use stage::{Cluster, Stage};

use crate::api::Change;

/// Another controller, an agent, or a service outside the cluster.
pub trait Actor: DynClone + Send + Sync {
    /// Its name in timelines and scenarios, such as `importer`.
    fn name(&self) -> &'static str;

    /// What it does, in a phrase that follows its name. Plans list this among their assumptions.
    fn role(&self) -> &'static str;

    /// The subjects that a change gives it cause to look at.
    fn concerns(&mut self, change: &Change) -> Vec<Key>;

    /// Takes one step about a subject. It should act on what it finds, not on what woke it.
    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>);

    /// Answers a question of the operator's that is not for the API server, if this is who would.
    fn answer(&mut self, _question: &Question, _stage: &mut Stage<'_>) -> Option<Result<Reply, ApiError>> {
        None
    }
}

dyn_clone::clone_trait_object!(Actor);

/// The actors that any cluster has.
pub fn builtin() -> Vec<Box<dyn Actor>> {
    vec![
        Box::<garbage_collector::GarbageCollector>::default(),
        Box::<namespace_controller::NamespaceController>::default(),
        Box::<claim_protection::ClaimProtection>::default(),
    ]
}
