//! What the server's bytes mean.

use std::sync::PoisonError;

use evenkeel_core::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::discovery::Resource;

/// One page of a list.
#[derive(Deserialize)]
pub(crate) struct Page {
    pub(crate) metadata: Json,
    pub(crate) items: Option<Vec<Item>>,
}

/// An object that loses its `managedFields` as soon as it is parsed, since a whole page of them is large.
#[derive(Deserialize)]
#[serde(from = "Json")]
pub(crate) struct Item(Json);

/// Nothing reads them, and merge patches leave them alone.
impl From<Json> for Item {
    fn from(mut json: Json) -> Self {
        json["metadata"].remove("managedFields");
        Self(json)
    }
}

/// An error with all its causes, which is where the useful part is.
pub(crate) fn no_reply(error: impl std::error::Error) -> ApiError {
    let mut message = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    ApiError::no_reply(format!("cannot reach the server: {message}"))
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ApiError> {
    serde_json::from_slice(bytes).map_err(|error| {
        ApiError::no_reply(format!("the server's reply is not the JSON that was asked for, at byte {}", error.column()))
    })
}

/// A refusal. A 404 that names no object is about the URL, and so about the kind.
pub(crate) fn refusal(code: u16, status: &Json, retry_after: Option<i64>, kind: &Kind) -> ApiError {
    if code == 404 && status["details"]["name"].is_empty() {
        return ApiError::not_served(kind);
    }
    let standard = http::StatusCode::from_u16(code).ok().and_then(|code| code.canonical_reason()).unwrap_or_default();
    let is_status = status["kind"] == "Status";
    let reason = if is_status { status["reason"].text() } else { standard.replace(' ', "").into() };
    let message = if is_status { status["message"].text() } else { format!("{code} {standard}").into() };
    let seconds = retry_after.or(status["details"]["retryAfterSeconds"].as_i64());
    ApiError { code, reason, message, retry_after: seconds.map(|seconds| Duration::seconds(seconds.clamp(0, 600))) }
}

/// List items and metadata-only replies do not say their kind, so it is written in.
pub(crate) fn object(resource: &Resource, item: impl Into<Item>) -> Object {
    let Item(mut json) = item.into();
    // Objects of a kind are much alike, and the cache keeps them all.
    let mut latest = resource.latest.lock().unwrap_or_else(PoisonError::into_inner);
    json.share_with(&latest);
    let (meta, is_partial) = (&json["metadata"], json["kind"] == "PartialObjectMetadata");
    let object = Object::named(resource.kind.key(meta["namespace"].text(), meta["name"].text()), json);
    let object = if is_partial { object.metadata_only() } else { object };
    *latest = object.json().clone();
    object
}

pub(crate) fn version_in(metadata: &Json) -> u128 {
    metadata["resourceVersion"].str().parse().unwrap_or_default()
}
