//! The names that the rest of a hub knows.
#![allow(missing_docs, reason = "each name says what it is")]

use crate::prelude::*;

pub const CLUSTER: Kind = Kind::new("cluster.open-cluster-management.io", "v1", "ManagedCluster");
pub const WORK: Kind = Kind::new("work.open-cluster-management.io", "v1", "ManifestWork");
pub const ADDON: Kind = Kind::new("addon.open-cluster-management.io", "v1alpha1", "ManagedClusterAddOn");
pub const KLUSTERLET: Kind = Kind::new("operator.open-cluster-management.io", "v1", "Klusterlet");

pub const FINALIZER: &str = "managedcluster-import-controller.open-cluster-management.io/manifestwork-cleanup";
/// Removed along with [`FINALIZER`], and never added.
pub const IMPORT_FINALIZER: &str = "managedcluster-import-controller.open-cluster-management.io/cleanup";
pub const AGENT_FINALIZER: &str = "cluster.open-cluster-management.io/manifest-work-cleanup";
/// These guard an add-on's works on a hosting cluster, which is presumably still up.
pub const HOSTING_FINALIZERS: [&str; 4] = [
    "addon.open-cluster-management.io/hosting-manifests-cleanup",
    "addon.open-cluster-management.io/hosting-addon-pre-delete",
    "cluster.open-cluster-management.io/hosting-manifests-cleanup",
    "cluster.open-cluster-management.io/hosting-addon-pre-delete",
];

pub const MODE_ANNOTATION: &str = "import.open-cluster-management.io/klusterlet-deploy-mode";
pub const HOST_ANNOTATION: &str = "import.open-cluster-management.io/hosting-cluster-name";
pub const DISABLE_IMPORT_ANNOTATION: &str = "import.open-cluster-management.io/disable-auto-import";
pub const IMMEDIATE_IMPORT_ANNOTATION: &str = "import.open-cluster-management.io/immediate-import";
pub const POSTPONE_ANNOTATION: &str = "open-cluster-management/postpone-delete";
pub const PRIORITY_ANNOTATION: &str = "open-cluster-management.io/cleanup-priority";
pub const KEEP_SECRET_ANNOTATION: &str =
    "managedcluster-import-controller.open-cluster-management.io/keeping-auto-import-secret";

pub const KLUSTERLET_LABEL: &str = "import.open-cluster-management.io/klusterlet-works";
pub const HOSTED_LABEL: &str = "import.open-cluster-management.io/hosted-cluster";
pub const ADDON_LABEL: &str = "open-cluster-management.io/addon-name";
pub const IMPORT_SECRET_LABEL: &str = "managedcluster-import-controller.open-cluster-management.io/import-secret";
pub const BACKUP_LABEL: &str = "cluster.open-cluster-management.io/backup";

pub const AUTO_IMPORT_SECRET: &str = "auto-import-secret";
pub const CLUSTER_AVAILABLE: &str = "ManagedClusterConditionAvailable";
pub const IMPORT_SUCCEEDED: &str = "ManagedClusterImportSucceeded";
pub const READY_FEEDBACK: &str = "ReadyToApply-status";

pub fn klusterlet_key(cluster: &str) -> Key {
    WORK.key(cluster, [cluster, "-klusterlet"].concat())
}

pub fn crds_key(cluster: &str) -> Key {
    WORK.key(cluster, [cluster, "-klusterlet-crds"].concat())
}

pub fn hosted_klusterlet_key(cluster: &str, host: &str) -> Key {
    WORK.key(host, [cluster, "-hosted-klusterlet"].concat())
}

pub fn hosted_kubeconfig_key(cluster: &str, host: &str) -> Key {
    WORK.key(host, [cluster, "-hosted-kubeconfig"].concat())
}

/// The name of a hosted cluster's Klusterlet on the hosting cluster, and of its namespace there.
pub fn hosted_klusterlet_name(cluster: &str) -> String {
    ["klusterlet-", cluster].concat()
}

pub fn import_secret_key(cluster: &str) -> Key {
    kinds::SECRET.key(cluster, [cluster, "-import"].concat())
}

pub fn role_binding_key(cluster: &str) -> Key {
    kinds::ROLE_BINDING.key(cluster, ["open-cluster-management:managedcluster:", cluster, ":work"].concat())
}
