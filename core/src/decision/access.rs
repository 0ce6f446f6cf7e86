use super::{Controller, Facts};
use crate::model::{Key, Kind, Text};

/// A right on the API server.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    /// Where; empty for everywhere.
    pub namespace: Text,
    /// On what; [`Access::ANY_KIND`] for anything.
    pub kind: Kind,
    /// Such as `status`; empty for the object itself.
    pub subresource: &'static str,
    /// The one name that it is for; empty for all. RBAC cannot limit `create` by name.
    pub name: Text,
    /// RBAC's verbs.
    pub verbs: &'static [&'static str],
}

impl Access {
    /// Stands for every kind, for a controller that learns its kinds from its users. They can name any namespace
    /// too, so such a controller may ask anywhere, and has to cope with a refusal.
    pub const ANY_KIND: Kind = Kind::new("*", "*", "*");

    /// A right on all objects of a kind in one namespace, or in all if that is empty.
    pub fn to(verbs: &'static [&'static str], kind: Kind, namespace: impl Into<Text>) -> Self {
        Self { namespace: namespace.into(), kind, subresource: "", name: Text::default(), verbs }
    }

    /// A right on one object.
    pub fn to_only(verbs: &'static [&'static str], key: &Key) -> Self {
        Self { name: key.name.clone(), ..Self::to(verbs, key.kind.clone(), key.namespace.clone()) }
    }

    /// Moves the right to a subresource.
    pub fn subresource(self, subresource: &'static str) -> Self {
        Self { subresource, ..self }
    }

    /// Every right that a controller needs.
    pub fn needed_by(controller: &dyn Controller, facts: &Facts) -> Vec<Self> {
        let watches = controller.watches(facts).into_iter();
        let reads = watches
            .map(|source| Self { name: source.name, ..Self::to(&["list", "watch"], source.kind, source.namespace) });
        reads.chain(controller.access(facts)).collect()
    }

    /// Whether this allows a request. An empty namespace or name in `target` asks for all.
    pub fn allows(&self, verb: &str, target: &Key, subresource: &str) -> bool {
        let is_here = self.namespace.is_empty() || self.namespace == target.namespace;
        self.verbs.contains(&verb)
            && self.subresource == subresource
            && (self.kind == Self::ANY_KIND || (self.kind == target.kind && is_here))
            && (self.name.is_empty() || self.name == target.name)
    }
}
