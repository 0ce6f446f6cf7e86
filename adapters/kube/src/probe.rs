//! Whether a registry can be reached.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use evenkeel_core::model::ApiError;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

const PATIENCE: Duration = Duration::from_secs(15);

/// Connects to `host:port` and completes a TLS handshake, verified against the system's roots.
pub(crate) async fn handshake(target: &str) -> Result<(), ApiError> {
    let attempt = async {
        let host = target.rsplit_once(':').map_or(target, |(host, _)| host).trim_matches(['[', ']']);
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        let stream = TcpStream::connect(target).await?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        #[expect(deprecated, reason = "ring is the provider that kube links, and the probe sends no data")]
        let builder = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()));
        let builder = builder.with_safe_default_protocol_versions().map_err(io::Error::other)?;
        let config = builder.with_root_certificates(roots).with_no_client_auth();
        TlsConnector::from(Arc::new(config)).connect(name, stream).await.map(drop)
    };
    let result = tokio::time::timeout(PATIENCE, attempt).await.unwrap_or_else(|elapsed| Err(elapsed.into()));
    result.map_err(|error| ApiError::no_reply(error.to_string()))
}
