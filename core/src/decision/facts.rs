use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Content, Controller};
use crate::model::Text;

/// What one operator process runs, fixed until it restarts.
#[derive(Clone, Default)]
pub struct Setup {
    /// The policy.
    pub controllers: Vec<Arc<dyn Controller>>,
    /// What it knows about itself.
    pub facts: Facts,
}

/// What a process knows about itself. The shell gathers these at start.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The release version.
    pub release: Text,
    /// The namespace that the operator runs in.
    pub namespace: Text,
    /// The process's environment variables.
    pub variables: BTreeMap<Text, Text>,
    /// The objects that its release ships, for any controller to install.
    pub content: Content,
    /// The host's architecture as Go names it, such as `amd64`.
    pub architecture: Text,
    /// Whether the default route is IPv6 only.
    pub ipv6: bool,
    /// Whether it serves metrics, which may take watches of their own.
    pub serves_metrics: bool,
}

impl Facts {
    /// What these environment variables say. `namespace` is the one to assume if none of them names another.
    pub fn from_variables(variables: BTreeMap<Text, Text>, namespace: &str) -> Self {
        let set = |name: &str| variables.get(name).filter(|value| !value.is_empty()).cloned();
        let namespace = set("OPERATOR_NAMESPACE").or_else(|| set("POD_NAMESPACE")).unwrap_or_else(|| namespace.into());
        Self { release: set("RELEASE_VERSION").unwrap_or_default(), namespace, variables, ..Self::default() }
    }

    /// The value of an environment variable.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(Text::as_str)
    }

    /// The namespaces in `WATCH_NAMESPACE`, or `unset` without it. "All" is one empty name, as a
    /// [`Source`](crate::model::Source) takes it.
    pub fn watched_namespaces(&self, unset: &str) -> Vec<Text> {
        let listed = self.variable("WATCH_NAMESPACE").unwrap_or(unset).split(',').map(str::trim);
        let mut namespaces: Vec<Text> = listed.filter(|name| !name.is_empty()).map(Text::from).collect();
        namespaces.sort();
        namespaces.dedup();
        if namespaces.is_empty() { vec![Text::default()] } else { namespaces }
    }
}
