//! What the server's bytes mean.

use evenkeel_core::prelude::*;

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

pub(crate) fn parse(bytes: &[u8]) -> Result<Json, ApiError> {
    serde_json::from_slice(bytes)
        .map_err(|error| ApiError::no_reply(format!("the server's reply is not JSON: {error}")))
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

/// List items and metadata-only replies do not say their kind, so it is written in. Nothing reads `managedFields`,
/// and merge patches leave it alone, so it is not kept.
pub(crate) fn object(kind: &Kind, mut json: Json) -> Object {
    json["metadata"].remove("managedFields");
    let (meta, is_partial) = (&json["metadata"], json["kind"] == "PartialObjectMetadata");
    let object = Object::named(kind.key(meta["namespace"].text(), meta["name"].text()), json);
    if is_partial { object.metadata_only() } else { object }
}

pub(crate) fn version_of(json: &Json) -> u128 {
    json["metadata"]["resourceVersion"].str().parse().unwrap_or_default()
}
