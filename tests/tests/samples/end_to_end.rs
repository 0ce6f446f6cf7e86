use std::io::Read;
use std::net::TcpListener;
use std::sync::Arc;

use evenkeel_tests::{
    ControlPlane, Process, assert_plays_alike_for_real, evenkeel_operator, eventually, shipped_scenarios,
};
use tokio_rustls::rustls;

use super::*;

const PROXY: &str = "- apply: {apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}, status: {httpProxy: 'http://127.0.0.1:1'}}";

fn start(plane: &ControlPlane, release: &str) -> Process {
    plane.run_operator(
        &["--controllers", "samples", "--content", &format!("scenarios/content/{release}")],
        &[("RELEASE_VERSION", release)],
    )
}

#[test]
fn install_restart_upgrade_and_removal_on_a_real_control_plane() {
    let Some(plane) = ControlPlane::start_for("samples") else { return };
    plane.steps(PROXY);
    let mut operator = start(&plane, "4.21");
    plane.steps(&format!("{HEALTHY}- expect: {{ImageStream openshift/*: 2, Template openshift/*: 1}}"));
    plane.await_silence(0);
    assert!(operator.terminate().success());
    let line: Json =
        serde_json::from_str(operator.log().lines().find(|line| line.contains("create Template")).unwrap()).unwrap();
    assert_eq!((line["controller"].str(), line["reason"].str()), ("samples", "release 4.21 ships it"));

    let (requests, writes) = (plane.operator_requests().len(), plane.operator_writes());
    let mut operator = start(&plane, "4.21");
    plane.await_silence(requests);
    assert_eq!(plane.operator_writes(), writes);
    operator.terminate();

    let _operator = start(&plane, "4.22");
    plane.steps(
        "
- expect:
    ClusterOperator openshift-samples: {status: {versions: [{version: '4.22'}]}}
    ImageStream openshift/ruby: {spec: {tags: [{name: '3.1'}, {name: '3.4'}]}}
- patch: {Config cluster: {spec: {managementState: Removed}}}
- expect: {Config cluster: {status: {managementState: Removed}}}",
    );
    let left = plane.act(|stage| {
        evenkeel_core::controllers::samples::names::SAMPLE_KINDS.map(|kind| stage.list(Source::all(kind)).len())
    });
    assert_eq!(left, [0, 0]);
}

#[test]
fn a_missing_crd_is_said_plainly_and_waited_for() {
    let Some(mut plane) = ControlPlane::start() else { return };
    let empty = samples("", &[]);
    let (templates, others): (Vec<_>, Vec<_>) =
        empty.systems[0].kinds.iter().cloned().partition(|rules| rules.kind.name() == "Template");
    plane.define(others);
    plane.take(&empty.preparation);
    plane.steps(PROXY);
    let operator = start(&plane, "4.21");
    operator.await_log("does not serve template.openshift.io/v1 Template: is its CRD installed?");
    plane.steps("- expect: {ImageStream openshift/*: 2, Config cluster: {status: {version: null, conditions: [{type: SamplesExist, status: Unknown}]}}}");
    plane.define(templates);
    plane.steps(HEALTHY);
}

#[test]
fn an_unreachable_server_is_said_plainly_and_retried() {
    let folder = tempfile::tempdir().unwrap();
    let config = json!({
        "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        "clusters": [{"name": "c", "cluster": {"server": format!("http://127.0.0.1:{}", evenkeel_tests::free_port())}}],
    });
    std::fs::write(folder.path().join("config"), config.to_string()).unwrap();
    let mut command = evenkeel_tests::evenkeel_operator();
    command
        .args(["run", "--controllers", "samples", "--probe-target", "127.0.0.1:1"])
        .env("RELEASE_VERSION", "1")
        .env("KUBECONFIG", folder.path().join("config"));
    let mut operator = Process::spawn(&mut command, folder.path().join("log"));
    eventually(|| (operator.log().matches("cannot watch templates").count() >= 3).then_some(()).ok_or("no retry"));
    assert!(operator.log().contains("cannot reach the server") && operator.log().contains("Connection refused"));
    assert!(operator.terminate().success());
}

#[test]
fn the_probe_succeeds_only_with_a_certificate_that_it_trusts() {
    let Some(plane) = ControlPlane::start_for("samples") else { return };
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let trusted = plane.folder().join("registry.crt");
    std::fs::write(&trusted, identity.cert.pem()).unwrap();
    #[expect(deprecated, reason = "ring is the provider that kube links")]
    let tls = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls = Arc::new(
        tls.with_no_client_auth()
            .with_single_cert(vec![identity.cert.der().clone()], identity.signing_key.into())
            .unwrap(),
    );
    let registry = TcpListener::bind("127.0.0.1:0").unwrap();
    let target = registry.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for socket in registry.incoming().flatten() {
            let _closed =
                rustls::StreamOwned::new(rustls::ServerConnection::new(tls.clone()).unwrap(), socket).read(&mut [0]);
        }
    });
    let arguments = ["--controllers", "samples", "--content", "scenarios/content/4.21", "--probe-target", &target];
    let mut distrustful = plane.run_operator(&arguments, &[("RELEASE_VERSION", "1")]);
    distrustful.await_log("invalid peer certificate");
    plane.steps("- expect: {Config cluster: absent}");
    distrustful.terminate();
    let _operator =
        plane.run_operator(&arguments, &[("RELEASE_VERSION", "1"), ("SSL_CERT_FILE", trusted.to_str().unwrap())]);
    plane.steps(HEALTHY);
}

#[test]
fn a_snapshot_probes_nothing() {
    let Some(plane) = ControlPlane::start_for("samples") else { return };
    let registry = TcpListener::bind("127.0.0.1:0").unwrap();
    registry.set_nonblocking(true).unwrap();
    let mut snapshot = evenkeel_operator();
    snapshot.args(["snapshot", "--controllers", "samples"]).env("KUBECONFIG", plane.kubeconfig("admin"));
    snapshot.env("SAMPLES_PROBE_TARGET", registry.local_addr().unwrap().to_string());
    assert!(snapshot.output().unwrap().status.success());
    assert_eq!(registry.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn shipped_scenarios_end_alike_on_a_real_control_plane() {
    shipped_scenarios("samples-").iter().for_each(assert_plays_alike_for_real);
}
