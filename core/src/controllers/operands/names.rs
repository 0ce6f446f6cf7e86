//! Kinds, labels and annotations, spelled as the Go operator spells them.

use crate::prelude::*;

/// What a team wants.
pub const REQUEST: Kind = Kind::new("operator.ibm.com", "v1alpha1", "OperandRequest");
/// Where operators come from.
pub const REGISTRY: Kind = Kind::new("operator.ibm.com", "v1alpha1", "OperandRegistry");
/// What their shared operands look like.
pub const CONFIG: Kind = Kind::new("operator.ibm.com", "v1alpha1", "OperandConfig");
/// What an operand shares with those who want it.
pub const BIND_INFO: Kind = Kind::new("operator.ibm.com", "v1alpha1", "OperandBindInfo");
/// OLM's order to install a package.
pub const SUBSCRIPTION: Kind = Kind::new("operators.coreos.com", "v1alpha1", "Subscription");
/// One installed version of an operator.
pub const CSV: Kind = Kind::new("operators.coreos.com", "v1alpha1", "ClusterServiceVersion");
/// OLM's plan for one installation or upgrade.
pub const INSTALL_PLAN: Kind = Kind::new("operators.coreos.com", "v1alpha1", "InstallPlan");
/// A catalog of packages.
pub const CATALOG_SOURCE: Kind = Kind::new("operators.coreos.com", "v1alpha1", "CatalogSource");
/// The namespaces that the operators of one namespace serve.
pub const OPERATOR_GROUP: Kind = Kind::new("operators.coreos.com", "v1", "OperatorGroup");
/// What one catalog offers of one package. It can be listed, but not watched.
pub const PACKAGE_MANIFEST: Kind = Kind::new("packages.operators.coreos.com", "v1", "PackageManifest");
/// What can ask to be restarted when a copy changes.
pub const WORKLOADS: [Kind; 3] = [kinds::DEPLOYMENT, kinds::STATEFUL_SET, kinds::DAEMON_SET];

/// Holds a request until it has released everything.
pub const REQUEST_FINALIZER: &str = "finalizer.request.ibm.com";
/// Holds a BindInfo until its copies are gone.
pub const BIND_INFO_FINALIZER: &str = "finalizer.bindinfo.ibm.com";
/// `true` on what may be updated and deleted. A Subscription with another value may only be updated.
pub const CONTROL_LABEL: &str = "operator.ibm.com/opreq-control";
/// `true` on what users want kept.
pub const KEEP_LABEL: &str = "operator.ibm.com/opreq-do-not-uninstall";
/// `true` on the Secrets and ConfigMaps that are cached.
pub const WATCHED_LABEL: &str = "operator.ibm.com/watched-by-odlm";
/// `original` on the source of a binding, and `copy` on its copies.
pub const ROLE_LABEL: &str = "operator.ibm.com/managedBy-opbi";
/// `enabled` on workloads that restart when a copy changes.
pub const REFRESH_LABEL: &str = "operator.ibm.com/bindinfoRefresh";
/// On OLM's copies of a CSV in the namespaces that it serves.
pub const COPIED_CSV_LABEL: &str = "olm.copiedFrom";
/// On a request: since when a registry has been missing.
pub const NOT_FOUND_ANNOTATION: &str = "operator.ibm.com/operandregistry-is-not-found";
/// On an extra resource: the hash of its rendered data. The spelling is the Go operator's.
pub const HASH_ANNOTATION: &str = "operator.ibm.com/operand-depoyment-lifecycle-manager.hashedData";
/// On the input of a template: a config that reads it.
pub const REFERENCED_ANNOTATION: &str = "operator.ibm.com/referenced-by-odlm-resource";
/// On a workload and its pod template: the last restart for a changed copy.
pub const RESTART_ANNOTATION: &str = "bindinfo/restartTime";
/// On a changed copy, until the workloads that use it have been restarted.
pub const RESTART_PENDING_ANNOTATION: &str = "bindinfo/restartPending";
/// Where operators that serve the whole cluster are installed.
pub const GLOBAL_NAMESPACE: &str = "openshift-operators";
/// The OperatorGroup made for a namespace that has none.
pub const OPERATOR_GROUP_NAME: &str = "operand-deployment-lifecycle-manager-operatorgroup";

/// The first 14 hex digits of SHA-256.
pub(super) fn short_hash(text: &str) -> String {
    format!("{:014x}", stable_hash(text) >> 8)
}

/// Whether this may stand before the slash of a label or annotation key.
pub(super) fn is_key_prefix(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty()
            && word.trim_matches('-') == word
            && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    text.len() <= 253 && text.split('.').all(is_word)
}

/// `<namespace>.<name>/<suffix>`, unless that is no valid key.
pub(super) fn mark_of(object: &Key, suffix: &str) -> Option<String> {
    let prefix = format!("{}.{}", object.namespace, object.name);
    is_key_prefix(&prefix).then(|| format!("{prefix}/{suffix}"))
}

/// The object of a kind that a [`mark_of`] stands for. A namespace holds no dot, so the split is certain.
pub(super) fn marked(mark: &str, suffix: &str, kind: &Kind) -> Option<Key> {
    let (namespace, name) = mark.strip_suffix(suffix)?.strip_suffix('/')?.split_once('.')?;
    Some(kind.key(namespace, name))
}

/// What the keys of one claim have before their slash.
pub(super) fn claim_prefix(request: &Key, operand: &str) -> Text {
    match format!("{}.{}.{operand}", request.namespace, request.name) {
        plain if is_key_prefix(&plain) => plain.into(),
        _ => format!("{}.{}.{}", request.namespace, short_hash(&request.name), short_hash(operand)).into(),
    }
}

/// The label that OLM puts on the CSVs of a package. Only the part after the slash is cut.
pub(super) fn olm_label(package: &str, namespace: &str) -> String {
    let cut: String = format!("{package}.{namespace}").chars().take(63).collect();
    format!("operators.coreos.com/{}", cut.trim_end_matches(['.', '-', '_']))
}
