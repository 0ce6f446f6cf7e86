//! The spec of both API versions. Fragments of Kubernetes' own types stay JSON, so that fields we do not know survive.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::prelude::*;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct PulpView {
    pub(crate) spec: Spec,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Spec {
    pub(crate) image: Text,
    pub(crate) image_version: Text,
    pub(crate) image_web: Text,
    pub(crate) image_web_version: Text,
    pub(crate) image_pull_policy: Text,
    pub(crate) image_pull_secrets: Vec<Text>,
    pub(crate) inhibit_version_constraint: bool,
    pub(crate) sa_labels: Json,
    pub(crate) sa_annotations: Json,

    pub(crate) api: Block,
    pub(crate) content: Block,
    pub(crate) worker: Block,
    pub(crate) web: Block,
    pub(crate) database: Database,
    pub(crate) cache: Cache,
    pub(crate) telemetry: Telemetry,

    pub(crate) pvc: Text,
    pub(crate) file_storage_storage_class: Text,
    pub(crate) file_storage_size: Text,
    pub(crate) file_storage_access_mode: Text,
    pub(crate) object_storage_azure_secret: Text,
    pub(crate) object_storage_gcs_secret: Text,
    pub(crate) object_storage_s3_secret: Text,

    pub(crate) container_auth_private_key_name: Text,
    pub(crate) container_auth_public_key_name: Text,
    pub(crate) signing_secret: Text,
    pub(crate) signing_scripts: Text,
    pub(crate) sso_secret: Text,
    pub(crate) ldap: Ldap,
    pub(crate) mount_trusted_ca: bool,
    pub(crate) mount_trusted_ca_configmap_key: Text,

    pub(crate) custom_pulp_settings: Text,
    pub(crate) allowed_content_checksums: Vec<Text>,
    pub(crate) enable_debugging: bool,
    pub(crate) ipv6_disabled: bool,
    pub(crate) redirect_to_object_storage: bool,
    pub(crate) hide_guarded_distributions: bool,

    pub(crate) disable_migrations: bool,
    pub(crate) migration_job: JobBlock,
    pub(crate) admin_password_job: JobBlock,
    pub(crate) signing_job: JobBlock,

    pub(crate) ingress_type: Text,
    pub(crate) ingress_class_name: Text,
    pub(crate) ingress_host: Text,
    pub(crate) ingress_tls_secret: Text,
    pub(crate) ingress_annotations: Json,
    pub(crate) is_nginx_ingress: bool,
    pub(crate) route_host: Text,
    pub(crate) route_tls_secret: Text,
    pub(crate) route_labels: Json,
    pub(crate) route_annotations: Json,
    pub(crate) haproxy_timeout: Text,
    pub(crate) nodeport_port: i32,
    pub(crate) loadbalancer_port: i32,
    pub(crate) loadbalancer_protocol: Text,
    pub(crate) nginx_client_max_body_size: Text,
    pub(crate) nginx_proxy_body_size: Text,
    pub(crate) nginx_proxy_connect_timeout: Text,
    pub(crate) nginx_proxy_read_timeout: Text,
    pub(crate) nginx_proxy_send_timeout: Text,

    // Only in `v1beta2`.
    pub(crate) pulp_settings: Json,
    pub(crate) deploy_ee_defaults: bool,
    pub(crate) ee_defaults: Text,
}

/// How one component's pods run. Not every component's schema has every field.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Block {
    pub(crate) replicas: Option<i32>,
    pub(crate) strategy: Json,
    pub(crate) affinity: Json,
    pub(crate) node_selector: Json,
    pub(crate) tolerations: Vec<Json>,
    pub(crate) topology_spread_constraints: Vec<Json>,
    pub(crate) resource_requirements: Json,
    pub(crate) deployment_annotations: Json,
    pub(crate) service_annotations: Json,
    pub(crate) pod_labels: Json,
    pub(crate) env_vars: Vec<Json>,
    #[serde(rename = "readinessProbe")]
    pub(crate) readiness_probe: Json,
    #[serde(rename = "livenessProbe")]
    pub(crate) liveness_probe: Json,
    pub(crate) init_container: Container,
    pub(crate) gunicorn_timeout: i32,
    pub(crate) gunicorn_workers: i32,
    pub(crate) gunicorn_access_logformat: Text,
    pub(crate) tls_termination_mechanism: Text,
    pub(crate) pdb: Json,
    pub(crate) hpa: Autoscaling,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Database {
    #[serde(flatten)]
    pub(crate) pods: Block,
    pub(crate) external_db_secret: Text,
    pub(crate) pvc: Text,
    pub(crate) postgres_storage_class: Option<Text>,
    pub(crate) postgres_storage_requirements: Text,
    pub(crate) postgres_image: Text,
    pub(crate) postgres_port: i32,
    pub(crate) postgres_ssl_mode: Text,
    pub(crate) postgres_data_path: Text,
    pub(crate) postgres_extra_args: Vec<Text>,
    pub(crate) postgres_initdb_args: Text,
    pub(crate) postgres_host_auth_method: Text,
    pub(crate) postgres_resource_requirements: Json,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Cache {
    #[serde(flatten)]
    pub(crate) pods: Block,
    pub(crate) enabled: Option<bool>,
    pub(crate) external_cache_secret: Text,
    pub(crate) pvc: Text,
    pub(crate) redis_storage_class: Text,
    pub(crate) redis_image: Text,
    pub(crate) redis_port: i32,
    pub(crate) redis_resource_requirements: Json,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Telemetry {
    pub(crate) enabled: bool,
    pub(crate) exporter_otlp_protocol: Text,
    pub(crate) otel_collector_image: Text,
    pub(crate) otel_collector_image_version: Text,
    pub(crate) resource_requirements: Json,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Autoscaling {
    pub(crate) enabled: bool,
    pub(crate) min_replicas: Option<i32>,
    pub(crate) max_replicas: i32,
    pub(crate) target_cpu_utilization_percentage: Option<i32>,
    pub(crate) target_memory_utilization_percentage: Option<i32>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Ldap {
    pub(crate) config: Text,
    pub(crate) ca: Text,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct JobBlock {
    pub(crate) container: Container,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Container {
    pub(crate) image: Text,
    pub(crate) env_vars: Vec<Json>,
    pub(crate) resource_requirements: Json,
}
