//! `nginx.conf`. Every value that goes into it has been checked to be a plain path, size or time.

use super::*;
use crate::controllers::pulp::halt::require;
use crate::controllers::pulp::views::Spec;

pub(super) const PORT: i32 = 8080;

pub(crate) struct Limits<'a> {
    pub(super) connect: &'a str,
    pub(super) read: &'a str,
    pub(super) send: &'a str,
    pub(super) body: &'a str,
}

/// Whether a text is a number of at most `digits` digits, and then perhaps one of `units`.
fn is_amount(text: &str, digits: usize, units: &[&str]) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (1..=digits).contains(&(text.len() - unit.len())) && (unit.is_empty() || units.contains(&unit))
}

impl<'a> Limits<'a> {
    pub(crate) fn of(spec: &'a Spec) -> Self {
        Self {
            connect: or(&spec.nginx_proxy_connect_timeout, "120s"),
            read: or(&spec.nginx_proxy_read_timeout, "120s"),
            send: or(&spec.nginx_proxy_send_timeout, "120s"),
            body: or(&spec.nginx_client_max_body_size, "10m"),
        }
    }

    pub(crate) fn check(&self) -> Step<()> {
        for (phase, time) in [("connect", self.connect), ("read", self.read), ("send", self.send)] {
            let is_time = is_amount(time, 9, &["ms", "s", "m", "h", "d"]);
            require(is_time, &format!("nginx_proxy_{phase}_timeout"), "must be a number and a unit, like 120s or 5m")?;
        }
        let is_size = is_amount(self.body, 9, &["k", "K", "m", "M", "g", "G"]) || is_amount(self.body, 18, &[]);
        require(is_size, "nginx_client_max_body_size", "must be a size, like 0, 10m or 2g")
    }
}

/// The plugins' snippets in the image refer to the two upstreams by name.
pub(super) fn configuration(site: &Site<'_>, paths: &Paths) -> String {
    let Limits { connect, read, send, body } = Limits::of(site.spec);
    let [content, api] = [Component::Content, Component::Api].map(|component| site.service_name(component));
    let ipv6 =
        if site.spec.ipv6_disabled { String::new() } else { format!("\n        listen [::]:{PORT} default_server;") };
    let location = |(path, upstream): (&str, &str)| {
        format!(
            r#"
        location "{path}" {{
            proxy_pass http://pulp-{upstream};
            proxy_redirect off;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
"#
        )
    };
    let locations = [(&*paths.content, "content"), (&paths.api, "api"), ("/auth/login/", "api"), ("/", "api")]
        .map(location)
        .concat();
    format!(
        r#"# Written by evenkeel from the Pulp's spec. Edits are undone.
worker_processes 1;
error_log /dev/stdout;

events {{
    worker_connections 1024;
}}

http {{
    access_log /dev/stdout;
    include /etc/nginx/mime.types;
    types_hash_max_size 4096;
    default_type application/octet-stream;
    keepalive_timeout 5;
    client_max_body_size {body};
    proxy_connect_timeout {connect};
    proxy_read_timeout {read};
    proxy_send_timeout {send};

    upstream pulp-content {{
        server {content}:{CONTENT_PORT};
    }}

    upstream pulp-api {{
        server {api}:{API_PORT};
    }}

    server {{
        listen {PORT} default_server;{ipv6}
        root /opt/app-root/src;
{locations}
        include /opt/app-root/etc/nginx.default.d/*.conf;
        include /etc/nginx/pulp/*.conf;
    }}
}}
"#
    )
}
