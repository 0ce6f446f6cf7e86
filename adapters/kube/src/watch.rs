//! One source, listed and then followed.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use evenkeel_core::engine::WatchEvent;
use evenkeel_core::model::{ApiError, Json, Listing, Source};
use futures_util::TryStreamExt;
use http_body_util::BodyExt;
use tokio::io::AsyncBufReadExt;
use tokio_util::io::StreamReader;

use crate::client::{DEADLINE, select, within_deadline};
use crate::{Client, wire};

/// How long the server is asked to keep one stream open. Silence for much longer means a dead connection.
const STREAM_LIFE: Duration = Duration::from_secs(300);
/// A stream that ends sooner than this with nothing said was refused in all but name.
const SHORTEST_LIFE: Duration = Duration::from_secs(1);
/// How long a server may put a watch off before that counts as a failure. Until then the watch only lags.
const LONGEST_DEFERRAL: Duration = Duration::from_secs(3);

/// What a watch reports.
#[derive(Debug)]
pub enum Update {
    /// The whole source.
    Listed(Listing),
    /// A change to one object.
    Changed(WatchEvent),
}

impl Client {
    /// Lists a source and follows it until something fails. It lists again when the server has lost the history.
    pub async fn watch(&self, source: &Source, report: impl Fn(Update)) -> Result<Infallible, ApiError> {
        loop {
            let listing = self.list(source).await?;
            let listed = listing.version;
            report(Update::Listed(listing));
            let (mut version, since) = (listed, Instant::now());
            let lost = loop {
                if let Err(error) = self.follow_when_ready(source, &mut version, &report).await {
                    break error;
                }
            };
            if lost.code != 410 || (version == listed && since.elapsed() < SHORTEST_LIFE) {
                self.learn_from(&lost, &source.kind);
                return Err(lost);
            }
        }
    }

    /// The server answers 429 while it fills its own cache of a kind: for a new CRD, and after it restarts.
    async fn follow_when_ready(
        &self,
        source: &Source,
        version: &mut u128,
        report: &impl Fn(Update),
    ) -> Result<(), ApiError> {
        let mut waited = Duration::ZERO;
        loop {
            let Err(error) = self.follow(source, version, report).await else { return Ok(()) };
            let pause = error.retry_after.and_then(|it| it.to_std().ok()).unwrap_or_default().max(SHORTEST_LIFE);
            waited += pause;
            if error.code != 429 || waited > LONGEST_DEFERRAL {
                return Err(error);
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// Reads one stream to its end, moving `version` along.
    async fn follow(&self, source: &Source, version: &mut u128, report: &impl Fn(Update)) -> Result<(), ApiError> {
        let (resource, from, started) = (self.resolve(&source.kind).await?, *version, Instant::now());
        let (resume, life) = (from.to_string(), STREAM_LIFE.as_secs().to_string());
        let parameters = [
            ("watch", "true"),
            ("allowWatchBookmarks", "true"),
            ("resourceVersion", &resume),
            ("timeoutSeconds", &life),
        ];
        let request = select(&resource.collection(&source.namespace), source, &parameters, "PartialObjectMetadata");
        let body = within_deadline(self.send(request, None, &source.kind)).await?;
        let mut lines = StreamReader::new(body.into_data_stream().map_err(std::io::Error::other)).lines();
        // However the stream ends, the next one takes up where it left off, or says why it cannot.
        while let Ok(Ok(Some(line))) = tokio::time::timeout(STREAM_LIFE + DEADLINE, lines.next_line()).await {
            let Ok(mut event) = wire::parse::<Json>(line.as_bytes()) else { break };
            let json = event.remove("object").unwrap_or_default();
            if event["type"] == "ERROR" {
                let code = json["code"].as_i64().and_then(|code| code.try_into().ok()).unwrap_or(500);
                return Err(wire::refusal(code, &json, None, &source.kind));
            }
            *version = wire::version_in(&json["metadata"]);
            match event["type"].str() {
                "ADDED" | "MODIFIED" => report(Update::Changed(WatchEvent::Applied(wire::object(&resource, json)))),
                "DELETED" => report(Update::Changed(WatchEvent::Deleted(wire::object(&resource, json)))),
                _ => {}
            }
        }
        if *version == from && started.elapsed() < SHORTEST_LIFE {
            return Err(ApiError::no_reply("the server closed the watch at once"));
        }
        Ok(())
    }
}
