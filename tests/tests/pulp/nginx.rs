//! `nginx.conf`, judged by nginx.

use std::process::Command;

use super::*;

#[test]
fn nginx_accepts_the_configuration() {
    let Some(nginx) = evenkeel_tests::program("nginx") else { return };
    let settings = json!({"api_root": "\"/a-b.c_~/\"", "domain_enabled": "True"});
    let tuned = json!({
        "custom_pulp_settings": "settings", "ipv6_disabled": true, "nginx_client_max_body_size": "999999999g",
        "nginx_proxy_connect_timeout": "5", "nginx_proxy_read_timeout": "999999999d", "nginx_proxy_send_timeout": "10ms",
    });
    for (spec, location) in [(json!({}), "/pulp/content/"), (tuned, "/a-b.c_~/api/v3/")] {
        let outcome = run(&[config_map("settings", settings.clone()), pulp(spec)], &[DONE]);
        let text = object(&outcome, "ConfigMap pulp/repo-configmap")["data"]["nginx.conf"].text();
        assert!(text.contains(&format!("location \"{location}\"")));
        // Outside a pod the Services have no addresses, and standard output may not be a file that can be opened.
        let folder = tempfile::tempdir().unwrap();
        let here = folder.path().display();
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|use_| format!("{use_}_temp_path {here};"));
        let text = text
            .replace("repo-api-svc:", "127.0.0.1:")
            .replace("repo-content-svc:", "127.0.0.1:")
            .replace("listen 8080", &format!("listen unix:{here}/4"))
            .replace("listen [::]:8080", &format!("listen unix:{here}/6"))
            .replace("/dev/stdout", &format!("{here}/log"))
            .replace("\nhttp {", &format!("\npid {here}/pid;\nhttp {{ {}", temporary.concat()));
        let file = folder.path().join("nginx.conf");
        std::fs::write(&file, &text).unwrap();
        let output = Command::new(&nginx).args(["-t", "-e", "stderr", "-c"]).arg(file).output().unwrap();
        assert!(output.status.success(), "{}\n{text}", String::from_utf8_lossy(&output.stderr));
    }
}
