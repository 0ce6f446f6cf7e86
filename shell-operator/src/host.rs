//! What the process can find out about where it runs.

use evenkeel_core::prelude::*;

/// The facts that need no flag. `namespace` is the one to assume if no variable names another.
pub(crate) fn facts(namespace: &str) -> Facts {
    let text = |value: std::ffi::OsString| Text::from(value.to_string_lossy());
    let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect();
    Facts {
        architecture: architecture().into(),
        ipv6: is_ipv6_only(&routes("route"), &routes("ipv6_route")),
        ..Facts::from_variables(variables, namespace)
    }
}

fn architecture() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "powerpc64" => "ppc64le",
        other => other,
    }
}

fn routes(table: &str) -> String {
    std::fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default()
}

/// Whether the only default route is an IPv6 one. The kernel's own entry on `lo` rejects traffic, and does not count.
fn is_ipv6_only(ipv4_routes: &str, ipv6_routes: &str) -> bool {
    let column_is = |route: &str, column, value| route.split_whitespace().nth(column) == Some(value);
    !ipv4_routes.lines().any(|route| column_is(route, 1, "00000000"))
        && ipv6_routes.lines().any(|route| column_is(route, 1, "00") && !column_is(route, 9, "lo"))
}

#[cfg(test)]
mod tests {
    use super::is_ipv6_only;

    #[test]
    fn a_host_is_ipv6_only_when_its_one_usable_default_route_is() {
        let zero = "0".repeat(32);
        let via = |device| format!("{zero} 00 {zero} 00 {zero} 00000400 00000001 00000000 00000003 {device}");
        assert!(is_ipv6_only("", &via("eth0")));
        assert!(!is_ipv6_only("eth0\t00000000\t0100000A\t0003", &via("eth0")));
        assert!(!is_ipv6_only("", &via("lo")));
        assert!(!is_ipv6_only("", ""));
    }
}
