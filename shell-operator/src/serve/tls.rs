//! Serving over TLS as OpenShift's `GenericControllerConfig` describes it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use evenkeel_core::model::yaml;
use serde::Deserialize;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto, version};
use tracing::warn;

use crate::cli::Address;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ServingInfo {
    bind_address: String,
    cert_file: String,
    key_file: String,
    #[serde(rename = "minTLSVersion")]
    min_tls_version: String,
    cipher_suites: Vec<String>,
}

/// The settings and the certificate are read again for each connection, so that changing them needs no restart.
pub(super) struct Tls {
    config_file: PathBuf,
    last_good: Mutex<Arc<ServerConfig>>,
}

fn or<'a>(value: &'a str, default: &'a str) -> &'a str {
    if value.is_empty() { default } else { value }
}

impl Tls {
    pub(super) fn configure(config_file: &Path) -> Result<(Address, Self)> {
        let (address, server) = load(config_file).context("--config")?;
        Ok((address, Self { config_file: config_file.into(), last_good: Mutex::new(server.into()) }))
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        let mut last_good = self.last_good.lock().unwrap_or_else(PoisonError::into_inner);
        match load(&self.config_file) {
            Ok((_, server)) => *last_good = server.into(),
            Err(error) => warn!(
                error = format!("{error:#}"),
                "cannot reload the serving certificate; the last good one stays in use"
            ),
        }
        last_good.clone().into()
    }
}

fn load(config_file: &Path) -> Result<(Address, ServerConfig)> {
    let text = evenkeel_files::read_text(config_file)?;
    let read = || {
        let document = yaml::documents(&text)?.into_iter().next().unwrap_or_default();
        let info: ServingInfo = document["servingInfo"].decode().context("servingInfo")?;
        anyhow::Ok((
            Address::parse(or(&info.bind_address, ":60000")).context("servingInfo.bindAddress")?,
            info.server()?,
        ))
    };
    read().with_context(|| config_file.display().to_string())
}

impl ServingInfo {
    fn server(&self) -> Result<ServerConfig> {
        let versions: &[_] = match self.min_tls_version.as_str() {
            "" | "VersionTLS10" | "VersionTLS11" | "VersionTLS12" => &[&version::TLS13, &version::TLS12],
            "VersionTLS13" => &[&version::TLS13],
            other => bail!("servingInfo.minTLSVersion: unknown version {other:?}"),
        };
        #[expect(deprecated, reason = "ring is the provider that kube links")]
        let mut provider = crypto::ring::default_provider();
        if let Some(unknown) = self.cipher_suites.iter().find(|name| !name.starts_with("TLS_")) {
            bail!("servingInfo.cipherSuites: unknown suite {unknown:?}");
        }
        // As in Go, the list has no say over TLS 1.3, and ChaCha20 may be named without its hash.
        provider.cipher_suites.retain(|suite| {
            let name = suite.suite().as_str().unwrap_or_default();
            let is_listed = self
                .cipher_suites
                .iter()
                .any(|listed| listed == name || Some(listed.as_str()) == name.strip_suffix("_SHA256"));
            suite.tls13().is_some() || self.cipher_suites.is_empty() || is_listed
        });
        let (cert_file, key_file) =
            (or(&self.cert_file, "/etc/secrets/tls.crt"), or(&self.key_file, "/etc/secrets/tls.key"));
        let chain: Vec<_> = CertificateDer::pem_file_iter(cert_file)
            .and_then(Iterator::collect)
            .map_err(|error| anyhow!("{cert_file}: {error}"))?;
        ensure!(!chain.is_empty(), "{cert_file}: it holds no certificate");
        let key = PrivateKeyDer::from_pem_file(key_file)
            .map_err(|_| anyhow!("{key_file}: no private key can be read from it"))?;
        let builder = ServerConfig::builder_with_provider(provider.into()).with_protocol_versions(versions)?;
        builder
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .with_context(|| format!("{cert_file} and {key_file}"))
    }
}
