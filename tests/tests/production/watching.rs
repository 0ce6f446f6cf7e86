//! A watch on a server that is not ready for it.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use evenkeel_kube::{Client, Update};

use super::*;

/// Watches ConfigMaps on a server that answers each watch with the next of these statuses, and always asks for that
/// many seconds' patience. Returns what was reported, and the status that ended it.
fn watch_through(statuses: &'static [u16], seconds: u32) -> (Vec<&'static str>, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let cluster = json!({"server": format!("http://{}", listener.local_addr().unwrap())});
    std::thread::spawn(move || {
        let mut statuses = statuses.iter().copied();
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let added = json!({"type": "ADDED", "object": {"metadata": {"name": "a", "resourceVersion": "8"}}});
            let (status, body) = match &head[0] {
                line if line.contains("watch=true") => (statuses.next().unwrap(), added),
                line if line.contains("configmaps") => (200, json!({"metadata": {"resourceVersion": "7"}})),
                _ => (200, json!({"resources": [{"name": "configmaps", "kind": "ConfigMap", "namespaced": true}]})),
            };
            write!(stream, "HTTP/1.1 {status} X\r\nRetry-After: {seconds}\r\nConnection: close\r\n\r\n{body}\n")
                .unwrap();
        }
    });
    let kubeconfig = tempfile::NamedTempFile::new().unwrap();
    let settings = json!({
        "current-context": "local", "clusters": [{"name": "local", "cluster": cluster}],
        "contexts": [{"name": "local", "context": {"cluster": "local"}}],
    });
    std::fs::write(&kubeconfig, settings.to_string()).unwrap();
    let updates = RefCell::new(Vec::new());
    let note = |update| updates.borrow_mut().push(if let Update::Listed(_) = update { "listed" } else { "changed" });
    let Err(error) = tokio::runtime::Runtime::new().unwrap().block_on(async {
        Client::connect(Some(kubeconfig.path())).await.unwrap().watch(&Source::all(kinds::CONFIG_MAP), note).await
    });
    (updates.take(), error.code)
}

#[test]
fn a_watch_that_is_put_off_resumes_without_a_new_list() {
    assert_eq!(watch_through(&[429, 200, 403], 1), (vec!["listed", "changed"], 403));
}

#[test]
fn a_watch_that_is_put_off_for_long_has_failed() {
    assert_eq!(watch_through(&[429, 429, 403], 2), (vec!["listed"], 429));
}
