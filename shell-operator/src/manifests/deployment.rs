use evenkeel_core::prelude::*;

use super::NAME;
use crate::cli::Manifests;

pub(super) fn deployment(arguments: &Manifests, namespace: &str) -> Object {
    let labels = json!({"app.kubernetes.io/name": NAME});
    let own = |name: &str, field: &str| json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": field}}});
    let probe = |path: &str| json!({"httpGet": {"path": path, "port": "http"}, "timeoutSeconds": 5});
    let mut words = vec!["run".to_owned(), format!("--controllers={}", arguments.selection.controllers.join(","))];
    words.push("--listen=:8080".into());
    words.extend(arguments.lease_name.iter().map(|name| format!("--lease-name={name}")));
    let container = json!({
        "name": "operator",
        "image": arguments.image,
        "args": words,
        "env": [
            own("POD_NAME", "metadata.name"),
            own("POD_NAMESPACE", "metadata.namespace"),
            {"name": "WATCH_NAMESPACE", "value": arguments.watch_namespace},
            {"name": "RELEASE_VERSION", "value": arguments.release},
        ],
        "ports": [{"name": "http", "containerPort": 8080}],
        "livenessProbe": probe("/healthz"),
        "readinessProbe": probe("/readyz"),
        "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}},
        "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}},
    });
    let spread = json!({"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {"matchLabels": labels}});
    let spec = json!({
        "replicas": arguments.replicas,
        "selector": {"matchLabels": labels},
        // The samples are rewritten for whichever release leads, so two releases must not take turns.
        "strategy": {"type": "Recreate"},
        "template": {
            "metadata": {"labels": labels},
            "spec": {
                "serviceAccountName": NAME,
                "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
                "topologySpreadConstraints": [spread],
                "containers": [container],
            },
        },
    });
    Object::named(kinds::DEPLOYMENT.key(namespace, NAME), json!({"metadata": {"labels": labels}, "spec": spec}))
}
