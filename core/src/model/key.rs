use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Json, Text};

/// A type of object. The version says which to prefer on the wire, and plays no part in comparisons.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(from = "TypeMeta", into = "TypeMeta")]
pub struct Kind {
    name: Text,
    group: Text,
    version: Text,
}

impl Kind {
    /// A kind known at compile time. The core group is `""`.
    pub const fn new(group: &'static str, version: &'static str, name: &'static str) -> Self {
        Self { name: Text::new_static(name), group: Text::new_static(group), version: Text::new_static(version) }
    }

    /// A kind as an object's `apiVersion` and `kind` name it.
    pub fn parse(api_version: &str, name: &str) -> Self {
        let (group, version) = split_api_version(api_version);
        Self { name: name.into(), group: group.into(), version: version.into() }
    }

    /// The kind that a manifest or a reference names.
    pub fn of(json: &Json) -> Self {
        Self::parse(json["apiVersion"].str(), json["kind"].str())
    }

    /// Such as `Deployment`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Such as `apps`.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// Such as `v1`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Such as `apps/v1`.
    pub fn api_version(&self) -> Text {
        if self.group.is_empty() {
            self.version.clone()
        } else {
            smol_str::format_smolstr!("{}/{}", self.group, self.version)
        }
    }

    /// The resource name by Kubernetes' own rule of thumb, such as `networkpolicies`. Only discovery knows for sure.
    pub fn plural(&self) -> String {
        let singular = self.name.to_lowercase();
        match singular.strip_suffix('y') {
            _ if singular == "endpoints" => singular,
            Some(stem) => format!("{stem}ies"),
            None if singular.ends_with('s') => format!("{singular}es"),
            None => format!("{singular}s"),
        }
    }

    /// The key of an object of this kind in a namespace.
    pub fn key(&self, namespace: impl Into<Text>, name: impl Into<Text>) -> Key {
        Key { kind: self.clone(), namespace: namespace.into(), name: name.into() }
    }

    /// The key of a cluster-scoped object of this kind.
    pub fn cluster_key(&self, name: impl Into<Text>) -> Key {
        self.key("", name)
    }
}

/// The group and the version.
pub(super) fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.group == other.group
    }
}

impl Eq for Kind {}

impl Hash for Kind {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name.hash(hasher);
    }
}

impl Ord for Kind {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(&other.name).then_with(|| self.group.cmp(&other.group))
    }
}

impl PartialOrd for Kind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.api_version(), self.name)
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TypeMeta {
    api_version: Text,
    kind: Text,
}

impl From<TypeMeta> for Kind {
    fn from(meta: TypeMeta) -> Self {
        Self::parse(&meta.api_version, &meta.kind)
    }
}

impl From<Kind> for TypeMeta {
    fn from(kind: Kind) -> Self {
        Self { api_version: kind.api_version(), kind: kind.name }
    }
}

/// The name of one object, whether or not it exists.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Key {
    /// Its type.
    #[serde(flatten)]
    pub kind: Kind,
    /// Empty for a cluster-scoped object.
    #[serde(default)]
    pub namespace: Text,
    /// Its `metadata.name`.
    pub name: Text,
}

/// `Kind namespace/name`, or `Kind name`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} {}{separator}{}", self.kind, self.namespace, self.name)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether a name can be a namespace's, a Service's or a volume's.
pub(crate) fn is_dns_label(name: &str) -> bool {
    (1..=63).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && name.trim_matches('-') == name
}
