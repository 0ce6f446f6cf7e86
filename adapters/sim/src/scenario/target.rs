use std::fmt;

use evenkeel_core::prelude::*;

use crate::actors::Stage;
use crate::api::ApiServer;

/// One object or several, written `Kind namespace/name` or `Kind name`. Either name may end in `*`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target(Key);

fn fits(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}

impl From<Key> for Target {
    fn from(key: Key) -> Self {
        Self(key)
    }
}

impl Target {
    /// Reads a target whose kind the server knows. The kind may be `Kind.group`.
    pub fn parse(text: &str, server: &ApiServer) -> Result<Self, String> {
        let [kind, path] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(format!("{text:?} should be like `Kind namespace/name` or `Kind name`"));
        };
        let rules = server.resolve(kind)?;
        match (path.split_once('/'), rules.namespaced) {
            (Some((namespace, name)), true) => Ok(Self(rules.kind.key(namespace, name))),
            (None, false) => Ok(Self(rules.kind.cluster_key(path))),
            (None, true) => Err(format!("a {kind} lives in a namespace: write `{kind} NAMESPACE/{path}`")),
            (Some((_, name)), false) => Err(format!("a {kind} has no namespace: write `{kind} {name}`")),
        }
    }

    /// The objects that fit at present.
    pub fn find(&self, stage: &mut Stage<'_>) -> Vec<Object> {
        let Key { kind, namespace, name } = &self.0;
        if !(namespace.ends_with('*') || name.ends_with('*')) {
            return stage.get(&self.0).into_iter().collect();
        }
        let mut objects =
            stage.list(Source::within(kind.clone(), if namespace.ends_with('*') { "" } else { namespace }));
        objects.retain(|object| fits(namespace, object.namespace()) && fits(name, object.name()));
        objects
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
