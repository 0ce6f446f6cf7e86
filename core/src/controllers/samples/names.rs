//! The samples operator's names on the wire.

use crate::prelude::*;

/// The operator's settings and status.
pub const CONFIG: Kind = Kind::new("samples.operator.openshift.io", "v1", "Config");
/// The status that the cluster-version operator reads.
pub const CLUSTER_OPERATOR: Kind = Kind::new("config.openshift.io", "v1", "ClusterOperator");
/// The cluster's image policy.
pub const IMAGE: Kind = Kind::new("config.openshift.io", "v1", "Image");
/// The cluster's proxy.
pub const PROXY: Kind = Kind::new("config.openshift.io", "v1", "Proxy");
/// A sample that names images.
pub const IMAGE_STREAM: Kind = Kind::new("image.openshift.io", "v1", "ImageStream");
/// A call to import images. It is never stored.
pub const IMAGE_STREAM_IMPORT: Kind = Kind::new("image.openshift.io", "v1", "ImageStreamImport");
/// A sample application.
pub const TEMPLATE: Kind = Kind::new("template.openshift.io", "v1", "Template");
/// The kinds of sample.
pub const SAMPLE_KINDS: [Kind; 2] = [IMAGE_STREAM, TEMPLATE];

/// Where the samples live.
pub const SAMPLES_NAMESPACE: &str = "openshift";
/// Where the operator's ConfigMaps live.
pub const OPERATOR_NAMESPACE: &str = "openshift-cluster-samples-operator";
/// The ConfigMap that lists the images to mirror.
pub const MIRROR_LIST: &str = "imagestreamtag-to-image";
/// The registry that the shipped streams point to.
pub const DEFAULT_REGISTRY: &str = "registry.redhat.io";
/// The variable with the `host:port` to probe in its place.
pub const PROBE_TARGET_VARIABLE: &str = "SAMPLES_PROBE_TARGET";

/// Holds a deleted Config until the samples are gone.
pub const FINALIZER: &str = "samples.operator.openshift.io/finalizer";
/// On a sample: `"true"`, or `"false"` once skipped.
pub const MANAGED_LABEL: &str = "samples.operator.openshift.io/managed";
/// On a sample and the mirror list: the release that wrote it.
pub const VERSION_ANNOTATION: &str = "samples.operator.openshift.io/version";
/// On the ConfigMap that records a stream's import errors.
pub const ERROR_LABEL: &str = "samples.openshift.io/imagestream-error";
/// On the Config: `"true"` if it started as Removed for want of the registry, `"false"` once that no longer counts.
pub const INACCESSIBLE_ANNOTATION: &str = "samples.operator.openshift.io/registry-inaccessible";
/// The ClusterOperator's reason for that mark. The misspelling is on the wire.
pub const INACCESSIBLE_REASON: &str = "TermsBasedRegistryUnreacahable";

/// Config condition: every wanted sample has been written.
pub const SAMPLES_EXIST: &str = "SamplesExist";
/// Config condition: the spec passes validation.
pub const CONFIGURATION_VALID: &str = "ConfigurationValid";
/// Config condition: removal is under way.
pub const REMOVE_PENDING: &str = "RemovePending";
/// Config condition: a stream has an error ConfigMap.
pub const IMPORT_ERRORS_EXIST: &str = "ImportImageErrorsExist";

/// The one Config that counts.
pub fn config_key() -> Key {
    CONFIG.cluster_key("cluster")
}

/// Our ClusterOperator.
pub fn cluster_operator_key() -> Key {
    CLUSTER_OPERATOR.cluster_key("openshift-samples")
}

/// The cluster's image policy.
pub fn image_policy_key() -> Key {
    IMAGE.cluster_key("cluster")
}

/// The cluster's proxy.
pub fn proxy_key() -> Key {
    PROXY.cluster_key("cluster")
}

/// The cluster's credentials for registries.
pub fn pull_secret_key() -> Key {
    kinds::SECRET.key("openshift-config", "pull-secret")
}

/// The list of images to mirror.
pub fn mirror_list_key() -> Key {
    error_record_key(MIRROR_LIST)
}

/// The ConfigMap that records a stream's import errors.
pub fn error_record_key(stream: &str) -> Key {
    kinds::CONFIG_MAP.key(Text::new_static(OPERATOR_NAMESPACE), stream)
}
