//! Requests, each made once and under a deadline.

use std::path::Path;
use std::sync::Arc;

use evenkeel_core::engine::Request;
use evenkeel_core::prelude::*;
use http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::request::Builder;
use http_body_util::BodyExt;
use kube::client::Body;
use kube::config::{Config, KubeConfigOptions, Kubeconfig};
use serde::de::DeserializeOwned;

use crate::discovery::Discovery;
use crate::wire;

/// A little over the server's own, so that its verdict arrives first.
pub(crate) const DEADLINE: std::time::Duration = std::time::Duration::from_secs(65);
const PAGE_SIZE: &str = "500";

/// There is no usable kubeconfig or service account.
#[derive(Debug, thiserror::Error)]
#[error("cannot set up a connection to the cluster")]
pub struct ConnectError(#[source] Box<dyn std::error::Error + Send + Sync>);

/// A connection to one API server. Free to clone.
#[derive(Clone)]
pub struct Client {
    pub(crate) http: kube::Client,
    pub(crate) discovery: Arc<Discovery>,
    may_probe: bool,
}

pub(crate) async fn within_deadline<T>(work: impl Future<Output = Result<T, ApiError>>) -> Result<T, ApiError> {
    tokio::time::timeout(DEADLINE, work).await.unwrap_or_else(|_| Err(ApiError::no_reply("the request timed out")))
}

/// The request for a source's objects. `shape` is what to ask for if it wants only metadata.
pub(crate) fn select(collection: &str, source: &Source, parameters: &[(&str, &str)], shape: &str) -> Builder {
    let name = if source.name.is_empty() {
        String::new()
    } else {
        format!("metadata.name={}", source.name.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\="))
    };
    let labels = source.label_selector();
    let selectors = [("fieldSelector", name.as_str()), ("labelSelector", labels.as_str())];
    let pairs = selectors.iter().chain(parameters).filter(|(_, value)| !value.is_empty());
    let request = http::Request::get(format!(
        "{collection}?{}",
        form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
    ));
    if source.metadata_only {
        request.header(ACCEPT, format!("application/json;as={shape};g=meta.k8s.io;v=v1"))
    } else {
        request
    }
}

impl Client {
    /// Connects with the given kubeconfig; without one, as `KUBECONFIG`, `~/.kube/config` or the pod's account says.
    pub async fn connect(kubeconfig: Option<&Path>) -> Result<Self, ConnectError> {
        let connect = async {
            let mut config = match kubeconfig {
                Some(path) => {
                    Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &KubeConfigOptions::default()).await?
                }
                None => Config::infer().await?,
            };
            config.default_retry = false;
            // The server names the manager of our fields after this.
            config.headers.push((USER_AGENT, concat!("evenkeel/", env!("CARGO_PKG_VERSION")).try_into()?));
            Ok(Self { http: config.try_into()?, discovery: Arc::default(), may_probe: true })
        };
        connect.await.map_err(ConnectError)
    }

    /// A client that talks to nobody but the API server: its probes fail without being sent.
    pub fn without_probes(self) -> Self {
        Self { may_probe: false, ..self }
    }

    /// The pod's namespace, or the kubeconfig context's.
    pub fn namespace(&self) -> &str {
        self.http.default_namespace()
    }

    /// Does what the engine asked for.
    pub async fn perform(&self, request: &Request) -> Result<Reply, ApiError> {
        match request {
            Request::Write(call) => self.execute(call).await,
            Request::Ask(Question::Get(key)) => self.execute(&Call::Get(key.clone())).await,
            Request::Ask(Question::List(source)) => self.list(source).await.map(Reply::List),
            Request::Ask(Question::Serves(kind)) => self.serves(kind).await.map(|()| Reply::Done),
            Request::Ask(Question::Exec { pod, container, command }) => self.exec(pod, container, command).await,
            Request::Ask(Question::Probe(_)) if !self.may_probe => Err(ApiError::no_reply("it was not probed")),
            Request::Ask(Question::Probe(target)) => crate::probe::handshake(target).await.map(|()| Reply::Done),
        }
    }

    /// Makes one call.
    pub async fn execute(&self, call: &Call) -> Result<Reply, ApiError> {
        let resource = self.resolve(call.kind()).await?;
        let (request, body) = match call {
            Call::List(source) => return self.list(source).await.map(Reply::List),
            Call::Get(key) => (http::Request::get(resource.path(key)), None),
            Call::Create(object) => {
                (http::Request::post(resource.collection(object.namespace())), Some(object.json().clone()))
            }
            Call::Generate(secret, recipes) => {
                let filled = Recipe::fill(recipes, secret, &mut |bytes| {
                    getrandom::fill(bytes).map_err(|error| ApiError::no_reply(format!("no random numbers: {error}")))
                })?;
                (http::Request::post(resource.collection(secret.namespace())), Some(filled.json().clone()))
            }
            Call::Patch { key, part, patch } => {
                let subresource = match part {
                    Part::Main => "",
                    Part::Status => "/status",
                    Part::Finalize => "/finalize",
                };
                (
                    http::Request::patch(resource.path(key) + subresource)
                        .header(CONTENT_TYPE, "application/merge-patch+json"),
                    Some(patch.clone()),
                )
            }
            Call::Delete { key, guard, propagation } => {
                let preconditions =
                    guard.as_ref().map(|(uid, version)| json!({"uid": uid, "resourceVersion": version.to_string()}));
                (
                    http::Request::delete(resource.path(key)),
                    Some(json!({"propagationPolicy": propagation, "preconditions": preconditions})),
                )
            }
        };
        let json: Json = self
            .fetch(request, body.as_ref(), call.kind())
            .await
            .inspect_err(|error| self.learn_from(error, call.kind()))?;
        let is_status = json["kind"] == "Status";
        let object = wire::object(&resource, json);
        Ok(match call {
            // Some kinds answer a deletion with the object as it last was.
            Call::Delete { .. } if is_status || !object.is_terminating() => Reply::Gone,
            Call::Delete { .. } | Call::Patch { .. } => Reply::after_write(object),
            _ => Reply::Object(object),
        })
    }

    /// Lists a source as it is now, page by page.
    pub async fn list(&self, source: &Source) -> Result<Listing, ApiError> {
        let resource = self.resolve(&source.kind).await?;
        let (mut objects, mut next) = (Vec::new(), Text::default());
        loop {
            let parameters = [("limit", PAGE_SIZE), ("continue", &next)];
            let request =
                select(&resource.collection(&source.namespace), source, &parameters, "PartialObjectMetadataList");
            let page: wire::Page = self
                .fetch(request, None, &source.kind)
                .await
                .inspect_err(|error| self.learn_from(error, &source.kind))?;
            objects.extend(page.items.into_iter().flatten().map(|item| wire::object(&resource, item)));
            next = page.metadata["continue"].text();
            if next.is_empty() {
                return Ok(Listing { objects, version: wire::version_in(&page.metadata) });
            }
        }
    }

    /// A kind that has stopped being served may come back in another version.
    pub(crate) fn learn_from(&self, error: &ApiError, kind: &Kind) {
        if error.is_not_served() {
            self.discovery.forget(kind);
        }
    }

    pub(crate) async fn fetch<T: DeserializeOwned>(
        &self,
        request: Builder,
        body: Option<&Json>,
        kind: &Kind,
    ) -> Result<T, ApiError> {
        within_deadline(async {
            wire::parse(&self.send(request, body, kind).await?.collect().await.map_err(wire::no_reply)?.to_bytes())
        })
        .await
    }

    /// Sends a request, and returns the body of a reply that is not a refusal.
    pub(crate) async fn send(&self, request: Builder, body: Option<&Json>, kind: &Kind) -> Result<Body, ApiError> {
        let mut request =
            request.body(Body::from(body.map_or_default(Json::to_string).into_bytes())).map_err(wire::no_reply)?;
        request.headers_mut().entry(CONTENT_TYPE).or_insert(http::HeaderValue::from_static("application/json"));
        let (head, body) = self.http.send(request).await.map_err(wire::no_reply)?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        let status = wire::parse(&body.collect().await.map_err(wire::no_reply)?.to_bytes()).unwrap_or_default();
        let retry_after = head.headers.get(RETRY_AFTER).and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        Err(wire::refusal(head.status.as_u16(), &status, retry_after, kind))
    }
}
