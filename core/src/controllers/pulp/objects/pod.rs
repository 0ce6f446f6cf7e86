//! What all pods have in common.

use super::*;
use crate::controllers::pulp::views::Block;

const PULP_USER: i32 = 700;
const STORE_USER: i32 = 999;

/// A probe's initial delay, period and timeout in seconds, and its failure threshold.
pub(super) type Timings = [i32; 4];

/// Adds the restrictions that every container runs under.
pub(super) fn container(mut fields: Json) -> Json {
    fields["securityContext"] = fields! {
        "allowPrivilegeEscalation": false,
        "capabilities": fields! {"drop": ["ALL"]},
        "runAsNonRoot": true,
        "seccompProfile": fields! {"type": "RuntimeDefault"},
    };
    fields
}

/// Adds the account and user to a pod's spec. OpenShift chooses the user itself.
pub(super) fn spec(site: &Site<'_>, is_store: bool, mut fields: Json) -> Json {
    fields["serviceAccountName"] = site.name.into();
    if !site.is_openshift {
        fields["securityContext"] = match is_store {
            true => fields! {
                "runAsUser": STORE_USER, "runAsGroup": STORE_USER,
                "fsGroup": STORE_USER, "fsGroupChangePolicy": "OnRootMismatch",
            },
            false => fields! {"runAsUser": PULP_USER, "fsGroup": PULP_USER},
        };
    }
    fields
}

/// A component's pod template, placed as its block says.
pub(super) fn template(site: &Site<'_>, component: Component, fields: &Json) -> Step<Json> {
    let block = site.block(component);
    let placement = fields! {
        "affinity": as_stored(&block.affinity),
        "nodeSelector": block.node_selector,
        "tolerations": block.tolerations,
        "topologySpreadConstraints": as_stored(&block.topology_spread_constraints.clone().into()),
    };
    let is_store = matches!(component, Component::Database | Component::Cache);
    let labels = overlaid(&block.pod_labels, &site.selector(component)?);
    Ok(fields! {"metadata": fields! {"labels": labels}, "spec": spec(site, is_store, overlaid(&placement, fields))})
}

/// A user's fragment without the empty maps that the server would drop, and that would then look like drift.
pub(super) fn as_stored(fragment: &Json) -> Json {
    let is_dropped =
        |name: &str, value: &Json| matches!(name, "matchLabels" | "limits" | "requests") && value.is_empty();
    match fragment {
        Json::Object(_) => {
            let kept = fragment.fields().iter().filter(|(name, value)| !is_dropped(name, value));
            kept.map(|(name, value)| (name.clone(), as_stored(value))).collect()
        }
        Json::Array(items) => items.iter().map(as_stored).collect(),
        other => other.clone(),
    }
}

/// A container's `readinessProbe` and `livenessProbe`. One in the spec replaces the default whole.
pub(super) fn probes(block: &Block, readiness: Json, liveness: Json) -> Json {
    let choose = |own: &Json, default| match own.is_empty() {
        true => default,
        // To the server a 0 means "not set".
        false => own.fields().iter().filter(|(_, value)| value.as_i64() != Some(0)).cloned().collect(),
    };
    fields! {
        "readinessProbe": choose(&block.readiness_probe, readiness),
        "livenessProbe": choose(&block.liveness_probe, liveness),
    }
}

fn timed(mut probe: Json, timings: Timings) -> Json {
    let names = ["initialDelaySeconds", "periodSeconds", "timeoutSeconds", "failureThreshold"];
    names.into_iter().zip(timings).for_each(|(name, value)| probe[name] = value.into());
    probe
}

pub(super) fn command_probe(command: &[&str], timings: Timings) -> Json {
    timed(fields! {"exec": fields! {"command": command.to_vec()}}, timings)
}

pub(super) fn http_probe(path: &str, port: i32, timings: Timings) -> Json {
    timed(fields! {"httpGet": fields! {"path": path, "port": port}}, timings)
}

pub(super) fn ports(port: i32) -> Json {
    vec![fields! {"containerPort": port}].into()
}

/// A variable that holds exactly this text. Kubernetes would expand a `$(NAME)` in it.
pub(super) fn variable(name: &str, value: impl ToString) -> Json {
    fields! {"name": name, "value": value.to_string().replace("$(", "$$(")}
}

pub(super) fn variable_from(name: &str, secret: &str, key: &str) -> Json {
    fields! {"name": name, "valueFrom": fields! {"secretKeyRef": fields! {"name": secret, "key": key}}}
}

/// The user's variables, without those that would clash with ours.
pub(super) fn extra_variables<'a>(asked: &'a [Json], ours: &'a [Json]) -> impl Iterator<Item = Json> + 'a {
    asked.iter().filter(|variable| ours.iter().all(|own| own["name"] != variable["name"])).cloned()
}

pub(super) fn postgres_variables(site: &Site<'_>) -> Vec<Json> {
    let (host, port) = ("POSTGRES_SERVICE_HOST", "POSTGRES_SERVICE_PORT");
    match site.spec.database.external_db_secret.as_str() {
        "" => vec![variable(host, site.service_name(Component::Database)), variable(port, POSTGRES_PORT)],
        secret => vec![variable_from(host, secret, "POSTGRES_HOST"), variable_from(port, secret, "POSTGRES_PORT")],
    }
}

pub(super) fn signing_variables(fingerprint: Option<&str>) -> Vec<Json> {
    let both = |fingerprint| vec![variable(FINGERPRINT_VARIABLE, fingerprint), variable("HOME", "/var/lib/pulp")];
    fingerprint.map_or_default(both)
}

/// A container's `command` and `args` for one of our scripts.
pub(super) fn shell(script: &str) -> Json {
    fields! {"command": ["/bin/sh", "-c"], "args": [script]}
}
