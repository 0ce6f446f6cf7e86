//! Where the server keeps a kind.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use evenkeel_core::prelude::*;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::Client;

/// Names come from users' objects, and must stay one segment of the path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// A kind, in the version that the server serves.
#[derive(Clone)]
pub struct Resource {
    /// The kind and version.
    pub kind: Kind,
    /// Its name in URLs and RBAC rules.
    pub plural: Text,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
    /// The object of this kind that was read last.
    pub(crate) latest: Arc<Mutex<Json>>,
}

fn segment(text: &str) -> String {
    match text {
        "." | ".." => text.replace('.', "%252E"),
        _ => utf8_percent_encode(text, ESCAPED).to_string(),
    }
}

fn root(group: &str, version: &str) -> String {
    if group.is_empty() {
        format!("/api/{}", segment(version))
    } else {
        format!("/apis/{}/{}", segment(group), segment(version))
    }
}

impl Resource {
    pub(crate) fn collection(&self, namespace: &str) -> String {
        let root = root(self.kind.group(), self.kind.version());
        match self.namespaced && !namespace.is_empty() {
            true => format!("{root}/namespaces/{}/{}", segment(namespace), self.plural),
            false => format!("{root}/{}", self.plural),
        }
    }

    pub(crate) fn path(&self, key: &Key) -> String {
        format!("{}/{}", self.collection(&key.namespace), segment(&key.name))
    }
}

type Known = Arc<tokio::sync::Mutex<Vec<Resource>>>;

/// What is known of each group version that was asked for. Each has its own lock, so that callers share one lookup
/// and a hanging API holds up only its own.
#[derive(Default)]
pub(crate) struct Discovery(Mutex<BTreeMap<Text, Known>>);

impl Discovery {
    fn of(&self, kind: &Kind) -> Known {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(kind.api_version()).or_default().clone()
    }

    pub(crate) fn forget(&self, kind: &Kind) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|api_version, _| Kind::parse(api_version, "").group() != kind.group());
    }
}

impl Client {
    /// Finds a kind, in the version that it names if that is served, and otherwise in the server's preferred one.
    pub async fn resolve(&self, kind: &Kind) -> Result<Resource, ApiError> {
        let known = self.discovery.of(kind);
        let mut known = known.lock().await;
        let find = |resources: &[Resource]| resources.iter().find(|resource| resource.kind == *kind).cloned();
        if let Some(resource) = find(&known) {
            return Ok(resource);
        }
        *known = self.resources(kind, kind.version()).await?;
        if find(&known).is_none() && !kind.group().is_empty() {
            let group = self.discover(&format!("/apis/{}", segment(kind.group())), kind).await?;
            let versions = group["versions"].items().iter().map(|version| version["version"].str());
            for version in versions.filter(|version| *version != kind.version()) {
                if let Some(resource) = find(&self.resources(kind, version).await?) {
                    known.push(resource);
                    break;
                }
            }
        }
        find(&known).ok_or_else(|| ApiError::not_served(kind))
    }

    /// Answers [`Question::Serves`].
    pub(crate) async fn serves(&self, kind: &Kind) -> Result<(), ApiError> {
        match kind.name() {
            "" if self.resources(kind, kind.version()).await?.is_empty() => Err(ApiError::not_served(kind)),
            "" => Ok(()),
            _ => self.resolve(kind).await.map(drop),
        }
    }

    async fn resources(&self, kind: &Kind, version: &str) -> Result<Vec<Resource>, ApiError> {
        let list = self.discover(&root(kind.group(), version), kind).await?;
        let resource = |entry: &Json| Resource {
            kind: Kind::parse(list["groupVersion"].str(), entry["kind"].str()),
            plural: entry["name"].text(),
            namespaced: entry["namespaced"].is_true(),
            latest: Arc::default(),
        };
        Ok(list["resources"].items().iter().filter(|entry| !entry["name"].str().contains('/')).map(resource).collect())
    }

    async fn discover(&self, path: &str, kind: &Kind) -> Result<Json, ApiError> {
        match self.fetch(http::Request::get(path), None, kind).await {
            Err(error) if error.code == 404 => Ok(Json::Null),
            other => other,
        }
    }
}
