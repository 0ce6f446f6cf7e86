//! A way to the API server on which requests go wrong.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use evenkeel_core::json;

use super::{ControlPlane, Process, eventually, free_port};

/// Of this many requests, one is refused with 429 and one loses its reply.
const PERIOD: u64 = 37;

/// Passes on the operator's requests, most of the time.
pub struct FlakyProxy {
    /// Leads through it.
    pub kubeconfig: PathBuf,
    requests: Arc<AtomicU64>,
    /// Adds TLS and the operator's token.
    _upstream: Process,
}

impl FlakyProxy {
    /// Starts one.
    pub fn start(plane: &ControlPlane) -> Self {
        let port = free_port();
        let mut command = plane.command("kubectl");
        command.args(["proxy", "--address=127.0.0.1", &format!("--port={port}")]);
        let _upstream = plane.spawn(command.env("KUBECONFIG", plane.kubeconfig("operator")));
        eventually(|| TcpStream::connect(("127.0.0.1", port)));
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let config = json!({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": format!("http://{}", listener.local_addr().expect("it is bound"))}}],
        });
        let kubeconfig = plane.folder().join("flaky.kubeconfig");
        std::fs::write(&kubeconfig, config.to_string()).expect("the folder can be written");
        let requests = Arc::<AtomicU64>::default();
        let counter = requests.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let counter = counter.clone();
                std::thread::spawn(move || relay(&client, port, &counter));
            }
        });
        Self { kubeconfig, requests, _upstream }
    }

    /// How many requests it has spoiled in each of its two ways.
    pub fn spoiled(&self) -> u64 {
        self.requests.load(Ordering::Relaxed) / PERIOD
    }
}

fn relay(mut client: &TcpStream, port: u16, requests: &AtomicU64) -> io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", port))?;
    let (mut replies, mut to_client) = (server.try_clone()?, client.try_clone()?);
    client.set_nodelay(true)?;
    let replying =
        std::thread::spawn(move || io::copy(&mut replies, &mut to_client).and(to_client.shutdown(Shutdown::Both)));
    let mut incoming = BufReader::new(client);
    while let Ok(request) = read_request(&mut incoming) {
        match requests.fetch_add(1, Ordering::Relaxed) % PERIOD {
            18 => client.write_all(b"HTTP/1.1 429 Too Many Requests\r\nRetry-After: 0\r\nContent-Length: 0\r\n\r\n")?,
            36 => {
                client.shutdown(Shutdown::Both)?;
                server.write_all(&request)?;
                // The relay of replies ends at the first that it cannot deliver, by when the request has landed.
                let _undelivered = replying.join();
                break;
            }
            _ => server.write_all(&request)?,
        }
    }
    server.shutdown(Shutdown::Both)
}

fn read_request(incoming: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if incoming.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0);
    let mut request = head.into_bytes();
    incoming.take(length).read_to_end(&mut request)?;
    Ok(request)
}
