//! Dry runs, probes and metrics.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use evenkeel_tests::free_port;
use tokio_rustls::rustls::{self, pki_types::CertificateDer};

use super::*;

fn get_over(mut stream: impl Read + Write, path: &str) -> std::io::Result<String> {
    write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).map(|_| reply)
}

#[track_caller]
fn await_reply(address: &str, path: &str, part: &str) -> String {
    eventually(|| match TcpStream::connect(address).and_then(|stream| get_over(stream, path)) {
        Ok(reply) if reply.contains(part) => Ok(reply),
        other => Err(format!("{other:?}")),
    })
}

fn get_trusting(certificate: &CertificateDer<'static>, address: &str) -> std::io::Result<String> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(certificate.clone()).unwrap();
    #[expect(deprecated, reason = "ring is the provider that kube links")]
    let config = rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let connection = rustls::ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    get_over(rustls::StreamOwned::new(connection, TcpStream::connect(address)?), "/metrics")
}

#[test]
fn a_dry_run_needs_only_to_read_takes_no_lease_and_tells_each_write_once() {
    let workload = Workload::new("works", 2);
    let Some(plane) = plane_for(&workload) else { return };
    let dry = plane.spawn(operator(&plane, &workload, "1", &["--dry-run"]).env("KUBECONFIG", reader(&plane)));
    dry.await_log("would update ManagedCluster edge-2");
    plane.steps("- patch: {ManagedCluster edge-*: {metadata: {labels: {touched: 'yes'}}}}");
    plane.await_silence(0);
    assert_eq!(dry.log().matches("would update ManagedCluster edge-2").count(), 1);
    assert_eq!(plane.operator_writes(), [""; 0]);
    plane.steps("- expect: {Lease evenkeel/*: absent}");
}

#[test]
fn probes_and_metrics_follow_the_cluster_and_a_new_certificate_is_served_at_once() {
    let workload = Workload::new("samples", 2);
    let Some(mut plane) = ControlPlane::start() else { return };
    plane.define(workload.scenario.systems[0].kinds.iter().filter(|rules| rules.kind.name() != "Template").cloned());
    plane.create(&workload.scenario);
    let [plain, secure] = [(); 2].map(|()| format!("127.0.0.1:{}", free_port()));
    let [certificate, key, config] =
        ["serving.crt", "serving.key", "config.yaml"].map(|name| plane.folder().join(name));
    let issue = || {
        let identity = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
        std::fs::write(&certificate, identity.cert.pem()).unwrap();
        std::fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
        identity.cert.der().clone()
    };
    let first = issue();
    std::fs::write(
        &config,
        json!({"servingInfo": {"bindAddress": secure, "certFile": certificate, "keyFile": key}}).to_string(),
    )
    .unwrap();
    let _operator = plane.spawn(&mut operator(
        &plane,
        &workload,
        "1.0.0",
        &["--listen", &plain, "--config", config.to_str().unwrap()],
    ));
    await_reply(&plain, "/healthz", "200 OK");
    assert!(await_reply(&plain, "/readyz", "cannot read templates").contains("503"));
    plane.prepare(&workload.scenario);
    plane.take(&workload.scenario.steps[..1]);
    await_reply(&plain, "/readyz", "200 OK");

    let metrics = get_trusting(&first, &secure).unwrap();
    for series in [
        "evenkeel_decisions_total{controller=\"samples\"} ",
        "evenkeel_requests_total{controller=\"samples\",type=\"write\"} ",
        "evenkeel_errors_total{controller=\"samples\"} 0",
        "evenkeel_queue_depth{controller=\"samples\"} ",
        "evenkeel_decision_duration_seconds_count{controller=\"samples\"} ",
        "evenkeel_leader{controller=\"samples\"} 1",
        "openshift_samples_retry_imagestream_import_total{imagestreamname=\"sample-0\"} 0",
        "\nopenshift_samples_invalidconfig_info 0",
    ] {
        assert!(metrics.contains(series), "{series}\n{metrics}");
    }
    let second = issue();
    assert!(get_trusting(&second, &secure).is_ok() && get_trusting(&first, &secure).is_err());
    std::fs::write(&key, "half written").unwrap();
    assert!(get_trusting(&second, &secure).is_ok());
}

#[test]
fn a_bad_serving_config_or_flag_is_fatal_and_named() {
    let config = tempfile::NamedTempFile::new().unwrap();
    for (text, flag, cause) in [
        ("servingInfo: {certFile: /nonexistent.crt}", "--v=2", "/nonexistent.crt"),
        ("servingInfo: {minTLSVersion: SSL3}", "--enable-leader-election", "servingInfo.minTLSVersion"),
        ("servingInfo: {bindAddress: [a]}", "--kube-api-qps=50", "bindAddress"),
        ("", "--metrics-secure", "--metrics-secure is not supported"),
    ] {
        std::fs::write(&config, text).unwrap();
        let mut command = evenkeel_tests::evenkeel_operator();
        let output =
            command.args(["run", "--controllers", "works", flag, "--config"]).arg(config.path()).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && error.contains(cause), "{error}");
    }
}
