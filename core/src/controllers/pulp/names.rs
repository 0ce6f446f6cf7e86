//! Wire names. Those under `evenkeel.dev/` are ours, and the rest are the Go operator's.

use crate::model::kinds::*;
use crate::prelude::*;

/// An installation. `v1beta2` is read the same way where that is what the cluster serves.
pub const PULP: Kind = Kind::new("repo-manager.pulpproject.org", "v1", "Pulp");
/// OpenShift's kind of ingress.
pub const ROUTE: Kind = Kind::new("route.openshift.io", "v1", "Route");
/// A cluster that serves any kind of this group is OpenShift.
pub const OPENSHIFT_CONFIG: Kind = Kind::new("config.openshift.io", "v1", "");
/// The namespace that is watched when `WATCH_NAMESPACE` is unset.
pub const DEFAULT_NAMESPACE: &str = "pulp-operator-system";

/// The label that holds the name of the Pulp that an object belongs to.
pub const PULP_LABEL: &str = "pulp_cr";
/// The label that says which part of a Pulp an object is.
pub const COMPONENT_LABEL: &str = "app.kubernetes.io/component";
pub(crate) const NAME_LABEL: &str = "app.kubernetes.io/name";
pub(crate) const PART_OF_LABEL: &str = "app.kubernetes.io/part-of";
/// On a Secret: the Go operator's hash of the contents that it has dealt with.
pub const HANDLED_LABEL: &str = "pulp-operator-hash";

/// On a pod template: when it was last restarted for new contents.
pub const RESTARTED_AT: &str = "repo-manager.pulpproject.org/restartedAt";
/// On a pod template: a digest of the contents that it mounts.
pub const CONTENTS: &str = "evenkeel.dev/contents";
/// On a Deployment whose template is still the Go operator's: a digest of the template that it stands in for.
pub const ADOPTED_AS: &str = "evenkeel.dev/adopted-as";
/// On a Job: a digest of what it applies.
pub const JOB_INPUT: &str = "evenkeel.dev/input";
/// On a Job: its place among the Jobs of its kind. Creation times are too coarse to tell.
pub const JOB_SEQUENCE: &str = "evenkeel.dev/sequence";
/// On a Job: how many Jobs in a row had failed on the same input before it.
pub const JOB_FAILURES: &str = "evenkeel.dev/earlier-failures";
/// On the settings Secret: the [`JOB_INPUT`] of the admin password that was last applied.
pub const ADMIN_APPLIED: &str = "evenkeel.dev/admin-password-applied";
/// On the settings Secret: the [`JOB_INPUT`] of the signing services that were last registered.
pub const SIGNING_APPLIED: &str = "evenkeel.dev/signing-applied";
/// On the database's Secret: the image that its data is kept by.
pub const DATABASE_IMAGE: &str = "evenkeel.dev/database-image";
/// On the main Ingress or Route: the plugins' paths, and the image that named them.
pub const PLUGIN_PATHS: &str = "evenkeel.dev/plugin-paths";

pub(crate) const SETTINGS_KEY: &str = "settings.py";
pub(crate) const FIELD_KEY: &str = "database_fields.symmetric.key";
pub(crate) const TOKEN_PRIVATE_KEY: &str = "container_auth_private_key.pem";
pub(crate) const TOKEN_PUBLIC_KEY: &str = "container_auth_public_key.pem";
pub(crate) const SIGNING_KEY: &str = "signing_service.gpg";
pub(crate) const FINGERPRINT_VARIABLE: &str = "PULP_SIGNING_KEY_FINGERPRINT";
pub(crate) const KEYS_FOLDER: &str = "/etc/pulp/keys/";

pub(crate) const API_PORT: i32 = 24817;
pub(crate) const CONTENT_PORT: i32 = 24816;
pub(crate) const WEB_PORT: i32 = 24880;
pub(crate) const POSTGRES_PORT: i32 = 5432;
pub(crate) const REDIS_PORT: i32 = 6379;

pub(crate) const WATCHED_KINDS: [Kind; 13] = [
    SERVICE_ACCOUNT,
    ROLE,
    ROLE_BINDING,
    SECRET,
    CONFIG_MAP,
    PERSISTENT_VOLUME_CLAIM,
    SERVICE,
    DEPLOYMENT,
    STATEFUL_SET,
    JOB,
    INGRESS,
    POD_DISRUPTION_BUDGET,
    HORIZONTAL_POD_AUTOSCALER,
];
