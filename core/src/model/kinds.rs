//! Kubernetes' own kinds.

use super::Kind;

macro_rules! kinds {
    ($($constant:ident = $group:literal $version:literal $name:literal;)+) => {$(
        #[doc = concat!("`", $name, "`.")]
        pub const $constant: Kind = Kind::new($group, $version, $name);
    )+};
}

kinds! {
    CONFIG_MAP = "" "v1" "ConfigMap";
    CRD = "apiextensions.k8s.io" "v1" "CustomResourceDefinition";
    CRON_JOB = "batch" "v1" "CronJob";
    DAEMON_SET = "apps" "v1" "DaemonSet";
    DEPLOYMENT = "apps" "v1" "Deployment";
    EVENT = "" "v1" "Event";
    HORIZONTAL_POD_AUTOSCALER = "autoscaling" "v2" "HorizontalPodAutoscaler";
    INGRESS = "networking.k8s.io" "v1" "Ingress";
    JOB = "batch" "v1" "Job";
    LEASE = "coordination.k8s.io" "v1" "Lease";
    NAMESPACE = "" "v1" "Namespace";
    PERSISTENT_VOLUME_CLAIM = "" "v1" "PersistentVolumeClaim";
    POD = "" "v1" "Pod";
    POD_DISRUPTION_BUDGET = "policy" "v1" "PodDisruptionBudget";
    ROLE = "rbac.authorization.k8s.io" "v1" "Role";
    ROLE_BINDING = "rbac.authorization.k8s.io" "v1" "RoleBinding";
    SECRET = "" "v1" "Secret";
    SERVICE = "" "v1" "Service";
    SERVICE_ACCOUNT = "" "v1" "ServiceAccount";
    STATEFUL_SET = "apps" "v1" "StatefulSet";
}
