//! The objects that the tests are made of. The cluster is called `c`, and its host `h`.

use super::*;

pub(crate) const HOOK_FINALIZER: &str = "addon.open-cluster-management.io/addon-pre-delete";
pub(crate) const IMPORT_YAML: &str = "
apiVersion: v1
kind: Namespace
metadata: {name: agent, creationTimestamp: null}
---
---
apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata: {name: klusterlet}
";
pub(crate) const CRDS_YAML: &str =
    "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: k}}";

pub(crate) trait Build: Sized {
    fn with(self, patch: Json) -> Json;

    fn annotated(self, name: &str, value: &str) -> Json {
        self.with(json!({"metadata": {"annotations": {name: value}}}))
    }

    fn labelled(self, name: &str, value: &str) -> Json {
        self.with(json!({"metadata": {"labels": {name: value}}}))
    }

    fn held_by(self, finalizers: &[&str]) -> Json {
        self.with(json!({"metadata": {"finalizers": finalizers}}))
    }

    /// Replaces the conditions with this one.
    fn showing(self, kind: &str, status: &str) -> Json {
        self.with(json!({"status": {"conditions": [{"type": kind, "status": status}]}}))
    }

    fn hosted_on(self, host: &str) -> Json {
        self.annotated(MODE_ANNOTATION, "Hosted").annotated(HOST_ANNOTATION, host)
    }
}

impl Build for Json {
    fn with(mut self, patch: Json) -> Json {
        self.merge(&patch);
        self
    }
}

fn named(key: Key) -> Json {
    Object::named(key, Json::Null).json().clone()
}

/// Accepted, available, and held by the import finalizer.
pub(crate) fn cluster(name: &str) -> Json {
    let accepted = named(CLUSTER.cluster_key(name)).with(json!({"spec": {"hubAcceptsClient": true}}));
    accepted.held_by(&[IMPORT_FINALIZER]).showing(CLUSTER_AVAILABLE, "True")
}

pub(crate) fn unavailable(name: &str) -> Json {
    cluster(name).showing(CLUSTER_AVAILABLE, "Unknown")
}

pub(crate) fn unaccepted(name: &str) -> Json {
    cluster(name).with(json!({"spec": {"hubAcceptsClient": false}}))
}

pub(crate) fn namespace(name: &str) -> Json {
    named(kinds::NAMESPACE.cluster_key(name))
}

pub(crate) fn work(namespace: &str, name: &str) -> Json {
    named(WORK.key(namespace, name))
}

/// A work that an agent has taken up.
pub(crate) fn held_work(namespace: &str, name: &str) -> Json {
    work(namespace, name).held_by(&[AGENT_FINALIZER])
}

pub(crate) fn klusterlet_work(name: &str) -> Json {
    work("c", name).labelled(KLUSTERLET_LABEL, "true")
}

pub(crate) fn hosted_work(name: &str) -> Json {
    held_work("h", name).labelled(HOSTED_LABEL, "c")
}

pub(crate) fn addon(name: &str, finalizers: &[&str]) -> Json {
    named(ADDON.key("c", name)).held_by(finalizers)
}

pub(crate) fn role_binding() -> Json {
    let role = json!({"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "work"}});
    named(role_binding_key("c")).held_by(&[AGENT_FINALIZER]).with(role)
}

fn secret(key: Key, data: &[(&str, &str)]) -> Json {
    use base64::prelude::*;
    let data: Json = data.iter().map(|(key, text)| (*key, BASE64_STANDARD.encode(text).into())).collect();
    named(key).with(json!({"data": data}))
}

pub(crate) fn import_secret(cluster: &str, data: &[(&str, &str)]) -> Json {
    secret(import_secret_key(cluster), data).labelled(IMPORT_SECRET_LABEL, "")
}

pub(crate) fn valid_secret(cluster: &str) -> Json {
    import_secret(cluster, &[("import.yaml", IMPORT_YAML), ("crds.yaml", CRDS_YAML)])
}

pub(crate) fn auto_import_secret(cluster: &str, key: &str) -> Json {
    secret(kinds::SECRET.key(cluster, AUTO_IMPORT_SECRET), &[(key, "kind: Config")])
}
