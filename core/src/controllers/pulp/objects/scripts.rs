//! Shell and Python that runs in pods. Nothing from a user is written into it: values arrive as variables or files.

use super::mounts::{SCRIPTS_FOLDER, SigningService};
use super::*;

const MANAGER: &str = "/usr/local/bin/pulpcore-manager";
const AWAIT_DATABASE: &str = "set -e\n/usr/bin/wait_on_postgres.py\n";
const AWAIT_MIGRATIONS: &str = "/usr/bin/wait_on_database_migrations.sh\n";

pub(super) const IMPORT_KEY: &str = r#"set -e
gpg --batch --import /etc/pulp/keys/signing_service.gpg
printf '%s:6:\n' "$PULP_SIGNING_KEY_FINGERPRINT" | gpg --batch --import-ownertrust
"#;

/// Stands in for the image's own wait where a node has no IPv6.
pub(super) const AWAIT_DATABASE_OVER_IPV4: &str = r#"#!/usr/bin/env python3
import os
import socket
import sys
import time

address = (os.environ["POSTGRES_SERVICE_HOST"], int(os.environ["POSTGRES_SERVICE_PORT"]))
for _ in range(100):
    try:
        with socket.socket(socket.AF_INET) as link:
            link.settimeout(3)
            link.connect(address)
        sys.exit(0)
    except OSError:
        time.sleep(3)
sys.exit("the database at %s:%d does not answer" % address)
"#;

/// Holds a pod until the database has its image's migrations.
pub(super) fn await_migrations(makes_folders: bool) -> String {
    let folders =
        if makes_folders { "mkdir -p /var/lib/pulp/media /var/lib/pulp/assets /var/lib/pulp/tmp\n" } else { "" };
    format!("{folders}{AWAIT_DATABASE}{AWAIT_MIGRATIONS}")
}

/// Starts the api or the content app. Older images have no program of their own for it.
pub(super) fn serve(component: Component, port: i32, ipv6_disabled: bool) -> String {
    let (name, host) = (component.name(), if ipv6_disabled { "0.0.0.0" } else { "[::]" });
    let application = match component {
        Component::Api => "pulpcore.app.wsgi:application",
        _ => "pulpcore.content:server --worker-class aiohttp.GunicornWebWorker",
    };
    format!(
        r#"if command -v pulpcore-{name} >/dev/null; then
  set -- pulpcore-{name}
else
  set -- gunicorn {application} --name pulp-{name}
fi
exec "$@" --bind '{host}:{port}' --timeout "$PULP_GUNICORN_TIMEOUT" --workers "${workers}" \
  --access-logformat "$PULP_GUNICORN_ACCESS_LOGFORMAT" --access-logfile -
"#,
        workers = workers_variable(component),
    )
}

pub(super) fn workers_variable(component: Component) -> &'static str {
    if component == Component::Api { "PULP_API_WORKERS" } else { "PULP_CONTENT_WORKERS" }
}

pub(super) fn migrate() -> String {
    format!("{AWAIT_DATABASE}exec {MANAGER} migrate --noinput\n")
}

pub(super) fn reset_admin_password() -> String {
    format!(
        r#"{AWAIT_DATABASE}{AWAIT_MIGRATIONS}password=`cat /etc/pulp/pulp-admin-password`
[ -z "$password" ] || exec {MANAGER} reset-admin-password --password="$password"
"#
    )
}

pub(super) fn update_checksums() -> String {
    format!("{AWAIT_DATABASE}{AWAIT_MIGRATIONS}exec {MANAGER} handle-artifact-checksums\n")
}

/// Removing a service fails if it is not there, which is fine.
pub(super) fn register_signing(services: &[SigningService]) -> String {
    let option = |class: &str| if class.is_empty() { String::new() } else { format!(" --class {class}") };
    let mut script = IMPORT_KEY.to_owned();
    for SigningService { kind, class, former_class } in services {
        let name = format!("{kind}-signing-service");
        for class in former_class.iter().chain([class]) {
            script += &format!("{MANAGER} remove-signing-service {name}{} || true\n", option(class));
        }
        script += &format!(
            "{MANAGER} add-signing-service {name} {SCRIPTS_FOLDER}{kind}_script.sh \"$PULP_SIGNING_KEY_FINGERPRINT\"{}\n",
            option(class)
        );
    }
    script
}
