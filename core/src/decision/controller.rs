use std::sync::Arc;

use super::{Access, Action, Definition, Facts, Metric, Observed, Secrecy, Unavailable};
use crate::model::{Key, Object, Source, Text, Time};

/// A call to decide: what to look at, and the time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// The [name](Controller::name) of the controller that decides.
    pub controller: &'static str,
    /// What it decides about. The object need not exist.
    pub subject: Key,
    /// The present.
    pub now: Time,
}

/// What to do about one subject, or the source without which there is no telling.
pub type Decision = Result<Vec<Action>, Unavailable>;

/// A piece of policy. It keeps nothing between calls.
pub trait Controller: Send + Sync {
    /// A unique name, for logs and metrics.
    fn name(&self) -> &'static str;

    /// Says what is wrong with the facts, if the process should refuse to start with them.
    fn check(&self, _facts: &Facts) -> Result<(), String> {
        Ok(())
    }

    /// The sources to watch from the start. A decision may read others, which are watched for as long as it does.
    fn watches(&self, facts: &Facts) -> Vec<Source>;

    /// The subjects to decide about whatever the cluster holds.
    fn standing_subjects(&self, _facts: &Facts) -> Vec<Key> {
        Vec::new()
    }

    /// The subjects that exist because this object, from one of the [`watches`](Self::watches), does.
    ///
    /// This is not a table of wake-ups: a subject is decided once when first named, and again whenever something
    /// that it read changes. It is forgotten when nothing names it and its decision is empty.
    fn subjects(&self, _object: &Object) -> Vec<Key> {
        Vec::new()
    }

    /// What to do about the event's subject. The actions may run in any order, or only in part.
    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision;

    /// The rights that it needs, beyond listing and watching its [`watches`](Self::watches). RBAC is derived from
    /// these, and the simulator fails a request that goes past them, unless there are none.
    fn access(&self, _facts: &Facts) -> Vec<Access> {
        Vec::new()
    }

    /// The name of the Lease that a process must hold to act for this controller.
    fn lease(&self) -> Text {
        format!("evenkeel-{}", self.name()).into()
    }

    /// The kinds that it owns.
    fn definitions(&self) -> Vec<Definition> {
        Vec::new()
    }

    /// Its own metrics, as of now.
    fn metrics(&self, _observed: &Observed<'_>) -> Vec<Metric> {
        Vec::new()
    }

    /// Where it may have copied secret values in this object. Secrets, wherever they are nested, need no marking.
    fn secrecy(&self, _object: &Object) -> Secrecy {
        Secrecy::None
    }

    /// The secret values that it can tell by their place among these objects. A copy can outlast its Secret's value.
    fn secret_copies(&self, _objects: &[&Object]) -> Vec<Text> {
        Vec::new()
    }
}

/// Controllers that are switched on together, under one name.
#[derive(Clone)]
pub struct Bundle {
    /// The name that `--controllers` and scenarios use.
    pub name: &'static str,
    /// The controllers.
    pub controllers: Vec<Arc<dyn Controller>>,
}

impl Bundle {
    /// Refuses a name that none of the `offered` bundles has, and says which there are.
    pub fn check_name<'a>(name: &str, offered: impl IntoIterator<Item = &'a Bundle>) -> Result<(), String> {
        let names: Vec<&str> = offered.into_iter().map(|bundle| bundle.name).collect();
        names.contains(&name).ok_or_else(|| format!("unknown controller {name:?}: choose from {}", names.join(", ")))
    }
}

/// All policy: what to do about an event, given what has been observed. A settled subject gets no write.
pub fn decide(observed: &Observed<'_>, event: &Event) -> Vec<Action> {
    let controller = observed.setup().controllers.iter().find(|controller| controller.name() == event.controller);
    match controller.map(|controller| controller.decide(observed, event)) {
        Some(Ok(actions)) => actions,
        Some(Err(unavailable)) => vec![unavailable.into()],
        None => Vec::new(),
    }
}
