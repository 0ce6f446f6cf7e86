//! The OpenTelemetry collector beside the api.

use super::mounts::Mount;
use super::*;

const PORT: i32 = 8889;
const CONFIG_MAP: &str = "otel-collector-config";
const CONFIG_KEY: &str = "otel-collector-config.yaml";
const CONFIG: &str = "\
receivers:
  otlp:
    protocols:
      http:
        endpoint: localhost:4318
exporters:
  prometheus:
    endpoint: 0.0.0.0:8889
  otlp:
    endpoint: localhost:4317
    tls:
      insecure: true
service:
  pipelines:
    metrics:
      receivers: [otlp]
      exporters: [prometheus]
    traces:
      receivers: [otlp]
      exporters: [otlp]
";

/// True if the api may mount the collector's configuration.
pub(crate) fn converge(plan: &mut Plan<'_>) -> Step<bool> {
    let (site, is_on) = (plan.site, plan.site.spec.telemetry.enabled);
    let key = site.key(kinds::SERVICE, site.named("otel-collector-svc"));
    if is_on {
        let mut spec = service::spec(site, Component::Api, "otel-8889", PORT, PORT)?;
        spec.publish_not_ready_addresses = Some(true);
        let mut labels = site.labels.clone();
        labels["otel"] = "".into();
        plan.ensure(Area::Api, site.owned(key, &labels, with_spec(&spec)), "Prometheus reads the metrics through it")?;
    } else {
        plan.remove(&key, "telemetry is off")?;
    }
    plan.record("telemetry_enabled", is_on);
    files::config_map(plan, Area::Api, CONFIG_MAP, is_on.then_some((CONFIG_KEY, CONFIG)))
}

pub(super) fn variables(site: &Site<'_>) -> Vec<Json> {
    let variables = [
        ("PULP_OTEL_ENABLED", "true"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", or(&site.spec.telemetry.exporter_otlp_protocol, "http/protobuf")),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://localhost:4318"),
    ];
    variables.iter().filter(|_| site.spec.telemetry.enabled).map(|(name, value)| pod::variable(name, value)).collect()
}

pub(super) fn sidecar(site: &Site<'_>) -> Option<(Json, Mount)> {
    let asked = Some(&site.spec.telemetry).filter(|telemetry| telemetry.enabled)?;
    let default = site.observed.facts().variable("RELATED_OTEL_COLLECTOR_IMAGE").unwrap_or_default();
    let image = match (asked.otel_collector_image.as_str(), asked.otel_collector_image_version.as_str()) {
        ("", _) | (_, "") => or(default, "docker.io/otel/opentelemetry-collector:latest").to_owned(),
        (image, version) => format!("{image}:{version}"),
    };
    let mut resources = pod::as_stored(&asked.resource_requirements);
    if resources.is_empty() {
        resources = fields! {"requests": fields! {"cpu": "50m", "memory": "128Mi"}};
    }
    let path = format!("/etc/otelcol-contrib/{CONFIG_KEY}");
    let config = Mount::config_file(CONFIG_MAP, &site.named(CONFIG_MAP), CONFIG_KEY, &path).with_all_keys();
    let container = fields! {
        "name": "otel-collector-sidecar",
        "image": image,
        "args": ["--config".to_owned(), format!("file:{path}")],
        "ports": pod::ports(PORT),
        "resources": resources,
        "volumeMounts": mounts::places([&config]),
    };
    Some((pod::container(container), config))
}
