//! A throwaway etcd and kube-apiserver on loopback.

mod company;
mod live;
mod operator;
mod process;
mod programs;
mod proxy;
mod usage;

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

pub use company::Actors;
use evenkeel_core::prelude::*;
use evenkeel_kube::Client;
use evenkeel_sim::api::ApiServer;
pub use live::assert_plays_alike_for_real;
pub use process::Process;
pub use proxy::FlakyProxy;
use tempfile::TempDir;
use tokio::runtime::Runtime;

/// Generous, because tests share the machine.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(120);
/// The namespace that the operator is installed in.
const HOME: &str = "evenkeel";

/// A real control plane, which ends when it is dropped.
pub struct ControlPlane {
    /// Last started first, so that they end in that order.
    processes: Vec<Process>,
    /// An administrator's connection.
    pub client: Client,
    /// What `client` runs on.
    pub runtime: Runtime,
    /// Knows the rules of every kind that this serves, and holds no object.
    kinds: ApiServer,
    ports: Ports,
    programs: PathBuf,
    folder: TempDir,
}

#[derive(Clone, Copy)]
struct Ports {
    server: u16,
    etcd: u16,
}

/// A loopback port that nothing listens on.
pub fn free_port() -> u16 {
    // The system would offer a port again before its taker has bound it, so these come in turn from below its range.
    const PORTS: std::ops::Range<u32> = 20_000..32_000;
    static TRIED: AtomicU32 = AtomicU32::new(0);
    let start = std::process::id() % 120 * 100;
    let next = |_| (PORTS.start + (start + TRIED.fetch_add(1, Ordering::Relaxed)) % (PORTS.end - PORTS.start)) as u16;
    PORTS.map(next).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).expect("a free port")
}

/// Tries until `attempt` succeeds, and fails with its last error if that takes two minutes.
#[track_caller]
pub fn eventually<T, E: std::fmt::Display>(mut attempt: impl FnMut() -> Result<T, E>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) => assert!(started.elapsed() < PATIENCE, "gave up waiting: {error}"),
        }
        std::thread::sleep(
            (started.elapsed() / 20).clamp(std::time::Duration::from_millis(5), std::time::Duration::from_millis(250)),
        );
    }
}

fn write_kubeconfig(folder: &Path, name: &str, port: u16) -> PathBuf {
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "local",
        "clusters": [{"name": "local", "cluster": {"server": format!("https://127.0.0.1:{port}"), "certificate-authority": folder.join("tls.crt")}}],
        "users": [{"name": name, "user": {"token": format!("{name}-token")}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": name, "namespace": HOME}}],
    });
    let path = folder.join(format!("{name}.kubeconfig"));
    std::fs::write(&path, config.to_string()).expect("the folder can be written");
    path
}

impl ControlPlane {
    /// Starts one. With `None` the test is to return, and has been reported as skipped.
    pub fn start() -> Option<Self> {
        let programs = programs::PROGRAMS.clone().inspect_err(|why| crate::skip(why)).ok()?;
        let folder = tempfile::tempdir().expect("a temporary folder");
        let identity =
            rcgen::generate_simple_self_signed(["127.0.0.1".into(), "localhost".into()]).expect("a certificate");
        let audit = json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [
            {"level": "None", "users": ["admin", "system:apiserver"]}, {"level": "Metadata"},
        ]});
        let tokens = format!(
            "admin-token,admin,admin,system:masters\npeer-token,peer,peer,system:masters\n\
             operator-token,system:serviceaccount:{HOME}:evenkeel,operator\nreader-token,reader,reader\n"
        );
        let files = [
            ("tls.crt", identity.cert.pem()),
            ("tls.key", identity.signing_key.serialize_pem()),
            ("tokens.csv", tokens),
            ("audit.json", audit.to_string()),
        ];
        files.iter().for_each(|(name, text)| {
            std::fs::write(folder.path().join(name), text).expect("the folder can be written")
        });
        let ports = Ports { server: free_port(), etcd: free_port() };
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a runtime");
        let kubeconfig = write_kubeconfig(folder.path(), "admin", ports.server);
        let client = runtime.block_on(Client::connect(Some(&kubeconfig))).expect("a valid kubeconfig");
        let mut plane =
            Self { processes: Vec::new(), client, runtime, kinds: ApiServer::default(), ports, programs, folder };
        plane.start_etcd();
        plane.start_server();
        Some(plane)
    }

    /// A scratch folder that lasts as long as this does.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// A kubeconfig for `admin`, `operator` (the shipped account), `reader` (no rights until given some) or `peer`
    /// (all rights, with its requests counted).
    pub fn kubeconfig(&self, user: &str) -> PathBuf {
        let path = self.folder().join(format!("{user}.kubeconfig"));
        if path.exists() { path } else { write_kubeconfig(self.folder(), user, self.ports.server) }
    }

    /// Runs kubectl as the administrator, and returns what it printed. A failure or a warning fails the test.
    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        let output = self.command("kubectl").arg("--warnings-as-errors").args(arguments).output().expect("it starts");
        assert!(output.status.success(), "kubectl {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// Kills the API server, and starts it again.
    pub fn restart_server(&mut self) {
        self.processes.retain(|process| !process.logs_to("kube-apiserver.log"));
        self.start_server();
        for rules in self.kinds.kinds() {
            eventually(|| self.call(&Call::List(Source::all(rules.kind.clone()))));
        }
    }

    /// Has etcd forget all history.
    pub fn compact(&self) {
        let Ok(Reply::List(listing)) = self.call(&Call::List(Source::all(kinds::NAMESPACE))) else { return };
        let endpoint = format!("--endpoints=127.0.0.1:{}", self.ports.etcd);
        let compacted = self.command("etcdctl").args([&endpoint, "compact", &listing.version.to_string()]).output();
        assert!(compacted.is_ok_and(|output| output.status.success()), "etcd was not compacted");
    }

    /// One of the control plane's programs, to be run in its folder.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command
            .current_dir(self.folder())
            .env("KUBECONFIG", self.folder().join("admin.kubeconfig"))
            .env("KUBECACHEDIR", self.folder().join("cache"));
        command
    }

    fn launch(&mut self, program: &str, arguments: &str) {
        let log = self.folder().join(format!("{program}.log"));
        let process = Process::spawn(self.command(program).args(arguments.split_whitespace()), log);
        self.processes.insert(0, process);
    }

    fn start_etcd(&mut self) {
        let [client, peer] = [self.ports.etcd, free_port()].map(|port| format!("http://127.0.0.1:{port}"));
        self.launch(
            "etcd",
            &format!(
                "--data-dir=etcd --unsafe-no-fsync --listen-client-urls={client} --advertise-client-urls={client} \
             --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
            ),
        );
    }

    fn start_server(&mut self) {
        let Ports { server, etcd } = self.ports;
        self.launch(
            "kube-apiserver",
            &format!(
                "--etcd-servers=http://127.0.0.1:{etcd} --bind-address=127.0.0.1 --secure-port={server} \
             --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16 \
             --tls-cert-file=tls.crt --tls-private-key-file=tls.key --token-auth-file=tokens.csv \
             --authorization-mode=RBAC --service-account-issuer=https://localhost --service-account-key-file=tls.crt \
             --service-account-signing-key-file=tls.key --disable-admission-plugins=ServiceAccount \
             --enable-admission-plugins=OwnerReferencesPermissionEnforcement \
             --audit-policy-file=audit.json --audit-log-path=audit.log --audit-log-maxsize=4096"
            ),
        );
        eventually(|| self.call(&Call::Get(kinds::SERVICE.key("default", "kubernetes"))));
    }

    /// Starts the real garbage collector and namespace controller. They find kinds defined later up to 30 s late.
    pub fn start_garbage_collector(&mut self) {
        self.launch(
            "kube-controller-manager",
            "--kubeconfig=admin.kubeconfig --leader-elect=false --secure-port=0 --kube-api-qps=1000 --kube-api-burst=1000 \
             --controllers=garbage-collector-controller,namespace-controller",
        );
    }
}
