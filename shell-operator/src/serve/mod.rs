//! `/healthz`, `/readyz` and `/metrics`. The main loop gives every answer, so a stuck loop fails its probes.

mod metrics;
mod tls;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use evenkeel_core::engine::Engine;
use hyper::header::CONTENT_TYPE;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
pub(crate) use metrics::Tally;
use tls::Tls;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc, oneshot};

use crate::cli::Address;

const MOST_CONNECTIONS: usize = 256;
/// How long a client gets for its handshake, and for each request's head.
const PATIENCE: Duration = Duration::from_secs(10);

/// The listeners, seen from the main loop.
pub(crate) struct Server(mpsc::Receiver<Inquiry>);

/// A request that waits for the main loop.
pub(crate) struct Inquiry {
    path: String,
    reply: oneshot::Sender<Response<String>>,
}

impl Server {
    pub(crate) async fn start(addresses: impl Iterator<Item = &Address>, config: Option<&Path>) -> Result<Self> {
        let (sender, receiver) = mpsc::channel(MOST_CONNECTIONS);
        let secure = config.map(Tls::configure).transpose()?.map(|(address, tls)| (address, Some(Arc::new(tls))));
        for (Address(choices), tls) in addresses.map(|address| (address.clone(), None)).chain(secure) {
            if let Some(first) = choices.first() {
                let listener =
                    TcpListener::bind(&choices[..]).await.with_context(|| format!("cannot listen on {first}"))?;
                tokio::spawn(accept(listener, tls, sender.clone()));
            }
        }
        Ok(Self(receiver))
    }

    pub(crate) fn is_listening(&self) -> bool {
        !self.0.is_closed()
    }

    pub(crate) async fn next_inquiry(&mut self) -> Inquiry {
        match self.0.recv().await {
            Some(inquiry) => inquiry,
            None => std::future::pending().await,
        }
    }
}

impl Inquiry {
    pub(crate) fn answer(self, engine: &Engine, tally: &Tally) {
        let plain = "text/plain; charset=utf-8";
        let (status, content_type, body) = match self.path.as_str() {
            "/metrics" => (StatusCode::OK, metrics::CONTENT_TYPE, tally.render(engine)),
            "/readyz" if !engine.is_ready() => (
                StatusCode::SERVICE_UNAVAILABLE,
                plain,
                engine.unsynced().map(|(source, _)| format!("cannot read {source}\n")).collect(),
            ),
            "/healthz" | "/readyz" => (StatusCode::OK, plain, "ok\n".into()),
            _ => (StatusCode::NOT_FOUND, plain, "there is /healthz, /readyz and /metrics\n".into()),
        };
        let mut response = Response::new(body);
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, hyper::header::HeaderValue::from_static(content_type));
        let _client_left = self.reply.send(response);
    }
}

async fn accept(listener: TcpListener, tls: Option<Arc<Tls>>, inquiries: mpsc::Sender<Inquiry>) {
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            // Most likely the process is out of file descriptors for the moment.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (tls, inquiries) = (tls.clone(), inquiries.clone());
        tokio::spawn(async move {
            let _place = place;
            let Some(tls) = tls else { return converse(socket, inquiries).await };
            if let Ok(Ok(stream)) = tokio::time::timeout(PATIENCE, tls.acceptor().accept(socket)).await {
                converse(stream, inquiries).await;
            }
        });
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, inquiries: mpsc::Sender<Inquiry>) {
    let service = hyper::service::service_fn(|request: Request<_>| {
        let (inquiries, (reply, response)) = (inquiries.clone(), oneshot::channel());
        async move {
            let _stopping = inquiries.send(Inquiry { path: request.uri().path().into(), reply }).await;
            response.await
        }
    });
    let mut http = hyper::server::conn::http1::Builder::new();
    let _client_left = http
        .timer(TokioTimer::new())
        .header_read_timeout(PATIENCE)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}
