use evenkeel_core::prelude::*;
use serde::Serialize;

/// Something that is needed and not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    /// What.
    pub missing: String,
    /// How to get it.
    pub remedy: String,
    /// Whether a snapshot would have it.
    #[serde(skip)]
    pub is_in_snapshots: bool,
}

impl Gap {
    pub(super) fn uncollected(Source { kind, namespace, .. }: &Source) -> Self {
        let source = Source::within(kind.clone(), namespace.clone());
        Self { missing: source.to_string(), remedy: collect(kind, namespace, ""), is_in_snapshots: true }
    }

    pub(super) fn values_of(secret: &Key) -> Self {
        Self {
            missing: format!("the real values of {secret}"),
            remedy: collect(&secret.kind, &secret.namespace, &secret.name),
            is_in_snapshots: false,
        }
    }

    pub(super) fn content() -> Self {
        Self {
            missing: "the release's sample content".into(),
            remedy: "add --content DIR".into(),
            is_in_snapshots: false,
        }
    }
}

/// Unlike a plain `kubectl get`, this names the kind of an empty list.
fn collect(kind: &Kind, namespace: &str, name: &str) -> String {
    let root = if kind.group().is_empty() { "api" } else { "apis" };
    let scope = if namespace.is_empty() { String::new() } else { format!("namespaces/{namespace}/") };
    let path = format!("/{root}/{}/{scope}{}/{name}", kind.api_version(), kind.plural());
    // An empty list does not say which namespace it is from, so the file's name does.
    let file = format!(
        "{}@{namespace}.json",
        if name.is_empty() { kind.plural() } else { format!("{}-{name}", kind.plural()) }
    );
    format!("kubectl get --raw {} > {}", quoted(path.trim_end_matches('/')), quoted(&file.replace('/', "-")))
}

/// Names come from the dump, and the command is there to be pasted into a shell.
fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| "''".into(), Into::into)
}
